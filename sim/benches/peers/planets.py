"""Reprise's `hybrid` beside REBOUND: the same bodies and step, one thread each.

pip install numpy rebound
cargo build --release --bin sim
python sim/benches/peers/planets.py [solar] [drift] [disc] [tracers]

Reprise's times are those of the whole `sim run`, with its start and its recording.
"""

import argparse
import csv
import io
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import rebound
from numpy.typing import NDArray

Array = NDArray[np.float64]
"""Bodies are rows of mass, radius, position and velocity, in au, years and solar masses."""

ROOT = Path(__file__).resolve().parents[3]
G = (0.01720209895 * 365.25) ** 2
DAY = 1 / 365.25
COLUMNS = ["mass", "radius", "x", "y", "z", "vx", "vy", "vz"]
SAMPLES = 100
REPEATS = 3


@dataclass
class Result:
    seconds: float
    errors: Array
    """The relative error in energy at each sample, less what mergers took."""
    bodies: Array


def table(*command: str | Path) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(subprocess.check_output(command, text=True))))


def exported(sim: str, recording: Path, at: str) -> Array:
    rows = table(sim, "export", recording, "--at", at, "--format", "csv")
    return np.array([[float(row[column]) for column in COLUMNS] for row in rows])


def reprise(
    sim: str, bodies: Array, dt: float, years: float, threads: int = 1, samples: int = SAMPLES
) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        scenario, recording = Path(folder, "scenario.toml"), Path(folder, "run.bin")
        header = ",".join(COLUMNS)
        np.savetxt(Path(folder, "bodies.csv"), bodies, "%.17g", ",", header=header, comments="")
        scenario.write_text(
            f"run = {{ integrator = 'hybrid', dt = {dt!r}, duration = {years!r} }}\n"
            f"record.interval = {years / samples!r}\ngravity.g = 'au-year-sun'\n"
            "collisions = { mode = 'merge', between_tracers = false }\n"
            "group = [{ layout = 'file', path = 'bodies.csv' }]\n"
        )
        start = time.perf_counter()
        command = [sim, "run", str(scenario), "-o", str(recording), "--threads", str(threads)]
        subprocess.check_call(command)
        seconds = time.perf_counter() - start
        parts = ("kinetic", "potential", "dissipated")
        totals = np.array(
            [sum(float(row[part]) for part in parts) for row in table(sim, "stats", recording)]
        )
        return Result(seconds, totals / totals[0] - 1, exported(sim, recording, "end"))


def peer(bodies: Array, dt: float, years: float, name: str, **settings: Any) -> Result:
    simulation = rebound.Simulation()
    # WHFast512 needs g = 1, so time is scaled instead.
    scale = np.sqrt(G)
    for m, r, x, y, z, *velocity in bodies:
        vx, vy, vz = np.array(velocity) / scale
        simulation.add(m=m, r=r, x=x, y=y, z=z, vx=vx, vy=vy, vz=vz)
    simulation.integrator, simulation.dt = name, dt * scale
    for key, value in settings.items():
        setattr(simulation.integrator, key, value)
    simulation.N_active = int(np.count_nonzero(bodies[:, 0]))
    if name in ("trace", "mercurius"):
        simulation.collision, simulation.collision_resolve = "direct", "merge"
        simulation.track_energy_offset = 1
    totals, seconds = [simulation.energy()], 0.0
    for sample in range(1, SAMPLES + 1):
        start = time.perf_counter()
        simulation.integrate((years * sample / SAMPLES - dt / 2) * scale, exact_finish_time=0)
        seconds += time.perf_counter() - start
        totals.append(simulation.energy())
    end = [[p.m, p.r, *p.xyz, *(np.array(p.vxyz) * scale)] for p in simulation.particles]
    return Result(seconds, np.array(totals) / totals[0] - 1, np.array(end))


def in_turns(runs: dict[str, Callable[[], Result]]) -> dict[str, Result]:
    """Each one's result, with the median of its times."""
    rounds = [{name: run() for name, run in runs.items()} for _ in range(REPEATS)]
    for name, result in rounds[0].items():
        result.seconds = statistics.median(results[name].seconds for results in rounds)
    return rounds[0]


def solar_system(sim: str) -> Array:
    with tempfile.TemporaryDirectory() as folder:
        scenario, recording = Path(folder, "scenario.toml"), Path(folder, "run.bin")
        scenario.write_bytes(subprocess.check_output([sim, "new", "solar-system"]))
        subprocess.check_call([sim, "run", scenario, "-o", recording, "--set=run.duration=0"])
        bodies = exported(sim, recording, "0")
    kilometres = [695700, 2440, 6052, 6371, 3390, 69911, 58232, 25362, 24622]
    bodies[:, 1] = np.array(kilometres) / 1.495978707e8
    return bodies


