"""Reading, forking and resuming recordings."""

import json
import multiprocessing
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
import reprise_sim as rp
from numpy.testing import assert_allclose, assert_array_equal
from support import FIXTURES, assert_is_csv, ball, gas, sim


@pytest.fixture
def run():
    return rp.run(ball(), "run.bin")


def test_frames_are_a_sequence(run):
    assert repr(run) == "<Recording 'run.bin': 9 frames in 2D to t = 8>"
    assert repr(run[-1]) == "<Frame at t = 8: 1 body in 2D>"
    assert run.times.tolist() == [frame.time for frame in run] == list(range(9))
    assert [frame.time for frame in run[::-4]] == [8, 4, 0]
    frame = run[np.int32(-3)]
    assert_allclose(frame.positions, [[3, 0]], atol=run.info()["precision"])
    assert (frame.ids.tolist(), frame.radii.tolist(), frame.bounces.tolist()) == ([0], [0.5], [1])
    assert frame.velocities is None
    assert (run.names, run.species) == ({0: "ball"}, ["default"])
    assert run.info() == json.loads(sim("info", "run.bin", "--json"))
    assert run.state_hash == run.info()["state_hash"]


def test_exact_states_follow_the_closed_form(run):
    state = run.state(4.75)
    assert (state.positions.tolist(), state.velocities.tolist()) == ([[4.25, 0]], [[-1, 0]])
    assert run.positions(exact=True)[:, 0, 0].tolist() == [0, 1, 2, 3, 4, 4, 3, 2, 1]
    assert run.velocities([-1, 0, -1], exact=True)[:, 0, 0].tolist() == [-1, 1, -1]
    assert run.positions(-2, exact=True).tolist() == [[2, 0]]
    assert run.positions(slice(0, 0)).shape == (0, 1, 2)


def test_positions_are_those_of_the_csv_also_unwrapped():
    run = rp.run(gas(), "run.bin", set={"record.velocities": True})
    for flags, keys in [([], {}), (["--unwrap"], {"unwrap": True}), (["--exact"], {"exact": True})]:
        text = sim("export", "run.bin", "--every", 10, *flags).splitlines()
        rows = np.loadtxt(text, delimiter=",", skiprows=1, usecols=range(4, 10)).reshape(3, 100, 6)
        assert_array_equal(run.positions(slice(0, None, 10), **keys), rows[..., :3])
        assert_array_equal(run.velocities(range(0, 21, 10), exact="exact" in keys), rows[..., 3:])
    assert abs(run.positions()).max() <= 4.001 < abs(run.positions(unwrap=True)).max()
    assert_array_equal(run.positions(slice(None, None, -1)), run.positions()[::-1])
    assert_array_equal(run.positions(bodies=np.array([7, 2])), run.positions()[:, [7, 2]])


COMING_AND_GOING = [
    {"time": 1.5, "action": "spawn", "name": "late", "position": [0, 3]},
    {"time": 2.5, "action": "remove", "body": "ball"},
]


def test_each_body_has_the_column_of_its_id_with_nan_where_it_is_absent():
    run = rp.run(ball() | {"input": COMING_AND_GOING}, "run.bin")
    nan = [np.nan, np.nan]
    expected = np.array([[[0, 0], nan], [[1, 0], nan], [[2, 0], [0, 3]], [nan, [0, 3]]])
    assert_array_equal(run.positions(slice(4), exact=True), expected)
    assert_array_equal(run.positions(0, exact=True), expected[0])
    assert_array_equal(run.positions(slice(4), bodies=["late", 0], exact=True), expected[:, ::-1])


def test_a_growing_file_has_the_bodies_that_came_after_its_last_checkpoint():
    with rp.Simulation(ball() | {"input": COMING_AND_GOING}, record="live.bin") as live:
        run = rp.open("live.bin")
        live.advance(3)
        assert run.positions().shape == (1, 1, 2)
        run.refresh()
        assert run.positions().shape == (4, 2, 2) and len(run.times) == 4
        assert not run.is_complete and "unfinished" in repr(run)


def test_a_name_follows_its_body_through_a_respawn_in_a_run_that_an_event_ended():
    rules = {"species": [{"respawn": [0, 3]}], "zone": [{"position": [2.5, 0], "radius": 0.25}]}
    late = {"radius": 0.5, "position": [0, -3], "velocity": [-1, 0]}
    run = rp.run(ball() | rules, "run.bin", set={"body.1": late, "run.stop": "wall"})
    assert run.names == {0: "ball", 2: "ball"} and run.positions().shape == (6, 3, 2)
    path = run.positions([1, -1], bodies="ball", exact=True)
    assert path.tolist() == [[[1, 0]], [[0, 3]]]


