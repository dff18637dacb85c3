"""`always`: what must be true whenever time is about to move."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from inspect import isawaitable, iscoroutine, isroutine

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
        # Its error ends the run too, and must not come again while that is cleaned up.
        has_failed = True
        try:
            verdict = checked(holds())
        except Exception as error:
            kernel.add_note(error, f"in always({name!r}) at t={clock.now:.10g}")
            raise
        if not verdict:
            raise violation(clock, name)
        has_failed = False

    clock.check_after_instants(check)


def checked(verdict: object) -> bool:
    if isawaitable(verdict):
        if iscoroutine(verdict):
            verdict.close()
        raise TypeError("always() needs a plain function: what an async one gives is always true")
    if isinstance(verdict, Iterator) or isroutine(verdict):
        raise TypeError(
            f"always() got a {type(verdict).__name__} from its function, and that is always true. "
            "Put a generator in all(...), and call a function or a method."
        )
    return bool(verdict)


def violation(clock: kernel.Clock, name: str) -> AssertionError:
    text = f"{name!r} does not hold at t={clock.now:.10g}"
    if clock.observer is not None:
        seq = clock.observer.record("violation", None, {"name": name})
        text += f". To see why: actorsim log FILE --why {seq}"
    return AssertionError(text)
