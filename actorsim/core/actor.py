"""`Actor`, the class that users extend."""

from __future__ import annotations

from collections.abc import Callable, Coroutine, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from types import MethodType
from typing import (
    TYPE_CHECKING,
    Any,
    ClassVar,
    Concatenate,
    ParamSpec,
    Self,
    TypeAlias,
    TypeVar,
    TypeVarTuple,
    dataclass_transform,
    overload,
)

from actorsim.core import pattern
from actorsim.core.actors import changing, declaring
from actorsim.core.actors import state as states
from actorsim.core.actors.fields import REQUIRED, Field, NameField, attribute, linear
from actorsim.core.base import waiting
from actorsim.core.behaviour import lifecycle, rehearsal
from actorsim.core.behaviour.lifecycle import assign
from actorsim.core.behaviour.rehearsal import Rehearsal
from actorsim.core.log.lazy_logger import LazyLogger
from actorsim.core.messaging import mailbox, sending
from actorsim.core.messaging.messages import Mail, Message
from actorsim.core.pattern import Pattern
from actorsim.core.query.expressions import Expression
from actorsim.core.query.patterns import Formula
from actorsim.core.sensing.attribute_waits import Until
from actorsim.core.space import geometry, motion
from actorsim.core.space.geometry import Place
from actorsim_clock import PLANNING, Planning, kernel

if TYPE_CHECKING:
    from random import Random

    from structlog.typing import FilteringBoundLogger

    from actorsim_clock import Task

T = TypeVar("T")
M = TypeVar("M", bound=Message)
P = ParamSpec("P")
Args = TypeVarTuple("Args")
Actors: TypeAlias = "Actor | type[Actor] | Pattern[Actor]"

EVERYONE: Any = type("Everyone", (), {"__repr__": lambda _: "everyone"})()


class ActorType(declaring.ActorType):
    if not TYPE_CHECKING:

        def __call__(cls, /, *positional: Any, **attributes: Any) -> Any:
            # Speed trick: for a class with neither of its own, it saves what this method costs.
            new = cls.__new__
            is_usual = new is NEW and cls.__init__ is INIT
            actor = new(cls) if is_usual else new(cls, *positional, **attributes)
            try:
                if is_usual:
                    lifecycle.create(actor, positional, attributes)
                elif isinstance(actor, cls):
                    type(actor).__init__(actor, *positional, **attributes)
            except BaseException:
                lifecycle.abandon(actor)
                raise
            return actor


@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(attribute, linear))
class Declared(kernel.Handle, metaclass=ActorType):
    """Tells type checkers that annotations in its subclasses are keywords of their constructors."""

    __slots__ = ()

    def __init_subclass__(cls, **options: Any) -> None:
        # Speed trick: an actor refuses undeclared attributes, so it seldom needs a handle's hooks.
        super(kernel.Handle, cls).__init_subclass__(**options)
        if kernel.can_store_attributes(cls):
            kernel.isolate_attributes(cls)