def test_tables_are_the_csv_of_the_commands():
    run = rp.run(gas(), "run.bin", set={"boundary.walls": "reflect"})
    assert_is_csv(run.stats(), sim("stats", "run.bin"))
    assert_is_csv(run.stats(walls=True), sim("stats", "run.bin", "--walls"))
    assert_is_csv(run.events(), sim("events", "run.bin"))
    assert_is_csv(run.events(kind="collision"), sim("events", "run.bin", "--kind", "collision"))
    flags = ["--exact", "--kind", "wall,collision", "--body", 3, "--from", 0.2, "--to", 1.8]
    events = run.events(["wall", "Collision"], bodies=3, start=0.2, stop=1.8, exact=True)
    assert_is_csv(events, sim("events", "run.bin", *flags))
    types = {name: column.dtype for name, column in run.events().items()}
    assert {name: column.dtype for name, column in run.events("merge").items()} == types


def test_elements_are_those_that_the_orbit_was_given():
    orbit = {"a": 2, "e": 0.3, "inclination": 20, "node": 40, "periapsis": 60}
    scene = {
        "run": {"duration": 10, "integrator": "adaptive"},
        "gravity": {},
        "body": [{"name": "sun"}, {"mass": 1e-3, "orbit": orbit | {"primary": "sun"}}],
    }
    run = rp.run(scene, "run.bin")
    elements = run.elements("sun", bodies=1, every=50)
    assert_array_equal(elements["time"], run.times[::50])
    for name, value in orbit.items():
        assert_allclose(elements[name], value, rtol=1e-10)
    assert_is_csv(run.elements("sun"), sim("export", "run.bin", "--elements", "sun"))
    assert_is_csv(run.elements(0, at=2.5), sim("export", "run.bin", "--elements", 0, "--at", 2.5))


@pytest.mark.parametrize(
    ("name", "keys", "flags"),
    [
        ("a.gsd", {"exact": True}, ["--exact"]),
        ("a.xyz", {"every": 2, "start": 1, "stop": 6}, ["--every", 2, "--from", 1, "--to", 6]),
        ("a.toml", {"at": 2.5}, ["--at", 2.5]),
        ("a.txt", {"format": "XYZ", "bodies": "ball"}, ["--format", "xyz", "--body", "ball"]),
    ],
)
def test_an_export_is_that_of_the_command(run, name, keys, flags):
    run.export(name, **keys)
    sim("export", "run.bin", "-o", f"b{name}", *flags)
    assert Path(name).read_bytes() == Path(f"b{name}").read_bytes()


def test_a_fork_parts_from_its_parent_at_the_next_bounce(run):
    other = run.fork(1.0, "other.bin", set={"boundary.restitution": 0.5})
    assert other.state(8).positions.tolist() == [[2.75, 0]]
    difference = rp.diff(run, "other.bin")
    assert (difference.time, difference.bodies.tolist()) == (4.5, [0])
    assert (difference.growth["distance"][-1], difference.e_folding_time) == (1.75, None)
    assert rp.distances(run, other)["distance"].tolist() == [0] * 5 + [0.25, 0.75, 1.25, 1.75]
    assert rp.diff(run, run.fork(3, "same.bin", duration=5)) is None


def test_a_fork_takes_inputs_and_a_perturbation_as_the_command_does(run):
    Path("hold.toml").write_text('input = [{ time = 6, action = "hold", body = "ball" }]')
    flags = ["--perturb", 0.01, "--seed", 4, "--inputs", "hold.toml", "--duration", 7]
    sim("fork", "run.bin", "--at", 2, "-o", "sim.bin", *flags)
    for inputs in ["hold.toml", [{"time": 6, "action": "hold", "body": "ball"}]]:
        run.fork(2, "fork.bin", perturb=0.01, seed=4, inputs=inputs, duration=7)
        assert Path("fork.bin").read_bytes() == Path("sim.bin").read_bytes()


def test_resuming_gives_the_longer_run():
    run = rp.run(gas(), "run.bin")
    assert run.times[-1] == 2
    assert run.resume(4.0) is run and run.times[-1] == 4
    assert run.state_hash == rp.run(gas(duration=4), "long.bin").state_hash
    assert rp.run(gas(duration=4), "run.bin", resume=True).state_hash == run.state_hash


def test_damage_is_reported_and_the_rest_is_read():
    run = rp.run(gas(duration=20), "run.bin", set={"record.events": False})
    sound, data = run.positions(), bytearray(Path("run.bin").read_bytes())
    middle = len(data) // 2
    data[middle : middle + 2000] = bytes(2000)
    Path("damaged.bin").write_bytes(data)
    damaged = rp.open("damaged.bin")
    with pytest.warns(rp.RepriseWarning, match="offset"), pytest.raises(rp.RecordingError):
        damaged.verify()
    with pytest.raises(rp.RecordingError, match="frame"):
        damaged.positions()
    with pytest.warns(rp.RepriseWarning):
        assert len(run) - 10 < len(damaged.stats()["time"]) < len(run)
    assert_array_equal(damaged.positions([0, -1]), sound[[0, -1]])


