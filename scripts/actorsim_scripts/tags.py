"""Tags: `emit` and `emit_error` send them to an actor, and `expect` waits for them."""

from __future__ import annotations

from typing import Any, TypeVar, overload

from actorsim_clock import PLANNING, Planning
from actorsim_clock.kernel import Clock, Waiting, acting, duration, planned, running
from actorsim_scripts.errors import InstructionError, checked_tag
from actorsim_scripts.inboxes import CURRENT_INBOX, Expect, Inbox, inboxes_of, key_of

T = TypeVar("T")


def emit(actor: Any, tag: str, payload: Any = None) -> None:
    """Tell the tasks that `expect` a tag of `actor` that it has happened.

    An instruction that the actor is carrying out keeps the tag until its line ends, so it can
    expect the tag later. If nothing is listening, the tag is only logged.

    Args:
        actor: The actor to which it happened.
        tag: The name of what happened.
        payload: The value that `expect` gives for this tag.
    """
    checked_tag(tag, "emit(actor, tag)")
    clock = running("emit()")
    if clock.observer is not None:
        clock.observer.record("emit", actor, {"tag": tag, "payload": payload})
    for inbox in inboxes_of(clock, actor):
        inbox.put(tag, payload)


def emit_error(actor: Any, tag: str, payload: Any = None) -> bool:
    """Fail the instruction that an actor is carrying out, and return whether there was one.

    An instruction that waits for tags is kept waiting until the handler returns, even if its tags
    arrive or its timeout passes. Any other is cancelled before the handler runs. Once the attempt
    is over, a repeat of an error that it has handled is dropped.

    Args:
        actor: The actor that follows the script.
        tag: The name that selects the handler.
        payload: Any further value for the handler.
    """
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
    """Wait until every tag has been emitted for this task's actor, and return the payloads by tag.

    In an instruction, a tag counts if it was emitted since this attempt at the line began, even
    before this call. Each `emit` ends one wait, a wait that times out uses up no tag, and unused
    tags are dropped when the line ends. In an error handler tags count from its error, and in any
    other behaviour from now.

    Args:
        *tags: The tags to wait for.
        timeout: The longest wait, after which it raises `TimeoutError`.
        planning_time: How long the wait takes in a rehearsal.
        planning_value: What it then returns.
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
