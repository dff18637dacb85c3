"""Send, Receive and Emit: the instructions that reach other actors, by name."""

from __future__ import annotations

from typing import Any

from actorsim.core.actor import Actor
from actorsim.core.messaging.messages import Mail, Message
from actorsim.core.query.expressions import it
from actorsim_clock.kernel import suggestion
from actorsim_scripts import InstructionError, emit


class ScriptMessage(Message, frozen=True):
    """The message that the instruction `Send` sends.

    Attributes:
        text: The text on the line.
    """

    text: str


def actor_named(name: str) -> Actor:
    for actor in Actor.where(it.name == name):
        return actor
    hint = suggestion(name, (actor.name for actor in Actor.where()))
    raise InstructionError("NoActor", f"there is no actor {name!r}. {hint}")


def emit_for(actor: Any, tag: str, *, to: str | None = None) -> None:
    """Emit a tag for this actor, or for the one named. Fails with NoActor."""
    emit(actor if to is None else actor_named(to), tag)


def send(actor: Actor, text: str, *, to: str | None = None, delay: float = 0) -> None:
    """Send text to the actor named, or else to everyone. Fails with NoActor."""
    actor.send(ScriptMessage(text), to=Actor if to is None else actor_named(to), delay=delay)


async def receive(
    actor: Actor,
    text: str | None = None,
    *,
    sender: str | None = None,
    timeout: float | None = None,
    planning_time: float | None = None,
) -> None:
    """Wait for a message with this text, or of a class of this name, or else for any.

    The mail is kept in the actor's knowledge["mail"]. Fails with Timeout.
    """

    def matches(message: Message) -> bool:
        is_text = isinstance(message, ScriptMessage) and message.text == text
        return is_text or text in (None, type(message).__name__)

    try:
        mail = await actor.receive(
            Message,
            when=matches,
            # By name, so that mail counts whose sender has stopped, or is yet to be created.
            sender=None if sender is None else Actor.where(it.name == sender),
            timeout=timeout,
            planning_time=planning_time,
        )
    except TimeoutError as error:
        raise InstructionError("Timeout", str(error)) from None
    if isinstance(mail, Mail):
        actor.knowledge["mail"] = mail
