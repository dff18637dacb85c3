"""Where the tags of an actor are kept, and the wait for them."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from contextvars import ContextVar
from typing import Any, Protocol

from actorsim_clock import kernel
from actorsim_scripts.errors import InstructionError

# The inbox of the instruction or the handler that is running.
CURRENT_INBOX: ContextVar[Inbox | None] = ContextVar("inbox", default=None)


class Owner(Protocol):
    """What an inbox needs of the attempt at a line that it serves."""

    task: Any

    def time_left(self, duration: float) -> float: ...

    def fail(self, error: InstructionError) -> None: ...

    def check_watched(self, tags: Iterable[str]) -> None: ...


class Inbox:
    """The tags emitted for an actor since a line began. Each one ends at most one `expect`.

    It hears tags while it has an `owner`, and while anyone waits on it.
    """

    def __init__(self, clock: kernel.Clock, key: Any, acting: Any) -> None:
        self.clock = clock
        self.key = key
        self.acting = acting
        self.owner: Owner | None = None
        # The list in which a script shows the tags that it waits for.
        self.expecting: list[str] | None = None
        self.payloads: dict[str, deque[Any]] = {}
        self.waits: list[Expect] = []
        self.held = False

    def open(self, owner: Owner, expecting: list[str]) -> None:
        self.owner, self.expecting = owner, expecting
        self.update_listening()

    def update_listening(self) -> None:
        """Join or leave the inboxes to which `emit` delivers."""
        inboxes: Inboxes = kernel.part(self.clock, Inboxes)
        listed = inboxes.by_actor.get(self.key)
        if self.owner is not None or self.waits:
            if listed is None:
                inboxes.by_actor[self.key] = {self: None}
            else:
                listed[self] = None
        elif listed is not None:
            listed.pop(self, None)
            if not listed:
                del inboxes.by_actor[self.key]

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
        self.owner = self.expecting = None
        self.hold(False)
        self.update_listening()


class Inboxes(kernel.State):
    """The inboxes that are listening. A rehearsal begins with none, as it runs no real script."""

    def __init__(self, clock: kernel.Clock) -> None:
        kernel.State.__init__(self, clock)
        self.by_actor: dict[object, dict[Inbox, None]] = {}

    def fork(self, clock: kernel.Clock) -> Inboxes:
        return Inboxes(clock)


class Expect(kernel.Wait):
    """A wait for tags, which reserves each as it comes and gives them back if it is withdrawn."""

    def __init__(self, inbox: Inbox, tags: list[str]) -> None:
        self.prepare(inbox.clock)
        self.inbox = inbox
        self.tags = tags
        self.reserved: dict[str, Any] = {}
        self.is_complete = False

    def missing(self) -> list[str]:
        return [tag for tag in self.tags if tag not in self.reserved]

    def begin(self) -> None:
        self.inbox.waits.append(self)
        self.inbox.update_listening()
        if self.inbox.expecting is not None:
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
        if self.inbox.expecting and tag in self.inbox.expecting:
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
    return actor if isinstance(actor, kernel.Handle) or kernel.is_atom(actor) else (id, id(actor))


def inboxes_of(clock: kernel.Clock, actor: Any) -> list[Inbox]:
    """The inboxes that are listening for the actor's tags, oldest first."""
    return list(kernel.part(clock, Inboxes).by_actor.get(key_of(actor), ()))
