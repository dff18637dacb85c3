"""The marker, tried on small suites of their own."""

from importlib import import_module

import pytest

pytest_plugins = ["pytester"]

HEADER = """
import asyncio, pytest, pytest_asyncio
import actorsim_clock as sim

async def fail_at(time):
    await sim.sleep(time)
    raise KeyError("in the background")
"""
ASYNCIO = ("-p", "pytest_asyncio.plugin")
ACTORSIM = ("-p", "actorsim.testing.plugin")


@pytest.fixture
def suite(pytester, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def run(source, *, plugins=ASYNCIO + ACTORSIM, mode="strict", ini=""):
        settings = f"asyncio_mode = {mode}\nasyncio_default_fixture_loop_scope = function\n{ini}"
        pytester.makeini(f"[pytest]\n{settings if ASYNCIO[1] in plugins else ''}")
        pytester.makepyfile(test_suite=HEADER + source)
        return pytester.runpytest_inprocess(*plugins, "--strict-markers", "-v", "-s", "-Werror")

    return run


@pytest.mark.parametrize("mode", ["strict", "auto"])
@pytest.mark.parametrize("ini", ["", "asyncio_default_test_loop_scope = session"])
def test_the_marker_alone_gives_each_test_a_fresh_run(suite, mode, ini):
    source = """
async def check():
    clock = asyncio.get_running_loop().clock
    assert (sim.now(), clock.parts) == (0, {})
    sim.rng("used")
    await asyncio.sleep(86_400)
    assert sim.now() == 86_400

@pytest.mark.actorsim
async def test_bare(): await check()

@pytest.mark.actorsim()
class TestClass:
    async def test_method(self): await check()
    @staticmethod
    async def test_static(): await check()
    def test_plain_functions_are_left_alone(self): assert not sim.rehearsing()
"""
    suite(source, mode=mode, ini=ini).assert_outcomes(passed=4)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("sim.spawn(fail_at, 3); await sim.sleep(9)", "*in fail_at at t=3*"),
        ("asyncio.create_task(fail_at(3)); await sim.sleep(9)", "*in fail_at at t=3*"),
        ("sim.spawn(fail_at, 3); await sim.sleep(1); await sim.sleep(2)", "*in fail_at at t=3*"),
        ("await asyncio.Event().wait()", "*test_it waits for asyncio's Event.wait*test_suite.py:*"),
        ("sim.stop(); await sim.sleep(1)", "*stopped at t=0*"),
        ("assert sim.now() == 1", "*assert 0.0 == 1*"),
    ],
)
def test_what_goes_wrong_in_the_run_fails_the_test_once(suite, body, message):
    result = suite(f"@pytest.mark.actorsim\nasync def test_it():\n    {body}")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines([message])


def test_async_fixtures_share_the_run_and_leftovers_are_cancelled_last(suite):
    source = """
seen = []

async def leftover():
    try:
        while True:
            await sim.sleep(1)
    except asyncio.CancelledError:
        seen.append(("cancelled", sim.now()))
        raise

@pytest_asyncio.fixture
async def warmed_up():
    await sim.sleep(5)
    yield sim.spawn(leftover)
    await sim.sleep(0.5)
    seen.append(("torn down", sim.now()))

@pytest.mark.actorsim
async def test_it(warmed_up):
    await sim.sleep(2)
    assert (sim.now(), warmed_up.done()) == (7, False)

def test_afterwards():
    assert seen == [("torn down", 7.5), ("cancelled", 7.5)]
"""
    suite(source).assert_outcomes(passed=2)


def test_a_failed_test_does_not_go_on_during_teardown(suite):
    source = """
@pytest_asyncio.fixture
async def slow_teardown():
    yield
    await sim.sleep(100)

@pytest.mark.actorsim
async def test_it(slow_teardown):
    sim.spawn(fail_at, 1)
    await sim.sleep(2)
    print("went" + " on")
"""
    result = suite(source)
    result.assert_outcomes(failed=1)
    result.stdout.no_fnmatch_line("*went on*")


@pytest.mark.parametrize("outer", ["", "@pytest.mark.actorsim(seed=99)"])
def test_parameters_carry_their_own_seed_and_shuffle(suite, outer):
    source = f"""
async def model():
    order = []
    async def arrive(n): order.append(n)
    await sim.all_of(*[sim.spawn(arrive, n) for n in range(9)])
    return sim.rng().random(), order

def expected(seed):
    with asyncio.Runner(loop_factory=lambda: sim.VirtualLoop(seed=seed, shuffle=True)) as runner:
        return runner.run(model())

{outer}
@pytest.mark.parametrize("outcome", [
    pytest.param(expected(n), marks=pytest.mark.actorsim(seed=n, shuffle=True)) for n in range(3)
])
async def test_it(outcome):
    assert await model() == outcome
    assert outcome[1] != list(range(9))
"""
    suite(source).assert_outcomes(passed=3)


