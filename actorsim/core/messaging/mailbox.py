"""An actor's unread mail, and the receives that wait on it."""

from __future__ import annotations

from bisect import insort
from collections import deque
from collections.abc import Iterator
from math import inf
from operator import attrgetter
from typing import Any

from actorsim.core.actors import state as states
from actorsim.core.actors.state import ActorState
from actorsim.core.base.checks import not_async, whole
from actorsim.core.messaging.crowd import Crowd
from actorsim.core.messaging.messages import Mail, Message
from actorsim.core.messaging.network import Network
from actorsim.core.pattern import Pattern
from actorsim.core.query import patterns
from actorsim_clock import kernel

MESSAGE = Message
ANY_MESSAGE = (Message,)
# Up to this many letters of a type are kept in a list, as even an empty deque takes 600 bytes.
FEW_LETTERS = 32
ARRIVAL = attrgetter("arrival")


class Letter(kernel.Kept):
    """A `Mail` in one mailbox: its place in the order of arrival, and its delivery's record."""

    __slots__ = ("arrival", "record")

    arrival: int
    record: int


class Mailbox:
    """Mail is kept by type, so that unread mail of one type slows the receiving of no other.

    No waiting receive matches a letter that is kept, so each is tried only on what arrives.
    """

    def __init__(self, owner: ActorState) -> None:
        kind = type(owner.actor)
        self.network: Network = kernel.part(owner.clock, Network)
        self.accepts = None if kind.accepts == ANY_MESSAGE else kind.accepts
        capacity = kind.mailbox_capacity
        self.capacity = inf if capacity is None else capacity
        self.by_type: dict[type, list[Letter] | deque[Letter]] = {}
        self.size = self.arrivals = 0
        # The oldest few receives. Any more are in the crowd.
        self.receives: tuple[Receive, ...] = ()
        self.crowd: Crowd | None = None

    def join(self, receive: Receive) -> None:
        if self.crowd is None and len(self.receives) < 8:
            self.receives += (receive,)
        else:
            self.crowd = self.crowd or Crowd()
            self.crowd.add(receive)

    def leave(self, receive: Receive) -> None:
        if self.receives and self.receives[-1] is receive:
            self.receives = self.receives[:-1]
        elif self.crowd is None or receive not in self.crowd.places:
            place = self.receives.index(receive)
            self.receives = self.receives[:place] + self.receives[place + 1 :]
        else:
            self.crowd.remove(receive)
            if not self.crowd.places:
                self.crowd = None

    def all_receives(self) -> tuple[Receive, ...]:
        return self.receives if self.crowd is None else (*self.receives, *self.crowd.places)

    def new_letter(self, mail: Mail[Any], clock: kernel.Clock) -> Letter:
        letter = Letter.__new__(Letter)
        letter.keep(mail, "a message", clock)
        self.arrivals += 1
        letter.arrival, letter.record = self.arrivals, -1
        return letter

    def unread(self) -> int:
        count = self.size
        for receive in self.all_receives():
            count += receive.letter is not None
        return count

    def copy_from(self, source: Mailbox) -> None:
        self.by_type = {kind: letters.copy() for kind, letters in source.by_type.items()}
        self.size, self.arrivals = source.size, source.arrivals
        for receive in source.all_receives():
            if receive.letter is not None:
                self.store(receive.letter)

    def taker(self, letter: Letter) -> Receive | None:
        """The first receive that waits for such a letter."""
        for receive in self.receives:
            if receive.letter is None and receive.takes(letter):
                return receive
        if self.crowd is not None:
            mail = letter.value
            crowd: Iterator[Receive] = self.crowd.candidates(type(mail.message), mail._source.actor)
            for receive in crowd:
                if receive.takes(letter):
                    return receive
        return None

    def place(self, letter: Letter, taker: Receive | None) -> None:
        if taker is None:
            self.store(letter)
        else:
            taker.letter = letter
            taker.wake()
            if self.crowd is not None:
                self.crowd.unfile(taker)

    def store(self, letter: Letter) -> None:
        kind = type(letter.value.message)
        letters = self.by_type.get(kind)
        if letters is None:
            letters = self.by_type[kind] = []
        elif type(letters) is list and len(letters) == FEW_LETTERS:
            letters = self.by_type[kind] = deque(letters)
        last: Letter = letters[-1] if letters else letter
        if letter.arrival < last.arrival:
            insort(letters, letter, key=ARRIVAL)
        else:
            letters.append(letter)
        self.size += 1

    def take_oldest(self, receive: Receive) -> Letter | None:
        oldest: Letter | None = None
        place = 0
        for kind, letters in self.by_type.items():
            if issubclass(kind, receive.types):
                for index, letter in enumerate(letters):
                    if oldest is not None and letter.arrival > oldest.arrival:
                        break
                    if receive.wants(letter):
                        oldest, place = letter, index
                        break
        if oldest is not None:
            del self.by_type[type(oldest.value.message)][place]
            self.size -= 1
        return oldest

    def empty(self) -> list[Letter]:
        """Give up everything unread. A receive whose letter is taken back waits on."""
        unread = [letter for letters in self.by_type.values() for letter in letters]
        for receive in self.all_receives():
            if receive.letter is not None:
                unread.append(receive.letter)
                receive.letter = None
                receive.unwake()
        if self.crowd is not None:
            self.crowd.refile()
        self.by_type, self.size = {}, 0
        return sorted(unread, key=ARRIVAL)


