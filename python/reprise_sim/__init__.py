"""Reprise: a particle engine that records its runs and replays them bit for bit.

>>> import reprise_sim as rp
>>> run = rp.run(rp.starter("hard-sphere-gas"), "run.bin", set={"run.duration": 2})
>>> run[-1].positions

Wherever a scenario is taken, it is the path of a TOML file, or a dict with the same keys.
"""

from ._compare import Difference, diff, distances
from ._errors import RecordingError, RepriseWarning, ScenarioError, SimulationError
from ._frame import Frame
from ._native import VERSION as __version__
from ._recording import Recording, open
from ._run import run, starter, starters
from ._simulation import Simulation
from ._sweep import sweep

__all__ = [
    "Difference",
    "Frame",
    "Recording",
    "RecordingError",
    "RepriseWarning",
    "ScenarioError",
    "Simulation",
    "SimulationError",
    "__version__",
    "diff",
    "distances",
    "open",
    "run",
    "starter",
    "starters",
    "sweep",
]

# Tracebacks and pickles then name the classes as users do, whichever file they are in.
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__
