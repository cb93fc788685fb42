"""Steering a run."""

import copy
import pickle
import subprocess
import sys

import numpy as np
import pytest
import reprise_sim as rp
from support import ball, gas, sim


def steer(simulation):
    """Stops whichever body is fastest, twenty times."""
    for step in range(1, 21):
        simulation.advance(0.13 * step)
        state = simulation.state()
        fastest = state.ids[np.linalg.norm(state.velocities, axis=1).argmax()]
        simulation.apply("set_body", body=fastest, velocity=np.zeros(3))
    simulation.apply("set", key="collisions.restitution", value=0.9)
    simulation.apply("spawn", positions=np.eye(3), radii=[0.1] * 3, names=["a", "b", "c"])
    simulation.advance(3)


def test_a_steered_run_verifies_and_replays_without_python():
    with rp.Simulation(gas(), record="live.bin") as live:
        steer(live)
    unrecorded, unsteered = rp.Simulation(gas()), rp.Simulation(gas())
    steer(unrecorded)
    unsteered.advance(3)
    run = rp.open("live.bin")
    assert run.state_hash == live.state_hash == unrecorded.state_hash != unsteered.state_hash
    assert run.is_complete and len(run.events("input")["time"]) == 22
    assert live.names == run.names == {100: "a", 101: "b", 102: "c"}
    sim("verify", "live.bin")
    assert rp.run(run.scenario, "again.bin").state_hash == run.state_hash
    with pytest.raises(rp.RecordingError, match="interactive inputs.*force=True"):
        rp.Simulation(gas(), record="live.bin")


def test_a_throw_follows_the_closed_form():
    simulation = rp.Simulation({"body": [{"name": "ball"}]}, set={"field.acceleration.y": -10})
    simulation.advance(2)
    assert simulation.state().positions.tolist() == [[0, -20, 0]]
    simulation.apply("set_body", body="ball", velocity=[0, 25, 0])
    simulation.apply("set", key="field", value=None)
    simulation.advance(3)
    assert simulation.state().positions.tolist() == [[0, 5, 0]]
    assert (simulation.time, simulation.stats()["kinetic"]) == (3, 312.5)
    assert repr(simulation) == "<Simulation at t = 3: 1 body>"


def test_stats_are_the_rows_of_the_recording():
    run, simulation = rp.run(gas(), "run.bin"), rp.Simulation(gas())
    table = run.stats()
    for frame, time in enumerate(run.times):
        simulation.advance(time)
        assert simulation.stats() == {name: column[frame] for name, column in table.items()}


@pytest.mark.parametrize("record", [None, "live.bin"])
def test_a_refused_call_changes_nothing(record):
    simulation = rp.Simulation(ball(), record)
    simulation.advance(2)
    before = simulation.state_hash
    for time in [1, float("nan"), float("inf")]:
        with pytest.raises(rp.ScenarioError, match="the run is at t = 2"):
            simulation.advance(time)
    for action, keys, message in [
        ("set_bdy", {}, "set_body"),
        ("set_body", {"body": 0, "velocity": [1, 2, 3]}, "input.velocity must be a list of 2"),
        ("set_body", {"body": 0, "speed": 1}, "speed"),
        ("hold", {"body": 7}, "7"),
        ("hold", {"body": 0, "time": 3}, "input.time"),
        ("hold", {"body": 0, "action": "remove"}, "input.action"),
    ]:
        with pytest.raises(rp.ScenarioError, match=message):
            simulation.apply(action, **keys)
    assert (simulation.time, simulation.state_hash) == (2, before)
    simulation.close()
    simulation.close()
    with pytest.raises(rp.SimulationError, match="closed"):
        simulation.advance(3)
    if record:
        sim("verify", record)


def test_a_copy_goes_its_own_way():
    with rp.Simulation(ball(), record="live.bin") as live:
        live.advance(1)
        live.apply("set_body", body=0, velocity=[0, 1])
        trial = copy.deepcopy(live)
        trial.advance(2)
        trial.apply("hold", body=0)
        trial.advance(3)
        live.advance(3)
    assert (trial.state().positions.tolist(), live.state().positions.tolist()) == (
        [[1, 1]],
        [[1, 2]],
    )
    assert rp.open("live.bin").info()["inputs"] == 1
    with pytest.raises(TypeError, match="record it"):
        pickle.dumps(trial)


def test_a_recording_is_completed_when_python_ends():
    script = f"import reprise_sim as rp; it = rp.Simulation({ball()}, 'live.bin'); it.advance(20)"
    subprocess.run([sys.executable, "-c", script], check=True)
    run = rp.open("live.bin")
    assert run.is_complete and run.times[-1] == 20 and run.verify()


def test_an_open_simulation_keeps_its_file():
    with rp.Simulation(ball(), record="live.bin"), pytest.raises(rp.RecordingError, match="closed"):
        rp.run(ball(), "live.bin", force=True)
    assert rp.run(ball(), "live.bin").is_complete


def test_a_scripted_input_that_is_refused_warns_once():
    scene = ball() | {"input": [{"time": 1, "every": 1, "action": "hold", "body": "ball"}]}
    simulation = rp.Simulation(scene)
    simulation.apply("remove", body="ball")
    with pytest.warns(rp.RepriseWarning, match="input 0 at t = 1 did nothing") as caught:
        simulation.advance(3)
    assert len(caught) == 1
    simulation.advance(6)


def test_physics_that_cannot_go_on_is_a_simulation_error():
    scene = {
        "run": {"integrator": "adaptive"},
        "record": {"interval": 0.5},
        "gravity": {},
        "body": [{"position": [-1, 0, 0]}, {"position": [1, 0, 0]}],
    }
    with (
        pytest.raises(rp.SimulationError, match="stopped at t = 2.22"),
        rp.Simulation(scene, record="live.bin") as live,
    ):
        live.advance(5)
    assert rp.open("live.bin").times[4] == 2