def solar(sim: str) -> None:
    bodies, dt, years = solar_system(sim), 5 * DAY, 20_000.0
    runs: dict[str, Callable[[], Result]] = {
        "Reprise": lambda: reprise(sim, bodies, dt, years),
        "WHFast": lambda: peer(
            bodies, dt, years, "whfast", safe_mode=0, corrector=11, keep_unsynchronized=1
        ),
        "MERCURIUS": lambda: peer(bodies, dt, years, "mercurius"),
        "TRACE": lambda: peer(bodies, dt, years, "trace"),
    }
    if "avx512f" in Path("/proc/cpuinfo").read_text():
        runs["WHFast512"] = lambda: peer(
            bodies, dt, years, "whfast512", concatenate_steps=round(years / dt / SAMPLES)
        )
    results = in_turns(runs)
    for name, result in results.items():
        print(
            f"solar  {name:10} {1e9 * result.seconds * dt / years:6.0f} ns a step,",
            f"{result.seconds / results['Reprise'].seconds:5.1f} times Reprise's time,",
            f"largest energy error {np.abs(result.errors).max():.1e}",
        )


def drift(sim: str) -> None:
    errors = reprise(sim, solar_system(sim), 5 * DAY, 1e6, samples=10_000).errors[1:]
    means = " ".join(f"{part.mean():.1e}" for part in np.split(errors, 10))
    print(f"drift  over 1e6 years: largest error {np.abs(errors).max():.1e}; by tenths {means}")


def orbits(random: np.random.Generator, masses: Array, axes: Array, e: float, i: float) -> Array:
    """The Sun, Jupiter and these. Bodies with mass have 3 g/cm3, and five times that radius."""
    simulation = rebound.Simulation()
    simulation.G = G
    simulation.add(m=1, r=0.00465)
    simulation.add(m=9.5479e-4, r=4.67e-4, a=5.2, e=0.048)
    sun = simulation.particles[0].copy()
    for mass, a in zip(masses, axes, strict=True):
        radius = 5 * np.cbrt(3 * mass * 1.989e33 / (4 * np.pi * 3)) / 1.496e13
        shape, tilt, *angles = random.random(5)
        node, periapsis, anomaly = 2 * np.pi * np.array(angles)
        elements = {"Omega": node, "omega": periapsis, "M": anomaly, "inc": np.radians(i) * tilt}
        simulation.add(m=mass, r=radius, primary=sun, a=a, e=e * shape, **elements)
    simulation.move_to_com()
    return np.array([[p.m, p.r, *p.xyz, *p.vxyz] for p in simulation.particles])


def rms_eccentricity(bodies: Array) -> float:
    position, velocity = (bodies[2:, axes] - bodies[0, axes] for axes in (slice(2, 5), slice(5, 8)))
    direction = position / np.linalg.norm(position, axis=1, keepdims=True)
    vector = np.cross(velocity, np.cross(position, velocity)) / G - direction
    return float(np.sqrt(np.mean(np.sum(vector**2, axis=1))))


def disc(sim: str) -> None:
    dt, years = 6 * DAY, 300.0
    for seed in range(5):
        random = np.random.default_rng(seed)
        masses = np.repeat([2.8e-7, 2.8e-8], [14, 140])
        bodies = orbits(random, masses, random.uniform(0.5, 2, 154), 0.01, 0.5)
        results = {
            "Reprise": reprise(sim, bodies, dt, years),
            "TRACE": peer(bodies, dt, years, "trace"),
            "MERCURIUS": peer(bodies, dt, years, "mercurius"),
        }
        for name, result in results.items():
            print(
                f"disc {seed}  {name:10} {result.seconds:6.2f} s,",
                f"{result.seconds / results['Reprise'].seconds:5.1f} times Reprise's time,",
                f"largest energy error {np.abs(result.errors).max():.1e},",
                f"RMS e {rms_eccentricity(result.bodies):.4f}, {len(result.bodies)} bodies",
            )


def tracers(sim: str) -> None:
    random = np.random.default_rng(1)
    bodies = orbits(random, np.zeros(100_000), random.uniform(2, 4, 100_000), 0.2, 10)
    for count in (1000, 10_000, 100_000):
        dt, steps = 0.05, 300_000_000 // count
        for threads in (1, 2):
            result = reprise(sim, bodies[: 2 + count], dt, steps * dt, threads, samples=3)
            cost = 1e9 * result.seconds / (count * steps)
            print(f"tracers  {count:6} on {threads} threads: {cost:.1f} ns a body and step")
    theirs = peer(bodies[:10_002], 0.05, 50.0, "whfast", safe_mode=0, keep_unsynchronized=1)
    print(f"tracers   10000 in WHFast: {1e9 * theirs.seconds / 1e7:.1f} ns a body and step")


def main() -> None:
    parts = {"solar": solar, "drift": drift, "disc": disc, "tracers": tracers}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--sim", default=str(ROOT / "target/release/sim"), help="the program")
    arguments = parser.parse_args()
    for part in arguments.parts:
        parts[part](arguments.sim)


if __name__ == "__main__":
    main()
