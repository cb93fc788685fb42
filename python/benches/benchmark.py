"""Times short calls, Ctrl-C, and frames into numpy beside CSV. It needs Linux and Python 3.11."""

import json
import os
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path

import numpy as np
import reprise_sim as rp

BODIES, FRAMES = 30_000, 500


def through_csv() -> object:
    subprocess.run(["sim", "export", "run.bin", "-o", "run.csv"], check=True)
    rows = np.loadtxt("run.csv", delimiter=",", skiprows=1, usecols=(4, 5, 6))
    return rows.reshape(FRAMES, BODIES, 3)


def from_arrays(count: int) -> object:
    xyz = np.random.default_rng(0).random((count, 3))
    group = {"positions": xyz, "velocities": xyz, "masses": xyz[:, 0], "radii": xyz[:, 1]}
    return rp.Simulation({"group": [group]})


READINGS: dict[str, Callable[[], object]] = {
    "nothing": lambda: None,
    "CSV and numpy.loadtxt": through_csv,
    "positions()": lambda: rp.open("run.bin").positions(),
    "positions(), one thread": lambda: rp.open("run.bin", threads=1).positions(),
    "positions(unwrap=True)": lambda: rp.open("run.bin").positions(unwrap=True),
    "each frame in turn": lambda: sum(map(len, rp.open("run.bin"))),
    "open, and the first frame": lambda: rp.open("run.bin")[0],
    "open, and frame 255": lambda: rp.open("run.bin")[255],
    "a scene from 100,000 rows": lambda: from_arrays(100_000),
    "a scene from 1,000,000 rows": lambda: from_arrays(1_000_000),
}


def read(name: str) -> None:
    """Runs in a process of its own, for the sake of its peak memory."""
    start = time.perf_counter()
    READINGS[name]()
    seconds = time.perf_counter() - start
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    print(json.dumps([seconds, int(peak) * 1024]))


def frames() -> None:
    scene = {"group.0.count": BODIES, "run.dt": 0.02, "record.interval": 0.02}
    scene["run.duration"] = 0.02 * (FRAMES - 1)
    Path("life.toml").write_bytes(subprocess.check_output(["sim", "new", "life-3d"]))
    settings = [f"--set={key}={value}" for key, value in scene.items()]
    subprocess.run(["sim", "run", "life.toml", "-o", "run.bin", *settings], check=True)
    print(f"{Path('run.bin').stat().st_size / 1e6:.0f} MB for {BODIES * FRAMES * 24 / 1e6:.0f} MB")
    for name in READINGS:
        command = [sys.executable, __file__, name]
        seconds, peaks = zip(*(json.loads(subprocess.check_output(command)) for _ in range(3)))
        print(f"{name:28} {statistics.median(seconds):8.4f} s {max(peaks) / 1e6:6.0f} MB")


def short_calls() -> None:
    gas = {
        "boundary": {"size": 5},
        "collisions": {},
        "record": {"interval": 1},
        "group": [{"count": 10, "radius": 0.5, "temperature": 1}],
    }
    stars = {
        "run": {"dt": 0.01},
        "gravity": {"softening": 0.3},
        "record": {"interval": 1},
        "group": [{"count": 10, "layout": "plummer", "mass": 0.1}],
    }
    for name, scene in [("hard spheres", gas), ("gravity", stars)]:
        for record, applies in [(None, False), ("live.bin", False), ("live.bin", True)]:
            times = []
            with rp.Simulation(scene, record, force=True) as simulation:
                for batch in range(0, 50_000, 10_000):
                    start = time.perf_counter()
                    for step in range(batch, batch + 10_000):
                        simulation.advance(0.01 * (step + 1))
                        state = simulation.state()
                        if applies and state.velocities is not None:
                            simulation.apply("set_body", body=0, velocity=state.velocities[0])
                    times.append((time.perf_counter() - start) / 10_000)
            label = name + (", recorded" if record else "") + (", with apply" if applies else "")
            print(f"advance and state: {label:36} {statistics.median(times) * 1e6:5.1f} µs")


def interruptions() -> None:
    """The time from Ctrl-C to its exception, which comes 2 s into a long run."""
    million = {"group.0.count": 1_000_000, "boundary.size": 121, "record.interval": 1}
    for name, changes in [
        ("hard-sphere-gas", {}),
        ("life-3d", {}),
        ("galaxy-collision", {}),
        ("solar-system", {}),
        ("hard-sphere-gas", million),
        ("hard-sphere-gas", million | {"group.0.layout": "uniform"}),
    ]:
        longer = {"run.duration": 1e4} | changes
        threading.Timer(2, os.kill, [os.getpid(), signal.SIGINT]).start()
        start = time.perf_counter()
        try:
            rp.run(rp.starter(name), "long.bin", set=longer, force=True, progress=False)
        except KeyboardInterrupt:
            print(f"Ctrl-C: {time.perf_counter() - start - 2:.2f} s in {name} {changes}")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        read(sys.argv[1])
    else:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            short_calls()
            interruptions()
            frames()
