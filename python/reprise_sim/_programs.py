"""The programs `sim` and `viewer`."""

import signal
import subprocess
import sys

from . import _native
from ._errors import SimulationError


def sim() -> None:
    _native.run_sim(_command_line("sim"))


def viewer() -> None:
    _native.run_viewer(_command_line("viewer"))


def _command_line(program: str) -> list[str]:
    # Python's handler only sets a flag, which the programs never look at.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return [program, *sys.argv[1:]]


def run_viewer(arguments: list[str]) -> None:
    """Runs this package's viewer to its end. A window needs a process of its own."""
    command = [sys.executable, "-c", f"from {__name__} import viewer; viewer()", *arguments]
    ended = subprocess.run(command, stderr=subprocess.PIPE, errors="replace", check=False)
    if ended.returncode != 0:
        raise SimulationError(ended.stderr.strip() or f"the viewer ended with {ended.returncode}")
    print(ended.stderr, end="", file=sys.stderr)
