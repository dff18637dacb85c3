"""When layers step: first in their instant, and in the order in which they were made."""

from __future__ import annotations

from fractions import Fraction
from math import floor
from typing import Any

from actorsim_clock import kernel


class Stepper:
    """The states of one clock's layers that have a step, and one timer for the earliest."""

    def __init__(self) -> None:
        self.layers: list[Any] = []
        self.timer: kernel.Timer | None = None
        self.is_stepping = False

    def add(self, layer: Any) -> None:
        self.layers.append(layer)
        self.set_timer()

    def set_timer(self) -> None:
        if self.timer is not None:
            self.timer.cancel()
        self.timer = kernel.Timer(self.layers[0].clock, self.step, self.is_needed)
        self.timer.goes_first = True
        self.timer.start(min([layer.due for layer in self.layers]))

    def step(self) -> None:
        """Take the steps that are due. A layer calls this too, if it is used before the timer."""
        if self.is_stepping:
            return
        clock = self.layers[0].clock
        probe, cause = clock.probe, clock.cause
        self.is_stepping, clock.probe = True, None
        clock.set_cause(-1)
        try:
            for layer in self.layers:
                if layer.due <= clock.now:
                    layer.due = next_multiple(layer.every, clock.now)
                    layer.take_step()
        except Exception as error:
            clock.fail(error)
        finally:
            self.is_stepping, clock.probe = False, probe
            clock.set_cause(cause)
            self.set_timer()

    def is_needed(self) -> bool:
        # Every program loads this module, and only one with layers needs that one.
        from actorsim.core.layers.effects import may_end_a_wait

        clock = self.layers[0].clock
        if any(map(clock.is_waited_on, self.layers)):
            return True
        return may_end_a_wait(clock, [layer.step.get() for layer in self.layers])

    def __repr__(self) -> str:
        """The error of an endless rehearsal shows this."""
        clock = self.layers[0].clock
        layers = ", ".join(layer.describe() for layer in self.layers)
        waits = {task.wait.describe(): None for task in clock.tasks.values() if task.wait}
        return f"{layers}, stepping while tasks wait for {'; '.join(list(waits)[:5]) or 'others'}"


def next_multiple(every: Fraction, time: float) -> float:
    """`every` is a decimal fraction, so that the third step of 0.1 is at 0.3 and not after it."""
    count = floor(time / float(every))
    while (due := count * every.numerator / every.denominator) <= time:
        count += 1
    return due


def carry_on(parent: kernel.Clock, clock: kernel.Clock) -> None:
    """Fork as a rehearsal begins, and not on first touch, as a step may read or change anything."""
    for layer in parent.part(Stepper).layers:
        clock.part(Stepper).add(layer.for_read())
