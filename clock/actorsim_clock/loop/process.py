"""What a run borrows from its process while it advances, and gives back whenever it pauses.

That is the global generators of `random` and numpy, the handlers of Ctrl-C and SIGTERM, and
`asyncio.as_completed`.
"""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from actorsim_clock.engine.clock import Clock
from actorsim_clock.foreign.as_completed import keep_order
from actorsim_clock.isolation.global_draws import NUMPY, reseed, set_state, state_of

SIGNALS = (signal.SIGINT, signal.SIGTERM)
# Reentrant, because the garbage collector may close a simulation at any point.
LOCK = threading.RLock()
# The loans of the runs that are advancing, oldest first.
ACTIVE: list[Loan] = []


class Loan:
    """Within `with loan:`, the process has the run's own state. Blocks may be nested."""

    def __init__(self, clock: Clock, is_seeded: bool) -> None:
        self.clock = clock
        self.is_seeded = is_seeded
        self.depth = 0
        # By module, the state of its generator: the caller's in a block, and the run's outside.
        self.states: dict[str, Any] = {}
        # By signal, the caller's handlers, and those that the run has put in their place.
        self.found: dict[int, Any] = {}
        self.handlers: dict[int, Any] = {}

    def __enter__(self) -> None:
        self.depth += 1
        if self.depth > 1:
            return
        with LOCK:
            ACTIVE.append(self)
            if len(ACTIVE) == 1:
                keep_order(True)
            if self.is_seeded:
                self.swap("random")
                if NUMPY in sys.modules:
                    self.swap(NUMPY)
                elif LATE_NUMPY not in sys.meta_path:
                    sys.meta_path.insert(0, LATE_NUMPY)
        if threading.current_thread() is threading.main_thread():
            self.found = {number: signal.getsignal(number) for number in SIGNALS}
            for number, handler in self.handlers.items():
                signal.signal(number, handler)

    def __exit__(self, *failure: object) -> None:
        self.depth -= 1
        if self.depth:
            return
        # Servers such as uvicorn restore handlers in the order that they end, which may be wrong.
        found, self.found, self.handlers = self.found, {}, {}
        for number, handler in found.items():
            if handler is not None and signal.getsignal(number) != handler:
                self.handlers[number] = signal.signal(number, handler)
        with LOCK:
            later = [loan for loan in ACTIVE[ACTIVE.index(self) + 1 :] if loan.is_seeded]
            ACTIVE.remove(self)
            if self.is_seeded and later:
                # A run in another thread has the generators now, and will put the caller's back.
                self.states, later[0].states = later[0].states, self.states
            else:
                for module in self.states:
                    self.swap(module)
            if not ACTIVE:
                keep_order(False)
                if LATE_NUMPY in sys.meta_path:
                    sys.meta_path.remove(LATE_NUMPY)

    def swap(self, name: str) -> None:
        """Exchange a generator's state with the one that is kept, or seed it if there is none."""
        kept = self.states.get(name)
        # Speed trick: a run that has finished will not want its own state again.
        if self.depth or not self.clock.finished:
            self.states[name] = state_of(name)
        if kept is None:
            reseed(name, self.clock.seed)
        else:
            set_state(name, kept)

    @contextmanager
    def waived(self) -> Iterator[None]:
        """Borrow nothing during a block in which none of the model's code runs."""
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1


class LateNumpy:
    """An import hook that seeds numpy's generator if the model imports it, as a run does not."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        for finder in sys.meta_path if name == NUMPY else ():
            if finder is not self and (spec := finder.find_spec(name, path, target)):
                spec.loader = SeedingLoader(spec.loader)  # type: ignore[assignment]
                return spec
        return None


class SeedingLoader:
    def __init__(self, loader: Any) -> None:
        self.loader = loader

    def create_module(self, spec: ModuleSpec) -> Any:
        return self.loader.create_module(spec)

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ is not None
        module.__loader__ = module.__spec__.loader = self.loader
        self.loader.exec_module(module)
        with LOCK:
            for loan in ACTIVE:
                if loan.is_seeded:
                    loan.swap(NUMPY)


LATE_NUMPY = LateNumpy()
