"""SLAM's functions extended to `Curve`, so that the time of a predicate can be solved for."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

from actorsim.core import Curve, Unsolvable, position_of_at
from actorsim.slam import runtime


class Root:
    """The square root of a curve, such as a distance. It can only be compared."""

    def __init__(self, square: Curve) -> None:
        self.square = square

    def gap(self, other: Any) -> Any:
        """A number with the sign of `self - other`."""
        if isinstance(other, Root):
            return self.square - other.square
        return 1.0 if other < 0 else self.square - other * other

    def __lt__(self, other: Any) -> Any:
        return self.gap(other) < 0

    def __le__(self, other: Any) -> Any:
        return self.gap(other) <= 0

    def __gt__(self, other: Any) -> Any:
        return self.gap(other) > 0

    def __ge__(self, other: Any) -> Any:
        return self.gap(other) >= 0

    def __eq__(self, other: Any) -> Any:
        return self.gap(other) == 0

    def refuse(self, *others: Any) -> Any:
        raise Unsolvable("it does more with a changing distance or square root than compare it")

    __add__ = __sub__ = __mul__ = __truediv__ = __mod__ = __pow__ = __floor__ = refuse
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rmod__ = __rpow__ = refuse
    __neg__ = __pos__ = __abs__ = __float__ = __int__ = refuse


def root(square: Any) -> Any:
    return Root(square) if isinstance(square, Curve) and square >= 0 else math.sqrt(square)


def ceil(value: Any) -> int:
    whole: int = -math.floor(-value)
    return whole


def extreme(pick: Callable[..., Any]) -> Callable[..., Any]:
    def call(*values: Any) -> Any:
        has_nan = any(type(value) is float and math.isnan(value) for value in values)
        return math.nan if has_nan else pick(values)

    return call


def either(plain: Callable[..., Any], on_curves: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        try:
            return plain(*arguments)
        except Unsolvable:
            return on_curves(*arguments)

    return call


ON_CURVES: dict[str, Callable[..., Any]] = {
    "power": operator.pow,
    "fsum": sum,
    "mean": lambda values: sum(values) / len(values),
    "call_sqrt": root,
    "call_distance": lambda a, b, c, d: root((a - c) * (a - c) + (b - d) * (b - d)),
    "call_min": extreme(min),
    "call_max": extreme(max),
    "call_floor": math.floor,
    "call_ceil": ceil,
}

# These replace the names of `runtime.NAMESPACE` in a model that has a predicate to solve.
NAMESPACE: dict[str, Any] = {
    "position_of_at": position_of_at,
    **{name: either(runtime.NAMESPACE[name], function) for name, function in ON_CURVES.items()},
}
