"""`until`: waiting for any condition."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from actorsim.core.base import waiting
from actorsim.core.query.patterns import Query
from actorsim.core.sensing import bytecode
from actorsim.core.sensing.conditions import Condition, checked_step, function_of
from actorsim.core.sensing.truth import truth_of
from actorsim_clock import kernel


class Awaited(Condition):
    is_awaited = True

    def __init__(self, wait: UntilHolds) -> None:
        held = bytecode.held_cells(wait.holds)
        label = f"the condition {wait.name}"
        Condition.__init__(self, wait.clock, label, [wait.given], wait.every, held)
        self.wait = wait

    def test(self) -> bool:
        return self.wait.test()

    def conclude(self) -> None:
        self.wait.wake()

    def fail(self, error: Exception) -> None:
        self.wait.failure = error
        self.wait.wake()

    def close(self) -> None:
        Condition.close(self)
        # The probe refers back to this, and would leave both to the garbage collector.
        del self.probe

    def on_time(self) -> None:
        # Now, and not as the instant ends, so that a timeout at the same time does not win.
        if self.is_met():
            self.wait.wake()

    def is_met(self) -> bool:
        try:
            return self.holds_now()
        except Exception as error:
            self.wait.failure = error
            return True


class UntilHolds(kernel.Wait):
    def __init__(self, given: Any, every: float | None) -> None:
        self.holds, self.every = function_of(given, "until()"), checked_step(every)
        self.prepare(kernel.running("until()"))
        self.given = given
        self.condition: Awaited | None = None
        self.failure: Exception | None = None
        self.owner = None

    @property
    def name(self) -> str:
        given = self.given
        name = str(given if isinstance(given, Query) else getattr(given, "__name__", "function"))
        return f"lambda of line {given.__code__.co_firstlineno}" if name == "<lambda>" else name

    def test(self) -> bool:
        answer = self.holds()
        return answer if type(answer) is bool else truth_of(answer, "condition", self.name)

    def begin(self) -> None:
        if self.test():
            self.wake()
            return
        self.condition = Awaited(self)
        self.owner = kernel.acting(self.clock)
        self.log("until")

    def fire(self) -> None:
        # A task that resumed before this one may have undone the condition.
        if self.failure is not None or self.condition is None or self.condition.is_met():
            kernel.Wait.fire(self)
        else:
            self.unwake()
            self.condition.mark()

    def commit(self) -> None:
        self.end("done" if self.failure is None else "failed")
        if self.failure is not None:
            raise self.failure

    def withdraw(self) -> None:
        self.end("withdrawn")

    def end(self, outcome: str) -> None:
        if self.condition is not None:
            self.condition.close()
            self.condition = None
            self.log("until_end", outcome=outcome)

    def log(self, event: str, **fields: str) -> None:
        if self.clock.observer is not None:
            self.clock.observer.record(event, self.owner, {"condition": self.name, **fields})

    def is_blocked(self, known: Any) -> bool:
        is_coming = self.condition is not None and not self.condition.is_stuck()
        return kernel.Wait.is_blocked(self, known) and not is_coming

    def describe(self) -> str:
        return f"the condition {self.name} to hold"


def until(
    condition: Callable[[], object] | Query,
    *,
    timeout: float | None = None,
    every: float | None = None,
) -> kernel.Waiting[None]:
    """Wait for the exact time at which a condition holds, even between events.

    It returns at once if the condition holds, and the condition still holds as the task resumes.
    Events are judged as their instant ends, so a change that is undone in that instant is not seen.
    An equality is met at its one instant, and `now() > 5` at the first float that makes it true.

    The function is called often, for times to come, and with objects that stand for the changing
    numbers. So it must not change anything, draw a random number, or keep or cache what it reads.
    Those objects pass `isinstance(x, float)`, but not `type(x) is float`. If the function raises,
    the waiting task gets the error at the time when it first does.

    These can be solved for, through any helpers, properties and control flow.

    - Linear attributes, coordinates, `now`, `distance`, `displacement`, `velocity` and layers.
    - A pattern's `count`, `exists`, `sum`, `nearest` and the rest, if the centre of any `within` is
      an actor or a fixed point.
    - `+`, `-`, `*`, `/`, `//`, `%`, whole powers, `** 0.5`, comparisons, `abs`, `round`, `int`,
      `math.floor`, `min`, `max` and `sum`. The limit is degree 16 in time, which allows a sum of
      about four changing distances.
    - numpy's scalars, and `np.sum`, `np.mean`, `np.max` and `np.dot` of lists.
    - Whatever changes only at events, in any function.

    A changing value cannot be solved for in `float`, `math.exp`, `math.sqrt`, `math.hypot`,
    `statistics.mean`, an array of floats or a ufunc. On the `Earth`, nor can a changing latitude or
    longitude, and a changing distance can only be compared with a number.

    The wait keeps a run going unless its condition is known never to hold. A condition on actors,
    patterns, resources and the stage is evaluated only when they change. One that can reach other
    data, such as an array or `knowledge`, costs an evaluation after each instant.

    Args:
        condition: A function of no arguments, or a pattern, which holds while it has a match.
        timeout: The longest wait, after which it raises `TimeoutError`.
        every: While the condition cannot be solved for, try it after each instant and at each
            multiple of this step. That keeps the run going.

    Raises:
        TypeError: The condition cannot be solved for, and there is no `every`.
        RuntimeError: The condition drew a random number, though not every draw is noticed. Or a
            million turns or steps of its values, with nothing else to do, have not settled it.
    """
    return waiting.waiting(UntilHolds(condition, every), timeout, None, None)
