"""Having pytest-asyncio run a test, and its async fixtures, on a loop of our choice.

We replace the private fixture that gives it a runner. Its hook for loop factories would not do:
merely to implement that hook changes how every other async test is collected, and sets session
fixtures up again.
"""

from __future__ import annotations

import asyncio
from collections.abc import Coroutine
from contextvars import Context
from importlib import import_module
from typing import Any

from actorsim_clock.foreign import require

RUNNER_FIXTURE = "_function_scoped_runner"


def check_pytest_asyncio() -> None:
    require(import_module("pytest_asyncio.plugin"), RUNNER_FIXTURE)


class Runner:
    """What pytest-asyncio needs of an `asyncio.Runner`."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.loop = loop

    def get_loop(self) -> asyncio.AbstractEventLoop:
        return self.loop

    def run(self, coroutine: Coroutine[Any, Any, Any], *, context: Context | None = None) -> Any:
        __tracebackhide__ = True
        task = self.loop.create_task(coroutine, context=context)
        try:
            return self.loop.run_until_complete(task)
        finally:
            # A test that was cut short must not go on while its fixtures are torn down.
            task.cancel()
