"""The `actorsim` marker for pytest, which makes an async test one run.

It has no assertions for pytest to explain: PYTEST_DONT_REWRITE.
"""

from __future__ import annotations

import inspect
from collections.abc import Coroutine, Generator, Iterator
from contextlib import closing
from contextvars import Context
from typing import Any

import pytest

from actorsim.testing.seed_hunt import Hunt
from actorsim_clock.foreign.pytest_runner import RUNNER_FIXTURE
from actorsim_clock.kernel import VirtualLoop, raise_failures

USAGE = "actorsim(seed=0, seeds=None, shuffle=False)"
OPTIONS = {
    "seed": (int, "a whole number"),
    "seeds": (int, "a whole number above 0"),
    "shuffle": (bool, "True or False"),
}
RUNNER: pytest.StashKey[Runner] = pytest.StashKey()
# On a test, class, module or session: its async fixtures that were set up outside any run.
FIXTURES_OUTSIDE = pytest.StashKey[set[str]]()
HUNT = pytest.StashKey[Hunt]()


class Runner:
    """What pytest-asyncio needs of an `asyncio.Runner`."""

    def __init__(self, loop: VirtualLoop) -> None:
        self.loop = loop
        self.runs = 0

    def get_loop(self) -> VirtualLoop:
        return self.loop

    def run(self, coroutine: Coroutine[Any, Any, Any], *, context: Context | None = None) -> Any:
        __tracebackhide__ = True
        self.runs += 1
        task = self.loop.create_task(coroutine, context=context)
        try:
            return self.loop.run_until_complete(task)
        finally:
            # A test that was cut short must not go on while its fixtures are torn down.
            task.cancel()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--actorsim-seed", type=int, metavar="N", help="try only this seed in tests with seeds="
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        f"{USAGE}: make an async test one run in simulated time. seeds=N tries N seeds from seed "
        "up, and logs the first that fails. shuffle=True breaks ties in time by the seed.",
    )


def is_async(test: pytest.Function) -> bool:
    hypothesis = getattr(test.obj, "hypothesis", None)
    return inspect.iscoroutinefunction(getattr(hypothesis, "inner_test", test.obj))


def is_run(node: object) -> bool:
    return (
        isinstance(node, pytest.Function)
        and node.get_closest_marker("actorsim") is not None
        and is_async(node)
    )


def has_pytest_asyncio(config: pytest.Config) -> bool:
    return hasattr(config.hook, "pytest_asyncio_loop_factories")


def hand_to_pytest_asyncio(node: Any) -> None:
    if is_run(node) and has_pytest_asyncio(node.config):
        node.add_marker(pytest.mark.asyncio(loop_scope="function"), append=False)


@pytest.hookimpl(wrapper=True)
def pytest_generate_tests(metafunc: pytest.Metafunc) -> Generator[None, Any, Any]:
    hand_to_pytest_asyncio(metafunc.definition)
    return (yield)


# The innermost wrapper, so that pytest-asyncio's sees the marker.
@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_pycollect_makeitem() -> Generator[None, Any, Any]:
    collected = yield
    for node in collected if isinstance(collected, list) else [collected]:
        hand_to_pytest_asyncio(node)
    return collected


def options_of(test: pytest.Item) -> dict[str, Any]:
    """The arguments of a test's markers, of which the one nearest to the test wins."""
    options: dict[str, Any] = {}
    marks = [m for node in test.listchain() for m in node.own_markers if m.name == "actorsim"]
    for mark in marks:
        if mark.args:
            refuse(f"takes keywords only: write seed={mark.args[0]!r}")
        for name, value in mark.kwargs.items():
            if name not in OPTIONS:
                refuse(f"has no argument {name!r}. For the others of sim.run(), call it in a test")
            kind, wanted = OPTIONS[name]
            if name == "seeds" and value is None:
                continue
            if type(value) is not kind or (name == "seeds" and mark.kwargs[name] < 1):
                refuse(f"needs {wanted} for {name}=, not {value!r}")
        options |= mark.kwargs
    return options


def refuse(reason: str) -> None:
    pytest.fail(f"@pytest.mark.{USAGE} {reason}.", pytrace=False)