def mailbox_of(state: ActorState) -> Mailbox:
    mailbox: Mailbox | None = state.mailbox
    if mailbox is None:
        mailbox = state.mailbox = Mailbox(state)
        source: Any = state.source
        while source is not None and source.mailbox is None:
            source = source.source
        if source is not None:
            mailbox.copy_from(source.mailbox)
    return mailbox


class Receive(kernel.Wait):
    """Made by `new_receive`."""

    __slots__ = ("failure", "letter", "mailbox", "owner", "sender", "types", "when")

    owner: ActorState
    mailbox: Mailbox
    types: tuple[Any, ...]
    sender: Any
    when: Any
    letter: Letter | None
    failure: Exception | None

    def index_keys(self) -> list[tuple[type, int]]:
        actor = None if type(self.sender) is Pattern else self.sender
        return [(kind, id(actor)) for kind in self.types]

    def takes(self, letter: Letter) -> bool:
        """Whether a receive that waits wants a new letter."""
        if self.failure is not None or not isinstance(letter.value.message, self.types):
            return False
        try:
            return (self.sender is None and self.when is None) or self.wants(letter)
        except Exception as error:
            # It belongs to the task that gave the condition.
            self.failure = error
            self.wake()
            return False

    def wants(self, letter: Letter) -> bool:
        if self.sender is not None:
            if type(self.sender) is not Pattern:
                if letter.value._source.actor is not self.sender:
                    return False
            elif not patterns.matches(self.sender, states.state_of(letter.value.sender)):
                return False
        return self.when is None or bool(self.when(letter.value_in(self.clock).message))

    def begin(self) -> None:
        self.mailbox = mailbox_of(self.owner)
        if self.mailbox.size:
            self.letter = self.mailbox.take_oldest(self)
        self.mailbox.join(self)
        if self.letter is not None:
            self.wake()

    def commit(self) -> Any:
        self.mailbox.leave(self)
        if self.failure is not None:
            raise self.failure
        assert self.letter is not None
        self.mailbox.network.received += 1
        if self.letter.record >= 0 and self.letter.belongs_to(self.clock):
            self.clock.set_cause(self.letter.record)
        return self.letter.value_in(self.clock)

    def withdraw(self) -> None:
        self.mailbox.leave(self)
        if self.letter is not None:
            self.mailbox.place(self.letter, self.mailbox.taker(self.letter))

    def describe(self) -> str:
        names = " or ".join([kind.__name__ for kind in self.types])
        sender = "" if self.sender is None else f" from {getattr(self.sender, 'name', self.sender)}"
        unread = f" ({self.mailbox.size} unread do not match)" if self.mailbox.size else ""
        return f"mail of type {names}{sender}{unread}"


def new_receive(owner: ActorState, types: tuple[Any, ...], sender: Any, when: Any) -> Receive:
    """Speed trick: once compiled, this costs less than a call of the class."""
    for kind in types:
        if not isinstance(kind, type) or MESSAGE not in kind.__mro__:
            raise TypeError(
                f"receive() takes subclasses of sim.Message, as in receive(Ping, Pong), not "
                f"{kind!r}. Give sender=, when= and timeout= by keyword."
            )
    if when is not None and not callable(when):
        raise TypeError("when= takes a function of the message, as in when=lambda m: m.x > 0")
    receive = Receive.__new__(Receive)
    receive.prepare(owner.clock)
    receive.owner = owner
    receive.types = types or ANY_MESSAGE
    receive.sender = None if sender is None else checked_sender(sender)
    receive.when = None if when is None else not_async(when, "when=")
    receive.letter = receive.failure = None
    return receive


def as_pattern(given: Any) -> Any:
    """An actor class stands for all its actors."""
    return given.where() if isinstance(given, type) and hasattr(given, "where") else given


def checked_sender(given: Any) -> Any:
    sender = as_pattern(given)
    if not isinstance(sender, Pattern) and not states.is_actor(sender):
        raise TypeError(
            f"sender= takes an actor or a pattern, as in Robot.where(it.rank > 2), not {given!r}"
        )
    return sender if isinstance(sender, Pattern) else states.state_of(sender).actor


def check_settings(kind: Any) -> None:
    """Check the class variables that bound the mailboxes of an actor class."""
    if kind.mailbox_capacity is not None:
        whole(kind.mailbox_capacity, f"{kind.__name__}.mailbox_capacity")
    given = kind.accepts
    if not isinstance(given, tuple):
        kind.accepts = tuple(given) if isinstance(given, list | set | frozenset) else (given,)
    if not all(isinstance(one, type) and issubclass(one, Message) for one in kind.accepts):
        raise TypeError(
            f"{kind.__name__}.accepts must be subclasses of sim.Message, as in "
            f"accepts = (Ping, Pong), not {given!r}"
        )
