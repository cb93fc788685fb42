"""Times short calls, Ctrl-C, and frames into numpy beside CSV. It needs Linux and `rebound`."""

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
from pathlib import Path

import numpy as np
import rebound
import reprise_sim as rp

BODIES, FRAMES = 30_000, 500


def export_csv() -> None:
    subprocess.run(["sim", "export", "run.bin", "-o", "run.csv"], check=True)


def through_csv() -> object:
    export_csv()
    rows = np.loadtxt("run.csv", delimiter=",", skiprows=1, usecols=(4, 5, 6))
    return rows.reshape(FRAMES, BODIES, 3)


def from_arrays(count: int) -> object:
    xyz = np.random.default_rng(0).random((count, 3))
    group = {"positions": xyz, "velocities": xyz, "masses": xyz[:, 0], "radii": xyz[:, 1]}
    return rp.Simulation({"group": [group]})


READINGS: dict[str, Callable[[], object]] = {
    "nothing": lambda: None,
    "writing the CSV": export_csv,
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
    changes = {"group.0.count": BODIES, "run.dt": 0.02, "record.interval": 0.02}
    changes["run.duration"] = 0.02 * (FRAMES - 1)
    rp.run(rp.starter("life-3d"), "run.bin", set=changes)
    print(f"{Path('run.bin').stat().st_size / 1e6:.0f} MB for {BODIES * FRAMES * 24 / 1e6:.0f} MB")
    for name in READINGS:
        command = [sys.executable, __file__, name]
        seconds, peaks = zip(*(json.loads(subprocess.check_output(command)) for _ in range(3)))
        print(f"{name:28} {statistics.median(seconds):8.4f} s {max(peaks) / 1e6:6.0f} MB")


def short_calls() -> None:
    gas: dict[str, object] = {
        "boundary": {"size": 5},
        "collisions": {},
        "record": {"interval": 1},
        "group": [{"count": 10, "radius": 0.5, "temperature": 1}],
    }
    stars: dict[str, object] = {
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
    print(f"REBOUND {rebound.__version__}: {in_rebound(rp.Simulation(stars).state()) * 1e6:.1f} µs")


def in_rebound(start: rp.Frame) -> float:
    """The time for a step of leapfrog, and for copying the state into arrays that exist."""
    peer = rebound.Simulation()
    peer.integrator, peer.dt, peer.softening = "leapfrog", 0.01, 0.3
    positions, velocities = start.positions.copy(), np.array(start.velocities)
    for mass, (x, y, z), (vx, vy, vz) in zip(start.masses, positions, velocities, strict=True):
        peer.add(m=mass, x=x, y=y, z=z, vx=vx, vy=vy, vz=vz)
    began = time.perf_counter()
    for step in range(50_000):
        peer.integrate(0.01 * (step + 1), exact_finish_time=0)
        peer.serialize_particle_data(xyz=positions, vxvyvz=velocities)
    return (time.perf_counter() - began) / 50_000


def interruptions() -> None:
    """The time from Ctrl-C to its exception, which comes 2 s into a long run."""
    million: dict[str, object] = {"group.0.count": 1_000_000, "boundary.size": 121}
    scenes: list[tuple[str, dict[str, object]]] = [
        ("hard-sphere-gas", {}),
        ("life-3d", {}),
        ("galaxy-collision", {}),
        ("solar-system", {}),
        ("hard-sphere-gas", million),
        ("hard-sphere-gas", million | {"group.0.layout": "uniform"}),
    ]
    for name, changes in scenes:
        longer = {"run.duration": 1e4, "record.interval": 100} | changes
        waits = []
        for delay in np.linspace(2, 2.04, 5):
            threading.Timer(delay, os.kill, [os.getpid(), signal.SIGINT]).start()
            start = time.perf_counter()
            try:
                rp.run(rp.starter(name), "long.bin", set=longer, force=True, progress=False)
            except KeyboardInterrupt:
                waits.append(time.perf_counter() - start - delay)
        print(f"Ctrl-C: at most {max(waits):.2f} s in {name} {changes}")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        read(sys.argv[1])
    else:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            # First, because REBOUND replaces Python's handler of Ctrl-C for good.
            interruptions()
            short_calls()
            frames()
