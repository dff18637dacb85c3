"""One run of a script on one actor: where it stands, and what it logs."""

from __future__ import annotations

import asyncio
from collections.abc import Coroutine
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from actorsim_clock import Interrupted, kernel
from actorsim_clock.kernel import add_note
from actorsim_scripts.errors import Fault, ScriptError
from actorsim_scripts.inboxes import CURRENT_INBOX, key_of
from actorsim_scripts.parsing import Line, Repeat
from actorsim_scripts.states import ScriptState
from actorsim_scripts.status import Status

if TYPE_CHECKING:
    from actorsim_scripts.attempts import Attempt
    from actorsim_scripts.script import Script

READY = ScriptState.READY


class Checkpoint(kernel.Wait):
    """A wait that ends at once. The clock counts it, so a loop that never waits is a `Livelock`."""

    def begin(self) -> None:
        self.wake()

    def describe(self) -> str:
        return "its next line"


class Execution:
    """Within its block, it keeps the script's `Status` current, and describes the script's task."""

    # The line or the loop that it has reached.
    item: Any

    def __init__(self, clock: kernel.Clock, script: Script, status: Status, actor: Any) -> None:
        self.clock = clock
        self.script = script
        self.status = status
        self.actor = actor
        self.key = key_of(actor)
        self.file = script._file
        self.file_name = None if self.file is None else PurePath(self.file).name
        self.watch_list = script._watch_list
        self.task: Any = asyncio.current_task()
        self.acting = kernel.acting(clock)
        # An instruction may run a script of its own.
        self.outer, self.outer_inbox = getattr(self.task, "doing", None), CURRENT_INBOX.get()
        self.attempt: Attempt | None = None

    def __str__(self) -> str:
        text = self.item.text if isinstance(self.item, Line) else "Repeat"
        place = f"line {self.item.number} of {self.file_name or 'the script'} ({text})"
        return place if self.outer is None else f"{place}, from {self.outer}"

    def __enter__(self) -> None:
        self.status.running, self.task.doing = True, self
        kernel.own(self.clock, self, self.acting)

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, asyncio.CancelledError | Interrupted):
            self.status.state = READY
        elif isinstance(error, Exception):
            self.status.state = ScriptState.FAILED
            if not isinstance(error, ScriptError):
                add_note(error, f"in {self}")
        self.status.running, self.task.doing = False, self.outer
        CURRENT_INBOX.set(self.outer_inbox)
        kernel.disown(self.clock, self)

    def take_back(self) -> None:
        """After a crash, the script can be resumed."""
        if self.attempt is not None:
            self.attempt.end_line("cancelled")
            self.attempt.close()
        self.status.state, self.status.running = READY, False
        self.status.began = None

    def reach(self, item: Line | Repeat) -> Checkpoint:
        """Come to a round of a loop or an attempt at a line, and give the wait before that."""
        status, self.item = self.status, item
        if isinstance(item, Line):
            status.curr_instruction = item.position
            if status.in_handler or status.began is not None:
                self.refuse_lost_progress(item)
            status.state = READY
        checkpoint: Checkpoint = Checkpoint.__new__(Checkpoint)
        checkpoint.prepare(self.clock)
        return checkpoint

    def refuse_lost_progress(self, line: Line) -> None:
        """Only a rehearsal comes to a line that is under way, and it cannot copy a coroutine."""
        if self.status.in_handler:
            cause = (
                f"a rehearsal cannot carry on from {line.text!r}, as its error handler is under "
                "way. Rehearse once the handler has ended, or use sim.foresee."
            )
        elif not line.instruction.resumable:
            cause = (
                f"a rehearsal cannot carry on from {line.text!r}, which is under way: what it has "
                "done would count twice. Keep its progress in the actor's attributes and add it "
                "with resumable=True, or use sim.foresee."
            )
        else:
            return
        raise ScriptError(Fault(self.file, line.number, cause))

    def handler_for(self, tag: str) -> kernel.Kept | None:
        handlers = self.script._handlers
        return handlers.get(tag) or handlers.get(self.script._default_error_tag)

    def start_handler_task(self, coroutine: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """A task that works for the script, whoever it is that starts it."""
        task: Any = self.clock.loop.create_task(coroutine, name="error handler")
        task.actor, task.doing = self.acting, str(self)
        return task  # type: ignore[no-any-return]

    def record(self, event: str, **fields: Any) -> int:
        observer = self.clock.observer
        return -1 if observer is None else observer.record(event, self.actor, fields)
