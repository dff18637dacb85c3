"""The global generators of `random` and numpy, which a seeded run or a rehearsal takes over."""

from __future__ import annotations

import random
import sys
from importlib import import_module
from typing import Any

from actorsim_clock.errors import LIBRARIES

NUMPY = "numpy.random"


def state_of(name: str) -> Any:
    """The state of the generator of the module `name`."""
    if name != NUMPY:
        return random.getstate()
    state = sys.modules[NUMPY].get_state(legacy=False)
    if state["bit_generator"] == "MT19937":
        # Speed trick: numpy reads a list back thirty times as fast as an array.
        state["state"]["key"] = state["state"]["key"].tolist()
    return state


def set_state(name: str, state: Any) -> None:
    (sys.modules[NUMPY].set_state if name == NUMPY else random.setstate)(state)


def reseed(name: str, seed: str, is_rehearsal: bool = False) -> None:
    if name != NUMPY:
        random.seed(f"{seed}/{name}")
    elif is_rehearsal:
        sys.modules[NUMPY].seed(random.Random(f"{seed}/numpy").getrandbits(32))
    else:
        # With 32 bits, two of some thousands of replications might draw the same numbers.
        sys.modules[NUMPY].seed(list(random.Random(f"{seed}/{name}").randbytes(16)))


class GlobalDraws:
    """Speed trick: reseeding costs as much as a short rehearsal, so only those that may draw do."""

    def __init__(self, seed: str) -> None:
        self.seed = seed
        # The modules that the rehearsed code has reached, of those that may draw.
        self.libraries: set[str] = set()
        # By module, the state that its generator had.
        self.states: dict[str, Any] = {}

    @staticmethod
    def may_draw(module: str) -> bool:
        package = module.partition(".")[0]
        is_standard = package in sys.stdlib_module_names
        return package == "random" or not (is_standard or package in LIBRARIES)

    def take_over(self, mentions_random: bool) -> None:
        """Reseed each generator that the libraries so far could draw from."""
        for module in self.libraries:
            is_numpy = module.partition(".")[0] == "numpy"
            if not is_numpy:
                self.take("random")
            uses_numpy = (mentions_random or "random" in module) if is_numpy else module != "random"
            if uses_numpy and (is_numpy or "numpy" in sys.modules):
                self.take(NUMPY)

    def take(self, name: str) -> None:
        if name not in self.states:
            import_module(name)
            self.states[name] = state_of(name)
            reseed(name, self.seed, is_rehearsal=True)

    def give_back(self) -> None:
        for name, state in self.states.items():
            set_state(name, state)
