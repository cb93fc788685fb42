"""Scenes, and the installed programs."""

import csv
import io
import subprocess
import sysconfig
from pathlib import Path

import numpy as np

REPOSITORY = Path(__file__).resolve().parents[2]
FIXTURES = REPOSITORY / "fixtures"
PROGRAMS = Path(sysconfig.get_path("scripts"))

GAS_TOML = """
run = { duration = 2 }
record = { interval = 0.1 }
boundary = { size = 8, walls = "periodic" }
collisions = {}
group = [{ count = 100, radius = 0.5, temperature = 1 }]
"""


def gas(count=100, size=8, duration=2):
    """With the defaults, this is GAS_TOML."""
    return {
        "run": {"duration": duration},
        "record": {"interval": 0.1},
        "boundary": {"size": size, "walls": "periodic"},
        "collisions": {},
        "group": [{"count": count, "radius": 0.5, "temperature": 1}],
    }


def endless():
    """It would take hours, and has no frame for the first minutes."""
    return gas(1000, 14, 1e7) | {"record": {"interval": 1e5, "events": False}}


def ball():
    """It moves along x at speed 1, and meets the wall at t = 4.5."""
    return {
        "dimensions": 2,
        "run": {"duration": 8},
        "record": {"interval": 1},
        "boundary": {"size": 10},
        "body": [{"name": "ball", "radius": 0.5, "velocity": [1, 0]}],
    }


def sim(*arguments, code=0):
    ended = subprocess.run(
        [PROGRAMS / "sim", *map(str, arguments)], capture_output=True, text=True, check=False
    )
    assert ended.returncode == code, ended.stderr
    return ended.stdout


def assert_is_csv(table, text):
    """Every cell has the same bits, or is empty in both."""
    header, *rows = csv.reader(io.StringIO(text))
    assert list(table) == header
    assert rows
    for name, cells in zip(header, zip(*rows, strict=True), strict=True):
        kind = table[name].dtype.kind
        read = {
            "f": lambda cell: float(cell or "nan"),
            # CSV has an apostrophe before what a spreadsheet would run.
            "O": lambda cell: cell.removeprefix("'"),
        }.get(kind, lambda cell: int(cell or -1))
        np.testing.assert_array_equal(table[name], [read(cell) for cell in cells], name)