def test_recordings_frames_and_errors_pickle(run, monkeypatch):
    data = pickle.dumps([run, run.state(3), rp.ScenarioError("why")])
    monkeypatch.chdir("..")
    again, state, error = pickle.loads(data)
    assert again.state_hash == run.state_hash and state.positions.tolist() == [[3, 0]]
    assert type(error) is rp.ScenarioError and str(error) == "why"


def test_a_file_that_another_run_has_replaced_is_not_taken_for_the_first(run):
    data = pickle.dumps(run)
    rp.run(ball(), "run.bin", set={"body.0.velocity": [0, 1]})
    assert run.state(3).positions.tolist() == [[3, 0]]
    for call in [lambda: pickle.loads(data), lambda: run.fork(1, "a.bin"), lambda: run.resume(9)]:
        with pytest.raises(rp.RecordingError, match="replaced by another recording"):
            call()


INHERITED = {}


def read_inherited(frame):
    run = INHERITED["run"]
    return run[frame].positions.sum(), run.state(run.times[frame]).positions.sum()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_processes_read_a_recording_that_they_inherit():
    INHERITED["run"] = rp.run(gas(5000, 40, 0.5), "run.bin")
    frames = [0, 5, 2, 4, 1, 3] * 4
    expected = list(map(read_inherited, frames))
    with multiprocessing.get_context("fork").Pool(4) as pool:
        assert pool.map_async(read_inherited, frames, 1).get(120) == expected


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda run: run[9], IndexError, "no frame 9: run.bin has 9"),
        (lambda run: run[-10], IndexError, "no frame -10"),
        (lambda run: run[1.5], TypeError, "float"),
        (lambda run: run.positions([0, 10**30]), IndexError, "no frame"),
        (lambda run: run.positions(run.times > 2), TypeError, "bool"),
        (lambda run: run.positions(bodies=1), ValueError, "no body 1"),
        (lambda run: run.positions(bodies="bal"), ValueError, 'no body is named "bal"'),
        (lambda run: run.velocities(), rp.RecordingError, "exact=True"),
        (lambda run: run.state(9), ValueError, "no t = 9"),
        (lambda run: run.state(float("nan")), ValueError, "no t = NaN"),
        (lambda run: run.events("colision"), ValueError, 'did you mean "collision"'),
        (lambda run: run.events(start=3, stop=2), ValueError, "span"),
        (lambda run: run.elements("ball"), ValueError, "[gravity]"),
        (lambda run: run.elements([]), ValueError, "at least one"),
        (lambda run: run.export("a.csv", every=0), ValueError, "stride"),
        (lambda run: run.export("a.csv", at=1, every=2), ValueError, "stride"),
        (lambda run: run.export("a", format="pdf"), ValueError, "pdf"),
        (lambda run: run.export("run.bin"), ValueError, "is a recording"),
        (lambda run: run.export("none/a.csv"), FileNotFoundError, "none/a.csv"),
        (lambda run: run.resume(2), ValueError, "the duration is the end time"),
        (lambda run: run.resume(float("nan")), ValueError, "duration"),
        (lambda run: run.fork(1, "run.bin"), ValueError, "is the parent"),
        (lambda run: run.fork(1, "a.bin", seed=1), ValueError, "perturb"),
        (lambda run: run.fork(1, "a.bin", perturb=-1), ValueError, "distance"),
        (lambda run: run.fork(1, "a.bin", perturb="1"), TypeError, "perturb: must be real"),
        (lambda run: run.fork(1, "a.bin", perturb=1, seed=-1), rp.ScenarioError, "seed: "),
        (lambda run: run.fork(1, "a.bin", duration=float("nan")), ValueError, "duration"),
        (lambda run: run.fork(1, "a.bin", inputs=[{"time": 2}]), ValueError, "action"),
        (lambda run: run.fork(1, "a", inputs=[{"time": 2, "action": 1}]), TypeError, "action: "),
        (lambda run: rp.open("none.bin"), rp.RecordingError, "none.bin"),
        (lambda run: rp.open(__file__), rp.RecordingError, "not a Reprise recording"),
        (lambda run: rp.open(FIXTURES / "recordings/v1/events.bin").state(0), OSError, "events()"),
    ],
)
def test_a_wrong_request_is_named(run, call, kind, message):
    with pytest.raises(kind, match=re.escape(message)):
        call(run)
    assert run.verify()
