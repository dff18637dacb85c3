"""The `lazy import` of Python 3.15, which cannot be pickled until it has been carried out."""

from __future__ import annotations

import types
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dis import Instruction
from typing import Any

LAZY_IMPORT: Any = getattr(types, "LazyImportType", None)


def resolved(value: Any) -> Any:
    """What a lazy import stands for. Any other value, or one that is not installed, is itself."""
    if type(value) is LAZY_IMPORT:
        with suppress(ModuleNotFoundError):
            return value.resolve()
    return value


def modules_named(steps: Iterable[Instruction], home: types.ModuleType) -> Iterator[Any]:
    """Look up each dotted name, such as `xml.dom.minidom`, as code in `home` would when it ran."""
    owner: object = None
    for step in steps if LAZY_IMPORT else ():
        if step.opname == "EXTENDED_ARG":
            continue
        owner = {"LOAD_GLOBAL": home, "LOAD_NAME": home, "LOAD_ATTR": owner}.get(step.opname)
        if isinstance(owner, types.ModuleType):
            try:
                owner = getattr(owner, step.argval, None)
            except ModuleNotFoundError:
                owner = None
            if isinstance(owner, types.ModuleType):
                yield owner


def missing(module: str) -> Any:
    """A lazy import of a module that is not installed. It fails only if the model uses it."""
    # Python makes one only at the top level of a module, for which `eval` stands in.
    return eval("__lazy_import__(module, globals(), None, ('name',))", {"module": module})
