"""`actor.log` does what structlog's own logger does."""

import asyncio
import sys

import pytest
import structlog
from structlog.testing import LogCapture

import actorsim as sim

METHODS = ["debug", "info", "msg", "warn", "warning", "error", "exception", "fatal", "critical"]


def own_records(model):
    return [record for record in sim.run(model, log=True).log if "level" in record]


@pytest.mark.parametrize("prefix", ["", "a"])
def test_every_method_logs_what_structlog_would(prefix):
    async def use(log):
        for name, *level in [*zip(METHODS), ("log", 10), ("log", 30)]:
            done = getattr(log.bind(b=1), prefix + name)(*level, "%s!", name, logger=2)
            if prefix:
                await done

    async def model():
        await use(sim.Actor().log)

    capture = LogCapture()
    asyncio.run(use(structlog.make_filtering_bound_logger(0)(None, [capture], {})))
    assert [(r["event"], r["level"], r["b"], r["logger"]) for r in own_records(model)] == [
        (entry["event"], entry["log_level"], 1, 2) for entry in capture.entries
    ]


def test_an_exception_is_logged_however_it_is_given():
    async def model():
        log = sim.Actor().log
        try:
            raise KeyError(1)
        except KeyError:
            info = sys.exc_info()
            await log.aexception("in hand")
        try:
            raise ValueError("another")
        except ValueError:
            log.error("tuple", exc_info=info)
            await log.aerror("itself", exc_info=info[1])
            log.error("empty", exc_info=(None, None, None))

    assert [record["exception"] for record in own_records(model)] == ["KeyError: 1"] * 3 + [None]


def test_context_variables_belong_to_their_task_and_come_in_a_fixed_order():
    async def work(actor, number):
        with structlog.contextvars.bound_contextvars(**dict.fromkeys("zyxwv", number)):
            await sim.sleep(1)
            actor.log.info("done", x="own")

    async def model():
        await sim.all_of(sim.Actor().start(work, 1), sim.Actor().start(work, 2))

    assert [list(record.items())[-5:] for record in own_records(model)] == [
        [("x", "own"), *((name, number) for name in "vwyz")] for number in (1, 2)
    ]


def test_a_rehearsal_logs_and_binds_nothing():
    async def plan(actor):
        structlog.contextvars.bind_contextvars(rehearsed=True)
        await actor.log.ainfo("planned")

    async def model():
        actor = sim.Actor()
        actor.rehearse(plan)
        await actor.log.ainfo("real")

    assert [(r["event"], "rehearsed" in r) for r in own_records(model)] == [("real", False)]
