"""How to pickle those objects of the standard library that pickle refuses, or only names."""

from __future__ import annotations

import ast
import functools
import itertools
import sys
import typing
from types import FunctionType
from typing import Any

CACHED_FUNCTION = type(functools.cache(len))


def reduce_standard(value: Any, is_own: bool) -> tuple[Any, ...] | None:
    """`is_own` says that the user's modules define it, so a worker cannot import it."""
    if isinstance(value, functools.cached_property):
        return type(value), (value.func,), {"attrname": value.attrname}
    if type(value) is itertools.count:
        # Only its repr tells how far it has got.
        return itertools.count, ast.literal_eval(f"{repr(value).removeprefix('count')[:-1]},)")
    if not is_own:
        return None
    if isinstance(value, CACHED_FUNCTION):
        return cached, (value.__wrapped__, value.cache_parameters())
    if isinstance(value, FunctionType) and {"dispatch", "registry"} <= vars(value).keys():
        registry = dict(vars(value)["registry"])
        return functools.singledispatch, (registry[object],), registry, None, None, register
    if isinstance(value, typing.NewType):
        return typing.NewType, (value.__name__, value.__supertype__)
    if sys.version_info >= (3, 12) and isinstance(value, typing.TypeAliasType):
        # Its value could refer to itself, or to names that only type checkers know.
        return typing.TypeAliasType, (value.__name__, Any)
    return None


def cached(function: Any, options: dict[str, Any]) -> Any:
    return functools.lru_cache(**options)(function)


def register(function: Any, registry: dict[type, Any]) -> None:
    for kind, implementation in registry.items():
        function.register(kind, implementation)


def with_readable_annotations(function: FunctionType) -> FunctionType:
    """From Python 3.14, reading them fails if one has a name that only type checkers know."""
    if sys.version_info >= (3, 14):
        import annotationlib

        try:
            annotationlib.get_annotations(function)
        except NameError:
            twin = FunctionType(
                function.__code__,
                function.__globals__,
                argdefs=function.__defaults__,
                closure=function.__closure__,
                kwdefaults=function.__kwdefaults__,
            )
            vars(twin).update(vars(function))
            as_text = annotationlib.Format.STRING
            twin.__annotations__ = annotationlib.get_annotations(function, format=as_text)
            return twin
    return function
