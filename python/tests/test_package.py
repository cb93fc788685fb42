"""The wheel: its programs, its stubs, its manual page and the examples."""

import base64
import importlib.metadata
import inspect
import re
import runpy
import signal
import subprocess
import sys
import time
from html.parser import HTMLParser
from pathlib import Path

import matplotlib.image
import matplotlib.pyplot
import nbclient
import nbformat
import numpy as np
import pytest
import reprise_sim as rp
from support import FIXTURES, GAS_TOML, PROGRAMS, REPOSITORY, ball, sim


def test_it_needs_only_numpy_and_the_programs_start_without_it():
    assert [re.split("[<>=]", it)[0] for it in importlib.metadata.requires("reprise-sim")] == [
        "numpy"
    ]
    script = "import sys, reprise_sim._programs; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
    assert sim("--version") == f"sim {rp.__version__}\n"


def test_the_stubs_match_the_module():
    assert Path(rp.__file__).with_name("py.typed").exists()
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "reprise_sim._native"], check=True)


def test_everything_public_has_a_docstring():
    items = [getattr(rp, name) for name in rp.__all__ if name != "__version__"]
    for owner in [rp.Recording, rp.Simulation]:
        items += [item for name, item in vars(owner).items() if not name.startswith("_")]
    assert len(items) > 40
    assert [item for item in items if not inspect.getdoc(item)] == []


def test_sim_has_its_exit_codes_and_stops_at_ctrl_c():
    sim("nonsense", code=2)
    sim("info", "none.bin", code=1)
    Path("gas.toml").write_text(GAS_TOML)
    command = [PROGRAMS / "sim", "run", "gas.toml", "-o", "run.bin", "--set", "run.duration=1e6"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not Path("run.bin").exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert "`sim resume` continues it" in process.stderr.read()
    assert process.returncode == 1


def test_the_viewer_draws():
    rp.run(ball(), "run.bin")
    command = [PROGRAMS / "viewer", "run.bin", "--screenshot", "ball.png", "--size", "320x200"]
    subprocess.run(["xvfb-run", "-a", *command], check=True)
    picture = matplotlib.image.imread("ball.png")
    assert picture.shape[:2] == (200, 320)
    assert np.abs(picture[100, 160] - picture[100, 200]).max() > 0.2


def test_the_gpu_gives_the_bytes_of_the_cpu():
    scenario = FIXTURES / "scenarios/life-2d.toml"
    with pytest.warns(rp.RepriseWarning, match="emulated in software"):
        gpu = rp.run(scenario, "gpu.bin", device="gpu:llvmpipe")
    assert gpu.path.read_bytes() == rp.run(scenario, "cpu.bin").path.read_bytes()
    with pytest.raises(rp.SimulationError, match="is llvmpipe"):
        rp.Simulation(scenario, device="gpu:99")


def test_show_opens_a_window_or_says_why_not(monkeypatch):
    run = rp.run(ball(), "-a b.bin")
    wait = ["xdotool", "search", "--sync", "--name", "Reprise"]
    script = f"""if True:
        import subprocess, sys
        with subprocess.Popen({wait} + ["windowfocus", "sleep", "1", "key", "ctrl+q"]):
            __import__("reprise_sim").open(sys.argv[1]).show(at=2)"""
    subprocess.run(["xvfb-run", "-a", sys.executable, "-c", script, run], check=True, timeout=120)
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    with pytest.raises(rp.SimulationError, match="no display"):
        run.show()


def test_show_is_inline_in_a_notebook():
    run = rp.run(ball(), "<b>&.bin")
    cell = 'import reprise_sim as rp\nrp.open("<b>&.bin").show(at=1, height=300)'
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell)])
    (shown,) = nbclient.execute(notebook, timeout=120).cells[0].outputs
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, keys: tags.append((tag, dict(keys)))
    parser.feed(shown.data["text/html"])
    ((tag, keys),) = tags
    assert tag == "iframe" and "300px" in keys["style"] and "WebAssembly" in keys["srcdoc"]
    lines = re.search('<script id="files"[^>]*>([^<]*)', keys["srcdoc"])[1].split()
    name, content, _, view = map(base64.b64decode, lines)
    assert name == b"<b>&.bin" and content == Path(run).read_bytes() and b"at = 1.0" in view


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manual_runs(page):
    blocks = re.findall("```python\n(.*?)```", (REPOSITORY / page).read_text(), re.DOTALL)
    assert blocks
    subprocess.run([sys.executable, "-W", "error::UserWarning", "-c", "".join(blocks)], check=True)


def example(name):
    matplotlib.use("Agg")
    found = runpy.run_path(str(REPOSITORY / f"docs/examples/{name}.py"))
    matplotlib.pyplot.close("all")
    assert matplotlib.image.imread(f"{name}.png").std() > 0.05
    return found


def test_the_pair_correlation_meets_carnahan_and_starling_at_contact():
    found = example("pair_correlation")
    assert found["contact"] == pytest.approx((1 - 0.3 / 2) / (1 - 0.3) ** 3, rel=0.02)
    assert found["rdf"].rdf[found["rdf"].bin_edges[1:] < 0.995].max() == 0


def test_the_orbit_reaches_the_eccentricity_of_kozai():
    found = example("orbital_elements")
    largest = np.sqrt(1 - 5 / 3 * np.cos(np.radians(found["INCLINATION"])) ** 2)
    assert found["orbit"]["e"].max() == pytest.approx(largest, abs=0.01)


def test_the_life_matrices_are_ranked():
    found = example("life_matrices")
    scores = [found["clustering"](run) for run in found["ranked"]]
    assert len({str(run.scenario["life"]["matrix"]) for run in found["ranked"]}) == 24
    assert scores[0] > 10 * scores[-1]
