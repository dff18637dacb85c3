"""Invariants: `always` checks a condition after each instant, before time moves on."""

from __future__ import annotations

from collections.abc import Callable

from actorsim.core.sensing.truth import truth_of
from actorsim_clock import kernel


def always(name: str, holds: Callable[[], object]) -> None:
    """Fail the run with `AssertionError` at the first instant after which `holds()` is false."""
    clock = kernel.running("always()")
    if not isinstance(name, str) or not callable(holds):
        raise TypeError(
            "always() takes a name and a function, as in always('one leader', lambda: "
            f"leaders.count() <= 1), not {name!r} and {holds!r}"
        )
    has_failed = False

    def check() -> None:
        nonlocal has_failed
        if has_failed:
            return
        # Any error ends the run, and must not be raised again during the clean-up.
        has_failed = True
        try:
            verdict = truth_of(holds(), "invariant", name)
        except Exception as error:
            kernel.add_note(error, f"in always({name!r}) at t={clock.now:.10g}")
            raise
        if not verdict:
            raise violation(clock, name)
        has_failed = False

    clock.check_after_instants(check)


def violation(clock: kernel.Clock, name: str) -> AssertionError:
    text = f"{name!r} does not hold at t={clock.now:.10g}"
    if clock.observer is not None:
        seq = clock.observer.record("violation", None, {"name": name})
        text += f". To see why: actorsim log FILE --why {seq}"
    return AssertionError(text)
