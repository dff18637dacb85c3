"""Starting a task whose failure cannot go unnoticed."""

from __future__ import annotations

from collections.abc import Callable, Coroutine
from contextvars import copy_context
from types import CoroutineType
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar, TypeVarTuple, overload

from actorsim_clock.engine import clock as clocks
from actorsim_clock.engine import ownership, tasks
from actorsim_clock.engine.clock import Clock
from actorsim_clock.engine.tasks import Task

if TYPE_CHECKING:
    from actorsim_clock.engine import typed

T = TypeVar("T")
P = ParamSpec("P")
Args = TypeVarTuple("Args")


def call_async(fn: Any, args: tuple[Any, ...], caller: str, keywords: Any = None) -> Any:
    """The coroutine `fn(*args, **keywords)`, or an error that shows how `caller` is used."""
    if not callable(fn):
        if isinstance(fn, Coroutine):
            fn.close()
            name = getattr(fn, "__name__", "function")
            raise TypeError(
                f"{caller} takes the function and its arguments, not a call: "
                f"write {caller}({name}, ...), not {caller}({name}(...))"
            )
        raise TypeError(f"{caller} takes an async function, not {fn!r}")
    coroutine = fn(*args, **keywords) if keywords else fn(*args)
    # Not `asyncio.iscoroutine`, which on Python 3.11 accepts a generator.
    if type(coroutine) is not CoroutineType and not isinstance(coroutine, Coroutine):
        name = getattr(fn, "__name__", type(fn).__name__)
        raise TypeError(
            f"{caller} takes an async function, and {name} is not one. Write `async def {name}`, "
            "with `await` where SimPy has `yield`."
        )
    return coroutine


def launch(clock: Clock, coroutine: Any, actor: Any, name: str | None) -> Task:
    """Schedule a supervised, logged task. `actor` is None or has a `name`."""
    task = tasks.new_task(clock, coroutine, copy_context(), actor)
    if name is not None:
        task.name = name
    task.supervised = True
    clock.schedule(task)
    if clock.observer is not None:
        task.record = task.cause = clock.observer.task_started(task)
    return task


@overload
def spawn(
    fn: Callable[[*Args], Coroutine[Any, Any, T]], /, *args: *Args, name: str | None = None
) -> typed.Task[T]: ...
@overload
def spawn(
    fn: Callable[P, Coroutine[Any, Any, T]], /, *args: P.args, **keywords: P.kwargs
) -> typed.Task[T]: ...
def spawn(fn: Any, /, *args: Any, name: Any = None, **keywords: Any) -> Any:  # type: ignore[misc]
    """Start `fn(*args, **keywords)` as a task, which first runs when the caller next waits.

    Args:
        fn: An async function. To pass it a keyword called `name`, use `functools.partial`.
        *args: Its positional arguments.
        name: The task's name in reports and the log. By default it is the function's.
        **keywords: Its keyword arguments.

    Returns:
        The `Task`. If it fails while nobody awaits it, the run fails.
    """
    clock = clocks.running("spawn()")
    return launch(clock, call_async(fn, args, "spawn", keywords), ownership.acting(clock), name)
