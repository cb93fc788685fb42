"""The stored results of every release, through Python."""

import csv
import shutil

import pytest
import reprise_sim as rp
from support import FIXTURES, assert_is_csv

SCENARIOS = sorted(FIXTURES.glob("scenarios/*.toml"))
RECORDINGS = sorted(
    set(FIXTURES.glob("recordings/*/*.bin")) - {FIXTURES / "recordings/v1/events.bin"}
)

# Some scenes are there for their warnings.
pytestmark = pytest.mark.filterwarnings("ignore::reprise_sim.RepriseWarning")


def test_the_fixtures_are_found():
    assert len(SCENARIOS) >= 12 and len(RECORDINGS) >= 13


@pytest.mark.parametrize("path", SCENARIOS, ids=lambda path: path.stem)
def test_a_scenario_gives_its_stored_hashes_as_a_file_and_as_a_dict(path):
    rows = list(csv.DictReader(path.with_suffix(".csv").read_text().splitlines()))
    run = rp.run(path, "run.bin")
    assert run.state_hash == rows[-1]["state_hash"]
    for simulation in [rp.Simulation(path, threads=1), rp.Simulation(run.scenario, threads=3)]:
        for row in rows:
            simulation.advance(float(row["time"]))
            assert simulation.state_hash == row["state_hash"]
            assert simulation.stats()["bodies"] == len(simulation.state()) == int(row["bodies"])


@pytest.mark.parametrize("path", RECORDINGS, ids=lambda path: path.stem)
def test_a_stored_recording_verifies_forks_and_resumes(path):
    run = rp.open(shutil.copy(path, "run.bin"))
    end = run.times[-1]
    assert run.verify()
    assert run.fork(end, "fork.bin", duration=end).state_hash == run.state_hash
    assert run.resume(1.5 * end).times[-1] > end
    assert run.verify()


@pytest.mark.parametrize(
    ("name", "part"), [("mergers", "stats"), ("session", "events"), ("events", "events")]
)
def test_tables_equal_the_stored_exports(name, part):
    folder = FIXTURES / "recordings/v1"
    table = getattr(rp.open(folder / f"{name}.bin"), part)()
    assert_is_csv(table, (folder / f"{name}.{part}.csv").read_text())
