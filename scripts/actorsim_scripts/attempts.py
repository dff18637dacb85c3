"""One attempt at one line: the call of its instruction, and how that ends."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable
from inspect import isawaitable
from typing import Any

from actorsim_clock import Interrupted, kernel
from actorsim_clock.kernel import suggestion
from actorsim_scripts.errors import Fault, InstructionError, ScriptError
from actorsim_scripts.execution import Execution
from actorsim_scripts.handling import Handling
from actorsim_scripts.inboxes import CURRENT_INBOX, Inbox
from actorsim_scripts.parsing import Line
from actorsim_scripts.states import Recovery, ScriptState

BLOCKED = ScriptState.BLOCKED


class Attempt:
    """The instruction runs in the script's own task, so interrupts reach it as in any behaviour."""

    def __init__(self, execution: Execution, line: Line, number: int) -> None:
        self.begin(execution, line, number)

    def begin(self, execution: Execution, line: Line, number: int) -> None:
        """The initialiser, under a name whose arguments the .pxd can type."""
        status, now = execution.status, execution.clock.now
        # A rehearsal may join an attempt that is under way.
        if status.began is None:
            status.began, status.attempt = now, number
        self.began: float = status.began
        self.number = status.attempt
        self.execution = execution
        self.line = line
        self.task = execution.task
        self.others_cancelling = self.task.cancelling()
        self.expecting = status.expecting
        self.inbox = self.open_inbox()
        # None until there is an error.
        self.handling: Handling | None = None
        self.is_under_way = True
        self.is_cancelled = False
        self.start_record = -1
        execution.attempt = self
        CURRENT_INBOX.set(self.inbox)
        status.log(now, line)
        if execution.clock.observer is not None:
            script = {} if execution.file_name is None else {"script": execution.file_name}
            self.start_record = execution.record(
                "line", line=line.number, text=line.text, **script, attempt=self.number
            )

    def open_inbox(self) -> Inbox:
        inbox = Inbox(self.execution.clock, self.execution.key, self.execution.acting)
        inbox.open(self, self.expecting)
        return inbox

    def time_left(self, duration: float) -> float:
        """What is left of a `duration` since the instruction began."""
        now = self.execution.clock.now
        return duration if self.began == now else max(self.began + duration - now, 0)

    def call(self) -> Any:
        """Call the instruction. What it gives may have to be awaited."""
        execution, instruction = self.execution, self.line.instruction
        values, options = [execution.actor, *self.line.values], self.line.options
        if options and isinstance(timeout := options.get("timeout"), int | float):
            options = {**options, "timeout": self.time_left(timeout)}
        if instruction.script_at is not None:
            values.insert(1 + instruction.script_at, execution.script)
        elif instruction.takes_script:
            options = {**options, "script": execution.script}
        function: kernel.Kept = instruction.function
        result = function.value_in(execution.clock)(*values, **options)
        execution.status.state = BLOCKED
        return result

    def expected_after(self, result: object) -> list[str]:
        """The tags that the script must still wait for, as the instruction gave `result`."""
        if result is ScriptState.FAILED or isinstance(result, Recovery):
            raise self.fatal(f"it returned {result}. To fail, raise InstructionError(tag).")
        if result is not BLOCKED:
            return []
        tags = self.expecting.copy()
        if not tags:
            raise self.fatal(
                "it returned BLOCKED and expects no tag, so it would wait for ever. Take a "
                "`script` keyword, and append the tag to script.expecting."
            )
        self.expecting.clear()
        return tags

    def end(self, error: BaseException | None) -> bool:
        """The instruction has returned, or has raised `error`. False if that ends the script."""
        outcome, goes_on = "failed", True
        if error is None:
            if not self.is_cancelled and (self.handling is None or not self.handling.errors):
                outcome = "done"
        elif isinstance(error, asyncio.CancelledError | Interrupted):
            is_ours = self.is_cancelled and self.task.cancelling() <= self.others_cancelling + 1
            if isinstance(error, Interrupted) or not is_ours:
                outcome, goes_on = "cancelled", False
        else:
            members: Any = error.exceptions if isinstance(error, ExceptionGroup) else [error]
            goes_on = all([isinstance(member, InstructionError) for member in members])  # noqa: C419
            for member in members if goes_on else ():
                self.enqueue(member)
        if self.is_cancelled:
            self.task.uncancel()
        self.end_line(outcome)
        return goes_on

    def end_line(self, outcome: str) -> None:
        if self.is_under_way:
            self.is_under_way = False
            self.execution.status.began = None
            if self.execution.clock.observer is not None:
                self.execution.record("line_end", start=self.start_record, outcome=outcome)

    def close(self) -> None:
        self.inbox.close()
        if self.handling is not None:
            self.handling.close()
        if self.expecting:
            self.expecting.clear()
        self.execution.attempt = None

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

    def enqueue(self, error: InstructionError) -> Handling:
        error.line, error.text, error.attempt = self.line.number, self.line.text, self.number
        if self.handling is None:
            self.handling = Handling(self)
        self.handling.add(error)
        return self.handling

    def fail(self, error: InstructionError) -> None:
        """Take an error that was emitted."""
        handling = self.enqueue(error)
        if asyncio.current_task() is self.task:
            # Whether the instruction waits on tags is known only once it waits.
            self.execution.clock.loop.call_soon(handling.react)
        else:
            handling.react()

    def cancel_instruction(self) -> None:
        if self.is_under_way:
            self.is_cancelled = True
            self.task.cancel()


def must_be_awaited(result: object) -> bool:
    """Speed trick: `isawaitable` is slow, and nearly every awaitable has this method."""
    return hasattr(type(result), "__await__") or isawaitable(result)
