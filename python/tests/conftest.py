import pytest


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # The viewer lists the files that it opens there.
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.getbasetemp()))
