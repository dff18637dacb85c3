"""One run of a script on one actor, from its first line to its last."""

from __future__ import annotations

import asyncio
from collections.abc import Coroutine
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from actorsim_clock import Interrupted
from actorsim_clock.kernel import Clock, Kept, Wait, acting, add_note, disown, own
from actorsim_scripts.attempts import Attempt
from actorsim_scripts.errors import Fault, InstructionError, ScriptError
from actorsim_scripts.parsing import Line, Repeat, walk
from actorsim_scripts.states import Recovery, ScriptState, Status, UnderWay

if TYPE_CHECKING:
    from actorsim_scripts.script import Script


class Checkpoint(Wait):
    """A wait that ends at once. The clock counts it, so a loop that never waits is a `Livelock`."""

    def begin(self) -> None:
        self.wake()

    def describe(self) -> str:
        return "its next line"


class Execution:
    """Follows the lines of a script, and keeps its `Status` and its task's description current."""

    def __init__(self, clock: Clock, script: Script, status: Status, actor: Any) -> None:
        self.clock = clock
        self.script = script
        self.status = status
        self.actor = actor
        self.file = script._file
        self.file_name = None if self.file is None else PurePath(self.file).name
        self.watch_list = script._watch_list
        self.task: Any = asyncio.current_task()
        self.acting = acting(clock)
        self.doing = ""
        self.attempt: Attempt | None = None

    async def run(self) -> ScriptState:
        status = self.status
        outer = getattr(self.task, "doing", None)
        status.running = True
        own(self.clock, self, self.acting)
        try:
            status.state = await self.follow(outer)
        except (asyncio.CancelledError, Interrupted):
            status.state = ScriptState.READY
            raise
        except Exception as error:
            status.state = ScriptState.FAILED
            if not isinstance(error, ScriptError):
                add_note(error, f"in {self.doing}")
            raise
        finally:
            status.running = False
            self.task.doing = outer
            disown(self.clock, self)
        return status.state

    def take_back(self) -> None:
        """After a crash, the script can be resumed."""
        if self.attempt is not None:
            self.attempt.end_line("cancelled")
            self.attempt.close()
        self.status.state, self.status.running = ScriptState.READY, False
        self.status.under_way = None

    async def follow(self, outer: str | None) -> ScriptState:
        program = self.script._program
        for item in walk(program.body, self.status.place):
            self.task.doing = self.doing = self.describe(item, outer)
            if isinstance(item, Repeat):
                await Checkpoint(self.clock).wait()
            elif await self.try_line(item) is Recovery.ABORT:
                return ScriptState.FAILED
        self.status.curr_instruction = program.length
        return ScriptState.DONE

    async def try_line(self, line: Line) -> Recovery | None:
        """Make attempts at the line for as long as a handler says to retry."""
        self.status.curr_instruction = line.position
        self.refuse_lost_progress(line)
        attempts = 0 if self.status.under_way is None else self.status.under_way.attempt - 1
        while True:
            attempts += 1
            self.status.state = ScriptState.READY
            await Checkpoint(self.clock).wait()
            self.status.under_way = self.status.under_way or UnderWay(self.clock.now, attempts)
            self.attempt = Attempt(self, line, attempts)
            recovery = await self.attempt.run()
            if recovery is not Recovery.RETRY:
                return recovery

    def refuse_lost_progress(self, line: Line) -> None:
        """Only a rehearsal comes to a line that is under way, and it cannot copy a coroutine."""
        if self.status.in_handler:
            cause = (
                f"a rehearsal cannot carry on from {line.text!r}, as its error handler is under "
                "way. Rehearse once the handler has ended, or use sim.foresee."
            )
        elif self.status.under_way is not None and not line.instruction.resumable:
            cause = (
                f"a rehearsal cannot carry on from {line.text!r}, which is under way: what it has "
                "done would count twice. Keep its progress in the actor's attributes and add it "
                "with resumable=True, or use sim.foresee."
            )
        else:
            return
        raise ScriptError(Fault(self.file, line.number, cause))

    def describe(self, item: Line | Repeat, outer: str | None) -> str:
        text = item.text if isinstance(item, Line) else "Repeat"
        place = f"line {item.number} of {self.file_name or 'the script'} ({text})"
        return place if outer is None else f"{place}, from {outer}"

    def handler_for(self, tag: str) -> Kept | None:
        handlers = self.script._handlers
        return handlers.get(tag) or handlers.get(self.script._default_error_tag)

    def start_handler_task(self, coroutine: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """A task that works for the script, whoever it is that starts it."""
        task: Any = self.clock.loop.create_task(coroutine, name="error handler")
        task.actor, task.doing = self.acting, self.doing
        return task  # type: ignore[no-any-return]

    def log_line(self, line: Line, attempt: int) -> int:
        self.status.log(f"t={self.clock.now:g} line {line.number}: {line.text}")
        script = {} if self.file_name is None else {"script": self.file_name}
        return self.record("line", line=line.number, text=line.text, **script, attempt=attempt)

    def log_error(self, start: int, error: InstructionError, recovery: str | None) -> None:
        self.status.log(
            f"t={self.clock.now:g} line {error.line}: {error.tag}, {recovery or 'go on'}"
        )
        self.record(
            "line_error", start=start, tag=error.tag, payload=error.payload, recovery=recovery
        )

    def record(self, event: str, **fields: Any) -> int:
        observer = self.clock.observer
        return -1 if observer is None else observer.record(event, self.actor, fields)
