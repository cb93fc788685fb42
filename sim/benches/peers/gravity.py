"""Reprise's gravity beside pytreegrav and REBOUND: the same bodies, one thread each.

pip install numpy pytreegrav rebound
python sim/benches/peers/gravity.py [tree] [direct] [adaptive]
"""

import argparse
import json
import shlex
import subprocess
import tempfile
import time
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytreegrav
import rebound
from numpy.typing import NDArray

Array = NDArray[np.float64]
"""Bodies are rows of mass, position and velocity, with g = 1."""

ROOT = Path(__file__).resolve().parents[3]


def plummer(count: int) -> Array:
    """Equal bodies at rest, cut at 20 scale radii."""
    random = np.random.default_rng(1)
    u = 20 / np.sqrt(401) * np.cbrt(random.random(count))
    direction = random.normal(size=(count, 3))
    direction /= np.linalg.norm(direction, axis=1, keepdims=True)
    position = direction * (u / np.sqrt(1 - u * u))[:, None]
    return np.hstack([np.full((count, 1), 1 / count), position, np.zeros((count, 3))])


def reprise(bench: str, bodies: Array, rules: str) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        header = "mass,x,y,z,vx,vy,vz"
        np.savetxt(Path(folder, "bodies.csv"), bodies, "%.17g", ",", header=header, comments="")
        scenario = Path(folder, "scenario.toml")
        scenario.write_text(f"{rules}\n[[group]]\nlayout = 'file'\npath = 'bodies.csv'\n")
        return json.loads(subprocess.check_output([*shlex.split(bench), scenario], cwd=ROOT))


def rebound_with(bodies: Array) -> Any:
    simulation = rebound.Simulation()
    for m, x, y, z, vx, vy, vz in bodies:
        simulation.add(m=m, x=x, y=y, z=z, vx=vx, vy=vy, vz=vz)
    return simulation


def best_seconds(work: Callable[[], object], repeats: int) -> float:
    def seconds() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(seconds() for _ in range(repeats))


def tree(bench: str) -> None:
    bodies = plummer(100_000)
    mass, position = bodies[:, 0].copy(), bodies[:, 1:4].copy()
    rows = np.arange(0, len(bodies), 50)

    def exact(row: int) -> Array:
        d = position - position[row]
        squared = np.einsum("ij,ij->i", d, d)
        squared[row] = np.inf
        return np.asarray((mass / (squared * np.sqrt(squared))) @ d)

    truth = np.array([exact(int(row)) for row in rows])

    def error(accelerations: Array) -> float:
        squares = np.sum((accelerations[rows, :3] - truth) ** 2, axis=1)
        return float(np.sqrt(np.mean(squares / np.sum(truth**2, axis=1))))

    ours = reprise(bench, bodies, "run.dt = 1e-9\ngravity.method = 'tree'")
    rms = error(np.array(ours["accelerations"]))
    print(f"tree  Reprise {ours['seconds']:.4f} s, RMS error {rms:.2e}")
    for theta, quadrupole in [(0.7, False), (0.8, False), (0.9, False), (0.9, True), (1.0, True)]:

        def peer(theta: float = theta, quadrupole: bool = quadrupole) -> Any:
            return pytreegrav.Accel(
                position, mass, theta=theta, method="tree", quadrupole=quadrupole, parallel=False
            )

        rms, seconds = error(peer()), best_seconds(peer, 3)
        print(
            f"tree  pytreegrav, theta {theta}, quadrupole {quadrupole}: {seconds:.4f} s,",
            f"RMS error {rms:.2e}, {seconds / ours['seconds']:.1f} times Reprise's time",
        )


def direct(bench: str) -> None:
    bodies = plummer(4096)
    ours = reprise(bench, bodies, "run.dt = 1e-9\ngravity.method = 'direct'")["seconds"]
    simulation = rebound_with(bodies)
    simulation.integrator, simulation.dt = "leapfrog", 1e-9
    theirs = best_seconds(lambda: simulation.steps(1), 10)
    pairs = len(bodies) * (len(bodies) - 1)
    print(
        f"direct  Reprise {pairs / ours:.3g} pairs/s, REBOUND {pairs / theirs:.3g}:",
        f"{theirs / ours:.2f} times",
    )


def energy(mass: Array, position: Array, velocity: Array) -> float:
    i, j = np.triu_indices(len(mass), 1)
    binding = mass[i] * mass[j] / np.linalg.norm(position[i] - position[j], axis=1)
    return float(0.5 * np.sum(mass[:, None] * velocity**2) - np.sum(binding))


def fixture(name: str) -> Array:
    scenario = tomllib.loads((ROOT / "fixtures/orbits" / f"{name}.toml").read_text())
    return np.array([[b["mass"], *b["position"], *b["velocity"]] for b in scenario["body"]], float)


def orbit_scenes() -> list[tuple[str, Array, float]]:
    speed = np.sqrt(0.01 / 1.99)
    binary = np.array([[0.5, 0.995 * side, 0, 0, 0, 0.5 * speed * side, 0] for side in (-1, 1)])
    cluster = plummer(100)
    cluster[:, 4:] = np.random.default_rng(2).normal(scale=0.3, size=(100, 3))
    return [
        ("e = 0.99, 1,000 periods", binary, 2000 * np.pi),
        ("Pythagorean, t = 100", fixture("pythagorean"), 100.0),
        ("giant planets, 10,000 years", fixture("giant-planets"), 1e4),
        ("cluster of 100, t = 10", cluster, 10.0),
    ]


def adaptive(bench: str) -> None:
    for name, bodies, duration in orbit_scenes():
        mass = bodies[:, 0]
        before = energy(mass, bodies[:, 1:4], bodies[:, 4:])
        for tolerance in [1e-9, 1e-7, 1e-5]:
            run = f"integrator = 'adaptive', duration = {duration}, tolerance = {tolerance}"
            ours = reprise(bench, bodies, f"run = {{ {run} }}\ngravity = {{}}")
            end = [np.reshape(ours[key], (-1, 3)) for key in ("positions", "velocities")]
            our_error = abs(energy(mass, *end) / before - 1)

            simulation = rebound_with(bodies)
            simulation.integrator = "ias15"
            simulation.integrator.epsilon = tolerance
            start = time.perf_counter()
            simulation.integrate(duration)
            seconds = time.perf_counter() - start
            end = [
                np.array([getattr(p, key) for p in simulation.particles]) for key in ("xyz", "vxyz")
            ]
            print(
                f"adaptive  {name:28} tolerance {tolerance:.0e}:",
                f"Reprise {1e3 * ours['seconds']:8.2f} ms, energy error {our_error:.1e};",
                f"IAS15 {1e3 * seconds:8.2f} ms, {abs(energy(mass, *end) / before - 1):.1e}",
            )


def main() -> None:
    parts = {"tree": tree, "direct": direct, "adaptive": adaptive}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument(
        "--bench",
        default="cargo bench --quiet --bench gravity --",
        help="the command that runs Reprise's gravity benchmark",
    )
    arguments = parser.parse_args()
    for part in arguments.parts:
        parts[part](arguments.bench)


if __name__ == "__main__":
    main()
