"""Named values, which a rehearsal copies one by one as it reads them."""

from __future__ import annotations

from contextlib import suppress
from copy import deepcopy
from functools import partial
from typing import Any

from actorsim.core.varying import Varying
from actorsim_clock import isolation
from actorsim_clock.core import Clock
from actorsim_clock.isolation import Isolated


class Namespace(Isolated):
    """In a fork, the names in `borrowed` still hold the values of `source`."""

    __slots__ = ("borrowed", "source", "values")

    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.values: dict[Any, Any] = {}
        self.borrowed: dict[Any, None] | None = None
        self.source: Namespace | None = None

    def is_shared(self, name: Any) -> bool:
        return False

    def needs_copy(self, name: Any, value: Any) -> bool:
        return not (isolation.is_atom(value) or isinstance(value, Varying) or self.is_shared(name))

    def borrow_from(self, source: Namespace) -> None:
        self.source = source
        self.values = dict(source.values)
        self.borrowed = {
            name: None for name, value in self.values.items() if source.needs_copy(name, value)
        }

    def raw(self, name: Any) -> Any:
        """The stored value. Raises KeyError."""
        if self.borrowed and name in self.borrowed:
            assert self.source is not None
            label = f"{self.describe()}.{name}"
            self.values[name] = self.clock.copies.of_value(self.source.raw(name), label)
            del self.borrowed[name]
        return self.values[name]

    def put(self, name: Any, value: Any) -> None:
        self.values[name] = value
        if self.borrowed:
            self.borrowed.pop(name, None)

    def own_all(self) -> None:
        for name in list(self.borrowed or ()):
            self.raw(name)

    def frozen_values(self, memo: dict[Any, Any]) -> dict[Any, Any]:
        """What was never read is not copied: it is as shallow as any snapshot."""
        values = dict(self.values)
        for name, value in self.values.items():
            if self.needs_copy(name, value) and name not in (self.borrowed or ()):
                memo[isolation.UNFINISHED].append(partial(copy_in_place, values, name, memo))
        return values


def copy_in_place(values: dict[Any, Any], name: Any, memo: dict[Any, Any]) -> None:
    # The rehearsal made this value or has copied it, so keeping it as it is leaks nothing.
    with suppress(Exception):
        values[name] = deepcopy(values[name], memo)
