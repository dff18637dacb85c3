"""Draws by numpy and scipy that follow the seed, rehearsals and futures.

numpy is slow to import, so this module is loaded on first use.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial, wraps
from numbers import Real
from typing import Any, Self, TypeVar, overload
from weakref import WeakKeyDictionary

import numpy
from numpy.random import PCG64, Generator

from actorsim.core.base.checks import in_order, is_missing
from actorsim_clock.kernel import Kept, Stream, running, stream_of

T = TypeVar("T")

FIRST_BLOCK, LARGEST_BLOCK = 16, 1024


class StreamGenerator(Generator):
    """A proxy whose methods draw from the stream's present generator, which a rehearsal swaps."""

    def __init__(self, stream: Stream) -> None:
        super().__init__(PCG64(stream.getrandbits(128)))
        self.stream = stream
        # What samplers have drawn ahead is kept here, so that only this generator's run sees it.
        self.ahead: WeakKeyDictionary[Sampler, Iterator[Any]] = WeakKeyDictionary()

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def spawn(self, n_children: int) -> list[Generator]:
        return [Generator(child) for child in self.bit_generator.spawn(n_children)]


def delegated(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def call(self: StreamGenerator, *args: Any, **options: Any) -> Any:
        return method(self.stream.derived(StreamGenerator), *args, **options)

    return call


for _name, _member in vars(Generator).items():
    if not _name.startswith("_") and _name != "spawn":
        _ours = delegated(_member) if callable(_member) else property(delegated(_member.__get__))
        setattr(StreamGenerator, _name, _ours)


def numpy_rng(name: str = "") -> Generator:
    """Return the numpy `Generator` called `name`, which depends only on the seed and that name.

    Drawing from it changes no other generator, and no stream of `rng`.
    """
    return generator_of("numpy_rng()", checked_name(name))


def generator_of(caller: str, name: str) -> StreamGenerator:
    return stream_of(running(caller), f"{caller}/{name}").derived(StreamGenerator)


def checked_name(name: Any) -> str:
    if not isinstance(name, (str, int)):
        raise TypeError(f"a stream needs a name, such as 'repairs' or actor.name, not {name!r}")
    return str(name)


class Sampler:
    """Draws one value a call. It has no state, so runs and rehearsals may share it."""

    def __init__(self, block: Callable[[int, Generator], Iterable[Any]], name: str) -> None:
        self.block = block
        self.name = checked_name(name)

    def __call__(self) -> Any:
        generator = generator_of("sampler()", self.name)
        draws = generator.ahead.get(self)
        if draws is None:
            draws = generator.ahead[self] = in_blocks(self.block, generator)
        return next(draws)

    def __deepcopy__(self, memo: object) -> Self:
        return self


def in_blocks(block: Callable[[int, Generator], Iterable[Any]], source: Generator) -> Iterator[Any]:
    """Speed trick: scipy takes about as long for hundreds of draws as for one."""
    size = FIRST_BLOCK
    while True:
        yield from block(size, source)
        size = min(2 * size, LARGEST_BLOCK)


def from_distribution(distribution: Any, size: int, generator: Generator) -> Any:
    if hasattr(distribution, "rvs"):
        return distribution.rvs(size=size, random_state=generator).tolist()
    return distribution.sample(size, rng=generator).tolist()


def from_observations(observations: list[Kept], size: int, generator: Generator) -> Iterator[Any]:
    picks = generator.integers(len(observations), size=size).tolist()
    return (observations[pick].get() for pick in picks)


@overload
def sampler(distribution: Iterable[T], name: str) -> Callable[[], T]: ...
@overload
def sampler(distribution: Any, name: str) -> Callable[[], Any]: ...
def sampler(distribution: Any, name: str) -> Callable[[], Any]:
    """Return a function that draws one value at each call, from a random stream of its own.

    It may be made outside a run, and draws by the seed of whichever run calls it.

    Args:
        distribution: A scipy distribution, or observations to draw from with replacement.
        name: The name of the stream.

    Raises:
        ValueError: An observation is missing, such as NaN, `pandas.NA` or a masked value.
    """
    if isinstance(distribution, Iterable):
        values = in_order(distribution, "the observations")
        # Arrays and columns give None for a gap. In a list, it may be a choice among objects.
        none_is_gap = hasattr(distribution, "tolist") or any(isinstance(v, Real) for v in values)
        if missing := sum(has_gap(value, none_is_gap) for value in values):
            raise ValueError(
                f"{missing} of the observations are NaN or missing: drop them, as with .dropna()"
            )
        kept = [Kept(value, f"an observation of the sampler {name!r}") for value in values]
        return Sampler(partial(from_observations, kept), name)
    check_distribution(distribution)
    return Sampler(partial(from_distribution, distribution), name)


def has_gap(value: Any, none_is_gap: bool) -> bool:
    if isinstance(value, list | tuple):
        return any(has_gap(part, none_is_gap) for part in value)
    return none_is_gap if value is None else is_missing(value)


def check_distribution(distribution: Any) -> None:
    can_draw = hasattr(distribution, "rvs") or hasattr(distribution, "sample")
    is_family = isinstance(distribution, type) or getattr(distribution, "numargs", 0) > 0
    if is_family or not can_draw:
        raise TypeError(
            "sampler() takes a scipy distribution with its parameters, such as "
            f"scipy.stats.gamma(2, scale=5), or a list of observations, not {distribution!r}"
        )
    ends = distribution.support() if hasattr(distribution, "support") else (0, 0)
    if numpy.shape(ends) != (2,):
        raise ValueError("this distribution has arrays as parameters: make a sampler for each")
    if numpy.isnan(ends).any():
        raise ValueError("this distribution's parameters are out of range, as a scale of 0 is")
