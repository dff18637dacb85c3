"""The global generators of `random` and numpy, which are a rehearsal's own while it lasts."""

from __future__ import annotations

import random
import sys
from importlib import import_module
from typing import Any

from actorsim_clock.errors import LIBRARIES


class GlobalDraws:
    """Speed trick: reseeding costs as much as a short rehearsal, so only those that may draw do."""

    def __init__(self, seed: str) -> None:
        self.seed = seed
        # The modules that the rehearsed code has reached, of those that may draw.
        self.libraries: set[str] = set()
        self.python_state: Any = None
        self.numpy_state: Any = None

    @staticmethod
    def may_draw(module: str) -> bool:
        package = module.partition(".")[0]
        is_standard = package in sys.stdlib_module_names
        return package == "random" or not (is_standard or package in LIBRARIES)

    def take_over(self, mentions_random: bool) -> None:
        """Reseed each generator that the libraries so far could draw from."""
        for module in self.libraries:
            is_numpy = module.partition(".")[0] == "numpy"
            if not is_numpy and self.python_state is None:
                self.python_state = random.getstate()
                random.seed(f"{self.seed}/random")
            uses_numpy = (mentions_random or "random" in module) if is_numpy else module != "random"
            is_loaded = is_numpy or "numpy" in sys.modules
            if uses_numpy and is_loaded and self.numpy_state is None:
                numpy = import_module("numpy.random")
                self.numpy_state = numpy.get_state(legacy=False)
                numpy.seed(random.Random(f"{self.seed}/numpy").getrandbits(32))

    def give_back(self) -> None:
        if self.python_state is not None:
            random.setstate(self.python_state)
        if self.numpy_state is not None:
            import_module("numpy.random").set_state(self.numpy_state)
