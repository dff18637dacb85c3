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
    """An agent. Annotate its attributes in a subclass, and set them by keyword.

    Only declared attributes can be assigned, and their types are not checked at run time. A field
    may not take the name of anything that `Actor` has. A mixin that declares attributes must extend
    `Actor`. An `__init__` of your own must call `super().__init__(...)` first, and `__post_init__`
    is called as in a dataclass. If either raises, the actor is stopped.

    Actors hash by their order of creation, so a set of them has the same order in every process.
    They cannot be pickled or copied. After its run, an actor can be read but not changed.

    Attributes:
        name: A fixed name, unique among the living actors. By default it is numbered by class, as
            in `Robot-1`.
        position: Two or three floats. Reading it raises `AttributeError` if it was never set.
        accepts: A class variable with the message types that its mailbox takes. Others are dropped.
        mailbox_capacity: A class variable with the most unread mail that it keeps, or None for any.
    """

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
    mailbox_capacity: ClassVar[int | None] = None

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
        """A dict for whatever the actor knows beyond its declared attributes."""
        return states.state_of(self).get_or_make("knowledge", dict)  # type: ignore[no-any-return]

    @knowledge.setter
    def knowledge(self, knowledge: dict[Any, Any]) -> None:
        states.live_state(self).put("knowledge", knowledge)

    @property
    def rng(self) -> Random:
        """The actor's own `random.Random`, which depends only on the seed and its name."""
        return lifecycle.stream_of(self)

    @property
    def log(self) -> FilteringBoundLogger:
        """A structlog logger that writes to the run's log, as in `log.info("picked", item=3)`."""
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
        """Start a behaviour as a task of this actor. It first runs when the caller next waits.

        Args:
            fn: An async function, which is called with the actor first, or an async method of the
                actor.
            *args: Its further positional arguments.
            **keywords: Its keyword arguments.

        Returns:
            The `Task`.

        Raises:
            RuntimeError: The actor has stopped.
        """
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
        """Cancel the actor's behaviours, drop its unread mail and remove it from every pattern.

        Tasks that the behaviours made with `spawn` run on. A behaviour that stops its own actor may
        still return, and is cancelled if it waits again. A run keeps every actor until it is
        stopped.
        """
        lifecycle.stop(states.live_state(self))

    def changing(self, /, **rates: float) -> AbstractContextManager[None]:
        """Add rates to linear attributes while a `with` block lasts. Rates add up.

        Args:
            **rates: The change per unit of time of each attribute, as in `changing(fuel=-2)`.
        """
        return changing.changing(states.live_state(self), rates)

    def moving(self, velocity: Sequence[float]) -> AbstractContextManager[None]:
        """Add `velocity` to the actor's velocity while a `with` block lasts.

        Assigning `position` meanwhile is a jump. It is refused on the `Earth`, where no velocity
        stays the same along a geodesic: use `move` to a far waypoint.
        """
        return motion.Moving(self, {"position": geometry.as_point(velocity, "a velocity")})

    def move(self, *waypoints: Place, speed: float) -> kernel.Waiting[None]:
        """Go through waypoints in straight lines, and return on arrival.

        An interrupt or a cancellation leaves the actor where it is. Until then, any other change of
        its position is an error.

        Args:
            *waypoints: Points or actors. An actor means where it is at the call; see `chase`.
            speed: The distance per unit of time.
        """
        move = motion.Move(states.live_state(self), waypoints, speed)
        return waiting.called("Actor.move", move.wait())

    def until(self, condition: Expression, *, timeout: float | None = None) -> kernel.Waiting[None]:
        """Wait for the exact time at which a condition on the actor's own attributes holds.

        It returns at once if the condition holds. An assignment wakes it even if another undoes
        that in the same instant. A change inside a value, such as `stock["tea"] -= 1`, is seen as
        its instant ends.

        Args:
            condition: An expression of declared attributes, such as `it.fuel <= 10`. For a property
                or the position, use the function `until`.
            timeout: The longest wait, after which it raises `TimeoutError`.
        """
        limit = None if timeout is None else kernel.duration(timeout, "timeout")
        return Until(states.live_state(self), condition).wait(limit)

    @classmethod
    def where(cls, *conditions: Formula[Self]) -> Pattern[Self]:
        """Return the `Pattern` of the matching actors of this class and its subclasses.

        Args:
            *conditions: Expressions, such as `it.team == 7`, or functions of the actor.
        """
        return pattern.narrowed(cls, (), (cls,), conditions)

    def send(
        self,
        message: Message,
        to: Actors | Iterable[Actor] = EVERYONE,
        delay: float | Callable[[Any], float] = 0.0,
        loss: float = 0,
    ) -> int:
        """Send a message, and return at once with the number of its recipients.

        The recipients are chosen now. A copy that is not received is logged and counted by its
        reason:

        - `lost`: by `loss`.
        - `no link`: the function of `links` returned None.
        - `not accepted`: its type is not in the recipient's `accepts`.
        - `mailbox full`: no receive was waiting for it, and the mailbox was at `mailbox_capacity`.
        - `stopped`: the recipient stopped before receiving it.
        - `crashed`: the sender or the recipient was down, or the recipient crashed with it unread.

        Args:
            message: A `Message`. Every recipient gets this same object.
            to: An actor, a list of actors, a class or a pattern. A class or a pattern never selects
                the sender. By default it is everyone else.
            delay: The time in flight, or a function of the recipient that gives it. Messages with
                equal delays keep their order; with `shuffle=True`, only those of one sender do.
            loss: The chance of losing each copy, drawn from a stream of its own.
        """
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
        """Take the oldest mail that matches, waiting if there is none, and return it as a `Mail`.

        Other mail stays in the mailbox, and a receive that does not return loses nothing. If
        several receives wait, new mail goes to the oldest that it matches.

        Args:
            *types: The classes of message to take. With none, it takes any.
            sender: An actor, a class or a pattern, which tests the sender as it was when it sent.
            when: A function of the message, which must return true.
            timeout: The longest wait, after which it raises `TimeoutError`.
            planning_time: How long the wait takes in a rehearsal.
            planning_value: What it then returns.
        """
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
        """Run a behaviour on a clone, taking no simulated time and leaving the real run as it was.

        The rehearsal's clock starts at the present time. It may spawn tasks, and rehearse in turn.
        An exception in it reaches the caller. The real log gains only a `rehearsal` record, and an
        `as_rehearsed` record if the actor then starts the same call.

        **The clone** has the actor's present values and unread mail, and any reference to the actor
        acts on it. It starts at rest, with its riders but no carrier, and with no rates but the
        standing ones. The rehearsal replaces the actor's behaviours, with their holds and requests,
        but not the tasks that they spawned or left running. A rate, move or ride that those
        behaviours gave another actor ends once the rehearsal gives it one, so nothing counts twice.

        **The others** keep their rates and paths, see their present waits out, and decide nothing
        more. Shifts and layers go on, and mail in flight does not arrive.

        - A task in a queue is served, is preempted or times out when it really would, ties
          included.
        - One in `Resource.use` lets go when its work ends. One in a `hold` block never does, unless
          the resource has a `planning_hold` or the hold is under a deadline or in a race.
        - An asyncio or anyio deadline, or the end of another branch of `first`, ends the waits and
          holds under it. A branch ends with its present wait only if its code has no further
          `await`.
        - It does not see a deadline that will be moved, a cancellation still to be made, a deadline
          round a task group whose block has not ended, or one in a task made by
          `asyncio.Task(...)`. It takes `all_of` to go on after a branch fails. Where those matter,
          use `foresee`.

        **Isolation.** Whatever the behaviour can reach is copied: actors, arguments, the stage,
        resources, measures, cached results, and the globals, class variables, closures and default
        arguments of your own code. That is all code which is not installed, and any installed
        package that imports actorsim. Random draws neither use up nor foresee the real ones.

        - Values marked by `shared` are not copied, and nor is the outside world: prints, files,
          loggers, threads, databases, mocks and a library's own globals. Test `rehearsing()`.
        - Globals are swapped for the whole process, so another thread sees the copies meanwhile.
        - An object is copied attribute by attribute, unless it has a `__deepcopy__`. That method,
          and a message's `__post_init__`, may run before their own globals are isolated.
        - A copy has another `id`, and what is added to a copied set may come in another order.
        - The actor, and each global that the reachable code names, are copied at once, and the rest
          when first touched. If one global takes most of that work, a `RuntimeWarning` names it.

        Args:
            fn: The behaviour, as for `start`.
            *args: Its further positional arguments.
            knowledge: Entries to copy over the clone's `knowledge`.
            horizon: The longest that the rehearsal may last.
            seed: A number that gives it other luck. Otherwise all rehearsals of one actor at one
                instant get the same draws, so that options are compared fairly.
            max_steps: The most steps that it may take, which is 100,000 by default.
            **keywords: The behaviour's keyword arguments.

        Returns:
            A `Rehearsal`.

        Raises:
            EndlessRehearsal: It used up `max_steps`.
            RehearsalLeak: It reached something that cannot be kept apart from the real run.
        """
        state = states.live_state(self)
        if keywords and callable(fn):
            fn = partial(fn, **keywords)
        return rehearsal.rehearse(state, fn, args, knowledge, horizon, seed, max_steps)


NEW, INIT = Actor.__new__, Actor.__init__
