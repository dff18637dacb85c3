"""`foresee` and `choose`: what users call."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from math import inf
from typing import Any, SupportsFloat, TypeAlias, TypeVar, TypeVarTuple, overload

from actorsim.foresight import costs
from actorsim.foresight.futures import explore, is_looking_ahead
from actorsim.foresight.question import MAX_SECONDS, Question
from actorsim_clock import kernel

T = TypeVar("T")
Args = TypeVarTuple("Args")
Cost: TypeAlias = SupportsFloat | None

FIRST: Any = type("First", (), {"__repr__": lambda _: "<the first option>"})()


@overload
async def foresee(
    measure: Callable[[*Args], Awaitable[T]],
    /,
    *args: *Args,
    horizon: float,
    samples: int = 1,
    clairvoyant: bool = False,
    workers: int | None = None,
    max_seconds: float = MAX_SECONDS,
) -> list[T | None]: ...
@overload
async def foresee(
    measure: Callable[[*Args], T],
    /,
    *args: *Args,
    horizon: float,
    samples: int = 1,
    clairvoyant: bool = False,
    workers: int | None = None,
    max_seconds: float = MAX_SECONDS,
) -> list[T]: ...
async def foresee(
    measure: Callable[[*Args], Any],
    /,
    *args: *Args,
    horizon: float,
    samples: int = 1,
    clairvoyant: bool = False,
    workers: int | None = None,
    max_seconds: float = MAX_SECONDS,
) -> list[Any]:
    """The value of `measure(*args)` in each of `samples` futures, in which every task carries on.

    A plain `measure` is called at the horizon, even if the model has returned by then. An async one
    starts at once, and ends its future by returning; if the horizon comes first, the value is None.
    In a future the call gives `[]`.
    """
    question = Question(
        "foresee", measure, args, horizon, samples, clairvoyant, workers, max_seconds
    )
    if is_looking_ahead("foresee"):
        return []
    outcome = explore(question, None)
    if isinstance(outcome, int):
        # This is one of the futures, and the caller carries on in it.
        return []
    costs.record(question, None, outcome, None, None)
    return outcome[0]


async def choose(
    options: Iterable[T],
    /,
    *,
    cost: Callable[[], Cost | Awaitable[Cost]],
    horizon: float,
    samples: int = 1,
    default: T = FIRST,
    clairvoyant: bool = False,
    workers: int | None = None,
    max_seconds: float = MAX_SECONDS,
) -> T:
    """The option of least mean `cost`, over futures in which this call returns it.

    `cost` is as the measure of `foresee`, and None counts as infinite. `default` wins a tie, and is
    what any later `choose` gives inside a future.
    """
    question = Question("choose", cost, (), horizon, samples, clairvoyant, workers, max_seconds)
    listed = as_list(options)
    if default is FIRST:
        default = listed[0]
    if is_looking_ahead("choose"):
        return default
    outcome = explore(question, listed)
    if isinstance(outcome, int):
        return listed[outcome]
    preferred = position(default, listed)
    means = [costs.mean(row) for row in outcome]
    best = min(range(len(listed)), key=lambda n: (means[n], n != preferred))
    if means[best] == inf:
        kernel.warn(
            "choose() could not rank its options, as each had a future whose cost was None or "
            "infinite. Lengthen the horizon, or give a finite cost for work that is left undone."
        )
    costs.record(question, listed, outcome, preferred, best)
    return listed[best]


def as_list(options: Iterable[T]) -> list[T]:
    if isinstance(options, set | frozenset):
        raise TypeError(
            "the order of a set can differ from one process to the next, and choose() breaks "
            "ties by order. Pass sorted(options), or a list."
        )
    try:
        each = iter(options)
    except TypeError:
        raise TypeError(f"choose() takes a list of options, not {options!r}") from None
    if not (listed := list(each)):
        raise ValueError("choose() needs at least one option. Test for that before the call.")
    return listed


def position(default: object, options: Sequence[object]) -> int | None:
    for n, option in enumerate(options):
        # Arrays answer `==` element by element, or not at all.
        with suppress(ValueError):
            same: Any = option is default or option == default
            if same.all() if hasattr(same, "all") else same:
                return n
    return None
