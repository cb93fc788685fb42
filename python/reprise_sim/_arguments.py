"""The types of arguments that several calls take, and their conversion for the extension."""

from __future__ import annotations

import operator
import os
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsIndex, TextIO, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Floats: TypeAlias = "NDArray[np.float64]"
Integers: TypeAlias = "NDArray[np.int64]"
Flags: TypeAlias = "NDArray[np.bool_]"
Table: TypeAlias = "dict[str, NDArray[Any]]"

PathLike: TypeAlias = str | os.PathLike[str]
Scenario: TypeAlias = PathLike | Mapping[str, Any]
Settings: TypeAlias = Mapping[str, Any]
Bodies: TypeAlias = str | SupportsIndex | Iterable[str | SupportsIndex]


class Options(NamedTuple):
    """How a call uses the computer. None of it changes a result."""

    threads: int | None = None
    device: str = "cpu"
    progress: bool | None = None

    @property
    def bar_stream(self) -> TextIO | None:
        """Where to draw a progress bar, if anywhere."""
        stream = sys.stderr
        if self.progress is not None or stream is None:
            return stream if self.progress else None
        is_in_notebook = type(stream).__module__.startswith("ipykernel")
        return stream if is_in_notebook or stream.isatty() else None


def body_words(bodies: Bodies) -> list[str]:
    """One body or several, by name or id, as a command line has them."""
    is_one = isinstance(bodies, str) or getattr(bodies, "ndim", None) == 0
    each: Iterable[Any] = bodies if isinstance(bodies, Iterable) and not is_one else [bodies]
    wanted = "a body is given by its name or its id"
    return [body if isinstance(body, str) else str(whole(body, wanted)) for body in each]


def whole(number: Any, wanted: str) -> int:
    """An index. A mask is refused, as its entries would be taken for 0 and 1."""
    kind = type(number).__name__
    if kind.startswith("bool") or not isinstance(number, SupportsIndex):
        raise TypeError(f"{wanted}, not by {kind}")
    return operator.index(number)
