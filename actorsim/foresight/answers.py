"""A future's value or exception, on its way to the real run."""

from __future__ import annotations

import pickle
import signal
import traceback
from contextlib import suppress
from io import BytesIO
from typing import Any

from actorsim.core import Level, Tally
from actorsim.foresight.heap import Heap
from actorsim.foresight.processes import FAILED, Exit
from actorsim_clock import kernel


class FutureTraceback(Exception):
    """The cause of an exception from a future: its traceback there, as text."""


class AnswerPickler(pickle.Pickler):
    """Actors, resources and classes that the real run has too travel as their addresses."""

    known: dict[int, object]

    def persistent_id(self, value: object) -> int | None:
        if isinstance(value, (Level, Tally)):
            raise TypeError(f"{value!r} would come back as the real one, with the real figures")
        if id(value) in self.known and isinstance(value, (kernel.Handle, type)):
            return id(value)
        if isinstance(value, kernel.Handle):
            raise TypeError(f"{value!r} was made in the future, and the real run does not have it")
        return None


class AnswerUnpickler(pickle.Unpickler):
    known: dict[int, object]

    def persistent_load(self, address: int) -> object:
        return self.known[address]


def dumps(value: object, heap: Heap) -> bytes:
    if type(value) in kernel.ATOMS:
        # Speed trick: each page of memory that a fork touches must be copied.
        return pickle.dumps(value)
    buffer = BytesIO()
    pickler = AnswerPickler(buffer)
    pickler.known = heap.by_address
    pickler.dump(value)
    return buffer.getvalue()


def loads(packed: bytes, heap: Heap) -> Any:
    unpickler = AnswerUnpickler(BytesIO(packed))
    unpickler.known = heap.by_address
    return unpickler.load()


def pack_value(value: object, heap: Heap) -> bytes:
    try:
        return dumps(value, heap)
    except Exception as error:
        raise TypeError(
            f"a future's value must be pickled to come back, and this one cannot be: {error}. "
            "Return plain data, such as numbers and names."
        ) from error


def pack_error(error: BaseException, heap: Heap) -> bytes:
    return pickle.dumps(
        (portable(error, heap), "".join(traceback.format_exception(error)).rstrip())
    )


def portable(error: BaseException, heap: Heap) -> bytes:
    """Pickle `error` if it comes back the same, and otherwise a RuntimeError that names it."""
    # A mere BaseException would pass for the cancellation or the exit of the real caller.
    for form in (error, WithoutInit(error)) if isinstance(error, Exception) else ():
        with suppress(Exception):
            if str(loads(packed := dumps(form, heap), heap)) == str(error):
                return packed
    headline = traceback.format_exception_only(error)[0].strip()
    return dumps(RuntimeError(f"a future ended with {headline}"), heap)


class WithoutInit:
    """Pickles an exception whose `__init__` does not take its `args`, as pickle assumes."""

    def __init__(self, error: BaseException) -> None:
        self.error = error

    def __reduce__(self) -> tuple[Any, ...]:
        return new_exception, (type(self.error), self.error.args), vars(self.error)


def new_exception(kind: type[Exception], args: tuple[Any, ...]) -> Exception:
    return kind.__new__(kind, *args)


def unpack(ended: Exit, heap: Heap, max_seconds: float) -> Any:
    """The future's value; or raise its exception, or say how it died."""
    if ended.output and ended.status == 0:
        return loads(ended.output, heap)
    if ended.output and ended.status == FAILED:
        packed, text = pickle.loads(ended.output)
        raise loads(packed, heap) from FutureTraceback(f"\n{text}")
    if ended.status == -signal.SIGALRM:
        raise RuntimeError(
            f"a future had not ended after max_seconds={max_seconds:g} of real time. Shorten the "
            "horizon, or raise max_seconds=. Or it may wait for another thread, or for a lock that "
            f"one held: a future has no other threads.\n{ended.output.decode(errors='replace')}"
        )
    how = signal.strsignal(-ended.status) if ended.status < 0 else f"exit status {ended.status}"
    raise RuntimeError(
        f"a future's process died with no answer ({how}). It may have run out of memory, or used "
        "a library that does not survive a fork."
    )
