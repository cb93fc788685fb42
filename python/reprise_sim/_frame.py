"""The bodies at one instant."""

from __future__ import annotations

from dataclasses import dataclass

from ._arguments import Flags, Floats, Integers


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Frame:
    """The N bodies that exist at one instant, in the order of their ids, in D dimensions.

    The arrays are copies, so changing one changes no run.

    Attributes:
        time: The instant.
        ids: (N,), ascending. Ids count from 0 and are never reused.
        species: (N,), places in the `species` of the recording or the simulation.
        masses, radii: (N,).
        positions: (N, D), wrapped into the box along periodic axes.
        velocities: (N, D). A stored frame has None, unless the scenario has `record.velocities`.
        images: (N, D), the net crossings of periodic walls.
        fixed: (N,), whether a body is fixed or held.
        bounces: (N,), collisions and wall hits so far.
    """

    time: float
    ids: Integers
    species: Integers
    masses: Floats
    radii: Floats
    positions: Floats
    velocities: Floats | None
    images: Integers
    fixed: Flags
    bounces: Integers

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        bodies = counted(len(self), "body", "bodies")
        return f"<Frame at t = {self.time:g}: {bodies} in {self.positions.shape[1]}D>"


def counted(count: int, one: str, several: str) -> str:
    return f"{count} {one if count == 1 else several}"
