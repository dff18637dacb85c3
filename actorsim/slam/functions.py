"""SLAM's arithmetic, built-in functions and random draws, as generated code calls them.

They differ from Python's in truncating division, in limiting ints to 64 bits, and in errors that
give the arguments.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from random import Random
from typing import Any, NamedTuple

from actorsim.slam.limits import MAX_INT
from actorsim.slam.program import INT, REAL


def whole(value: float) -> int:
    if not -MAX_INT <= value <= MAX_INT:
        raise ValueError(f"{value:.6g} does not fit in an int. Use a real")
    return int(value)


def divisor(value: Any) -> Any:
    if not value:
        raise ZeroDivisionError("division by zero")
    return value


def quotient(a: int, b: int) -> int:
    size: int = abs(a) // abs(divisor(b))
    return size if (a < 0) == (b < 0) else -size


def remainder(a: Any, b: Any) -> Any:
    """The remainder with the sign of `a`, to go with a quotient that truncates."""
    size = abs(a) % abs(divisor(b))
    return -size if a < 0 else size


def explained(function: Callable[..., float], form: str) -> Callable[..., float]:
    """Wrap `function` so that its errors quote the call, with the arguments put into `form`."""

    def call(*arguments: float) -> float:
        try:
            return function(*arguments)
        except ValueError:
            raise ValueError(f"{form.format(*arguments)} is not defined") from None
        except OverflowError:
            raise ValueError(f"{form.format(*arguments)} is too large") from None

    return call


power = explained(math.pow, "({:g}) ^ {:g}")


def extreme(pick: Callable[..., Any]) -> Callable[..., Any]:
    """`min` or `max` that gives NaN for no values or any NaN. Python's depend on the order."""
    return lambda *values: math.nan if not values or any(map(math.isnan, values)) else pick(values)


def rounding(function: Callable[[float], int]) -> Callable[[float], int]:
    return lambda value: whole(function(value) if math.isfinite(value) else value)


def mean(values: list[float]) -> float:
    return math.fsum(values) / len(values) if values else math.nan


def normal(rng: Random, centre: float, sigma: float) -> float:
    if not sigma >= 0:
        raise ValueError(f"the sigma of N[mean, sigma] must be zero or more, not {sigma:g}")
    return rng.gauss(centre, sigma)


def exponential(rng: Random, rate: float) -> float:
    if not rate >= 0:
        raise ValueError(f"the rate of Exp[rate] must be zero or more, not {rate:g}")
    return rng.expovariate(rate) if rate else math.inf


class Function(NamedTuple):
    """A built-in function. If `type` is None, the result is an int when all the arguments are."""

    run: Callable[..., Any]
    parameters: tuple[str, ...]
    type: str | None = REAL


FROM_MATH = "sqrt exp log log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh"

FUNCTIONS = {
    **{
        name: Function(explained(getattr(math, name), name + "({:g})"), ("x",))
        for name in FROM_MATH.split()
    },
    "abs": Function(abs, ("x",), None),
    "min": Function(extreme(min), ("a", "b"), None),
    "max": Function(extreme(max), ("a", "b"), None),
    "floor": Function(rounding(math.floor), ("x",), INT),
    "ceil": Function(rounding(math.ceil), ("x",), INT),
    "int": Function(whole, ("x",), INT),
    "atan2": Function(math.atan2, ("y", "x")),
    "distance": Function(lambda a, b, c, d: math.dist((a, b), (c, d)), ("x1", "y1", "x2", "y2")),
}

# Each of these functions takes a random stream as its first argument.
DRAWS = {
    "rnd": Function(lambda rng: rng.random(), ()),
    "U": Function(lambda rng, low, high: rng.uniform(low, high), ("low", "high")),
    "N": Function(normal, ("mean", "sigma")),
    "Exp": Function(exponential, ("rate",)),
}
