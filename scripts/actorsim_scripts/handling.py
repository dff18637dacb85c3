"""The errors of one attempt at a line, and the running of their handlers."""

from __future__ import annotations

import asyncio
from collections import deque
from inspect import isawaitable
from typing import TYPE_CHECKING

from actorsim_scripts.errors import InstructionError
from actorsim_scripts.inboxes import CURRENT_INBOX, Inbox
from actorsim_scripts.states import Recovery, ScriptState

if TYPE_CHECKING:
    from actorsim_scripts.attempts import Attempt


class Handling:
    """Handlers run in the script's own task, once the instruction has ended.

    If the instruction waits for tags, they run in `task` instead, so that it can go on waiting.
    """

    def __init__(self, attempt: Attempt) -> None:
        self.attempt = attempt
        self.execution = attempt.execution
        self.inbox: Inbox | None = None
        self.task: asyncio.Task[None] | None = None
        self.errors: deque[InstructionError] = deque()
        self.handled: set[str] = set()
        self.recovery: Recovery | None = None

    def add(self, error: InstructionError) -> None:
        self.errors.append(error)
        # The inbox opens now, so that a handler misses no tag that follows its error.
        if self.inbox is None:
            self.inbox = self.attempt.open_inbox()

    async def finish(self) -> Recovery | None:
        """Once the instruction has ended, handle what is left, and give the decision, if any."""
        if self.task is not None:
            await self.task
        if self.errors:
            await self.recover()
        return self.recovery

    def close(self) -> None:
        if self.task is not None:
            self.task.cancel()
        self.close_inbox()
        self.execution.status.in_handler = False

    def react(self) -> None:
        """On an emitted error, hold an instruction that waits for tags, or else cancel it."""
        is_dealt_with = self.attempt.is_cancelled or self.task is not None
        if is_dealt_with or not (self.errors and self.attempt.is_under_way):
            return
        if self.attempt.inbox.waits:
            self.attempt.inbox.hold(True)
            self.task = self.execution.start_handler_task(self.recover_meanwhile())
        else:
            self.attempt.cancel_instruction()

    async def recover_meanwhile(self) -> None:
        """Handle errors while the instruction waits. A decision or a failure cancels it."""
        try:
            await self.recover()
            if self.recovery is None:
                self.task = None
        finally:
            if self.task is not None:
                self.attempt.cancel_instruction()
            self.attempt.inbox.hold(False)

    async def recover(self) -> None:
        """Handle the errors in turn. The last decision stands."""
        CURRENT_INBOX.set(self.inbox)
        while self.errors and self.recovery is not Recovery.ABORT:
            error = self.errors.popleft()
            # An error that is repeated faster than it is handled must not hold the script up.
            if error.tag not in self.handled or (
                self.attempt.is_under_way and self.recovery is None
            ):
                self.handled.add(error.tag)
                self.recovery = await self.handle(error) or self.recovery
        self.close_inbox()

    async def handle(self, error: InstructionError) -> Recovery | None:
        execution = self.execution
        execution.status.state = ScriptState.BLOCKED
        execution.status.in_handler = True
        decided: str | None = "unhandled"
        try:
            handler = execution.handler_for(error.tag)
            if handler is None:
                raise error
            recovery = handler.get()(error, execution.actor)
            if isawaitable(recovery):
                recovery = await recovery
            if not isinstance(recovery, Recovery | None):
                raise self.attempt.fatal(
                    f"{handler.label} returned {recovery!r}. Return Recovery.RETRY, Recovery.SKIP, "
                    "Recovery.ABORT or None."
                )
            decided = None if recovery is None else recovery.value
            return recovery
        except InstructionError as unhandled:
            raise self.attempt.fatal(
                f"it failed with {str(unhandled).rstrip('.')}\nNo handler dealt with that. To "
                f"recover, give the script error_handlers={{{unhandled.tag!r}: handler}}."
            ) from unhandled
        finally:
            execution.status.in_handler = False
            self.log(error, decided)

    def close_inbox(self) -> None:
        if self.inbox is not None:
            self.inbox.close()
            self.inbox = None

    def log(self, error: InstructionError, recovery: str | None) -> None:
        execution, start = self.execution, self.attempt.start_record
        now, outcome = execution.clock.now, recovery or "go on"
        execution.status.log(now, f"t={now:g} line {error.line}: {error.tag}, {outcome}")
        execution.record(
            "line_error", start=start, tag=error.tag, payload=error.payload, recovery=recovery
        )
