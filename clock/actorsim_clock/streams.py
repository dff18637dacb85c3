"""Random streams that derive from the seed and their name alone."""

from __future__ import annotations

from random import Random
from typing import Any

from actorsim_clock import core
from actorsim_clock.core import Clock
from actorsim_clock.timeline import COMPILED

# Speed trick: compiled, `in_use` is quicker than a look at the clock; pure, it is slower.
IS_COMPILED = COMPILED
draw_float: Any = Random.random
draw_bits: Any = Random.getrandbits


class Stream(Random):
    """A generator that, in a rehearsal, draws from that rehearsal's stream of the same name."""

    __slots__ = ("clock", "name")

    def __init__(self, clock: Clock, name: str) -> None:
        self.clock = clock
        self.name = name
        # A string is hashed with SHA-512, the same in every process.
        Random.seed(self, f"{clock.seed}/{name}")

    def __deepcopy__(self, memo: Any) -> Stream:
        return self

    def random(self) -> float:
        return draw_float(in_use(self) if IS_COMPILED or self.clock.child else self)  # type: ignore[no-any-return]

    def getrandbits(self, k: int, /) -> int:
        return draw_bits(in_use(self), k)  # type: ignore[no-any-return]

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        # It keeps every second draw on the generator.
        return Random.gauss(in_use(self), mu, sigma)

    def seed(self, a: Any = None, version: int = 2) -> None:
        Random.seed(in_use(self), a, version)

    def getstate(self) -> tuple[Any, ...]:
        return Random.getstate(in_use(self))

    def setstate(self, state: tuple[Any, ...]) -> None:
        Random.setstate(in_use(self), state)


def in_use(stream: Stream) -> Stream:
    clock = stream.clock
    if clock.child is None:
        return stream
    while clock.child is not None:
        clock = clock.child
    return stream_of(clock, stream.name)


def stream_of(clock: Clock, name: str) -> Stream:
    stream: Stream | None = clock.streams.get(name)
    if stream is None:
        stream = clock.streams[name] = Stream(clock, name)
    return stream


def rng(name: str = "") -> Random:
    """The random stream called `name`. Drawing from one stream changes no other."""
    if not isinstance(name, (str, int)):
        # Its text could hold an address, which differs from one process to the next.
        raise TypeError(f"rng() takes a name, such as 'arrivals' or actor.name, not {name!r}")
    return stream_of(core.running("rng()"), f"stream/{name}")
