"""The viewer, inline in a notebook or in a window."""

import html
import importlib
import sys
import tempfile
from pathlib import Path

from . import _native
from ._errors import warn
from ._programs import run_viewer


def show(arguments: list[str], height: int) -> None:
    """Takes the viewer's own arguments."""
    if not _is_in_notebook():
        run_viewer(arguments)
    elif not _native.has_page():
        warn(
            "this package was built without the web page, so the viewer opens in a window; "
            "run viewer/web/build, and then install it again"
        )
        run_viewer(arguments)
    else:
        _show_inline(arguments, height)


def _is_in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _show_inline(arguments: list[str], height: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "run.html")
        run_viewer([*arguments, f"--html={path}"])
        page = path.read_text(encoding="utf-8")
    # The page keeps globals, so each needs a document of its own.
    frame = (
        f'<iframe title="Reprise" style="width: 100%; height: {height}px; border: 0" '
        f'allow="clipboard-write" srcdoc="{html.escape(page)}"></iframe>'
    )
    bundle = {"text/html": frame, "text/plain": "<Reprise viewer>"}
    importlib.import_module("IPython.display").display(bundle, raw=True)
