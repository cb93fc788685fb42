"""Sweeps, on any executor."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, NamedTuple

from . import _native
from ._arguments import Options, PathLike, Scenario, Settings, Table
from ._errors import SimulationError


class Task(NamedTuple):
    """One run, with all that a worker in another process needs."""

    scenario: Scenario
    directory: Path
    overrides: list[str]
    path: Path
    force: bool
    marker: str
    options: Options


def sweep(
    scenario: Scenario,
    folder: PathLike,
    *,
    vary: Mapping[str, Iterable[Any]] | None = None,
    seeds: int = 1,
    set: Settings | None = None,
    discard: float = 0.0,
    force: bool = False,
    executor: Executor | None = None,
    threads: int | None = None,
    device: str = "cpu",
    progress: bool | None = None,
) -> Table:
    """Runs every combination of some settings, with several seeds, as `sim sweep` does.

    It writes a recording for each run and `summary.csv`, and returns that as a dict of arrays. A
    run that fails gives a warning and an entry in the column `error`. Calling it again skips the
    runs that are finished, and resumes or retries the others.

    Args:
        scenario: A TOML file, or a dict with the same keys.
        folder: For the recordings and the summary. All workers must see it under the same path.
        vary: The values for each dotted key.
        seeds: The runs for each combination, with seeds that count up from the scenario's.
        set: Changes that all runs share.
        discard: The time before this is left out of the means.
        force: Replace recordings of another scenario.
        executor: Gets a task for each run, and is left open. Default: this computer's cores.
        threads: With an executor, those of each run, by default 1. Without, those of all together.
        device, progress: As for `run`.
    """
    if not isinstance(executor, Executor | None):
        raise TypeError(
            f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}; "
            "for Dask, it is client.get_executor()"
        )
    folder = Path(folder).absolute()
    runs = {"scenario": scenario, "set": set, "vary": vary, "seeds": seeds}
    files = {"folder": folder, "discard": discard, "force": force}
    plan = _native.Sweep(runs | files, Options(threads, device, progress))
    with ExitStack() as stack:
        stack.callback(plan.clear_bar)
        if executor is None:
            shares = plan.local_threads()
            executor, threads = stack.enter_context(ThreadPoolExecutor(len(shares))), shares[0]
        # An executor cannot cancel what has begun, so each run stops once this file is gone. Its
        # name also keeps Dask from taking a task for one that it has done before.
        marker = stack.enter_context(NamedTemporaryFile(dir=folder, prefix=".running-")).name
        options, directory = Options(threads or 1, device, False), Path.cwd()
        numbers: dict[Future[list[tuple[str, bool]]], int] = {}
        stack.callback(_cancel, numbers)
        for number, (overrides, path) in enumerate(plan.jobs()):
            task = Task(scenario, directory, overrides, path, force, marker, options)
            numbers[executor.submit(_run, task)] = number
        plan.start()
        for future in as_completed(numbers):
            plan.ended(numbers[future], future.result())
    summary = plan.summarize()
    if summary is None:
        raise SimulationError(
            f"some runs in {folder} have not ended: another process is writing them, or the "
            "workers do not see that folder; the same call continues the sweep"
        )
    return summary


def _run(task: Task) -> list[tuple[str, bool]]:
    return _native.run_task(task)


def _cancel(futures: Iterable[Future[Any]]) -> None:
    for future in futures:
        future.cancel()
