"""Task networks: named steps that hand on to each other."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Callable, Collection, Coroutine, Mapping
from dataclasses import KW_ONLY, dataclass
from inspect import isasyncgen, isawaitable, isgenerator
from typing import Any, Literal, TypeAlias

from actorsim.core.actors.state import state_of
from actorsim_clock import Interrupted, sleep
from actorsim_clock.kernel import Isolated, running, suggestion

Response: TypeAlias = Literal["end", "restart", "ignore"]
RESPONSES = ("end", "restart", "ignore")


@dataclass(frozen=True)
class Step(Isolated):
    """One step of a `TaskNetwork`.

    Attributes:
        fn: A function of the actor. An async one is a behaviour, and a plain one is a decision,
            which takes no time.
        planning: A function that stands in for `fn` in a rehearsal.
        then: The name of the next step, when none is queued.
        allowed: The names of the only steps that may follow. Any other is an error.
        on_interrupt: `"end"` or `"restart"`, which cancel the step, or `"ignore"`; or a function of
            the actor and the cause that returns one of those. With None, `Interrupted` is raised in
            the step.
    """

    fn: Callable[[Any], object]
    _: KW_ONLY
    planning: Callable[[Any], object] | None = None
    then: str | None = None
    allowed: Collection[str] | None = None
    on_interrupt: Response | Callable[[Any, Any], Response] | None = None

    def __post_init__(self) -> None:
        if not callable(self.fn) or not (self.planning is None or callable(self.planning)):
            raise TypeError("a Step takes functions of the actor: write Step(fly), not Step(fly())")
        if isinstance(self.allowed, str):
            raise TypeError(f"allowed= takes a list of steps: write allowed=[{self.allowed!r}]")
        if self.on_interrupt is not None and not callable(self.on_interrupt):
            checked(self.on_interrupt)


def checked(response: object) -> object:
    if response not in RESPONSES:
        raise ValueError(f"on_interrupt must give 'end', 'restart' or 'ignore', not {response!r}")
    return response


class TaskNetwork(Isolated):
    """Named steps, and which follows which. `route` makes a behaviour of them.

    It keeps nothing of a run, so one network serves every actor and run.

    Args:
        steps: The `Step` of each name.
    """

    def __init__(self, steps: Mapping[str, Step]) -> None:
        self._steps = dict(steps)
        for name, step in self._steps.items():
            if not isinstance(step, Step):
                raise TypeError(f"the step {name!r} must be a sim.Step: write sim.Step(function)")
            for follower in step.allowed or ():
                self._step(follower)
            if step.then is not None:
                self._check_order(name, step.then)

    def __deepcopy__(self, memo: object) -> TaskNetwork:
        # An actor's queue is filed under this very object.
        return self

    def __repr__(self) -> str:
        return f"<TaskNetwork of {', '.join(self._steps)}>"

    def _step(self, name: str) -> Step:
        if name not in self._steps:
            hint = suggestion(str(name), self._steps)
            raise ValueError(f"this network has no step {name!r}. {hint}")
        return self._steps[name]

    def _check_order(self, name: str, follower: str) -> None:
        self._step(follower)
        allowed = self._steps[name].allowed
        if allowed is not None and follower not in allowed:
            raise ValueError(
                f"the step {follower!r} may not follow {name!r}, which allows only "
                f"{sorted(allowed)}. Queue one of those, or add it to allowed=."
            )

    def queue(self, actor: Any) -> deque[str]:
        """Return the deque of the steps that `actor` takes next. A step may change it."""
        queue: deque[str] = state_of(actor).get_or_make(self, deque)
        return queue

    def route(
        self, *steps: str, end: str | None = None, follow: bool = True
    ) -> Callable[[Any], Coroutine[Any, Any, None]]:
        """Return a behaviour that takes steps, to start or to rehearse.

        The next step is the next of `steps`, or else the head of the actor's `queue`, or else the
        last step's `then`. The behaviour returns when there is none.

        Args:
            *steps: The names of the first steps.
            end: The name of a step before which to stop.
            follow: Whether to go on after `steps`.
        """
        if not steps:
            raise TypeError("route() needs the name of the step to begin with")
        for name in steps if end is None else (*steps, end):
            self._step(name)

        async def route(actor: Any) -> None:
            given = deque(steps)
            last = None
            while given or follow:
                source = given or self.queue(actor)
                name = source[0] if source else self._step(last).then  # type: ignore[arg-type]
                if name is None:
                    return
                if last is not None:
                    self._check_order(last, name)
                if name == end:
                    return
                if source:
                    source.popleft()
                await take(name, self._steps[name], actor)
                last = name

        return route


async def take(name: str, step: Step, actor: Any) -> None:
    clock = running("a route")
    fn = step.planning if step.planning is not None and clock.parent is not None else step.fn
    # Decisions that lead only to each other must reach the clock, to be called a livelock.
    if not clock.spend():
        await sleep(0)
    if step.on_interrupt is None:
        await perform(name, fn, actor)
        return
    while await attempt(asyncio.create_task(perform(name, fn, actor), name=name), step, actor):
        pass


async def perform(name: str, fn: Callable[[Any], object], actor: Any) -> None:
    clock = running("a route")
    if clock.observer is not None:
        clock.observer.record("state", actor, {"state": name})
    result = fn(actor)
    if isawaitable(result):
        await result
    elif isgenerator(result) or isasyncgen(result):
        raise TypeError(
            f"the step {name!r} is a generator, which would never run. Write `async def`, with "
            "`await` where SimPy and UPSTAGE have `yield`."
        )


async def attempt(task: asyncio.Task[None], step: Step, actor: Any) -> bool:
    """Await a step, and say whether to restart it.

    The step is a task of its own, so that an interrupt which is ignored never reaches it.
    """
    response: object = None
    while True:
        try:
            await task
            return response == "restart"
        except asyncio.CancelledError:
            route = asyncio.current_task()
            if response is None or route is None or route.cancelling():
                raise
            return response == "restart"
        except Interrupted as interrupt:
            answer = respond(step, actor, interrupt, task)
            is_preempted = task.done() and not task.cancelled() and task.exception() is interrupt
            if answer == "ignore" and is_preempted:
                interrupt.add_note("The step was preempted, so it could not go on.")
                raise
            if is_preempted:
                return answer == "restart"
            if answer != "ignore":
                # A later interrupt may change what follows, but does not cut the clean-up short.
                if response is None:
                    task.cancel()
                response = answer


def respond(step: Step, actor: Any, interrupt: Interrupted, task: asyncio.Task[None]) -> object:
    handler = step.on_interrupt
    try:
        return checked(handler(actor, interrupt.cause) if callable(handler) else handler)
    except BaseException:
        task.cancel()
        raise
