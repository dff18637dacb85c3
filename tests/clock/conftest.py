"""The clock is tested without the layers above it: an async test here runs on a bare loop."""

import asyncio
import inspect
import selectors

import pytest

from actorsim_clock import VirtualLoop


def run_on_virtual_loop(model, **options):
    async def main():
        return await model()

    with asyncio.Runner(loop_factory=lambda: VirtualLoop(**options)) as runner:
        return runner.run(model() if inspect.iscoroutinefunction(model) else main())


@pytest.fixture
def run():
    return run_on_virtual_loop


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    test = pyfuncitem.obj
    if not inspect.iscoroutinefunction(test):
        return None
    arguments = {name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters}
    run_on_virtual_loop(lambda: test(**arguments))
    return True


class SkippingSelector(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        if timeout is None:
            return super().select()
        self.now += timeout
        return super().select(0)


class StockLoop(asyncio.SelectorEventLoop):
    """asyncio's own loop, tasks and futures, with a time that skips each timed wait."""

    def __init__(self):
        self.skipper = SkippingSelector()
        super().__init__(self.skipper)

    def time(self):
        return self.skipper.now

    async def shutdown_default_executor(self, timeout=None):
        # With no timeout, which would be skipped while the threads are still ending.
        await super().shutdown_default_executor()


@pytest.fixture
def story():
    """Runs `program(note)` on our loop or the stock one, and gives its notes with their times.

    Stock timers of equal time fire in no set order, so the programs avoid such ties.
    """

    def tell(program, *, stock=False, **options):
        notes = []
        loop = StockLoop() if stock else VirtualLoop(**options)
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(program(lambda *what: notes.append((loop.time(), *what))))
        return notes

    return tell
