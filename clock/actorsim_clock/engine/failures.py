"""The failures of a run, kept until somebody retrieves them or the run raises them."""

from __future__ import annotations

from typing import Any


class Failures:
    __slots__ = ("errors", "just_failed", "unretrieved")

    def __init__(self) -> None:
        # What ends the run.
        self.errors: list[BaseException] = []
        # By number, the failed tasks whose exception nobody has asked for.
        self.unretrieved: dict[int, Any] = {}
        # The tasks whose failure ends the run, unless it is retrieved in this instant.
        self.just_failed: list[Any] = []

    def take_just_failed(self) -> list[BaseException]:
        errors = [task.exception() for task in self.just_failed if task.number in self.unretrieved]
        self.just_failed.clear()
        return errors

    def take_unretrieved(self) -> list[BaseException]:
        return [task.exception() for task in list(self.unretrieved.values())]
