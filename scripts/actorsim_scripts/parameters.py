"""Finding the function under partials and decorators, and the globals of its annotations."""

from __future__ import annotations

import inspect
from functools import partial
from typing import Any


def innermost_function(function: Any) -> Any:
    """What has the docstring and the globals: under partials, decorators and callable objects."""
    while isinstance(function, partial):
        function = function.func
    function = inspect.unwrap(function)
    return function if inspect.isroutine(function) else type(function).__call__


def namespace_of(function: Any) -> dict[str, Any]:
    """The globals in which the function's annotations are resolved."""
    return getattr(innermost_function(function), "__globals__", {})
