"""The parameters of a user's function, whatever its annotations name."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from functools import partial
from typing import Any


def all_parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """From Python 3.14, a plain `signature` fails on a name that only type checkers know."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        signature = inspect.signature(function, annotation_format=Format.FORWARDREF)
    else:
        signature = inspect.signature(function)
    return list(signature.parameters.values())


def innermost_function(function: Any) -> Any:
    """What has the docstring and the globals: under partials, decorators and callable objects."""
    while isinstance(function, partial):
        function = function.func
    function = inspect.unwrap(function)
    return function if inspect.isroutine(function) else type(function).__call__


def namespace_of(function: Any) -> dict[str, Any]:
    """The globals in which the function's annotations are resolved."""
    return getattr(innermost_function(function), "__globals__", {})
