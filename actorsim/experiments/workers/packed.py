"""A packed model, from which each replication takes a fresh copy.

Nothing that one replication does to a global can then reach the next, whichever worker runs it.
"""

from __future__ import annotations

import linecache
import pickle
import sys
import threading
from contextlib import ExitStack
from dataclasses import dataclass
from io import BytesIO
from typing import Any, NamedTuple

from actorsim.experiments.workers.configuration import Configuration
from actorsim.experiments.workers.packages import assign
from actorsim.version import VERSION
from actorsim_clock.kernel import ALWAYS_SHARED

SOFTWARE = f"actorsim {VERSION} on Python {sys.version_info.major}.{sys.version_info.minor}"
# A process has one `sys.modules`, so its threads take turns.
PROCESS_LOCK = threading.RLock()


class Copy(NamedTuple):
    """What was packed, the copies of the user's modules, and the random generators.

    `extras` has the pickles between the first and the last.
    """

    contents: Any
    modules: dict[str, Any]
    generators: list[Any]
    extras: list[Any]


@dataclass(frozen=True, repr=False)
class PackedModel:
    """All that a worker needs to make copies of a model.

    `pickles` is a series that shares one memo. The contents come first, and `open`'s tables last.
    `module_names` has the user's modules, which are copied and never imported.
    `sources` has the lines of the user's files, for tracebacks on a machine that lacks them.
    """

    pickles: bytes
    module_names: frozenset[str]
    sources: dict[str, list[str]]
    configuration: Configuration
    packed_by: str = SOFTWARE
    # Only a journal needs the files that a run opens, and watching for them has a cost.
    lists_inputs: bool = False

    def open(self, restoring: ExitStack) -> Copy:
        """A copy of the contents, whose modules replace the originals until `restoring` closes."""
        if self.packed_by != SOFTWARE:
            # Another version's bytecode would crash the worker, or give other results.
            raise RuntimeError(f"this worker has {SOFTWARE}: install {self.packed_by} on it")
        restoring.enter_context(PROCESS_LOCK)
        file = BytesIO(self.pickles)
        unpickler = ModelUnpickler(file, self.module_names)
        # The memo lasts as long as the copy, since it alone holds a class that nothing names.
        restoring.callback(unpickler.memo.clear)
        loaded = []
        while file.tell() < len(self.pickles):
            loaded.append(unpickler.load())
        modules, shared, generators, patches, _ = loaded[-1]
        # With no time of modification, linecache does not look for the file.
        lines = {name: (0, None, text, name) for name, text in self.sources.items()}
        overlay(sys.modules, modules, restoring)
        overlay(linecache.cache, lines, restoring)
        overlay(ALWAYS_SHARED, {id(value): value for value in shared}, restoring)
        for place, value in patches.items():
            assign(place, value, restoring)
        return Copy(loaded[0], modules, generators, loaded[1:-1])


class ModelUnpickler(pickle.Unpickler):
    def __init__(self, file: BytesIO, module_names: frozenset[str]) -> None:
        super().__init__(file)
        self.module_names = module_names

    def find_class(self, module: str, name: str) -> Any:
        # The import would succeed in this process, and fail on a worker.
        if module in self.module_names:
            raise pickle.UnpicklingError(f"{name} is pickled only as a name")
        return super().find_class(module, name)

    def persistent_load(self, rebuilt_set: Any) -> Any:
        return rebuilt_set


def overlay(table: dict[Any, Any], entries: dict[Any, Any], restoring: ExitStack) -> None:
    """Put `entries` in `table`, until `restoring` closes."""

    def restore() -> None:
        table.update(before)
        for key in entries.keys() - before.keys():
            table.pop(key, None)

    if entries:
        before = {key: table[key] for key in entries if key in table}
        restoring.callback(restore)
        table.update(entries)
