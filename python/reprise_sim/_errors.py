"""Exceptions and warnings."""

import inspect
import warnings


class ScenarioError(ValueError):
    """A scenario, an input or an argument has no valid meaning."""


class RecordingError(OSError):
    """A recording cannot be read, written or continued, or its replay differs from it."""


class SimulationError(RuntimeError):
    """A run cannot go on, or the threads or the GPU for it cannot be had."""


class RepriseWarning(UserWarning):
    """A result should not be trusted, or something did not go as one may expect."""


def warn(message: str) -> None:
    """Warns at the line that called into this package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, RepriseWarning, stacklevel=level)
