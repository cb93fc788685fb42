"""A running scene."""

from __future__ import annotations

import weakref
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from . import _native
from ._arguments import Options, PathLike, Scenario, Settings
from ._errors import SimulationError
from ._frame import Frame, counted


class Simulation:
    """A running scene, to look at and to steer.

    With `record`, its frames and inputs go to a file that replays without Python. That is completed
    by `close`, at the end of a `with` block, or else when the simulation or Python ends.
    `run.duration` and `run.stop` do not end it.

    `copy.copy` gives an independent simulation in the same state, which is not recorded.

    Args:
        scenario: A TOML file, or a dict with the same keys.
        record: The recording to write.
        set, force, threads, device: As for `run`.
    """

    def __init__(
        self,
        scenario: Scenario,
        record: PathLike | None = None,
        *,
        set: Settings | None = None,
        force: bool = False,
        threads: int | None = None,
        device: str = "cpu",
    ) -> None:
        path = None if record is None else Path(record).absolute()
        self._adopt(_native.Simulation(scenario, set, path, force, Options(threads, device)), path)

    def _adopt(self, engine: _native.Simulation, path: Path | None) -> None:
        self._engine, self._path, self._is_closed = engine, path, False
        if path is not None:
            weakref.finalize(self, engine.close)

    def __repr__(self) -> str:
        file = "" if self._path is None else f", recorded in {self._path.name!r}"
        notes = file + (", closed" if self._is_closed else "")
        bodies = counted(self._engine.body_count(), "body", "bodies")
        return f"<Simulation at t = {self.time:g}: {bodies}{notes}>"

    @property
    def time(self) -> float:
        """The present time."""
        return self._engine.time()

    @property
    def state_hash(self) -> str:
        """The hash of the exact state, as `sim info` prints it."""
        return f"{self._engine.state_hash():016x}"

    @property
    def species(self) -> list[str]:
        """The names of the species, which a state gives by number."""
        return self._engine.species()

    @property
    def names(self) -> dict[int, str]:
        """The name of each id that has one."""
        return dict(self._engine.names())

    def advance(self, time: float) -> None:
        """Advances to `time`, which counts from the start. With fixed steps, to the nearest step.

        Where a run stops on the way never changes a result. After Ctrl-C it can go on.
        """
        self._check_open()
        self._engine.advance(time)

    def apply(self, action: str, /, **keys: Any) -> None:
        """Applies an input now, with the keys of an `[[input]]` table.

        >>> sim.apply("set_body", body="ball", velocity=[1, 0, 0])
        >>> sim.apply("set", key="collisions.restitution", value=0.9)

        One that cannot be applied raises a `ScenarioError`, and changes nothing.
        """
        self._check_open()
        self._engine.apply(action, keys)

    def state(self) -> Frame:
        """The exact state of all bodies."""
        return Frame(*self._engine.state())

    def stats(self) -> dict[str, float]:
        """A row of `Recording.stats`. The pressure is the mean since the previous call."""
        return {name: column.item() for name, column in self._engine.stats().items()}

    def close(self) -> None:
        """Completes the recording. The state can still be read.

        If inputs were applied at this instant, it ends one step later, to show their effect.
        """
        self._engine.close()
        self._is_closed = True

    def _check_open(self) -> None:
        if self._is_closed:
            raise SimulationError("the simulation is closed")

    def __enter__(self) -> Simulation:  # noqa: PYI034 (Self needs Python 3.11)
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        # A run that has failed fails again when it is closed, which would only hide the first error.
        with suppress(*([] if kind is None else [SimulationError])):
            self.close()

    def __copy__(self) -> Simulation:
        copy = Simulation.__new__(Simulation)
        copy._adopt(self._engine.branch(), None)
        return copy

    def __deepcopy__(self, memo: dict[int, Any]) -> Simulation:
        return self.__copy__()

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a Simulation cannot be pickled; pickle its scenario, or record it and pickle the "
            "Recording, which can be forked"
        )
