"""What is sent, and what is received."""

from __future__ import annotations

from typing import Any, Generic, TypeVar, dataclass_transform

from msgspec import Struct
from msgspec.structs import replace

from actorsim_clock.kernel import deep_copy


# Type checkers would otherwise ask each subclass to say `frozen=True` again.
@dataclass_transform(frozen_default=True)
class Message(Struct, frozen=True):
    """Subclass it and annotate its fields. Its class is what `receive` selects by."""


M = TypeVar("M", bound=Message, covariant=True)


class Mail(Struct, Generic[M], frozen=True, eq=False):
    """A message, and who sent it when."""

    message: M
    sent_at: float
    _source: Any
    _values: Any
    _record: int

    @property
    def sender(self) -> Any:
        """A read-only snapshot of the sender as it was when it sent. It can be given as `to=`."""
        return self._source.snapshot(self._values, self.sent_at)

    def __deepcopy__(self, memo: dict[Any, Any]) -> Mail[M]:
        return replace(self, message=deep_copy(self.message, memo))

    def __repr__(self) -> str:
        return f"Mail({self.message!r}, from {self._source.name} at t={self.sent_at:g})"
