"""Tags: `emit` and `emit_error` send them to an actor, and `expect` waits for them."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from contextvars import ContextVar
from typing import Any, Protocol, TypeVar, overload

from actorsim_clock import PLANNING, Planning
from actorsim_clock.kernel import (
    Clock,
    Handle,
    State,
    Wait,
    Waiting,
    acting,
    duration,
    is_atom,
    part,
    planned,
    running,
)
from actorsim_scripts.errors import InstructionError, checked_tag

T = TypeVar("T")

# The inbox of the instruction or the handler that is running.
CURRENT_INBOX: ContextVar[Inbox | None] = ContextVar("inbox", default=None)


class Owner(Protocol):
    """What an inbox needs of the attempt at a line that it serves."""

    task: Any
    expecting: list[str]

    def fail(self, error: InstructionError) -> None: ...

    def check_watched(self, tags: Iterable[str]) -> None: ...


class Inbox:
    """The tags emitted for an actor since a line began. Each one ends at most one `expect`.

    It hears tags while it has an `owner`, and while anyone waits on it.
    """

    def __init__(self, clock: Clock, actor: Any, owner: Owner | None, acting: Any) -> None:
        self.clock = clock
        self.key = key_of(actor)
        self.owner = owner
        self.acting = acting
        self.expecting = [] if owner is None else owner.expecting
        self.payloads: dict[str, deque[Any]] = {}
        self.waits: list[Expect] = []
        self.held = False
        self.update_listening()

    def update_listening(self) -> None:
        """Join or leave the inboxes to which `emit` delivers."""
        inboxes = part(self.clock, Inboxes).by_actor
        listed = inboxes.setdefault(self.key, {})
        if self.owner is not None or self.waits:
            listed[self] = None
        else:
            listed.pop(self, None)
            if not listed:
                del inboxes[self.key]

    def put(self, tag: str, payload: Any) -> None:
        self.payloads.setdefault(tag, deque()).append(payload)
        self.settle()

    def settle(self) -> None:
        for wait in self.waits:
            wait.collect()

    def hold(self, held: bool) -> None:
        """While the inbox is held, no wait ends, even if all of its tags have come."""
        self.held = held
        self.settle()

    def close(self) -> None:
        self.owner = None
        self.expecting = []
        self.hold(False)
        self.update_listening()


class Inboxes(State):
    """The inboxes that are listening. A rehearsal begins with none, as it runs no real script."""

    def __init__(self, clock: Clock) -> None:
        super().__init__(clock)
        self.by_actor: dict[object, dict[Inbox, None]] = {}

    def fork(self, clock: Clock) -> Inboxes:
        return Inboxes(clock)


class Expect(Wait):
    """A wait for tags, which reserves each as it comes and gives them back if it is withdrawn."""

    def __init__(self, inbox: Inbox, tags: list[str]) -> None:
        super().__init__(inbox.clock)
        self.inbox = inbox
        self.tags = tags
        self.reserved: dict[str, Any] = {}
        self.is_complete = False

    def missing(self) -> list[str]:
        return [tag for tag in self.tags if tag not in self.reserved]

    def begin(self) -> None:
        self.inbox.waits.append(self)
        self.inbox.update_listening()
        self.inbox.expecting.extend(self.tags)
        self.collect()

    def collect(self) -> None:
        for tag in self.missing():
            if payloads := self.inbox.payloads.get(tag):
                self.reserved[tag] = payloads.popleft()
                self.stop_showing(tag)
        was_complete = self.is_complete
        self.is_complete = len(self.reserved) == len(self.tags) and not self.inbox.held
        if self.is_complete:
            self.wake()
        elif was_complete:
            self.unwake()

    def stop_showing(self, tag: str) -> None:
        if tag in self.inbox.expecting:
            self.inbox.expecting.remove(tag)

    def commit(self) -> dict[str, Any]:
        self.leave()
        return {tag: self.reserved[tag] for tag in self.tags}

    def withdraw(self) -> None:
        self.leave()
        for tag, payload in self.reserved.items():
            self.inbox.payloads[tag].appendleft(payload)
        self.inbox.settle()

    def leave(self) -> None:
        for tag in self.missing():
            self.stop_showing(tag)
        self.inbox.waits.remove(self)
        self.inbox.update_listening()

    def describe(self) -> str:
        missing = self.missing()
        if not missing:
            return "its error handler to finish"
        return f"the tag{'s' * (len(missing) > 1)} {' and '.join(map(repr, missing))}"


def key_of(actor: Any) -> Any:
    """A snapshot equals its actor, and a name is a name. Any other object is only itself."""
    return actor if isinstance(actor, Handle) or is_atom(actor) else (id, id(actor))


def inboxes_of(clock: Clock, actor: Any) -> list[Inbox]:
    """The inboxes that are listening for the actor's tags, oldest first."""
    return list(part(clock, Inboxes).by_actor.get(key_of(actor), ()))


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
    return Inbox(clock, actor, None, actor)
