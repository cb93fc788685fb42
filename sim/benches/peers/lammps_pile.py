"""Times LAMMPS and Reprise on the same balls, poured into a box and left there, on one thread.

    micromamba create --prefix target/lammps --channel conda-forge lammps
    cargo build --workspace --release
    python3 sim/benches/peers/lammps_pile.py --lmp target/lammps/bin/lmp

LAMMPS takes several minutes.
"""

import argparse
import csv
import io
import math
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
WIDTH, HEIGHT, GRAVITY, RESTITUTION = 24, 60, 9.8, 0.4

# A contact of two balls of mass 1 lasts 20 steps.
STIFFNESS = 2e5
CONTACT_TIME = math.pi * math.sqrt(0.5 / STIFFNESS)
DAMPING = -2 * math.log(RESTITUTION) / CONTACT_TIME
DT = CONTACT_TIME / 20


def timed(*command: str | Path, folder: Path) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True)
    return time.perf_counter() - start, done.stdout


def scenario(balls: int, duration: float) -> str:
    return f"""
run.duration = {duration}
record.events = false
field.acceleration = [0, 0, -{GRAVITY}]
collisions = {{ restitution = {RESTITUTION}, sleep = true }}

[boundary]
size = [{WIDTH}, {WIDTH}, {HEIGHT}]
center = [0, 0, {HEIGHT / 2}]
restitution = {RESTITUTION}

[[group]]
count = {balls}
radius = [0.45, 0.55]
region = {{ center = [0, 0, 20], size = [{WIDTH}, {WIDTH}, 40] }}
"""


def lammps_input(bodies: list[dict[str, str]], duration: float) -> str:
    half, contact = WIDTH / 2, f"{STIFFNESS} NULL {DAMPING} 0 0 0"
    balls = "".join(
        f"create_atoms 1 single {body['x']} {body['y']} {body['z']}\n"
        f"set atom {number} diameter {2 * float(body['radius'])} mass 1\n"
        for number, body in enumerate(bodies, 1)
    )
    return f"""
units lj
atom_style sphere
atom_modify map array
boundary f f f
newton off
comm_modify vel yes
region box block {-half} {half} {-half} {half} 0 {HEIGHT}
create_box 1 box
{balls}
pair_style gran/hooke {contact}
pair_coeff * *
neighbor 0.1 bin
fix move all nve/sphere
fix field all gravity {GRAVITY} vector 0 0 -1
fix x all wall/gran hooke {contact} xplane {-half} {half}
fix y all wall/gran hooke {contact} yplane {-half} {half}
fix z all wall/gran hooke {contact} zplane 0 {HEIGHT}
timestep {DT}
run {round(duration / DT)}
print "height $(xcm(all,z))"
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lmp", type=Path, required=True)
    parser.add_argument("--sim", type=Path, default=ROOT / "target/release/sim")
    parser.add_argument("--balls", type=int, default=10_000)
    parser.add_argument("--duration", type=float, default=60.0)
    arguments = parser.parse_args()
    sim, lmp = arguments.sim.resolve(), arguments.lmp.resolve()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "pile.toml").write_text(scenario(arguments.balls, arguments.duration))
        seconds, _ = timed(sim, "run", "pile.toml", "-o", "a.bin", "--threads", "1", folder=folder)

        def bodies_at(when: float) -> list[dict[str, str]]:
            _, text = timed(sim, "export", "a.bin", "--at", str(when), folder=folder)
            return list(csv.DictReader(io.StringIO(text)))

        height = sum(float(body["z"]) for body in bodies_at(arguments.duration)) / arguments.balls
        print(f"Reprise {seconds:7.1f} s, mean height {height:.3f}", flush=True)

        (folder / "pile.in").write_text(lammps_input(bodies_at(0), arguments.duration))
        _, output = timed(lmp, "-in", "pile.in", "-log", "none", folder=folder)
        lines = [line.split() for line in output.splitlines()]
        loop = next(float(words[3]) for words in lines if words[:2] == ["Loop", "time"])
        height = next(float(words[1]) for words in lines if words[:1] == ["height"])
        print(f"LAMMPS  {loop:7.1f} s, mean height {height:.3f}: {loop / seconds:.1f} times")


if __name__ == "__main__":
    main()
