"""Comparing two runs."""

from __future__ import annotations

from dataclasses import dataclass, field

from ._arguments import Integers, PathLike, Table
from ._recording import Recording


@dataclass(frozen=True, eq=False)
class Difference:
    """Where two runs begin to differ, and how the difference grows.

    Attributes:
        time: The first instant at which their states differ.
        last_same: The last at which they agree; None if they differ from the start.
        bodies: The ids of the bodies that differ at `time`, or that only one run has.
        growth: The columns of `distances`, at `time` and at up to ten later frames.
        e_folding_time: The time in which the distance grows by a factor of e; None unless it grows
            exponentially.
    """

    time: float
    last_same: float | None
    bodies: Integers
    growth: Table = field(repr=False)
    e_folding_time: float | None


def diff(a: Recording | PathLike, b: Recording | PathLike) -> Difference | None:
    """Finds where two runs part. None if they are the same up to the end of the shorter one."""
    a, b = _opened(a), _opened(b)
    fields = a._file.diff(b._file, a._options)
    return None if fields is None else Difference(*fields)


def distances(a: Recording | PathLike, b: Recording | PathLike) -> Table:
    """The `time` of each frame of the shorter run, and the exact RMS `distance` between the two."""
    a, b = _opened(a), _opened(b)
    return a._file.distances(b._file, a._options)


def _opened(run: Recording | PathLike) -> Recording:
    return run if isinstance(run, Recording) else Recording(run)
