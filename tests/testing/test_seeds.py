"""The marker's `seeds=`, and its other rules, tried on small suites of their own."""

import re

import pytest

import actorsim as sim

pytest_plugins = ["pytester"]

HEADER = """
import asyncio, pytest, pytest_asyncio
import actorsim as sim

def seed():
    return int(asyncio.get_running_loop().clock.seed)
"""


@pytest.fixture
def suite(pytester, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def run(source, *options):
        pytester.makeini("[pytest]\nasyncio_default_fixture_loop_scope = function")
        pytester.makepyfile(test_suite=HEADER + source)
        plugins = ("-p", "pytest_asyncio.plugin", "-p", "actorsim.testing.plugin")
        return pytester.runpytest_inprocess(*plugins, "-Werror", *options)

    return run


def test_each_seed_is_a_fresh_run_with_fresh_fixtures_in_one_test(suite, pytester):
    source = """
seen = []

@pytest.fixture(scope="module")
def once():
    seen.append("module")

@pytest_asyncio.fixture
async def robot():
    yield sim.Actor(name="robot")
    seen.append("down")

class TestFresh:
    @pytest.mark.actorsim(seed=5, seeds=3)
    async def test_it(self, once, robot):
        assert sim.now() == 0 and not vars(self)
        self.used = True
        await sim.sleep(1)
        seen.append(seed())

def test_after():
    assert seen == ["module", 5, "down", 6, "down", 7, "down"]
"""
    suite(source).assert_outcomes(passed=2)
    assert not list(pytester.path.rglob("*.jsonl"))


@pytest.mark.slow
@pytest.mark.parametrize("last", [3, 50])
@pytest.mark.parametrize(
    "fault",
    [
        "assert seed() < 3",
        "sim.always('small', lambda: seed() < 3)",
        "await (asyncio.Future() if seed() == 3 else sim.sleep(0))",
    ],
)
def test_the_first_failing_seed_is_named_logged_and_repeated(suite, fault, last):
    source = f"""
@pytest.mark.actorsim(seeds={last + 1}, shuffle=True)
async def test_it():
    print("trying", seed())
    sim.Actor(name="robot").log.info("hello")
    {fault}
"""
    result = suite(source)
    result.assert_outcomes(failed=1)
    output = result.stdout.str()
    assert re.findall(r"^trying (\d+)", output, re.MULTILINE) == ["3"]
    assert "Seed 3 fails. To repeat it: pytest test_suite.py::test_it --actorsim-seed=3" in output
    log = sim.read_log(re.search(r"Its log: (.*)", output)[1])
    assert (log.header["seed"], log.header["shuffle"]) == (3, True)
    assert [r.get("outcome") for r in log.where(event=["hello", "finish"])] == [None, "failed"]
    suite(source, "--actorsim-seed=3").assert_outcomes(failed=1)
    suite(source, "--actorsim-seed=2", "-p", "no:cacheprovider").assert_outcomes(passed=1)


def test_a_failure_that_does_not_repeat_is_not_a_pass(suite):
    source = """
runs = []

@pytest.mark.actorsim(seeds=9)
async def test_it():
    runs.append(seed())
    assert len(runs) != 2
"""
    result = suite(source)
    assert result.ret == pytest.ExitCode.TESTS_FAILED
    result.stdout.fnmatch_lines(["Seed 1 failed, and passed when it was run again*"])


def test_a_seed_that_is_skipped_does_not_end_the_hunt(suite):
    source = """
@pytest.mark.actorsim(seeds=9)
async def test_it():
    if seed() < 2:
        pytest.skip("nothing happened")
    assert seed() != 4
"""
    result = suite(source)
    result.assert_outcomes(failed=1)
    assert "Seed 4 fails" in result.stdout.str()


def test_an_expected_failure_is_hunted_for_and_a_bad_count_is_refused(suite):
    source = """
@pytest.mark.xfail(strict=True)
@pytest.mark.actorsim(seeds=9)
async def test_known_bug():
    assert seed() != 4

@pytest.mark.actorsim(seeds=0)
async def test_none(): pass
"""
    result = suite(source)
    result.assert_outcomes(xfailed=1, errors=1)
    result.stdout.fnmatch_lines(["*needs a whole number above 0 for seeds=, not 0*"])


def test_a_wider_loop_scope_is_refused_where_it_would_matter(suite):
    source = """
pytestmark = pytest.mark.asyncio(loop_scope="module")

@pytest_asyncio.fixture(loop_scope="module")
async def server(): pass

@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def kept(): pass

@pytest_asyncio.fixture
async def own(): pass

@pytest.mark.actorsim
async def test_with_the_fixture(server): pass

async def test_that_sets_one_up(kept): pass

@pytest.mark.actorsim
async def test_with_one_that_is_set_up(kept): pass

@pytest.mark.actorsim
async def test_with_its_own(own): pass

@pytest.mark.actorsim
@pytest.mark.asyncio(loop_scope="session")
async def test_that_asks(): pass

@pytest.mark.actorsim
async def test_that_needs_nothing(): pass
"""
    result = suite(source)
    result.assert_outcomes(passed=3, errors=3)
    result.stdout.fnmatch_lines(["*cannot share that of loop_scope='module'*"])
