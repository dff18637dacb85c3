"""What the others do in a rehearsal: each sees its present wait out, and decides nothing more.

A `StandIn` takes the place of one task. It has a copy of each request that the task waits on or
holds, and takes the steps that the engine would take for the task, in the same order, so that ties
go the same way. Requests that end together, as in `hold_any` or a race, belong to one stand-in or
to stand-ins that wait for each other, and their facilities are forked together.
"""

from __future__ import annotations

from collections.abc import Callable
from math import inf
from typing import Any

from actorsim_clock import kernel

Step = tuple[Any, ...]


class StandIn:
    """The level of a hold or a deadline is how many of the task's holds it lies within."""

    def __init__(self, actor: Any, is_behaviour: bool) -> None:
        self.actor = actor
        self.is_behaviour = is_behaviour
        # The requests of its present wait, and which of them has been granted.
        self.requests: list[Any] = []
        self.winner: Any = None
        # Outermost first.
        self.held: list[Any] = []
        # These three are as in `kernel.Outlook`.
        self.how = "other"
        self.awaited: list[Any] = []
        self.needed = 1
        self.waiters: list[Any] = []
        # Whether the task ends when its present wait returns, and when that raises.
        self.ends_on_return = self.ends_on_error = False
        # The level to which a cancellation or an interrupt is about to take it.
        self.leaving_to: int | None = None
        # For each timer: a method, and its arguments.
        self.steps: dict[Any, Step] = {}
        self.resumes_at = inf
        self.like: Any = None
        # Whether a task that waits for it has cancelled it, so that all its blocks end.
        self.is_dropped = False
        self.is_done = False

    def read(self, task: kernel.Task, outlooks: kernel.Outlooks) -> None:
        """Take on the state of `task`. Until `link`, it refers to the task's own objects."""
        outlook = outlooks.of(task)
        self.requests, self.held = requests_of(task.wait), holds_from(task.held)
        self.how, self.needed = outlook.how, outlook.needed
        self.waiters = [one for one in outlooks.waiters_of(task) if outlooks.may_give_up(one)]
        if outlook.is_cancelled:
            self.leaving_to, self.is_dropped = 0, bool(self.waiters)
        elif outlook.is_interrupted:
            evicted = [level for level, hold in enumerate(self.held) if not hold.is_seated()]
            if not evicted:
                self.leaving_to = len(self.held) - (self.work() is not None)
            elif self.held[evicted[0]] is not self.work():
                self.leaving_to = evicted[0]
        if self.waiters or outlooks.may_give_up(task):
            self.awaited = outlook.awaited
            self.ends_on_return, self.ends_on_error = outlooks.ends_after_wait(task, __package__)
            if self.how in ("join", "wait_for") and not self.awaited:
                self.needed = 0
        elif not (self.requests or self.work() or outlook.is_interrupted):
            # It only holds, so the end of its wait does nothing but decide a tie for `let_go`.
            self.like = outlook.wake_up
            return
        self.steps = {
            outlook.wake_up: (StandIn.resume,),
            outlook.timeout: (StandIn.time_out,),
            outlook.alarm: (StandIn.wake,),
        }
        self.steps.pop(None, None)
        for timer in outlook.deadlines:
            level = len(holds_from(timer.held)) if timer.task is task else 0
            self.steps[timer] = (StandIn.cancel, level)

    def link(self, others: Any, is_awaited: Callable[[], bool]) -> None:
        """Refer to the objects of `others`, the rehearsal's `Forks`, and start the timers."""
        self.others, self.is_awaited = others, is_awaited
        sources, self.steps = self.steps, {}
        self.winner = next((others.requests[r] for r in self.requests if r.is_granted()), None)
        self.requests = [others.requests[request] for request in self.requests]
        self.held = [others.requests[request] for request in self.held]
        for request in self.requests + self.held:
            request.group = self
        self.awaited = [others.by_source[one] for one in self.awaited]
        self.waiters = [others.by_source[one] for one in self.waiters]
        wake_up = None
        for entry, step in sources.items():
            if step[0] is StandIn.resume:
                wake_up = entry
            if step[0] is not StandIn.resume or not self.is_at_work():
                self.plan(others.catching_up.time_of(entry), step, entry)
        if not any(step[0] is StandIn.let_go for step in sources.values()):
            self.plan_releases(wake_up or self.like)
        if self.is_at_work():
            self.plan_work(wake_up)
        if wake_up is None and (self.winner is not None or not (self.needed or self.is_done)):
            self.wake()

    def work(self) -> Any:
        """The request of the `use` that has been granted, if it is in one."""
        return self.held[-1] if self.held and self.held[-1].work is not None else None

    def is_at_work(self) -> bool:
        return self.leaving_to is None and (work := self.work()) is not None and work.is_seated()

    def plan(self, time: float, step: Step, like: Any = None) -> None:
        if time < inf:
            timer: kernel.Timer = kernel.Timer(
                self.others.clock, lambda: self.take_step(timer), self.is_awaited
            )
            self.steps[timer] = step
            self.others.catching_up.start(timer, time, like)
            if step[0] is StandIn.resume:
                self.resumes_at = time

    def take_step(self, timer: kernel.Timer) -> None:
        method, *arguments = self.steps.pop(timer)
        method(self, *arguments)

    def drop(self, *methods: Any) -> None:
        for timer in [timer for timer, step in self.steps.items() if step[0] in methods]:
            del self.steps[timer]
            timer.cancel()

    def plan_work(self, like: Any = None) -> None:
        self.how, work = "sleep", self.work()
        self.plan(work.facility.time_to_let_go(work), (StandIn.resume,), like)

    def plan_releases(self, like: Any = None, start: int = 0) -> None:
        for level, hold in enumerate(self.held[start:], start):
            if hold.work is None and hold.is_seated():
                self.plan(hold.facility.time_to_let_go(hold), (StandIn.let_go, level), like)

    def let_go(self, level: int) -> None:
        hold = self.held[level]
        hold.facility.let_go(hold)

    def is_woken(self) -> bool:
        has_step = any(step[0] is StandIn.resume for step in self.steps.values())
        return has_step and self.resumes_at <= self.others.clock.now

    def wake(self) -> None:
        if not self.is_woken():
            self.drop(StandIn.resume)
            self.plan(self.others.clock.now, (StandIn.resume,))

    def unwake(self) -> None:
        """Its step finds that it has no grant, and does nothing."""

    def time_out(self) -> None:
        if self.winner is not None:
            # The grant came first and stands, unless it is taken back before the task resumes.
            self.plan(self.others.clock.now, (StandIn.time_out,))
        else:
            self.withdraw()
            self.go_on(has_timed_out=True)

    def withdraw(self) -> None:
        requests, self.requests = self.requests, []
        for request in requests:
            request.leave()
        self.winner = None

    def cancel(self, level: int | None = None) -> None:
        """With no `level`, the cancellation ends the task."""
        if not self.is_done:
            self.is_dropped, level = self.is_dropped or level is None, level or 0
            self.leaving_to = level if self.leaving_to is None else min(level, self.leaving_to)
            self.break_wait()

    def evict(self, hold: Any) -> None:
        if hold.work is None:
            self.cancel(self.held.index(hold))
        else:
            self.break_wait()

    def break_wait(self) -> None:
        self.drop(StandIn.time_out, StandIn.wake)
        if self.how == "other" and self.requests:
            self.drop(StandIn.resume)
        if self.how != "await" or not self.unfinished():
            self.wake()
        self.withdraw()
        for other in self.unfinished() if self.how in ("race", "await") else ():
            other.cancel()

    def unfinished(self) -> list[StandIn]:
        return [other for other in self.awaited if not other.is_done]

    def resume(self) -> None:
        if self.how == "wait_for" and (unfinished := self.unfinished()):
            unfinished[0].cancel()
        elif self.winner is not None:
            self.take()
        elif not self.requests:
            losers = self.unfinished() if self.how == "race" else []
            self.awaited, work = [], self.work()
            for loser in losers:
                if loser.is_woken():
                    loser.drop(StandIn.resume)
                    loser.resume()
            if self.leaving_to is None and work is not None and work.facility.has_work_left(work):
                self.queue_again()
            else:
                self.go_on()

    def take(self) -> None:
        winner, facility = self.winner, self.winner.facility
        self.drop(StandIn.time_out)
        self.requests.remove(winner)
        self.withdraw()
        is_held = facility.held_by() is not None
        if is_held:
            self.held.append(winner)
        del facility.granted[winner]
        facility.take(winner)
        facility.settle()
        if not is_held or (self.ends_on_return and winner.work is None):
            self.go_on()
        elif self.is_at_work():
            self.plan_work()
        else:
            self.plan_releases(start=len(self.held) - 1)

    def queue_again(self) -> None:
        request = self.held.pop()
        self.how, self.requests = "other", [request]
        request.facility.queue_again(request)
        if self.winner is not None:
            # A request that is granted at once does not suspend its task.
            self.drop(StandIn.resume)
            self.take()
        elif request.work.timeout is not None:
            self.plan(self.others.clock.now + request.work.timeout, (StandIn.time_out,))

    def go_on(self, has_timed_out: bool = False) -> None:
        """Its wait is over. It leaves the blocks that it is known to leave."""
        self.drop(StandIn.resume, StandIn.time_out, StandIn.wake)
        has_failed = has_timed_out or self.leaving_to is not None
        self.is_done = self.is_dropped or (
            self.ends_on_error if has_failed else self.ends_on_return
        )
        level = 0 if self.is_done else len(self.held) - (self.work() is not None)
        if self.leaving_to is not None:
            level = min(level, self.leaving_to)
        self.how, self.leaving_to, self.needed = "other", None, 1
        for hold in reversed(self.held[level:]):
            hold.facility.let_go(hold)
        self.held[level:] = [hold for hold in self.held[level:] if hold.work is None]
        if self.is_done:
            self.drop(StandIn.cancel, StandIn.let_go)
            for waiter in self.waiters:
                waiter.hear_of_end()

    def hear_of_end(self) -> None:
        if not self.awaited:
            return
        if self.how == "await":
            self.wake()
        elif self.how != "race":
            # A done callback comes between.
            self.plan(self.others.clock.now, (StandIn.wake,))
        elif self.leaving_to is None:
            self.needed -= 1
            if not self.needed:
                for loser in self.unfinished():
                    loser.cancel()
                self.resume()


def requests_of(wait: Any) -> list[Any]:
    return list(getattr(wait, "requests", ()))


def holds_from(innermost: Any) -> list[Any]:
    """A task's holds, outermost first."""
    holds = []
    while innermost is not None:
        holds.append(innermost)
        innermost = innermost.outer
    return holds[::-1]
