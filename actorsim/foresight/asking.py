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
    """Return a list with the value of `measure(*args)` in each of several futures.

    A future is a fork of the process, in which every task carries on, so this needs `os.fork`. The
    call takes no simulated time, and the real log gains only a `foresight` record. It is refused in
    a rehearsal, though a future may rehearse.

    The caller carries on in each future too, where this call and any later one return `[]`. A
    future goes on to the horizon even if the model returns or `until` passes, unless `stop` is
    called in it. Values come back pickled, with an actor or a resource as the real one. One that
    was made in the future is an error, and so is a `Tally` or a `Level`: return its figures.

    Every stream and generator is reseeded, except those hidden by `gc.freeze`. A draw that was
    already made, such as the length of a sleep under way, stays made.

    All of memory is isolated, but the world outside the process only partly.

    - Prints, and writes to open files and pipes, go nowhere. An open file is read from its real
      position, which does not move. One open for both is copied, or above 64 MB is read-only, as an
      open SQLite file is. Using an open socket, or reading a pipe, is an `OSError`.
    - Changing a file by name, starting a process or using the real network is a `RuntimeError`.
      Test `foreseeing()` first. The future's own `tempfile` and `socketpair` work.
    - What C code does with files, processes and connections really happens, as with Arrow or libpq.
      So do signals, and writes to shared or mapped memory.
    - Jobs in threads work, and those under way are waited for before the fork. One of anyio's, or
      one that reads the run or waits for it, makes the call an error. Other threads do not exist in
      a future, so waiting for one meets `max_seconds`.

    An exception in a future is raised in the caller, with the future's traceback as its cause.
    Ctrl-C ends all futures. If their parent is killed, they die with it on Linux, and elsewhere by
    `max_seconds`.

    Args:
        measure: A plain function is called at the horizon. An async one starts at once, and may
            change things first. Its return ends the future, and if the horizon comes first, its
            value is None.
        *args: The arguments of `measure`.
        horizon: How far ahead a future goes. With `math.inf`, it goes until no event is left.
        samples: The number of futures.
        clairvoyant: Whether to keep the real luck, so that the future is exactly what will happen,
            up to the next `choose`.
        workers: How many futures run at once, which changes no result. By default it is one for
            each core, but 1 in a worker process or outside the main thread.
        max_seconds: The real time after which a future is an error that shows where it was.

    Raises:
        RuntimeError: A future died, or did what cannot be isolated.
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
    """Try each option in futures of its own, and return the one of least mean cost.

    In each future the call returns that option, and the caller carries on. All options meet the
    same luck. The futures are as for `foresee`, except that the warm-up is over in them, so that a
    cost can read a `Tally`. If the run has no `until`, the cost is read when the model returns, if
    that is before the horizon.

    Args:
        options: The values to choose from.
        cost: A function of no arguments, run as the measure of `foresee` is. None counts as
            infinite, and NaN is an error. If every mean is infinite, there is a warning.
        horizon: How far ahead a future goes.
        samples: The number of futures for each option.
        default: The option that wins a tie, and that this call returns when it is made inside a
            future. Pass what your usual rule would pick, which gives the rollout algorithm.
        clairvoyant: Whether to keep the real luck.
        workers: How many futures run at once, which changes no result.
        max_seconds: The real time after which a future is an error.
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