@pytest.mark.parametrize(
    ("arguments", "kind", "message"),
    [
        ("3", "async def", "*takes keywords only: write seed=3*"),
        ("sead=3", "async def", "*(seed=0, seeds=None, shuffle=False) has no argument 'sead'*"),
        ("seed='3'", "async def", "*needs a whole number for seed=, not '3'*"),
        ("shuffle=1", "async def", "*needs True or False for shuffle=, not 1*"),
        ("", "def", "*is for async tests*"),
    ],
)
def test_a_wrong_marker_is_explained(suite, arguments, kind, message):
    result = suite(f"@pytest.mark.actorsim({arguments})\n{kind} test_it(): pass\ndef test_b(): ...")
    result.assert_outcomes(errors=1, passed=1)
    result.stdout.fnmatch_lines([message])


def test_a_missing_pytest_asyncio_is_named(suite):
    result = suite("@pytest.mark.actorsim\nasync def test_it(): pass", plugins=ACTORSIM)
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines(["*needs pytest-asyncio*pip install*"])


def test_a_pytest_asyncio_that_has_renamed_its_runner_fails_only_the_marked(suite, monkeypatch):
    monkeypatch.setattr(import_module(ACTORSIM[1]), "RUNNER_FIXTURE", "_gone")
    source = """
@pytest.mark.actorsim
async def test_marked(): pass

@pytest.mark.asyncio
async def test_other(): pass
"""
    result = suite(source)
    result.assert_outcomes(errors=1, passed=1)
    result.stdout.fnmatch_lines(["*does not work with this version of pytest-asyncio*"])


UNRELATED = """
@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def server():
    print("\\nevent: up")
    yield asyncio.get_running_loop()
    print("\\nevent: down")

@pytest.mark.asyncio(loop_scope="session")
async def test_first(server):
    assert server is asyncio.get_running_loop()

@pytest.mark.asyncio
@pytest.mark.parametrize("n", [1, 2])
async def test_own_loop(n):
    print("\\nevent:", type(asyncio.get_running_loop()).__name__)

{between}

@pytest.mark.asyncio(loop_scope="session")
async def test_last(server):
    assert server is asyncio.get_running_loop()

def test_plain(request):
    print("\\nevent:", request.fixturenames)
"""
FACTORIES = """
import asyncio

class Own(asyncio.SelectorEventLoop): pass
class Other(asyncio.SelectorEventLoop): pass

def pytest_asyncio_loop_factories(config, item):
    return {}
"""
HOOKS = [None, "{'own': Own}", "{'own': Own, 'other': Other}"]


def story(result):
    assert result.ret == 0
    return [line.strip() for line in result.outlines if line.startswith(("event:", "test_suite"))]


@pytest.mark.parametrize("mode", ["strict", "auto"])
@pytest.mark.parametrize("factories", HOOKS)
def test_an_unrelated_suite_behaves_as_without_the_plugin(pytester, suite, mode, factories):
    if factories:
        pytester.makeconftest(FACTORIES.format(factories))
    source = UNRELATED.format(between="")
    before = story(suite(source, mode=mode, plugins=ASYNCIO))
    assert "event: up" in before
    assert story(suite(source, mode=mode)) == before


@pytest.mark.parametrize("mode", ["strict", "auto"])
@pytest.mark.parametrize("factories", HOOKS[:2])
def test_a_run_among_other_tests_leaves_their_session_fixtures_up(pytester, suite, mode, factories):
    if factories:
        pytester.makeconftest(FACTORIES.format(factories))
    run = "@pytest.mark.actorsim\nasync def test_run():\n    assert sim.now() == 0"
    result = suite(UNRELATED.format(between=run), mode=mode)
    result.assert_outcomes(passed=6)
    assert story(result).count("event: up") == 1


def test_the_plugin_of_anyio_takes_the_loop_as_a_backend(suite):
    source = """
@pytest.fixture
def anyio_backend():
    return "asyncio", {"loop_factory": sim.VirtualLoop}

@pytest.mark.anyio
async def test_it():
    await asyncio.sleep(3600)
    assert sim.now() == 3600
"""
    suite(source, plugins=("-p", "anyio.pytest_plugin", *ACTORSIM)).assert_outcomes(passed=1)
