"""Scenarios from dicts and arrays."""

import re
from pathlib import Path

import numpy as np
import pytest
import reprise_sim as rp
from support import GAS_TOML, ball, gas, sim


def test_a_dict_records_the_bytes_of_its_file():
    Path("gas.toml").write_text(GAS_TOML)
    sim(
        "run", "gas.toml", "-o", "sim.bin", "--set", "seed=3", "--set", "collisions.restitution=0.9"
    )
    scene, changes = gas(), {"seed": np.int8(3), "collisions.restitution": 0.9}
    rp.run(scene, "dict.bin", set=changes, threads=2)
    rp.run(Path("gas.toml"), Path("path.bin"), set=changes)
    assert len({Path(f"{name}.bin").read_bytes() for name in ["sim", "dict", "path"]}) == 1
    assert scene == gas()


@pytest.mark.filterwarnings("ignore::reprise_sim.RepriseWarning")
@pytest.mark.parametrize("name", rp.starters())
def test_a_starter_is_that_of_sim_new(name):
    Path("scene.toml").write_text(sim("new", name))
    assert rp.Simulation(rp.starter(name)).state_hash == rp.Simulation("scene.toml").state_hash


def test_arrays_arrive_bit_for_bit_in_any_layout_and_type():
    random = np.random.default_rng(1)
    group = {
        "positions": np.asfortranarray(random.normal(size=(50, 3))),
        "velocities": random.normal(size=(100, 3)).astype(">f4")[::-2],
        "masses": np.arange(50, dtype=np.uint8),
        "radii": tuple(random.random(50)),
        "species": np.array(["a", "b"])[np.arange(50) // 25],
        "names": [f'={number}, "' for number in range(50)],
    }
    run = rp.run({"run": {"duration": 1}, "group": [group]}, "run.bin")
    state = run.state(0)
    for key in ["positions", "velocities", "masses", "radii"]:
        np.testing.assert_array_equal(getattr(state, key), np.asarray(group[key], float))
    assert [run.species[number] for number in state.species] == list(group["species"])
    assert list(run.names.values()) == group["names"]
    sim("verify", "run.bin")


def test_a_state_starts_a_new_scene():
    scene = gas() | {"species": [{"name": "a"}, {"name": "b"}], "body": [{"fixed": True}]}
    before = rp.run(scene, "run.bin").state(1.5)
    keys = ["positions", "velocities", "masses", "radii", "species", "fixed"]
    group = {key: getattr(before, key) for key in keys}
    after = rp.Simulation(scene | {"body": [], "group": [group]}).state()
    for key in keys:
        np.testing.assert_array_equal(getattr(after, key), getattr(before, key))


def test_values_of_set_keep_their_type():
    changes = {"name": "5", "seed": 2**64 - 1, "boundary": None, "body.ball.mass": 10**30}
    scenario = rp.run(ball(), "run.bin", set=changes).scenario
    assert (scenario["name"], int(scenario["seed"])) == ("5", 2**64 - 1)
    assert "boundary" not in scenario and scenario["body"][0]["mass"] == 1e30
    for name in ["a=b", " x ", '"', "[", "true", "a\nb", "1979-05-27", "# no comment"]:
        assert rp.run(ball(), "run.bin", set={"name": name}).scenario["name"] == name


def test_a_file_of_bodies_is_found_by_a_path_and_its_warning_points_at_the_caller():
    Path("bodies.csv").write_text("x,y,z,charge\n1,2,3,4\n")
    with pytest.warns(rp.RepriseWarning, match="charge") as caught:
        state = rp.Simulation({"group": [{"layout": "file", "path": Path("bodies.csv")}]}).state()
    assert state.positions.tolist() == [[1, 2, 3]]
    assert [warning.filename for warning in caught] == [__file__]


def circular():
    scene = {}
    scene["view"] = scene
    return scene


class Quantity(np.ndarray):
    """As astropy's, it does not let its unit be dropped."""

    def tolist(self):
        raise NotImplementedError


def group(**keys):
    return {"group": [{"positions": np.eye(3)} | keys]}


@pytest.mark.parametrize(
    ("scene", "message"),
    [
        ({"run": {"durration": 1}}, 'run.durration: unknown key "durration"; did you mean'),
        ({"run": {"duration": None}}, "run.duration is None"),
        ({"run": {"duration": 1j}}, "run.duration is of type complex"),
        ({"run": {"duration": float("nan")}}, "run.duration must be"),
        ({"run": {"duration": 10**400}}, "run.duration is too large"),
        ({"run": {1: 1}}, "run has the key 1"),
        ({"name": b"bytes"}, "name is of type bytes"),
        ({"name": "\ud800"}, "name is text that UTF-8 cannot hold"),
        ({"body": [{"position": {1, 2, 3}}]}, "body.0.position is of type set"),
        (circular(), "nested deeper"),
        (group(positions=np.zeros((4, 2))), "group.0.positions.0 must be a list of 3 numbers"),
        (group(positions=np.zeros(3)), "group.0.positions.0 must be a list of 3 numbers"),
        (group(positions=np.zeros((3, 3, 3))), "group.0.positions.0.0 must be a number"),
        (group(positions=np.ma.masked_equal(np.eye(3), 1)), "group.0.positions.0.0 is None"),
        (
            group(velocities=np.zeros((2, 3))),
            "group.0.velocities must be a list of 3, one for each",
        ),
        (group(velocities=np.full((3, 3), np.inf)), "group.0.velocities.0.0 must be a number"),
        (group(masses=[1, 2, -3]), "group.0.masses.2 must be 0 or more"),
        (group(masses=np.ones(3, np.clongdouble)), "group.0.masses.0 is of type"),
        (group(masses=np.ones(3).view(Quantity)), "group.0.masses is of type Quantity"),
        (group(radii=0.5), "group.0.radii must be a list of 3"),
        (group(species=["a", "b"]), "group.0.species must be a list of 3"),
        (group(species=[0, 0, 1]), "group.0.species.2 must be a name"),
        (group(mases=[1, 2, 3]), 'did you mean "masses"'),
        (group(radii=[1, 1, 1]) | {"collisions": {}}, "overlap"),
    ],
)
def test_a_mistake_is_named_and_no_file_is_written(scene, message):
    with pytest.raises(rp.ScenarioError, match=re.escape(message)):
        rp.Simulation(scene, record="run.bin")
    assert not Path("run.bin").exists()


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: rp.starter("biliards"), rp.ScenarioError, 'did you mean "billiards"'),
        (lambda: rp.run("none.toml", "a.bin"), rp.ScenarioError, "none.toml"),
        (lambda: rp.run(5, "a.bin"), TypeError, "a path or a dict, not int"),
        (lambda: rp.run({}, "a.bin"), rp.ScenarioError, "run.duration"),
        (lambda: rp.run(ball(), "a.bin", set=["seed=1"]), TypeError, "set is a dict"),
        (lambda: rp.run(ball(), "a.bin", set={"run.x": 1}), ValueError, "run.x=1: unknown key"),
        (lambda: rp.run(ball(), "a.bin", threads=0), ValueError, "threads"),
        (lambda: rp.run(ball(), "a.bin", threads=1.5), TypeError, "threads: 'float'"),
        (lambda: rp.run(ball(), "a.bin", device="tpu"), ValueError, "tpu"),
        (lambda: rp.run(ball(), "a.bin", device=0), TypeError, "device: 'int'"),
        (lambda: rp.run(ball(), "none/a.bin"), rp.RecordingError, "none/a.bin"),
        (lambda: rp.Simulation(group(masses=range(10**15))), MemoryError, "group.0.masses"),
        (lambda: rp.Simulation(group(radii=np.broadcast_to(1, 10**15))), MemoryError, "radii"),
    ],
)
def test_a_wrong_argument_is_named(call, kind, message):
    with pytest.raises(kind, match=re.escape(message)):
        call()


def test_only_force_replaces_a_file_that_is_no_recording_and_nothing_replaces_the_scenario():
    Path("notes.bin").write_text("mine")
    Path("gas").write_text(GAS_TOML)
    with pytest.raises(rp.RecordingError, match="force=True"):
        rp.run(ball(), "notes.bin")
    for start in [rp.run, rp.Simulation]:
        with pytest.raises(rp.RecordingError, match="it is the input"):
            start("gas", "gas", force=True)
    assert (Path("notes.bin").read_text(), Path("gas").read_text()) == ("mine", GAS_TOML)
    assert len(rp.run(ball(), "notes.bin", force=True)) == 9
