"""From `send` to a mailbox, or to a drop with a reason."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from msgspec import UNSET

from actorsim.core.actors import state as states
from actorsim.core.actors.state import ActorState
from actorsim.core.log import records, values
from actorsim.core.messaging import mailbox as mailboxes
from actorsim.core.messaging import network as networks
from actorsim.core.messaging.mailbox import Mailbox
from actorsim.core.messaging.messages import Mail, Message
from actorsim.core.messaging.network import MessageCounts, Network
from actorsim.core.pattern import Pattern
from actorsim.core.query import patterns
from actorsim.core.query.expressions import Expression
from actorsim.core.query.population import Population
from actorsim_clock import kernel

MAIL = Mail
MESSAGE = Message
ABSENT = UNSET
MOST_NAMED = 8


class Sent(NamedTuple):
    """A message that a rehearsal would have sent, and the actors that it addressed."""

    message: Any
    sender: Any
    recipients: list[Any]
    sent_at: float


class Delivery(kernel.Entry):
    """One message, on its way to all its recipients that share a delay."""

    __slots__ = ("mail", "network", "recipients", "record")

    network: Network
    mail: Any
    recipients: list[ActorState]
    record: int

    def __repr__(self) -> str:
        return f"the delivery of {self.mail!r}"

    def lane(self) -> int:
        return id(self.mail._source)

    def dispatch(self, delay: float) -> None:
        clock = self.network.clock
        self.network.in_flight += len(self.recipients)
        if clock.observer is None:
            clock.schedule_at(clock.now + delay, self)
            return
        cause = clock.cause
        clock.set_cause(self.record)
        clock.schedule_at(clock.now + delay, self)
        clock.set_cause(cause)

    def fire(self) -> None:
        self.network.in_flight -= len(self.recipients)
        for recipient in self.recipients:
            self.deliver(recipient)

    def deliver(self, recipient: ActorState) -> None:
        clock = self.network.clock
        log = clock.observer
        if log is not None:
            clock.set_cause(self.record)
        if recipient.stopped or recipient.crashed:
            return self.drop(recipient, "stopped" if recipient.stopped else "crashed")
        mailbox: Mailbox = mailboxes.mailbox_of(recipient)
        if mailbox.accepts is not None and not isinstance(self.mail.message, mailbox.accepts):
            return self.drop(recipient, "not accepted")
        letter = mailbox.new_letter(self.mail, clock)
        taker = mailbox.taker(letter)
        if taker is None and mailbox.size >= mailbox.capacity:
            return self.drop(recipient, "mailbox full")
        if log is not None:
            letter.record = log.add(records.Deliver, recipient.name, self.identity())
            clock.set_cause(letter.record)
        return mailbox.place(letter, taker)

    def identity(self) -> tuple[Any, ...]:
        sender: ActorState = self.mail._source
        return (type(self.mail.message).__name__, sender.name, self.record)

    def drop(self, recipient: ActorState, reason: str) -> None:
        network = self.network
        network.dropped[reason] = network.dropped.get(reason, 0) + 1
        if network.clock.observer is not None:
            network.clock.observer.add(records.Drop, recipient.name, (*self.identity(), reason))


def new_delivery(
    network: Network, mail: Any, recipients: list[ActorState], record: int
) -> Delivery:
    """Speed trick: once compiled, this costs less than a call of the class."""
    delivery = Delivery.__new__(Delivery)
    delivery.network, delivery.mail = network, mail
    delivery.recipients, delivery.record = recipients, record
    return delivery


def send(sender: ActorState, message: Any, to: Any, delay: Any, loss: Any) -> int:
    if not isinstance(message, MESSAGE):
        raise not_a_message(message)
    if not (type(delay) is float and delay >= 0.0) and not callable(delay):
        delay = kernel.duration(delay, "the delay of send()")
    if loss != 0:
        check_loss(loss)
    clock = sender.clock
    network: Network = kernel.part(clock, Network)
    recipients = recipients_of(sender, to)
    # The user's functions run first, so that if one fails, nothing has been sent.
    fates: list[list[float] | str] | None = None
    if sender.crashed:
        fates = ["crashed"] * len(recipients)
    elif loss or network.links is not None or type(delay) is not float:
        fates = [fate_of(sender, recipient, message, delay, loss) for recipient in recipients]

    network.addressed += len(recipients)
    if network.sent is not None:
        addressees = [recipient.actor for recipient in recipients]
        network.sent.append(Sent(message, sender.actor, addressees, clock.now))
    record = -1
    log = clock.observer
    if log is not None:
        names = [one.name for one in recipients] if len(recipients) <= MOST_NAMED else ABSENT
        fields = (type(message).__name__, values.plain(message), len(recipients), names)
        record = log.add(records.Send, sender.name, fields)
    if recipients:
        mail = MAIL(message, clock.now, sender, sender.share_values(), record)
        delivery = new_delivery(network, mail, recipients, record)
        if fates is None:
            delivery.dispatch(delay)
        else:
            dispatch_each(delivery, fates)
    return len(recipients)


def recipients_of(sender: ActorState, to: Any) -> list[ActorState]:
    if states.is_actor(to):
        return [states.live_state(states.state_of(to).actor)]
    if type(to) is not Pattern:
        to = mailboxes.as_pattern(to)
    if isinstance(to, Pattern):
        return [state for state in patterns.select(to) if state is not sender]
    actors = list(to) if isinstance(to, Iterable) and not isinstance(to, Expression) else [to]
    if not all([states.is_actor(actor) for actor in actors]):  # noqa: C419 (for Cython)
        raise TypeError(
            f"to= takes an actor, a list of actors, or a pattern such as "
            f"Robot.where(it.team == 'red'), not {to!r}"
        )
    return [recipient for actor in actors for recipient in recipients_of(sender, actor)]


def fate_of(
    sender: ActorState, recipient: ActorState, message: Any, delay: Any, loss: float
) -> list[float] | str:
    """The delay of each copy for one recipient, or the reason why it gets nothing."""
    clock = sender.clock
    # Drawn even over a dead link, so that a partition shifts no other message's luck.
    lost = loss and kernel.stream_of(clock, "loss").random() < loss
    if callable(delay):
        delay = kernel.duration(delay(recipient.actor), "what the delay function returns")
    added = networks.link_delays(clock, sender.actor, recipient.actor, message)
    if not added:
        return "no link"
    return "lost" if lost else [delay + more for more in added]


def dispatch_each(delivery: Delivery, fates: Iterable[list[float] | str]) -> None:
    clock = delivery.network.clock
    by_delay: dict[float, list[ActorState]] = {}
    cause = clock.cause
    clock.set_cause(delivery.record)
    for recipient, fate in zip(delivery.recipients, fates, strict=True):
        if isinstance(fate, str):
            delivery.drop(recipient, fate)
        else:
            delivery.network.addressed += len(fate) - 1
            for delay in fate:
                by_delay.setdefault(delay, []).append(recipient)
    clock.set_cause(cause)
    for delay, recipients in by_delay.items():
        new_delivery(delivery.network, delivery.mail, recipients, delivery.record).dispatch(delay)


def cut_off(state: ActorState, reason: str) -> None:
    """Account for the mail and the connections of an actor that has "stopped" or "crashed"."""
    network: Network = kernel.part(state.clock, Network)
    if state.mailbox is not None:
        for letter in state.mailbox.empty():
            mail = letter.value
            new_delivery(network, mail, [], mail._record).drop(state, reason)
    if network.on_end is not None:
        network.on_end(state.actor, reason)


def check_loss(loss: Any) -> None:
    if not isinstance(loss, int | float) or not 0 <= loss <= 1:
        raise ValueError(f"loss is a probability from 0 to 1, not {loss!r}: for 5%, pass loss=0.05")


def not_a_message(message: Any) -> TypeError:
    if isinstance(message, type) and issubclass(message, Message):
        name = message.__name__
        return TypeError(f"send() takes a message, not its class: write send({name}(...))")
    return TypeError(
        f"send() takes a sim.Message, not {message!r}. Declare `class Note(sim.Message): "
        "text: str`, and send Note(...)."
    )


def count_messages(clock: kernel.Clock) -> MessageCounts:
    network: Network = kernel.part(clock, Network)
    living = kernel.part(clock, Population).by_name.values() if network.addressed else ()
    unread = sum([state.mailbox.unread() for state in living if state.mailbox is not None])
    dropped = dict(network.dropped)
    return MessageCounts(network.addressed, network.received, unread, network.in_flight, dropped)
