"""Having pytest-asyncio run a test, and its async fixtures, on a loop of our choice.

We replace the private fixture that gives it a runner. Its hook for loop factories would not do:
merely to implement that hook changes how every other async test is collected, and sets session
fixtures up again.
"""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import Coroutine
from contextvars import Context
from importlib import import_module
from typing import Any

from actorsim_clock.foreign import require

RUNNER_FIXTURE = "_function_scoped_runner"


def check_pytest_asyncio() -> None:
    require(import_module("pytest_asyncio.plugin"), RUNNER_FIXTURE)


def wider_fixtures(test: Any) -> list[str]:
    """The async fixtures of a test that pytest-asyncio runs on a loop that outlasts it."""
    default = test.config.getini("asyncio_default_fixture_loop_scope")
    found = []
    for name, (*_, fixture) in require(test, "_fixtureinfo.name2fixturedefs").items():
        fn = fixture.func
        is_async = inspect.iscoroutinefunction(fn) or inspect.isasyncgenfunction(fn)
        if (
            is_async
            and (getattr(fn, "_loop_scope", None) or default or fixture.scope) != "function"
        ):
            found.append(name)
    return found


def try_unreported(test: Any) -> bool:
    """Set a test up, run it and tear it down, with no report. Says whether nothing went wrong."""
    run_protocol = require(import_module("_pytest.runner"), "runtestprotocol")
    # With its parent as the next test, the fixtures of wider scopes stay.
    reports = run_protocol(test, log=False, nextitem=test.parent)
    require(test, "_report_sections").clear()
    test.user_properties.clear()
    # A test of a class gets a new instance each time, as separate tests do.
    if vars(test).pop("_instance", None) is not None:
        test.obj = None
    # A strict xfail that passes is reported as a failure, with this text.
    return all(r.passed or str(r.longrepr).startswith("[XPASS(strict)]") for r in reports)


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
