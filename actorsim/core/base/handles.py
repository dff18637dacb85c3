"""The base of the classes, other than `Actor`, that users make inside a run."""

from __future__ import annotations

from typing import Any, NoReturn, Self

from actorsim_clock.kernel import Handle


class NotSetUp:
    """The state of an object whose subclass never called our `__init__`."""

    def __init__(self, kind: type) -> None:
        self.kind = kind

    def __getattr__(self, name: str) -> NoReturn:
        raise not_set_up(self.kind)


class CheckedHandle(Handle):
    """A handle that explains the mistake if a subclass does not call its `__init__`."""

    __slots__ = ()

    def __new__(cls, *args: Any, **options: Any) -> Self:
        made = super(CheckedHandle, cls).__new__(cls)  # noqa: UP008 (for Cython)
        object.__setattr__(made, "_state", NotSetUp(cls))
        return made


def not_set_up(kind: type) -> AttributeError:
    return AttributeError(
        f"this {kind.__name__} is not set up: its __init__ must call super().__init__(...) before "
        "it is used. The __init__ that @dataclass writes does not."
    )
