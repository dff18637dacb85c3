"""Noticing that a model draws from a random generator which does not follow the seed."""

from __future__ import annotations

import pickle
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

ADVICE = "Draw from sim.rng(), sim.numpy_rng() or sim.sampler()."
# For each module whose functions draw from one hidden generator, one such function.
GLOBAL_DRAWS = {"random": "random", "numpy.random": "rand"}


def global_generator(module: str) -> Any:
    return getattr(import_module(module), GLOBAL_DRAWS[module]).__self__


def global_generators() -> dict[int, str]:
    """By id, the name of the module of each global generator that has been imported."""
    return {id(global_generator(name)): name for name in GLOBAL_DRAWS if name in sys.modules}


def is_generator(value: object) -> bool:
    """Whether `value` is a seedable `random.Random`, or one of numpy's bit generators."""
    if isinstance(value, random.Random):
        return not isinstance(value, random.SystemRandom)
    return hasattr(type(value), "random_raw")


@contextmanager
def stray_draws(copied: list[tuple[str, Any]]) -> Iterator[list[str]]:
    """Give a list that, after the block, has a warning for each generator that was drawn from."""
    before = [state_of(generator) for _, generator in copied]
    found: list[str] = []
    yield found
    found += [
        f"the model draws from {name}, which every replication gets in the same state. Unless "
        f"the model reseeds it, they share that luck, and the intervals are too narrow. {ADVICE}"
        for (name, generator), state in zip(copied, before, strict=True)
        if state_of(generator) != state
    ]


def state_of(generator: Any) -> object:
    if isinstance(generator, random.Random):
        return generator.getstate()
    return pickle.dumps(generator.__getstate__())
