"""The generators behind `random` and `numpy.random`, which are shared and never copied."""

from __future__ import annotations

import sys
from importlib import import_module
from typing import Any

# For each module whose functions draw from one hidden generator, one such function.
GLOBAL_DRAWS = {"random": "random", "numpy.random": "rand"}


def global_generator(module: str) -> Any:
    return getattr(import_module(module), GLOBAL_DRAWS[module]).__self__


def global_generators() -> dict[int, str]:
    """By id, the name of the module of each global generator that has been imported."""
    return {id(global_generator(name)): name for name in GLOBAL_DRAWS if name in sys.modules}
