"""What is sent, and what is received."""

from __future__ import annotations

from enum import Enum
from typing import Any, Generic, TypeVar, dataclass_transform
from zlib import crc32

from msgspec import Struct
from msgspec.structs import astuple, replace

from actorsim_clock.kernel import deep_copy


# Type checkers would otherwise ask each subclass to say `frozen=True` again.
@dataclass_transform(frozen_default=True)
class Message(Struct, frozen=True):
    """The base class of messages. Subclass it, and annotate its fields.

    It is a frozen msgspec struct, and hashes by its values. All recipients get the same object, so
    put nothing in it that will change.
    """

    def __hash__(self) -> int:
        return steady_hash(self)


def steady_hash(value: Any) -> int:
    """A hash that is the same in every process, so that a set has the same order in each.

    Python's own goes by address for classes and None, and by a random key for text.
    """
    method: Any = type(value).__hash__
    if method is str.__hash__:
        return crc32(value.encode(errors="surrogatepass"))
    if method is bytes.__hash__:
        return crc32(value)
    if method is tuple.__hash__:
        return hash(tuple([steady_hash(item) for item in value]))
    if method is frozenset.__hash__:
        return hash(frozenset([steady_hash(item) for item in value]))
    if method is Enum.__hash__:
        return steady_hash(value.name)
    if method is Message.__hash__ or (method is Struct.__hash__ and value.__struct_config__.frozen):
        fields = astuple(value) if value.__struct_config__.eq else simple_fields(value)
        return steady_hash((type(value).__name__, *fields))
    if value is None or method is object.__hash__ or (type(value) is float and value != value):
        return steady_hash(value.__name__) if isinstance(value, type) else 0
    return hash(value)


def simple_fields(struct: Struct) -> list[Any]:
    """What to hash of a thing that equals only itself, and so may hold a list."""
    return [field for field in astuple(struct) if type(field) in (int, float, str)]


M = TypeVar("M", bound=Message, covariant=True)


class Mail(Struct, Generic[M], frozen=True, eq=False):
    """A message as it was received.

    Attributes:
        message: The `Message`.
        sent_at: The time at which it was sent.
    """

    message: M
    sent_at: float
    _source: Any
    _values: Any
    _record: int

    @property
    def sender(self) -> Any:
        """A shallow, read-only snapshot of the sender as it was when it sent.

        It equals the actor, and can be given as the `to` of a reply.
        """
        return self._source.snapshot(self._values, self.sent_at)

    def __hash__(self) -> int:
        return steady_hash((self.sent_at, self._source.number, *simple_fields(self.message)))

    def __deepcopy__(self, memo: dict[Any, Any]) -> Mail[M]:
        return replace(self, message=deep_copy(self.message, memo))

    def __repr__(self) -> str:
        return f"Mail({self.message!r}, from {self._source.name} at t={self.sent_at:g})"
