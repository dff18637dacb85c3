"""Random streams that derive from the seed and their name alone."""

from __future__ import annotations

import math
from collections.abc import Callable
from math import exp
from random import Random
from typing import Any, TypeVar

from actorsim_clock.engine import clock as clocks
from actorsim_clock.engine.clock import Clock
from actorsim_clock.isolation import states
from actorsim_clock.isolation.states import State

T = TypeVar("T")

# Not a plain assignment, as the .pxd binds this name to the C function behind `math.log`.
log: Callable[[float], float]
globals()["log"] = math.log
NORMAL_WIDTH = 4 * exp(-0.5) / math.sqrt(2.0)
draw_float: Any = Random.random
draw_bits: Any = Random.getrandbits
# Speed trick: until a process rehearses or reseeds, a draw need not ask which stream it is for.
# `refuse_draws` turns the same flag on for a while, so that draws need no second test.
may_branch = has_branched = is_refusing = False


def draw(stream: Stream) -> float:
    return draw_float(for_draw(stream) if may_branch else stream)  # type: ignore[no-any-return]


def normal(stream: Stream, mu: float, sigma: float) -> float:
    # Kinderman and Monahan's ratio of uniforms.
    while True:
        across, up = draw(stream) - 0.5, 1.0 - draw(stream)
        ratio = NORMAL_WIDTH * across / up
        if ratio * ratio / 4.0 <= -log(up):  # noqa: F821
            return mu + ratio * sigma


def below(stream: Stream, n: int) -> int:
    stream, bits = for_draw(stream), n.bit_length()
    while (drawn := draw_bits(stream, bits)) >= n > 0:
        pass
    return drawn  # type: ignore[no-any-return]


class Stream(Random):
    """A generator that, in a rehearsal, draws from that rehearsal's stream of the same name."""

    __slots__ = ("clock", "made", "name", "origin")

    def __init__(self, clock: Clock, name: str) -> None:
        self.clock = clock
        self.name = name
        self.restart(clock.seed)

    def restart(self, origin: str) -> None:
        self.origin = origin
        self.made: Any = None
        # A string is hashed with SHA-512, the same in every process.
        Random.seed(self, f"{origin}/{self.name}")

    def derived(self, make: Callable[[Stream], T]) -> T:
        """The stream's one `make(stream)`, made anew in a rehearsal and in a reseeded future."""
        stream = for_draw(self)
        if stream.made is None:
            stream.made = make(stream)
        return stream.made  # type: ignore[no-any-return]

    def __deepcopy__(self, memo: Any) -> Stream:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """It belongs to its run, so what leaves is a plain generator in the same state."""
        return Random, (), self.getstate()

    random = draw

    # Speed trick: the commonest distributions, so that they are compiled. They give the very
    # numbers that `Random` does.

    def uniform(self, a: float, b: float) -> float:
        return a + (b - a) * draw(self)

    def expovariate(self, lambd: float = 1.0) -> float:
        return -log(1.0 - draw(self)) / lambd  # noqa: F821

    def normalvariate(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        return normal(self, mu, sigma)

    def lognormvariate(self, mu: float, sigma: float) -> float:
        return exp(normal(self, mu, sigma))

    def getrandbits(self, k: int, /) -> int:
        return draw_bits(for_draw(self), k)  # type: ignore[no-any-return]

    def choice(self, seq: Any) -> Any:
        return seq[below(self, len(seq))] if len(seq) else Random.choice(self, seq)

    def shuffle(self, x: Any) -> None:
        for last in range(len(x) - 1, 0, -1):
            other = below(self, last + 1)
            x[last], x[other] = x[other], x[last]

    # What `randrange` and `sample` draw with.
    _randbelow = below

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        # It keeps every second draw on the generator.
        return Random.gauss(for_draw(self), mu, sigma)

    def seed(self, a: Any = None, version: int = 2) -> None:
        Random.seed(for_draw(self), a, version)

    def getstate(self) -> tuple[Any, ...]:
        return Random.getstate(for_draw(self))

    def setstate(self, state: tuple[Any, ...]) -> None:
        Random.setstate(for_draw(self), state)


class Streams(State):
    """The streams of a run, by name. A rehearsal begins with none, so it foresees no real draw."""

    def __init__(self, clock: Clock) -> None:
        State.__init__(self, clock)
        self.by_name: dict[str, Stream] = {}
        # Speed trick: the same by the names that `rng` was given, which it may be at every draw.
        self.asked_for: dict[str, Stream] = {}

    def fork(self, clock: Clock) -> Streams:
        return Streams(clock)


def for_draw(stream: Stream) -> Stream:
    if not may_branch:
        return stream
    clock = stream.clock
    if clock.child is not None:
        clock = states.part(clock, Streams).for_read().clock
        stream = stream_of(clock, stream.name)
    elif stream.origin is not clock.seed:
        stream.restart(clock.seed)
    if is_refusing and clock.probe is not None:
        raise RefusedDrawError
    return stream


class RefusedDrawError(RuntimeError):
    def __str__(self) -> str:
        return (
            "a condition or a filter drew a random number. It is called often, and for times to "
            "come, so the result would mean nothing. Draw the number first, and use it there."
        )


def expect_branches() -> None:
    global may_branch, has_branched
    may_branch = has_branched = True


def refuse_draws(refuses: bool) -> bool:
    global may_branch, is_refusing
    before, is_refusing, may_branch = is_refusing, refuses, refuses or has_branched
    return before


def reseed(clock: Clock, seed: str) -> None:
    """Give a run another seed. Each stream follows at its next draw, as there may be millions."""
    expect_branches()
    clock.seed = seed


def stream_of(clock: Clock, name: str) -> Stream:
    streams: Streams = states.part(clock, Streams)
    stream = streams.by_name.get(name)
    if stream is None:
        stream = streams.by_name[name] = Stream(clock, name)
    return stream


def stream_asked_for(clock: Clock, name: str) -> Stream:
    streams: Streams = states.part(clock, Streams)
    stream = streams.asked_for.get(name)
    if stream is None:
        stream = streams.asked_for[name] = stream_of(clock, f"stream/{name}")
    return stream


def rng(name: str = "") -> Random:
    """Return the `random.Random` called `name`, which depends only on the run's seed and that name.

    Drawing from one stream changes no other, so give each source of chance its own.
    """
    if not isinstance(name, (str, int)):
        # Its text could hold an address, which differs from one process to the next.
        raise TypeError(f"rng() takes a name, such as 'arrivals' or actor.name, not {name!r}")
    return stream_asked_for(clocks.running("rng()"), name if type(name) is str else f"{name}")
