"""The standard instructions that any object can follow."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from actorsim_clock import sleep
from actorsim_clock.kernel import Waiting, running
from actorsim_scripts.errors import InstructionError
from actorsim_scripts.inboxes import CURRENT_INBOX
from actorsim_scripts.tags import emit, expect

if TYPE_CHECKING:
    from actorsim_scripts.instructions import Instructions
    from actorsim_scripts.script import Script


def add_to(instructions: Instructions) -> None:
    instructions.add("Wait", check=check_wait, resumable=True)(wait)
    instructions.add("Emit")(emit_tag)
    instructions.add("Expect", check=check_durations, resumable=True)(expect_tags)
    instructions.add("Log")(log)


def check_durations(*_: object, **options: object) -> None:
    """Refuse a line that gives a negative number for any of its options."""
    for name, value in options.items():
        if isinstance(value, float) and value < 0:
            raise ValueError(f"{name} must be zero or more, not {value:g}.")


def check_wait(time: float) -> None:
    check_durations(time=time)


def wait(actor: Any, time: float) -> Waiting[None]:
    """Let time pass."""
    inbox: Any = CURRENT_INBOX.get()
    return sleep(inbox.owner.time_left(time))


def emit_tag(actor: Any, tag: str) -> None:
    """Emit a tag for this actor."""
    emit(actor, tag)


async def expect_tags(
    actor: Any,
    tag: str,
    *tags: str,
    timeout: float | None = None,
    planning_time: float | None = None,
) -> None:
    """Wait until every tag has been emitted for this actor. Fails with Timeout."""
    try:
        await expect(tag, *tags, timeout=timeout, planning_time=planning_time)
    except TimeoutError as error:
        raise InstructionError("Timeout", str(error)) from None


def log(actor: Any, text: str, *words: str, script: Script) -> None:
    """Write text to the script's logs, and to the run's."""
    message, clock = " ".join([text, *words]), running("Log")
    script._status.log(clock.now, message)
    if clock.observer is not None:
        clock.observer.record(message, actor, {"level": "info"})
