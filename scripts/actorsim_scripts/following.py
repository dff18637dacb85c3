"""The loop that takes a script from its first line to its last.

It is not compiled, since reports and rehearsals read the frames of coroutines.
"""

from __future__ import annotations

from collections.abc import Iterator

from actorsim_scripts.attempts import Attempt, must_be_awaited
from actorsim_scripts.execution import Execution
from actorsim_scripts.parsing import Block, Line, Program, Repeat
from actorsim_scripts.states import Recovery, ScriptState
from actorsim_scripts.status import Cursor
from actorsim_scripts.tags import expect


async def follow(execution: Execution, program: Program) -> ScriptState:
    """Speed trick: this is one coroutine, as each step of a task passes through all of its own."""
    status = execution.status
    with execution:
        for item in walk(program.body, status.place):
            await execution.reach(item).wait()
            number = 1
            while isinstance(item, Line):
                attempt = Attempt(execution, item, number)
                try:
                    try:
                        result = attempt.call()
                        if result is not None and must_be_awaited(result):
                            result = await result
                        if result is not None and (tags := attempt.expected_after(result)):
                            await expect(*tags)
                    except BaseException as error:
                        if not attempt.end(error):
                            raise
                    else:
                        attempt.end(None)
                    if attempt.handling is None:
                        break
                    recovery = await attempt.handling.finish()
                finally:
                    attempt.close()
                if recovery is Recovery.ABORT:
                    status.state = ScriptState.FAILED
                    return status.state
                if recovery is not Recovery.RETRY:
                    break
                number = attempt.number + 1
                await execution.reach(item).wait()
        status.curr_instruction, status.state = program.length, ScriptState.DONE
    return status.state


def walk(block: Block, place: list[Cursor], depth: int = 0) -> Iterator[Line | Repeat]:
    """The lines in the order in which they run, with a `Repeat` before each of its rounds.

    It begins at `place`, which has a cursor for each block that is open, and keeps that up to date.
    """
    if len(place) == depth:
        place.append(Cursor())
    cursor = place[depth]
    while cursor.index < len(block):
        item = block[cursor.index]
        if isinstance(item, Line):
            yield item
        else:
            while item.times is None or cursor.rounds_done < item.times:
                yield item
                yield from walk(item.body, place, depth + 1)
                del place[depth + 1 :]
                cursor.rounds_done += 1
        cursor.index, cursor.rounds_done = cursor.index + 1, 0
