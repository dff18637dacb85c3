"""Calls as a Dask cluster needs them."""

from __future__ import annotations

import pickle
import uuid
from collections.abc import Callable
from typing import Any


def for_cluster(call: Callable[[], Any]) -> Callable[[], Any]:
    """The scheduler unpickles each task, and may lack actorsim: so `call` goes as bytes."""
    pickled = pickle.dumps(call)
    name = f"actorsim-{uuid.uuid4()}"

    # A local function is sent by value.
    def replications():  # type: ignore[no-untyped-def]
        from distributed import Event

        # Dask gives the task of a dead worker to another, and so would have it kill several.
        begun: Any = Event(name)  # type: ignore[no-untyped-call]
        if begun.is_set():
            raise ChildProcessError("the worker that began this replication died")
        begun.set()
        try:
            return pickle.loads(pickled)()
        finally:
            begun.clear()

    return replications
