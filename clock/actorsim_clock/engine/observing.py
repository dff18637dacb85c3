"""What a clock tells of its run. The core's log writer is the one implementation."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Protocol


class Observer(Protocol):
    """Each method gives the number of the record that it wrote, to be a later one's cause."""

    def task_started(self, task: Any) -> int: ...

    def task_ended(self, task: Any) -> int: ...

    def record(self, event: str, actor: object, fields: Mapping[str, object]) -> int:
        """Any event, with any values."""

    def add(self, kind: Any, actor: str | None, fields: tuple[object, ...]) -> int:
        """A record of a fixed class, whose fields are JSON data already."""

    def aside(self, kind: Any, actor: str | None, fields: tuple[object, ...]) -> int:
        """As `add`, but the next record gets the same number."""
