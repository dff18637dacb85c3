import asyncio
import os
import re
import signal
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import anyio
import pytest

import actorsim as sim


async def risky(harm="none"):
    u = sim.rng().random()
    if u > 0.97:
        if harm == "raise":
            raise ValueError(f"unlucky {u}")
        if harm == "exit":
            sys.exit(3)
        if harm == "deadlock":
            await sim.Event().wait()
        if harm == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        if harm == "interrupt":
            raise KeyboardInterrupt
    return {"u": u}


@pytest.fixture(scope="module")
def unharmed():
    return sim.experiment(risky, replications=70, workers=1).to_pandas()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("harm", "workers", "shown"),
    [
        ("raise", 1, 'raise ValueError(f"unlucky {u}")'),
        ("exit", 1, "SystemExit: 3"),
        ("deadlock", 1, "nothing is scheduled"),
        ("kill", 2, "SIGKILL"),
    ],
)
def test_only_the_replications_that_fail_are_lost(unharmed, harm, workers, shown):
    doomed = unharmed.query("u > 0.97")
    assert len(doomed) > 0
    results = sim.experiment(risky, sweep={"harm": [harm]}, replications=70, workers=workers)
    assert [failure.seed for failure in results.failures] == doomed["seed"].tolist()
    assert results.failures[0].scenario == {"harm": harm}
    assert shown in results.failures[0].traceback
    estimate = results.estimate("u")
    assert estimate.mean == pytest.approx(unharmed.drop(doomed.index)["u"].mean())
    assert (estimate.n, estimate.missing) == (70 - len(doomed), len(doomed))
    assert f"{len(doomed)} of 70 runs failed" in results.summary()


def test_a_given_executor_that_breaks_keeps_what_had_finished(unharmed):
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as executor:
        results = sim.experiment(risky, params={"harm": "kill"}, replications=70, executor=executor)
    before = unharmed.query("u > 0.97").index[0]
    assert (results.estimate("u").n, len(results.failures)) == (before, 70 - before)
    assert results.failures[0].error.startswith("BrokenProcessPool")


@pytest.mark.parametrize("library", ["asyncio", "anyio"])
def test_a_failure_in_nested_task_groups_is_listed_as_its_causes(library):
    async def jam(error):
        raise error

    async def together(*jobs):
        async with asyncio.TaskGroup() if library == "asyncio" else anyio.create_task_group() as g:
            for job, *args in jobs:
                g.create_task(job(*args)) if library == "asyncio" else g.start_soon(job, *args)

    async def main():
        await together((together, (jam, ValueError("belt")), (jam, KeyError("door"))))

    [failure] = sim.experiment(main, replications=1, workers=1).failures
    assert failure.error == "ValueError: belt"
    assert "KeyError: 'door'" in failure.traceback
    assert "Group" not in failure.traceback
    assert (
        re.findall(r'File "(.*)", line \d+, in (\w+)', failure.traceback) == [(__file__, "jam")] * 2
    )


def test_asking_for_a_metric_shows_why_every_replication_failed():
    async def broken():
        return {"x": 1 / 0}

    with pytest.raises(KeyError, match="ZeroDivisionError"):
        sim.experiment(broken, workers=1, precision={"x": 0.1}).estimate("x")


def test_ctrl_c_carries_every_finished_replication(unharmed):
    with pytest.raises(KeyboardInterrupt) as caught:
        sim.experiment(risky, params={"harm": "interrupt"}, replications=70, workers=1)
    assert caught.value.results.replications == unharmed.query("u > 0.97").index[0]
    assert "Interrupted after" in caught.value.results.summary()