class Actor(Declared):
    """An agent. Annotate its attributes in a subclass, and set them by keyword."""

    if TYPE_CHECKING:
        name: str = attribute(default="")
        # Unlike `tuple[float, ...]`, this passes for a pair or a triple.
        position: tuple[Any, ...] = attribute(default=())
    else:
        name = NameField(REQUIRED, None, False, False).renamed("name")
        position = motion.PositionField(REQUIRED, None, False, False).renamed("position")

        _fields = {"name": name, "position": position}

        __post_init__ = None

        def __init__(self, *positional: Any, **attributes: Any) -> None:
            lifecycle.create(self, positional, attributes)

        __setattr__ = assign

    accepts: ClassVar[Any] = (Message,)
    """The message types that its mailbox takes. Others are dropped."""
    mailbox_capacity: ClassVar[int | None] = None
    """How many unread messages its mailbox keeps. More are dropped."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        fields: dict[str, Field] = declaring.collect_fields(cls, Actor)
        cls._fields = fields
        mailbox.check_settings(cls)

    def __hash__(self) -> int:
        return lifecycle.own_state(self).number

    def __eq__(self, other: object) -> bool:
        if not (type(other) is type(self) or isinstance(other, Actor)):
            return NotImplemented
        return lifecycle.own_state(self).actor is lifecycle.own_state(other).actor

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {lifecycle.own_state(self).name}>"

    def __reduce__(self) -> Any:
        raise TypeError(
            f"{self!r} belongs to its run, and cannot be pickled or copied with copy.copy(). "
            "Pass on the values of its attributes; to try something on a clone, use rehearse()."
        )

    @property
    def knowledge(self) -> dict[Any, Any]:
        """What the actor knows: a dict of its own."""
        return states.state_of(self).get_or_make("knowledge", dict)  # type: ignore[no-any-return]

    @knowledge.setter
    def knowledge(self, knowledge: dict[Any, Any]) -> None:
        states.live_state(self).put("knowledge", knowledge)

    @property
    def rng(self) -> Random:
        """Its own random stream, which derives from the seed and its name."""
        return lifecycle.stream_of(self)

    @property
    def log(self) -> FilteringBoundLogger:
        """A structlog logger whose entries land in the run's log."""
        return LazyLogger(self)

    @overload
    def start(
        self,
        fn: Callable[Concatenate[Self, P], Coroutine[Any, Any, T]],
        /,
        *args: P.args,
        **keywords: P.kwargs,
    ) -> Task[T]: ...
    @overload
    def start(
        self, fn: Callable[P, Coroutine[Any, Any, T]], /, *args: P.args, **keywords: P.kwargs
    ) -> Task[T]: ...
    def start(self, fn: Any, /, *args: Any, **keywords: Any) -> Any:
        """Run the behaviour `fn(actor, ...)`, or a method of the actor, from the next wait on."""
        state = states.live_state(self)
        if state.stopped:
            raise RuntimeError(f"{state.name} has stopped, and can start nothing: create another")
        method = fn.func if type(fn) is partial else fn
        is_own = type(method) is MethodType and method.__self__ is self
        coroutine = kernel.call_async(fn, args if is_own else (self, *args), "start", keywords)
        if state.clock.observer is not None:
            state.clock.observer.behaviour_called(self, fn, args, keywords)
        task = kernel.launch(state.clock, coroutine, self, None)
        state.adopt(task)
        return task

    def stop(self) -> None:
        """Cancel its behaviours, and remove it from the run. Its unread mail is dropped."""
        lifecycle.stop(states.live_state(self))

    def changing(self, /, **rates: float) -> AbstractContextManager[None]:
        """Add rates, per unit of time, to linear attributes while a `with` block lasts."""
        return changing.changing(states.live_state(self), rates)

    def moving(self, velocity: Sequence[float]) -> AbstractContextManager[None]:
        """Add `velocity` to the actor's while a `with` block lasts."""
        return motion.Moving(self, {"position": geometry.as_point(velocity, "a velocity")})

    def move(self, *waypoints: Place, speed: float) -> kernel.Waiting[None]:
        """Go straight through `waypoints`. One that is an actor means where it is now."""
        move = motion.Move(states.live_state(self), waypoints, speed)
        return waiting.called("Actor.move", move.wait())

    def until(self, condition: Expression, *, timeout: float | None = None) -> kernel.Waiting[None]:
        """Wait for a condition on the actor's own attributes, such as `it.fuel <= 10`."""
        limit = None if timeout is None else kernel.duration(timeout, "timeout")
        return Until(states.live_state(self), condition).wait(limit)

    @classmethod
    def where(cls, *conditions: Formula[Self]) -> Pattern[Self]:
        """The actors of this class and its subclasses that meet every condition."""
        return pattern.narrowed(cls, (), (cls,), conditions)

    def send(
        self,
        message: Message,
        to: Actors | Iterable[Actor] = EVERYONE,
        delay: float | Callable[[Any], float] = 0.0,
        loss: float = 0,
    ) -> int:
        """Send `message`, and say how many it was addressed to. A pattern skips the sender."""
        to = Actor if to is EVERYONE else to
        return sending.send(states.live_state(self), message, to, delay, loss)

    @overload
    def receive(
        self,
        *,
        sender: Actors | None = None,
        when: Callable[[Any], object] | None = None,
        timeout: float | None = None,
    ) -> kernel.Waiting[Mail[Any]]: ...
    @overload
    def receive(
        self,
        *types: type[M],
        sender: Actors | None = None,
        when: Callable[[M], object] | None = None,
        timeout: float | None = None,
    ) -> kernel.Waiting[Mail[M]]: ...
    @overload
    def receive(
        self,
        *types: type[M],
        sender: Actors | None = None,
        when: Callable[[M], object] | None = None,
        timeout: float | None = None,
        planning_time: float | None,
    ) -> kernel.Waiting[Mail[M] | Planning]: ...
    @overload
    def receive(
        self,
        *types: type[M],
        sender: Actors | None = None,
        when: Callable[[M], object] | None = None,
        timeout: float | None = None,
        planning_time: float | None,
        planning_value: T,
    ) -> kernel.Waiting[Mail[M] | T]: ...
    def receive(
        self,
        *types: Any,
        sender: Any = None,
        when: Any = None,
        timeout: Any = None,
        planning_time: Any = None,
        planning_value: Any = PLANNING,
    ) -> Any:
        """Take the oldest mail that matches, waiting if there is none. The rest stays unread."""
        receive = mailbox.new_receive(states.live_state(self), types, sender, when)
        return waiting.waiting(receive, timeout, planning_time, planning_value)

    @overload
    def rehearse(
        self,
        fn: Callable[[Self, *Args], Coroutine[Any, Any, T]],
        /,
        *args: *Args,
        knowledge: Mapping[Any, Any] | None = None,
        horizon: float | None = None,
        seed: int | None = None,
        max_steps: int | None = None,
    ) -> Rehearsal[Self, T]: ...
    @overload
    def rehearse(
        self,
        fn: Callable[[*Args], Coroutine[Any, Any, T]],
        /,
        *args: *Args,
        knowledge: Mapping[Any, Any] | None = None,
        horizon: float | None = None,
        seed: int | None = None,
        max_steps: int | None = None,
    ) -> Rehearsal[Self, T]: ...
    @overload
    def rehearse(
        self,
        fn: Callable[Concatenate[Self, P], Coroutine[Any, Any, T]],
        /,
        *args: P.args,
        **keywords: P.kwargs,
    ) -> Rehearsal[Self, T]: ...
    @overload
    def rehearse(
        self, fn: Callable[P, Coroutine[Any, Any, T]], /, *args: P.args, **keywords: P.kwargs
    ) -> Rehearsal[Self, T]: ...
    def rehearse(  # type: ignore[misc]
        self,
        fn: Any,
        /,
        *args: Any,
        knowledge: Any = None,
        horizon: Any = None,
        seed: Any = None,
        max_steps: Any = None,
        **keywords: Any,
    ) -> Any:
        """Run a behaviour on a clone, taking no simulated time and leaving no trace.

        `knowledge` is merged over the clone's. `horizon` is the longest that it may last.
        Keywords that are not its own go to the behaviour.
        """
        state = states.live_state(self)
        if keywords and callable(fn):
            fn = partial(fn, **keywords)
        return rehearsal.rehearse(state, fn, args, knowledge, horizon, seed, max_steps)


NEW, INIT = Actor.__new__, Actor.__init__
