"""One attempt at one line: its instruction, and the handling of its errors."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Iterable
from inspect import isawaitable
from typing import TYPE_CHECKING

from actorsim_clock import Interrupted
from actorsim_clock.kernel import suggestion
from actorsim_scripts.errors import Fault, InstructionError, ScriptError
from actorsim_scripts.parsing import Line
from actorsim_scripts.states import Recovery, ScriptState
from actorsim_scripts.tags import CURRENT_INBOX, Inbox, expect

if TYPE_CHECKING:
    from actorsim_scripts.execution import Execution


class Attempt:
    """The instruction runs in the script's own task, so interrupts reach it as in any behaviour.

    Error handlers run there too, once the instruction has ended. If it is waiting for tags, they
    run in `handler_task` instead, so that it can go on waiting.
    """

    def __init__(self, execution: Execution, line: Line, number: int) -> None:
        self.execution = execution
        self.line = line
        self.number = number
        self.task = execution.task
        self.expecting = execution.status.expecting
        self.inbox = self.open_inbox()
        self.handlers_inbox: Inbox | None = None
        self.handler_task: asyncio.Task[None] | None = None
        self.errors: deque[InstructionError] = deque()
        self.handled: set[str] = set()
        self.recovery: Recovery | None = None
        self.is_under_way = True
        self.is_cancelled = False
        self.start_record = -1

    def open_inbox(self) -> Inbox:
        execution = self.execution
        return Inbox(execution.clock, execution.actor, self, execution.acting)

    async def run(self) -> Recovery | None:
        """Carry out the line, and return what its error handlers decided, if anything."""
        self.start_record = self.execution.log_line(self.line, self.number)
        outer = CURRENT_INBOX.get()
        CURRENT_INBOX.set(self.inbox)
        try:
            await self.carry_out()
            if self.handler_task is not None:
                await self.handler_task
            if self.errors:
                await self.recover()
            return self.recovery
        finally:
            CURRENT_INBOX.set(outer)
            if self.handler_task is not None:
                self.handler_task.cancel()
            self.close()

    def close(self) -> None:
        self.inbox.close()
        self.close_handlers_inbox()
        self.expecting.clear()
        self.execution.status.in_handler = False
        self.execution.attempt = None

    async def carry_out(self) -> None:
        """Run the instruction, queue its errors, and log how it ended."""
        outcome = "failed"
        others_cancelling = self.task.cancelling()
        try:
            await self.call_instruction()
            if not (self.errors or self.is_cancelled):
                outcome = "done"
        except InstructionError as error:
            self.enqueue(error)
        except ExceptionGroup as group:
            if not all(isinstance(error, InstructionError) for error in group.exceptions):
                raise
            for member in group.exceptions:
                assert isinstance(member, InstructionError)
                self.enqueue(member)
        except (asyncio.CancelledError, Interrupted) as error:
            is_ours = self.is_cancelled and self.task.cancelling() <= others_cancelling + 1
            if isinstance(error, Interrupted) or not is_ours:
                outcome = "cancelled"
                raise
        finally:
            if self.is_cancelled:
                self.task.uncancel()
            self.end_line(outcome)

    def end_line(self, outcome: str) -> None:
        if self.is_under_way:
            self.is_under_way = False
            self.execution.status.under_way = None
            self.execution.record("line_end", start=self.start_record, outcome=outcome)

    async def call_instruction(self) -> None:
        execution, line = self.execution, self.line
        options = line.options
        if isinstance(timeout := options.get("timeout"), int | float):
            options = {**options, "timeout": execution.status.time_left(timeout)}
        result = line.instruction.call(execution.actor, execution.script, line.values, options)
        execution.status.state = ScriptState.BLOCKED
        if isawaitable(result):
            result = await result
        if result is ScriptState.FAILED or isinstance(result, Recovery):
            raise self.fatal(f"it returned {result}. To fail, raise InstructionError(tag).")
        if result is ScriptState.BLOCKED:
            tags = self.expecting.copy()
            if not tags:
                raise self.fatal(
                    "it returned BLOCKED and expects no tag, so it would wait for ever. Take a "
                    "`script` keyword, and append the tag to script.expecting."
                )
            self.expecting.clear()
            await expect(*tags)

    def check_watched(self, tags: Iterable[str]) -> None:
        watched = self.execution.watch_list
        for tag in tags:
            if watched is not None and tag not in watched:
                raise self.fatal(
                    f"it expects {tag!r}, which is not in the watch list. Add it, or give no "
                    f"watch_list. {suggestion(tag, watched) if watched else ''}".rstrip()
                )

    def fatal(self, cause: str) -> ScriptError:
        line = self.line
        return ScriptError(Fault(self.execution.file, line.number, f"{line.text}: {cause}"))

    def enqueue(self, error: InstructionError) -> None:
        error.line, error.text, error.attempt = self.line.number, self.line.text, self.number
        self.errors.append(error)
        # The inbox opens now, so that a handler misses no tag that follows its error.
        if self.handlers_inbox is None:
            self.handlers_inbox = self.open_inbox()

    def fail(self, error: InstructionError) -> None:
        """Take an error that was emitted."""
        self.enqueue(error)
        if asyncio.current_task() is self.task:
            # Whether the instruction waits on tags is known only once it waits.
            self.execution.clock.loop.call_soon(self.react)
        else:
            self.react()

    def react(self) -> None:
        """On an emitted error, hold an instruction that waits for tags, or else cancel it."""
        is_dealt_with = self.is_cancelled or self.handler_task is not None
        if is_dealt_with or not (self.errors and self.is_under_way):
            return
        if self.inbox.waits:
            self.inbox.hold(True)
            self.handler_task = self.execution.start_handler_task(self.recover_meanwhile())
        else:
            self.cancel_instruction()

    def cancel_instruction(self) -> None:
        if self.is_under_way:
            self.is_cancelled = True
            self.task.cancel()

    async def recover_meanwhile(self) -> None:
        """Handle errors while the instruction waits. A decision or a failure cancels it."""
        try:
            await self.recover()
            if self.recovery is None:
                self.handler_task = None
        finally:
            if self.handler_task is not None:
                self.cancel_instruction()
            self.inbox.hold(False)

    async def recover(self) -> None:
        """Handle the errors in turn. The last decision stands."""
        CURRENT_INBOX.set(self.handlers_inbox)
        while self.errors and self.recovery is not Recovery.ABORT:
            error = self.errors.popleft()
            # An error that is repeated faster than it is handled must not hold the script up.
            if error.tag not in self.handled or (self.is_under_way and self.recovery is None):
                self.handled.add(error.tag)
                self.recovery = await self.handle(error) or self.recovery
        self.close_handlers_inbox()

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
                raise self.fatal(
                    f"{handler.label} returned {recovery!r}. Return Recovery.RETRY, Recovery.SKIP, "
                    "Recovery.ABORT or None."
                )
            decided = None if recovery is None else recovery.value
            return recovery
        except InstructionError as unhandled:
            raise self.fatal(
                f"it failed with {str(unhandled).rstrip('.')}\nNo handler dealt with that. To "
                f"recover, give the script error_handlers={{{unhandled.tag!r}: handler}}."
            ) from unhandled
        finally:
            execution.status.in_handler = False
            execution.log_error(self.start_record, error, decided)

    def close_handlers_inbox(self) -> None:
        if self.handlers_inbox is not None:
            self.handlers_inbox.close()
            self.handlers_inbox = None
