"""SLAM's functions extended to curves, so that the time of a predicate can be solved for."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

from actorsim.core import Changing, Unsolvable, dismiss
from actorsim.slam import runtime


def root(square: Any) -> Any:
    return square**0.5 if isinstance(square, Changing) else math.sqrt(square)


def extreme(pick: Callable[..., Any]) -> Callable[..., Any]:
    def call(*values: Any) -> Any:
        has_nan = any(type(value) is float and math.isnan(value) for value in values)
        return math.nan if has_nan else pick(values)

    return call


def either(plain: Callable[..., Any], on_curves: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        try:
            return plain(*arguments)
        except Unsolvable as error:
            dismiss(error)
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
    "call_ceil": math.ceil,
}

# These replace the names of `runtime.NAMESPACE` in a model that has a predicate to solve.
NAMESPACE: dict[str, Any] = {
    name: either(runtime.NAMESPACE[name], function) for name, function in ON_CURVES.items()
}
