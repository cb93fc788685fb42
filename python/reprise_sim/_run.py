"""Starters, and running a scenario."""

from typing import Any

from . import _native
from ._arguments import Options, PathLike, Scenario, Settings
from ._recording import Recording


def starters() -> dict[str, str]:
    """The names of the starters, each with a line on what it shows."""
    return dict(_native.starters())


def starter(name: str) -> dict[str, Any]:
    """A ready-made scenario, as a new dict that is yours to change."""
    return _native.starter(name)


def run(
    scenario: Scenario,
    path: PathLike,
    *,
    set: Settings | None = None,
    force: bool = False,
    resume: bool = False,
    threads: int | None = None,
    device: str = "cpu",
    progress: bool | None = None,
) -> Recording:
    """Runs a scenario to its end, and records it. Ctrl-C leaves a file that can be resumed.

    Args:
        scenario: A TOML file, or a dict with the same keys.
        path: The recording to write.
        set: Changes by dotted key, such as `{"run.duration": 2}`. None takes a key away.
        force: Replace a file that is no recording, is unfinished, or holds steered inputs.
        resume: Continue the recording if it is there, and else start it.
        threads: How many to use. Default: one for each core.
        device: Where particle life's forces are computed: "cpu", "gpu", or such as "gpu:1".
        progress: Whether to show a bar. Default: in a terminal or a notebook.
    """
    _native.run(scenario, set, path, force, resume, Options(threads, device, progress))
    return Recording(path, threads=threads, device=device, progress=progress)