def check_loop_scope(test: Any) -> None:
    """Refuse a wider loop that the test needs. A class's or module's may be for other tests."""
    outside = [name for node in test.listchain() for name in node.stash.get(FIXTURES_OUTSIDE, ())]
    has_wider_fixture = any(name in test.fixturenames for name in outside)
    for node, mark in test.iter_markers_with_node("asyncio"):
        scope = mark.kwargs.get("loop_scope", "function")
        if scope != "function" and (node is test or has_wider_fixture):
            refuse(
                f"gives the test a loop of its own, so it cannot share that of loop_scope={scope!r}"
                ", and the tasks of a fixture on that loop would never run. Drop loop_scope, from "
                "the test and from its async fixtures"
            )


# The innermost wrapper, so that a time limit covers all the seeds.
@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_runtest_protocol(item: Any) -> Generator[None, Any, Any]:
    """Try the seeds with no reports. Then pytest runs the first that failed, or else the last."""
    try:
        options = options_of(item) if is_run(item) else {}
    except pytest.fail.Exception:
        # The bad option is reported when the test is set up.
        options = {}
    if options.get("seeds"):
        first, only = options.get("seed", 0), item.config.getoption("--actorsim-seed")
        hunt = item.stash[HUNT] = Hunt(item)
        hunt.search(range(first, first + options["seeds"]) if only is None else [only])
    return (yield)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, Any, Any]:
    report: pytest.TestReport = yield
    if HUNT in item.stash:
        item.stash[HUNT].amend_report(report, call)
    return report


def pytest_runtest_setup(item: pytest.Item) -> None:
    if is_run(item):
        options_of(item)
        if not has_pytest_asyncio(item.config):
            refuse('needs pytest-asyncio 1.4 or later: pip install "actorsim[test]"')
    elif any(mark.name == "actorsim" for mark in item.own_markers):
        refuse("is for async tests: write `async def`, or drop the marker and call sim.run()")


@pytest.hookimpl(wrapper=True, specname="pytest_runtest_setup")
def pytest_check_fixtures(item: pytest.Item) -> Generator[None, Any, Any]:
    yield
    if is_run(item):
        check_loop_scope(item)
        if RUNNER not in item.stash:
            refuse("does not work with this version of pytest-asyncio: upgrade actorsim")


@pytest.hookimpl(wrapper=True, tryfirst=True, specname="pytest_fixture_setup")
def pytest_note_loop_of_fixture(
    fixturedef: pytest.FixtureDef[Any], request: pytest.FixtureRequest
) -> Generator[None, Any, Any]:
    """pytest-asyncio does not say which loop it gives a fixture, so see whether ours runs it."""
    stash, fn = request.node.stash, fixturedef.func

    def runs() -> int:
        return stash[RUNNER].runs if RUNNER in stash else 0

    before = runs()
    value = yield
    if (inspect.iscoroutinefunction(fn) or inspect.isasyncgenfunction(fn)) and runs() == before:
        stash.setdefault(FIXTURES_OUTSIDE, set()).add(fixturedef.argname)
    return value


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup(
    fixturedef: pytest.FixtureDef[Any], request: pytest.FixtureRequest
) -> Generator[None, Any, Any]:
    if fixturedef.argname != RUNNER_FIXTURE or not is_run(test := request.node):
        return (yield)

    def runner(**unused_fixtures: object) -> Iterator[Runner]:
        options, hunt = options_of(test), test.stash.get(HUNT, None)
        seed = options.get("seed", 0) if hunt is None else hunt.seed
        shuffle = options.get("shuffle", False)
        with closing(VirtualLoop(seed=seed, shuffle=shuffle)) as loop:
            if hunt is not None:
                hunt.start_log(loop, shuffle)
            test.stash[RUNNER] = Runner(loop)
            yield test.stash[RUNNER]
            del test.stash[RUNNER]
            if hunt is not None:
                hunt.end_log()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fixturedef, "func", runner)
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> Generator[None, Any, Any]:
    __tracebackhide__ = True
    if RUNNER not in pyfuncitem.stash:
        return (yield)
    loop = pyfuncitem.stash[RUNNER].loop
    try:
        result = yield
        with loop as clock:
            # The test has returned in the middle of an instant.
            clock.run_checks()
        return result
    finally:
        # Left to the closing of the loop, these would be errors in the teardown of a passed test.
        raise_failures(loop.clock, run_is_over=True)
