"""Tags: `emit` and `emit_error` send them to an actor, and `expect` waits for them."""

from __future__ import annotations

from typing import Any, TypeVar, overload

from actorsim_clock import PLANNING, Planning
from actorsim_clock.kernel import Clock, Waiting, acting, duration, planned, running
from actorsim_scripts.errors import InstructionError, checked_tag
from actorsim_scripts.inboxes import CURRENT_INBOX, Expect, Inbox, inboxes_of, key_of

T = TypeVar("T")


def emit(actor: Any, tag: str, payload: Any = None) -> None:
    """Tell the instructions that `actor` is carrying out now, if any, that `tag` has happened."""
    checked_tag(tag, "emit(actor, tag)")
    clock = running("emit()")
    if clock.observer is not None:
        clock.observer.record("emit", actor, {"tag": tag, "payload": payload})
    for inbox in inboxes_of(clock, actor):
        inbox.put(tag, payload)


def emit_error(actor: Any, tag: str, payload: Any = None) -> bool:
    """Fail the instruction that `actor` is carrying out, and say whether there was one."""
    checked_tag(tag, "emit_error(actor, tag)")
    inboxes = inboxes_of(running("emit_error()"), actor)
    # Where an instruction runs a script of its own, the error is the inner script's.
    innermost = {inbox.owner.task: inbox.owner for inbox in inboxes if inbox.owner is not None}
    for owner in innermost.values():
        owner.fail(InstructionError(tag, payload))
    return bool(innermost)


@overload
def expect(*tags: str, timeout: float | None = None) -> Waiting[dict[str, Any]]: ...
@overload
def expect(
    *tags: str, timeout: float | None = None, planning_time: float | None
) -> Waiting[dict[str, Any] | Planning]: ...
@overload
def expect(
    *tags: str, timeout: float | None = None, planning_time: float | None, planning_value: T
) -> Waiting[dict[str, Any] | T]: ...
def expect(
    *tags: str, timeout: Any = None, planning_time: Any = None, planning_value: Any = PLANNING
) -> Any:
    """Wait until every tag has been emitted for this actor, and give the payloads by tag.

    In an instruction, tags count from when it began; in any other behaviour, from now.
    """
    if not tags:
        raise TypeError('expect() needs a tag, as in expect("Charged")')
    wanted = [*dict.fromkeys(checked_tag(tag, 'expect("A", "B", timeout=5)') for tag in tags)]
    limit = None if timeout is None else duration(timeout, "timeout")
    return wait_for_tags(running("expect()"), wanted, limit, planning_time, planning_value)


async def wait_for_tags(
    clock: Clock, tags: list[str], timeout: float | None, planning_time: Any, planning_value: Any
) -> Any:
    # Whose tags they are depends on the task that awaits, not on the one that called `expect`.
    inbox = current_inbox(clock)
    if inbox.owner is not None:
        inbox.owner.check_watched(tags)
    if planning_time is not None and (
        stand_in := planned(clock, planning_time, planning_value, timeout)
    ):
        return await stand_in
    wait = Expect(inbox, tags)
    try:
        return await wait.wait(timeout)
    except TimeoutError:
        if not inbox.held:
            raise
        # Not even its timeout may let the instruction run on while a handler decides its fate.
        if wait.missing():
            await Expect(inbox, []).wait()
            raise
    return await Expect(inbox, tags).wait()


def current_inbox(clock: Clock) -> Inbox:
    inbox, actor = CURRENT_INBOX.get(), acting(clock)
    # The variable is also inherited by rehearsals, and by other actors' behaviours.
    if inbox and inbox.owner and inbox.clock is clock and (actor is None or actor is inbox.acting):
        return inbox
    if actor is None:
        raise RuntimeError(
            "expect() waits for the tags of an actor: call it in an instruction of a script, or "
            "in a behaviour begun with actor.start()"
        )
    return Inbox(clock, key_of(actor), actor)
