"""A recorded run."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, SupportsIndex, TypeAlias, overload

from . import _native
from ._arguments import Bodies, Floats, Options, PathLike, Settings, Table, body_words, whole
from ._errors import ScenarioError
from ._frame import Frame, counted
from ._show import show

Frames: TypeAlias = slice | SupportsIndex | Iterable[SupportsIndex] | None
Fingerprint: TypeAlias = tuple[int, int] | None


def open(
    path: PathLike, *, threads: int | None = None, device: str = "cpu", progress: bool | None = None
) -> Recording:
    """Opens a recording, which may be unfinished or still growing. Only its index is read.

    `threads`, `device` and `progress` are as for `run`, and hold for the calls on it.
    """
    return Recording(path, threads=threads, device=device, progress=progress)


class Recording:
    """A recorded run: a sequence of frames, with its events, and any instant of it by replay.

    A table is a dict of arrays, with the columns of the CSV that `sim` writes. An empty cell is
    NaN, -1 or "". `start` and `stop` are times, both included, and `bodies` are names or ids.

    It pickles as its path.
    """

    def __init__(
        self,
        path: PathLike,
        *,
        threads: int | None = None,
        device: str = "cpu",
        progress: bool | None = None,
    ) -> None:
        self.__setstate__((Path(path).absolute(), None, (threads, device, progress)))

    def __getstate__(self) -> tuple[Path, Fingerprint, tuple[Any, ...]]:
        return self._path, self._file.fingerprint(), tuple(self._options)

    def __setstate__(self, state: tuple[Path, Fingerprint, tuple[Any, ...]]) -> None:
        self._path, fingerprint, options = state
        self._options = Options(*options)
        self._open(fingerprint)

    def _open(self, fingerprint: Fingerprint) -> None:
        self._opened = _native.Recording(self._path, fingerprint)
        self._fingerprint, self._process = self._opened.fingerprint(), os.getpid()
        self._times: Floats | None = None

    @property
    def _file(self) -> _native.Recording:
        # A forked process shares its parent's position in the file.
        if self._process != os.getpid():
            self.refresh()
        return self._opened

    def refresh(self) -> None:
        """Takes in what has been written since. It fails if another run has replaced the file."""
        self._open(self._fingerprint)

    def __repr__(self) -> str:
        end = f"t = {self._file.end_time():g}" + ("" if self.is_complete else ", unfinished")
        frames = counted(len(self), "frame", "frames")
        return f"<Recording {self._path.name!r}: {frames} in {self.dimensions}D to {end}>"

    def __fspath__(self) -> str:
        return str(self._path)

    @property
    def path(self) -> Path:
        """The file."""
        return self._path

    @property
    def dimensions(self) -> int:
        """2, 3 or 4."""
        return self._file.dimensions()

    @property
    def is_complete(self) -> bool:
        """Whether the run reached its end."""
        return self._file.is_complete()

    @property
    def times(self) -> Floats:
        """The time of each frame."""
        file = self._file
        if self._times is None:
            self._times = file.times()
            self._times.flags.writeable = False
        return self._times

    @property
    def state_hash(self) -> str:
        """The hash of the exact state at the last frame, as `sim info` prints it."""
        return f"{self._file.state_hash(max(len(self) - 1, 0)):016x}"

    @property
    def scenario(self) -> dict[str, Any]:
        """A new dict with its defaults resolved and all its inputs. It runs to the same states."""
        return self._file.scenario()

    @property
    def species(self) -> list[str]:
        """The names of the species, which frames give by number."""
        return self._file.species()

    @property
    def names(self) -> dict[int, str]:
        """The name of each id that has one."""
        return dict(self._file.names())

    def info(self) -> dict[str, Any]:
        """The facts of `sim info --json`, such as `energy_error` and `stopped_by`."""
        facts: dict[str, Any] = json.loads(self._file.info())
        return facts

    def __len__(self) -> int:
        return self._file.frame_count()

    @overload
    def __getitem__(self, frame: SupportsIndex, /) -> Frame: ...
    @overload
    def __getitem__(self, frame: slice, /) -> list[Frame]: ...
    def __getitem__(self, frame: SupportsIndex | slice, /) -> Frame | list[Frame]:
        """A stored frame. Its positions are within `record.precision` of the exact ones."""
        if isinstance(frame, slice):
            return [self[number] for number in range(len(self))[frame]]
        return Frame(*self._file.frame(self._number(frame)))

    def __iter__(self) -> Iterator[Frame]:
        return (self[number] for number in range(len(self)))

    def _number(self, frame: object) -> int:
        number, count = whole(frame, "a frame is given by its number"), len(self)
        if not -count <= number < count:
            raise IndexError(f"there is no frame {number}: {self._path.name} has {count}")
        return number % count

    def positions(
        self,
        frames: Frames = None,
        *,
        bodies: Bodies | None = None,
        unwrap: bool = False,
        exact: bool = False,
    ) -> Floats:
        """Positions as one array of shape (frames, N, D), with NaN where a body is absent.

        Args:
            frames: A slice, or numbers of frames. Default: all. One number gives (N, D).
            bodies: Those to take, in this order. Default: every body that the run ever had, so
                that `[:, id]` is the path of one.
            unwrap: Undo the wrapping at periodic walls.
            exact: Replay the run, in place of reading its rounded frames.
        """
        return self._trajectory("unwrapped" if unwrap else "position", frames, bodies, exact)

    def velocities(
        self, frames: Frames = None, *, bodies: Bodies | None = None, exact: bool = False
    ) -> Floats:
        """Like `positions`. It needs `exact`, or a scenario with `record.velocities`."""
        return self._trajectory("velocity", frames, bodies, exact)

    def _trajectory(
        self, quantity: str, frames: Frames, bodies: Bodies | None, exact: bool
    ) -> Floats:
        if frames is None or isinstance(frames, slice):
            numbers = list(range(len(self))[frames or slice(None)])
        elif isinstance(frames, Iterable) and getattr(frames, "ndim", 1) > 0:
            numbers = [self._number(frame) for frame in frames]
        else:
            one: Floats = self._trajectory(quantity, [self._number(frames)], bodies, exact)[0]
            return one
        return self._file.trajectory(quantity, numbers, _words(bodies), exact, self._options)

    def state(self, time: float) -> Frame:
        """The exact state at `time`, by replay. With fixed steps, it is at the nearest step."""
        return Frame(*self._file.state(time, self._options))

    def stats(self, *, walls: bool = False) -> Table:
        """Energy, momentum, pressure and score, with a row for each frame.

        With `walls`, the run is replayed to add the force per area on them.
        """
        return self._file.table(_native.Request.stats(walls), self._options)

    def events(
        self,
        kind: str | Iterable[str] | None = None,
        *,
        bodies: Bodies | None = None,
        start: float | None = None,
        stop: float | None = None,
        exact: bool = False,
    ) -> Table:
        """The events, or those of some kinds, such as "collision", "wall" and "merge".

        With `exact`, the run is replayed. That adds the positions and velocities of the bodies,
        and finds the events that were not recorded.
        """
        kinds = [kind] if isinstance(kind, str) else None if kind is None else list(kind)
        request = _native.Request.events(kinds, exact).within(_words(bodies), start, stop)
        return self._file.table(request, self._options)

    def elements(
        self,
        primary: Bodies,
        *,
        at: float | None = None,
        bodies: Bodies | None = None,
        start: float | None = None,
        stop: float | None = None,
        every: int = 1,
    ) -> Table:
        """Exact orbital elements about one body, or about the barycentre of several.

        There is a row for each body in each frame, or in the state `at` one time. The elements are
        `a`, `e`, `inclination`, `node`, `periapsis` and `anomaly`, with angles in degrees.
        """
        request = _native.Request.bodies(at, every, False, False).elements(body_words(primary))
        return self._file.table(request.within(_words(bodies), start, stop), self._options)

    def export(
        self,
        path: PathLike,
        *,
        at: float | None = None,
        format: str | None = None,
        bodies: Bodies | None = None,
        start: float | None = None,
        stop: float | None = None,
        every: int = 1,
        exact: bool = False,
        unwrap: bool = False,
        elements: Bodies | None = None,
    ) -> None:
        """Writes the frames, or the exact state `at` one time, as `sim export` does.

        The format is "csv", "xyz", "gsd", "obj" or, for a state, "toml". Default: that of the
        extension. `elements` adds orbital elements about these bodies to CSV.
        """
        request = _native.Request.bodies(at, every, exact, unwrap)
        request = request if format is None else request.format(format)
        request = request if elements is None else request.elements(body_words(elements))
        self._file.export(request.within(_words(bodies), start, stop), path, self._options)

    def verify(self) -> bool:
        """Checks every checksum, simulates the run again, and compares all that the file holds.

        Returns True. Damage or a difference raises a `RecordingError` that says where it is.
        """
        self._file.verify(self._options)
        return True

    def resume(self, duration: float | None = None) -> Recording:
        """Continues an unfinished run, or extends one to the end time `duration`. Returns itself."""
        self.refresh()
        try:
            _native.resume(self._path, duration, self._options)
        finally:
            self.refresh()
        return self

    def fork(
        self,
        at: float,
        path: PathLike,
        *,
        set: Settings | None = None,
        perturb: float | None = None,
        seed: int | None = None,
        inputs: Iterable[Mapping[str, Any]] | PathLike = (),
        duration: float | None = None,
        force: bool = False,
    ) -> Recording:
        """Records a run that has the same past up to the time `at`, and then changes.

        Args:
            at: The time of the fork.
            path: The recording to write.
            set: Changes to the rules, to `run` and to `record`, by dotted key.
            perturb: Move every free body by this distance, in a random direction.
            seed: For those directions. Default: the scenario's.
            inputs: Dicts with the keys of `[[input]]` tables, or a file of such tables.
            duration: The end time. Default: this run's.
            force: As for `run`.
        """
        changes: dict[str, Any] = {"set": set, "perturb": perturb, "seed": seed}
        if isinstance(inputs, str | os.PathLike):
            changes.update(duration=duration, inputs=[], inputs_file=inputs)
        else:
            changes.update(duration=duration, inputs=list(map(_split, inputs)), inputs_file=None)
        self.refresh()
        _native.fork(self._path, at, path, changes, force, self._options)
        return Recording(path, **self._options._asdict())

    def show(self, at: float | None = None, *, height: int = 560) -> None:
        """Plays it in the viewer, or opens it paused `at` a time.

        In a notebook the viewer is inline and `height` pixels high, and the notebook stores the
        run. Elsewhere it is a window, and the call returns when that is closed.
        """
        self.refresh()
        show([str(self._path), *([] if at is None else [f"--at={float(at)}"])], int(height))


def _words(bodies: Bodies | None) -> list[str] | None:
    return None if bodies is None else body_words(bodies)


def _split(keys: Mapping[str, Any]) -> tuple[float, str, dict[str, Any]]:
    """An input's time, its action, and its other keys."""
    if not isinstance(keys, Mapping) or not {"time", "action"} <= keys.keys():
        raise ScenarioError(f"each input is a dict with a time and an action, not {keys!r}")
    others = dict(keys)
    return others.pop("time"), others.pop("action"), others
