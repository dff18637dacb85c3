"""`Script`: checked when it is made, and run any number of times."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from functools import cache
from typing import Any, ClassVar, Self, TypedDict, Unpack

from actorsim_clock.kernel import Isolated, running
from actorsim_scripts.errors import Fault, ScriptError, checked_tag
from actorsim_scripts.execution import Execution
from actorsim_scripts.following import follow
from actorsim_scripts.instructions import Handler, Instructions
from actorsim_scripts.parsing import MAX_CHARACTERS, parse
from actorsim_scripts.signatures import kept_function
from actorsim_scripts.states import ScriptState
from actorsim_scripts.status import Status


class Options(TypedDict, total=False):
    instructions: Instructions | None
    error_handlers: Mapping[str, Handler] | None
    default_error_tag: str
    watch_list: Iterable[str] | None


class FileText(str):
    """A script's text, which knows where it was read."""

    file: str


class Script(Isolated):
    """Instructions, one to a line, that an actor follows. Run it with `actor.start(script.run)`.

    It runs on one actor at a time, and `copy.copy(script)` gives another without parsing again.
    Line ends, a byte-order mark, spacing and the composition of accents make no difference. The
    limits are 50 nested loops, 100,000 lines, 10,000 characters to a line and 5,000,000 in all.

    An `InstructionError` goes to the script's own handler for its tag, or else to the one from
    `Instructions.on_error`, or else to that of `default_error_tag`. With none, the state is
    `FAILED` and `ScriptError` is raised. Any other exception is raised with a note of the line.

    Args:
        lines: A text, or a list of lines.
        instructions: The `Instructions` that it may use. By default they are the standard ones.
        error_handlers: A function for each error tag. It is called as `handler(error, actor)`, may
            be async, and returns a `Recovery` or None.
        default_error_tag: The tag whose handler takes the errors that have none of their own.
        watch_list: The only tags that may be expected. Any other raises `ScriptError` at once.

    Attributes:
        library: The class whose `standard` gives the default instructions.

    Raises:
        ScriptError: Some lines are faulty. It lists them all.
    """

    library: ClassVar[type[Instructions]] = Instructions
    """Whose `standard()` is used when no instructions are given."""

    def __init__(
        self,
        lines: str | Iterable[str],
        *,
        instructions: Instructions | None = None,
        error_handlers: Mapping[str, Handler] | None = None,
        default_error_tag: str = "__default",
        watch_list: Iterable[str] | None = None,
    ) -> None:
        if instructions is None:
            instructions = built_once(self.library.standard)
        if not isinstance(instructions, Instructions):
            raise TypeError(
                f"instructions= takes an Instructions, not {instructions!r}. Join several with |."
            )
        if isinstance(watch_list, str):
            raise TypeError(f"watch_list= takes a list of tags: write [{watch_list!r}]")
        self._file = lines.file if isinstance(lines, FileText) else None
        self._text = str(as_text(lines))
        self._program = parse(self._text, instructions._by_name, self._file)
        self._handlers = instructions._handlers | {
            checked_tag(tag, "error_handlers={tag: handler}"): kept_function(
                handler, f"the handler of {tag}"
            )
            for tag, handler in (error_handlers or {}).items()
        }
        self._default_error_tag = default_error_tag
        self._watch_list = None if watch_list is None else sorted(watch_list)
        self._status = Status()

    @classmethod
    def from_file(cls, path: str | os.PathLike[str], **options: Unpack[Options]) -> Self:
        """Return the script in the UTF-8 file at `path`. The `options` are those of `Script`."""
        try:
            with open(path, encoding="utf-8-sig") as stream:
                text = FileText(stream.read(MAX_CHARACTERS + 1))
        except UnicodeDecodeError:
            cause = "this is not UTF-8 text. Save it with the encoding UTF-8."
            raise ScriptError(Fault(os.fspath(path), None, cause)) from None
        text.file = os.fspath(path)
        return cls(text, **options)

    async def run(self, actor: Any) -> ScriptState:
        """Follow the script from its first line, as a behaviour of `actor`.

        An interrupt is raised inside the present instruction, and ends the script unless it is
        caught. A rehearsal of it leaves the real script as it was, even while that is running.

        Returns:
            `ScriptState.DONE`, or `FAILED` if a handler aborted.

        Raises:
            ScriptError: An error had no handler, or the script is already running.
        """
        return await follow(self._execution(actor, from_start=True), self._program)

    async def resume(self, actor: Any) -> ScriptState:
        """Have `actor` follow the script as `run` does, but start its present line again.

        It goes on in the same round of each loop. Use it after an interrupt or a crash, or rehearse
        it to see how a running script will end. In that rehearsal, a `Wait` or a `timeout` that is
        under way has only the time that it has left.

        Raises:
            ScriptError: It is rehearsed while an error handler is under way, or an instruction that
                is not `resumable`, since that work would count twice.
        """
        return await follow(self._execution(actor, from_start=False), self._program)

    def _execution(self, actor: Any, from_start: bool) -> Execution:
        clock = running("a script")
        status = self._status
        if status.running:
            cause = (
                "this script is running already, and runs on one actor at a time. Make a Script "
                "for each actor, or use copy.copy(script)."
            )
            raise ScriptError(Fault(self._file, None, cause))
        if clock.observer is not None:
            clock.observer.behaviour_called(actor, self.run if from_start else self.resume, (), {})
        status.expecting = []
        if from_start:
            status.rewind()
        return Execution(clock, self, status, actor)

    @property
    def text(self) -> str:
        """The lines that it was made from, as one text."""
        return self._text

    @property
    def state(self) -> ScriptState:
        """The script's present `ScriptState`."""
        return self._status.state

    @property
    def curr_instruction(self) -> int:
        """The index of the instruction reached, from 0, or their number once it is done.

        Comments, blank lines, `Repeat` and `End` do not count.
        """
        return self._status.curr_instruction

    @property
    def expecting(self) -> list[str]:
        """The tags that it still waits for."""
        return self._status.expecting

    @expecting.setter
    def expecting(self, tags: list[str]) -> None:
        self._status.expecting[:] = tags

    @property
    def logs(self) -> list[str]:
        """The last 1,000 messages of its latest run: lines begun, errors and the texts of `Log`."""
        return self._status.read_logs()

    def __copy__(self) -> Self:
        twin = Isolated.__new__(type(self))
        vars(twin).update(vars(self), _status=deepcopy(self._status))
        return twin

    def __repr__(self) -> str:
        size = f"{self._program.length} instructions"
        return f"<Script {self._file or f'of {size}'}: {self.state.name}>"


@cache
def built_once(standard: Callable[[], Instructions]) -> Instructions:
    """Speed trick: reading the signatures costs more than parsing a script."""
    return standard()


def as_text(lines: Any) -> str:
    if isinstance(lines, str):
        return lines
    if isinstance(lines, os.PathLike):
        raise TypeError(f"to read a file, write Script.from_file({os.fspath(lines)!r})")
    listed = list(lines) if isinstance(lines, Iterable) else [lines]
    for line in listed:
        if not isinstance(line, str):
            raise TypeError(f'a script\'s lines are text, such as "Wait 5", not {line!r}')
    return "\n".join(line.rstrip("\r\n") for line in listed)
