"""Invariants: `always` fails the run at the first time at which a condition is false."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from actorsim.core.actors.fields import LinearField
from actorsim.core.actors.state import ActorState
from actorsim.core.base.curves import Moment
from actorsim.core.query.patterns import Query
from actorsim.core.sensing.conditions import Condition, checked_step, function_of
from actorsim.core.sensing.probes import Probe
from actorsim.core.sensing.truth import truth_of
from actorsim_clock import kernel


class Witness(Probe):
    """Keeps the linear attributes that were read, of which the last few show why a test failed."""

    def __init__(self, reader: Condition) -> None:
        super().__init__(reader)
        self.seen: dict[str, None] = {}

    def read(self, state: ActorState, name: str, value: Any) -> Any:
        value = super().read(state, name, value)
        if isinstance(state.fields.get(name), LinearField):
            self.seen[f"{state.name}.{name} = {value!r}"] = None
        return value


class Violation(Condition):
    """It is judged only as an instant ends, after the tasks that conditions have woken."""

    rank = 2

    def __init__(self, clock: kernel.Clock, name: str, given: Any, every: float | None) -> None:
        self.name, self.holds = name, function_of(given, "always()")
        super().__init__(clock, f"the invariant {name!r}", [given], checked_step(every))

    def test(self) -> bool:
        return not truth_of(self.holds(), "invariant", self.name)

    def look(self) -> None:
        if not self.run.postpones(self):
            Condition.look(self)

    def conclude(self) -> None:
        self.probe = witness = Witness(self)
        self.at(Moment(self.clock.now))
        # Any error ends the run, and must not be raised again during the clean-up.
        self.close()
        text = f"{self.name!r} does not hold at t={self.clock.now:.10g}"
        if witness.seen:
            text += f", with {', '.join(list(witness.seen)[-4:])}"
        if self.clock.observer is not None:
            seq = self.clock.observer.record("violation", None, {"name": self.name})
            if self.clock.parent is None:
                text += f". To see why: actorsim log FILE --why {seq}"
        raise AssertionError(text)

    def fail(self, error: Exception) -> None:
        self.close()
        kernel.add_note(error, f"in always({self.name!r}) at t={self.clock.now:.10g}")
        raise error


def always(name: str, holds: Callable[[], object] | Query, *, every: float | None = None) -> None:
    """Fail the run with `AssertionError` at the exact time at which a condition is first false.

    It is judged last in each instant, after the tasks that conditions have woken. Allow for
    rounding: `until(lambda: d.fuel <= 10)` may leave 9.999999999999986, so write the invariant as
    `d.fuel >= 10 - 1e-9`. A future checks the run's invariants, and a rehearsal only its own.

    Args:
        name: The name of the invariant, for the error.
        holds: A function or a pattern, as for `until`.
        every: The step at which to try a condition that cannot be solved for.
    """
    clock = kernel.running("always()")
    if not isinstance(name, str):
        raise TypeError(
            "always() takes a name and a function, as in always('one leader', lambda: "
            f"leaders.count() <= 1), not {name!r} and {holds!r}"
        )
    Violation(clock, name, holds, every)
