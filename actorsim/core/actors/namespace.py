"""Named values, which a rehearsal copies one by one as it reads them."""

from __future__ import annotations

from typing import Any

from actorsim.core.base.varying import Varying
from actorsim_clock import kernel

ATOMS = kernel.ATOMS


def is_settled(value: Any) -> bool:
    """Whether a fork may hold this very value."""
    return kernel.is_atom(value) or isinstance(value, (Varying, kernel.Kept))


class Namespace(kernel.State):
    """In a fork, a value that has not been read yet is a `Kept` that holds the parent's."""

    __slots__ = ("values",)

    def __init__(self, clock: kernel.Clock) -> None:
        kernel.State.__init__(self, clock)
        self.values: dict[Any, Any] = {}

    def is_shared(self, name: Any) -> bool:
        return False

    def mutable_names(self) -> list[Any]:
        """The names of the values that belong to this state, and could be changed in place."""
        return [
            name
            for name, value in self.values.items()
            if not (type(value) in ATOMS or is_settled(value) or self.is_shared(name))
        ]

    def forked_values(self, clock: kernel.Clock) -> dict[Any, Any]:
        values = dict(self.values)
        for name, value in self.values.items():
            if type(value) in ATOMS or is_settled(value):
                continue
            if self.is_shared(name):
                values[name] = kernel.share_with(clock, value)
            else:
                kept = kernel.Kept.__new__(kernel.Kept)
                kept.keep(value, f"{self.describe()}.{name}", self.clock)
                values[name] = kept
        return values

    def frozen_values(self, freezing: kernel.Freezing) -> dict[Any, Any]:
        """What was never read is not copied: it is as shallow as any snapshot."""
        values = dict(self.values)
        if names := self.mutable_names():
            freezing.copy_later(values, names)
        return values

    def raw(self, name: Any) -> Any:
        """The stored value. Raises KeyError."""
        value = self.values[name]
        if type(value) is kernel.Kept:
            kept: kernel.Kept = value
            value = self.values[name] = kept.value_in(self.clock)
        return value

    def put(self, name: Any, value: Any) -> None:
        self.values[name] = value

    def read_all(self) -> None:
        for name, value in self.values.items():
            if type(value) is kernel.Kept:
                self.raw(name)
