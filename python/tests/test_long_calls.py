"""Ctrl-C, other threads and progress bars. A call that ignores them here runs for hours."""

import io
import multiprocessing
import os
import pty
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import nbclient
import nbformat
import pytest
import reprise_sim as rp
from support import endless, gas, sim


@contextmanager
def ctrl_c(when=lambda: True, after=0.3):
    """The signal comes from another Python thread, so it needs the GIL to be free."""

    def press():
        time.sleep(after)
        while not when():
            time.sleep(0.05)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=press, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        yield


def test_an_interrupted_run_resumes_to_the_same_result():
    scene = gas(1000, 14, 1e5) | {"record": {"interval": 1}}
    with ctrl_c(lambda: Path("run.bin").exists() and len(rp.open("run.bin")) > 1):
        rp.run(scene, "run.bin", set={"record.events": False})
    run = rp.open("run.bin")
    assert not run.is_complete
    with ctrl_c():
        run.resume()
    end = run.times[-1] + 2
    whole = rp.run(scene, "whole.bin", set={"run.duration": end})
    assert run.resume(end).state_hash == whole.state_hash
    sim("verify", "run.bin")


@pytest.mark.parametrize("record", [None, "live.bin"])
@pytest.mark.parametrize(
    "scene",
    [endless(), gas(20, 5) | {"record": endless()["record"]}, rp.starter("life-2d")],
    ids=["gas", "small", "steps"],
)
def test_an_interrupted_simulation_is_whole_and_goes_on(scene, record):
    with rp.Simulation(scene, record) as simulation:
        with ctrl_c():
            simulation.advance(1e7)
        straight = rp.Simulation(scene)
        for end in [simulation.time, simulation.time + 0.1]:
            straight.advance(end)
            simulation.advance(end)
            assert simulation.time > 0 and simulation.state_hash == straight.state_hash
    if record:
        assert rp.open(record).verify()


@pytest.mark.parametrize("keys", [{"packing": 0.62}, {}], ids=["packed", "random"])
def test_placing_many_bodies_is_interrupted_and_the_earlier_file_stays(keys):
    earlier = rp.run(gas(), "run.bin")
    scene = gas(1_000_000, 121)
    scene["group"][0].update(keys)
    with ctrl_c():
        rp.run(scene, "run.bin")
    assert rp.open("run.bin").state_hash == earlier.state_hash


def test_replays_are_interrupted_and_an_export_leaves_no_file():
    with rp.Simulation(endless(), "run.bin", set={"record.checkpoint_interval": 1e6}) as live:
        with ctrl_c(after=2):
            live.advance(1e7)
        live.apply("hold", body=0)
    run = rp.open("run.bin")
    late = 0.99 * run.times[-1]
    for call in [
        run.verify,
        lambda: run.state(late),
        lambda: run.events(exact=True),
        lambda: run.export("state.csv", at=late),
        lambda: run.fork(late, "fork.bin", set={"collisions.restitution": 0.5}),
    ]:
        with ctrl_c(after=0.05):
            call()
    assert os.listdir() == ["run.bin"]


@pytest.mark.parametrize("is_local", [True, False])
def test_an_interrupted_sweep_stops_the_runs_that_have_begun(is_local):
    pool = (
        nullcontext() if is_local else ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    )
    with pool as executor, ctrl_c(lambda: any(Path("folder").glob("*.bin"))):
        rp.sweep(endless(), "folder", seeds=100, threads=1, executor=executor)
    assert [path.suffix for path in Path("folder").iterdir()] == [".bin"]
    summary = rp.sweep(endless(), "folder", set={"run.duration": 0.1}, seeds=2)
    assert summary["time"].tolist() == [0.1, 0.1]


def test_a_warning_that_is_an_error_stops_the_run_when_it_comes():
    scene = endless() | {"input": [{"time": 0.1, "action": "hold", "body": 5000}]}
    with pytest.raises(rp.RepriseWarning, match="did nothing"):
        rp.run(scene, "run.bin")


def test_a_simulation_that_is_busy_says_so_to_other_threads():
    simulation, said = rp.Simulation(endless()), []

    def is_refused():
        try:
            simulation.state()
        except rp.SimulationError as error:
            said.append(str(error))
        return said

    with ctrl_c(is_refused):
        simulation.advance(1e7)
    assert said == ["the simulation is in use by another call"]


def test_the_bar_is_cleared_and_is_only_for_those_who_can_see_it(monkeypatch):
    monkeypatch.setattr(sys, "stderr", stream := io.StringIO())
    with ctrl_c(after=1):
        rp.run(endless(), "quiet.bin")
    assert stream.getvalue() == ""
    with ctrl_c(lambda: "a second" in stream.getvalue()):
        rp.run(endless(), "run.bin", progress=True)
    rp.sweep(gas(), "folder", seeds=3, progress=True)
    text = stream.getvalue()
    assert "0/3 runs" in text and "\n" not in text and "\x1b" not in text
    assert text.endswith(" " * 40 + "\r")


def test_a_terminal_shows_the_bar_and_ctrl_c_ends_the_script():
    reader, terminal = pty.openpty()
    script = f"import reprise_sim as rp; rp.run({endless()}, 'run.bin')"
    with subprocess.Popen([sys.executable, "-c", script], stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while b"a second" not in shown:
            shown += os.read(reader, 1000)
        process.send_signal(signal.SIGINT)
        # Linux ends a terminal that has no writer with an error.
        with suppress(OSError):
            while more := os.read(reader, 1000):
                shown += more
    os.close(reader)
    assert b"KeyboardInterrupt" in shown and b"panic" not in shown


def test_a_notebook_shows_the_bar_and_the_repr():
    cell = f"import reprise_sim as rp\nrp.sweep({gas()}, 'folder')\nrp.run({gas()}, 'run.bin')"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell)])
    *bar, result = nbclient.execute(notebook, timeout=120).cells[0].outputs
    assert "0/1 runs" in "".join(output.text for output in bar)
    assert result.data["text/plain"] == "<Recording 'run.bin': 21 frames in 3D to t = 2>"
