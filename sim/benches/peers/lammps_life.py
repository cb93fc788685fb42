"""Times LAMMPS and Reprise on the same particle life states, on one thread.

    micromamba create --prefix target/lammps --channel conda-forge lammps
    cargo build --workspace --release
    python3 sim/benches/peers/lammps_life.py --lmp target/lammps/bin/lmp

It needs Python 3.11 and NumPy.
"""

import argparse
import io
import math
import re
import subprocess
import tempfile
import tomllib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

ROOT = Path(__file__).resolve().parents[3]
WORKLOAD = ROOT / "sim/benches/life.toml"
SCENARIO = tomllib.loads(WORKLOAD.read_text())
LIFE, DT = SCENARIO["life"], SCENARIO["run"]["dt"]
HALF_LIFE = SCENARIO["friction"]["half_life"]
SPECIES = [species["name"] for species in SCENARIO["species"]]
PAIRS = [(a, b) for a in range(len(SPECIES)) for b in range(a, len(SPECIES))]

# As in life.rs.
STARTS = {"uniform": 0.0, "clustered": 10.0}
STEPS, ROUNDS = 50, 3


def run(*command: str | Path, folder: Path = ROOT) -> str:
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def state_at(sim: Path, recording: Path, time: float) -> Array:
    """A row for each particle: type, position, velocity."""
    return np.loadtxt(
        io.StringIO(run(sim, "export", recording, "--at", str(time))),
        delimiter=",",
        skiprows=1,
        usecols=(2, 5, 6, 7, 8, 9, 10),
        converters={2: lambda name: SPECIES.index(name) + 1},
    )


def write_tables(path: Path) -> None:
    radius, beta = LIFE["radius"], LIFE["beta"]
    x = np.linspace(1e-9, 1, 2001)
    with path.open("w") as file:
        for a, b in PAIRS:
            tent = LIFE["matrix"][a][b] * (1 - abs(2 * x - 1 - beta) / (1 - beta))
            push = -LIFE["strength"] * radius * np.where(x < beta, x / beta - 1, tent)
            rows = np.column_stack([np.arange(len(x)) + 1, x * radius, 0 * x, push])
            file.write(f"\nPAIR_{a}_{b}\nN {len(x)}\n\n")
            np.savetxt(file, rows, "%d %.17g %g %.17g")


def write_state(path: Path, state: Array) -> None:
    half = SCENARIO["boundary"]["size"] / 2
    ids = np.arange(len(state)) + 1
    with path.open("w") as file:
        file.write(f"life\n\n{len(state)} atoms\n{len(SPECIES)} atom types\n")
        file.writelines(f"{-half} {half} {axis}lo {axis}hi\n" for axis in "xyz")
        file.write("\nAtoms\n\n")
        np.savetxt(file, np.column_stack([ids, state[:, :4]]), "%d %d" + " %.17g" * 3)
        file.write("\nVelocities\n\n")
        np.savetxt(file, np.column_stack([ids, state[:, 4:]]), "%d" + " %.17g" * 3)


def run_lammps(lmp: Path, folder: Path) -> tuple[float, Array]:
    """The seconds that a step takes, and the forces at the start."""
    tables = "".join(f"pair_coeff {a + 1} {b + 1} tables PAIR_{a}_{b}\n" for a, b in PAIRS)
    (folder / "script").write_text(f"""
        package omp 1
        suffix omp
        read_data state
        mass * 1
        pair_style table lookup 1000
        {tables}
        neighbor {0.2 * LIFE["radius"]} bin
        neigh_modify every 1 delay 0 check yes one 10000
        timestep {DT}
        fix move all nve
        run 0
        write_dump all custom forces fx fy fz modify sort id format float %.9g
        fix drag all viscous {math.log(2) / HALF_LIFE}
        run {STEPS}
    """)
    log = run(lmp, "-in", "script", "-log", "none", folder=folder)
    seconds = float(re.findall(r"Loop time of (\S+)", log)[-1])
    return seconds / STEPS, np.loadtxt(folder / "forces", skiprows=9)


def run_reprise(scene: str) -> dict[str, float]:
    """The seconds that a step takes, by search and instruction set."""
    command = ["cargo", "bench", "--quiet", "--workspace", "--bench", "life", "--"]
    options = f"--neighbors kdtree,grid --simd auto,avx2 --rounds {ROUNDS}".split()
    lines = re.findall(r"cpu (\w+ \w+) x1 +(\S+) ms", run(*command, scene, *options))
    return {label: float(milliseconds) / 1000 for label, milliseconds in lines}


def compare(scene: str, lmp: Path, sim: Path, folder: Path) -> None:
    start, recording = STARTS[scene], folder / "run.bin"
    run(sim, "run", WORKLOAD, "--set", f"run.duration={start + DT}", "-o", recording)
    before, after = (state_at(sim, recording, time) for time in (start, start + DT))
    write_tables(folder / "tables")
    write_state(folder / "state", before)
    rounds = [run_lammps(lmp, folder) for _ in range(ROUNDS)]
    peer = min(seconds for seconds, _ in rounds)

    ours = (after[:, 4:] - before[:, 4:] * 0.5 ** (DT / HALF_LIFE)) / DT
    difference = np.linalg.norm(rounds[0][1] - ours) / np.linalg.norm(ours)
    print(f"{scene}: the forces differ by {difference:.1%} (RMS; LAMMPS looks them up)")
    for label, seconds in {"LAMMPS": peer, **run_reprise(scene)}.items():
        rate = len(before) / seconds / 1e6
        print(f"  {label:12} {rate:6.2f} M particle-steps/s {peer / seconds:6.2f} x")


def main() -> None:
    parser = argparse.ArgumentParser(description="Times LAMMPS beside Reprise.")
    parser.add_argument("--lmp", type=Path, required=True, help="the LAMMPS program")
    parser.add_argument("--sim", type=Path, default=ROOT / "target/release/sim")
    parser.add_argument("--scene", choices=list(STARTS), help="default: both")
    options = parser.parse_args()
    for scene in [options.scene] if options.scene else STARTS:
        with tempfile.TemporaryDirectory() as folder:
            compare(scene, options.lmp.resolve(), options.sim.resolve(), Path(folder))


if __name__ == "__main__":
    main()
