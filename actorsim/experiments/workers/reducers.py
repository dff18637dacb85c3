"""How to pickle those objects of the standard library that pickle refuses, or only names."""

from __future__ import annotations

import ast
import builtins
import copyreg
import functools
import gc
import itertools
import sys
import typing
from collections import OrderedDict
from contextlib import suppress
from contextvars import Context, ContextVar, copy_context
from types import FunctionType, MappingProxyType
from typing import Any

import cloudpickle

from actorsim.experiments.workers.classes import UNKNOWN_NAME, annotations_of

CACHED_FUNCTION = type(functools.cache(len))
SENTINEL: Any = getattr(builtins, "sentinel", None)
SINGLEDISPATCH_ATTRIBUTES = {"register", "dispatch", "registry", "_clear_cache"}
VIEWS = {
    type(getattr(kind(), name)()): name
    for kind in (dict, OrderedDict)
    for name in ("keys", "values", "items")
}

Calls = list[tuple[tuple[Any, ...], dict[str, Any], Any]]


def reduce_standard(value: Any, is_own: bool) -> tuple[Any, ...] | None:
    """None leaves `value` to cloudpickle. `is_own` says that the user's modules define it."""
    if isinstance(value, functools.cached_property):
        return type(value), (value.func,), {"attrname": value.attrname}
    # cloudpickle would give these a dict of their own, in which later changes do not show.
    if type(value) is MappingProxyType:
        return make_proxy, (gc.get_referents(value)[0],)
    if type(value) in VIEWS:
        return make_view, (gc.get_referents(value)[0], VIEWS[type(value)])
    if type(value) is itertools.count:
        # Only the repr of a counter tells how far it has got.
        return itertools.count, ast.literal_eval(f"{repr(value).removeprefix('count')[:-1]},)")
    if isinstance(value, ContextVar):
        options = {}
        with suppress(LookupError):
            options["default"] = Context().run(value.get)
        return with_current_value(value, make_variable, (value.name, options))
    if not is_own:
        return None
    if isinstance(value, CACHED_FUNCTION):
        answers: list[Any] = []
        attributes = {key: item for key, item in vars(value).items() if key != "cache_parameters"}
        state = (attributes, cached_calls(value), answers)
        arguments = (value.__wrapped__, value.cache_parameters(), answers)
        return make_cached, arguments, state, None, None, fill_cached
    if isinstance(value, FunctionType) and vars(value).keys() >= SINGLEDISPATCH_ATTRIBUTES:
        registry = dict(vars(value)["registry"])
        attributes = {
            key: item for key, item in vars(value).items() if key not in SINGLEDISPATCH_ATTRIBUTES
        }
        parts = (attributes, registry)
        return functools.singledispatch, (registry[object],), parts, None, None, fill_dispatcher
    if isinstance(value, typing.NewType):
        return typing.NewType, (value.__name__, value.__supertype__)
    if type(value) is SENTINEL:
        return make_sentinel, (value.__name__, value.__module__, repr(value))
    if sys.version_info >= (3, 12) and isinstance(value, typing.TypeAliasType):
        # The alias could refer to itself, or to names that only type checkers know.
        return typing.TypeAliasType, (value.__name__, Any)
    return None


def without_new(value: Any) -> tuple[Any, ...] | None:
    """Pickle calls `__new__` with no arguments, for which it may choose another class.

    scipy's `Normal` gives a standard normal, for one.
    """
    if not isinstance(type(value).__new__, FunctionType):
        return None
    reduced: Any = value.__reduce_ex__(4)
    if reduced[0] is not vars(copyreg)["__newobj__"] or len(reduced[1]) > 1:
        return None
    return new_instance, *reduced[1:]


def new_instance(kind: Any) -> Any:
    made = kind.__new__(kind)
    return made if type(made) is kind else object.__new__(kind)


def make_sentinel(name: str, module: str, text: str) -> Any:
    made = SENTINEL(name, repr=text)
    made.__module__ = module
    return made


def make_proxy(mapping: Any) -> Any:
    return MappingProxyType(mapping)


def make_view(mapping: dict[Any, Any], name: str) -> Any:
    # A subclass may have methods of its own under these names.
    return getattr(OrderedDict if isinstance(mapping, OrderedDict) else dict, name)(mapping)


def make_variable(name: str, options: dict[str, Any]) -> ContextVar[Any]:
    return ContextVar(name, **options)


def with_current_value(variable: ContextVar[Any], *reduced: Any) -> tuple[Any, ...]:
    if variable not in copy_context():
        return reduced
    return *reduced, [variable.get()], None, None, set_variable


def set_variable(variable: ContextVar[Any], state: list[Any]) -> None:
    variable.set(*state)


def cached_calls(function: Any) -> Calls:
    """The calls in an `lru_cache`, whose results the model may have changed or may compare by id.

    A result that cannot be pickled, such as a connection, is left for the copy to make again.
    """
    parts = gc.get_referents(function)
    cache = [part for part in parts if type(part) is dict and part is not vars(function)][-1]
    mark = [part for part in parts if type(part) is object][-1]
    calls: Calls = []
    for key in list(cache):
        # The arguments; then the mark, and names and values in turn; then, if typed, their types.
        items = key if type(key) is tuple else (key,)
        at = next((at for at, item in enumerate(items) if item is mark), None)
        if function.cache_parameters()["typed"]:
            items = items[: len(items) // 2 if at is None else (2 * len(items) - at + 1) // 3]
        named = () if at is None else items[at + 1 :]
        arguments, keywords = items[:at], dict(zip(named[::2], named[1::2], strict=True))
        calls.append((arguments, keywords, function(*arguments, **keywords)))
    return list(filter(can_be_pickled, calls))


def can_be_pickled(value: Any) -> bool:
    try:
        cloudpickle.dumps(value)
    except Exception:
        return False
    return True


def make_cached(function: Any, options: dict[str, Any], answers: list[Any]) -> Any:
    """An `lru_cache` is filled only by calls, so `fill_cached` supplies their `answers`."""

    def answer(*arguments: Any, **keywords: Any) -> Any:
        return answers.pop() if answers else function(*arguments, **keywords)

    return functools.lru_cache(**options)(answer)


def fill_cached(function: Any, state: tuple[dict[str, Any], Calls, list[Any]]) -> None:
    attributes, calls, answers = state
    vars(function).update(attributes)
    for arguments, keywords, result in calls:
        answers.append(result)
        function(*arguments, **keywords)
        answers.clear()


def fill_dispatcher(function: Any, state: tuple[dict[str, Any], dict[type, Any]]) -> None:
    attributes, registry = state
    vars(function).update(attributes)
    for kind, implementation in registry.items():
        function.register(kind, implementation)


def with_readable_annotations(function: FunctionType) -> FunctionType:
    """From Python 3.14, pickle fails on an annotation that only type checkers can evaluate."""
    with suppress(*UNKNOWN_NAME):
        _ = function.__annotations__
        return function
    twin = FunctionType(
        function.__code__,
        function.__globals__,
        argdefs=function.__defaults__,
        closure=function.__closure__,
    )
    vars(twin).update(vars(function))
    twin.__kwdefaults__, twin.__annotations__ = function.__kwdefaults__, annotations_of(function)
    return twin
