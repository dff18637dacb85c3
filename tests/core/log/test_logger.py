"""`actor.log` does what structlog's own logger does."""

import asyncio
import subprocess
import sys
import time

import anyio.to_thread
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


@pytest.mark.parametrize("to_thread", [asyncio.to_thread, anyio.to_thread.run_sync])
def test_what_jobs_log_is_kept_as_it_was_and_in_their_order(to_thread):
    def solve(robot, pause):
        time.sleep(pause)
        route = [pause]
        robot.log.info("progress", route=route, by=robot)
        route.clear()

    async def main():
        robot = sim.Actor(name="robot")
        await sim.sleep(2)
        await sim.all_of(to_thread(solve, robot, 0.02), to_thread(solve, robot, 0))

    records = sim.run(main, log=True).log.where(event="progress")
    assert [(r["t"], r["actor"], r["by"], r["route"]) for r in records] == [
        (2, "robot", "robot", [0.02]),
        (2, "robot", "robot", [0]),
    ]


@pytest.mark.slow
def test_the_first_entry_draws_nothing_from_the_random_module():
    program = """
import random, actorsim as sim
async def main():
    random.seed(1)
    sim.Actor().log.info("hello")
    assert random.random() == random.Random(1).random()
sim.run(main)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_kept_logger_writes_to_the_log_of_the_moment():
    async def note(actor, log):
        log.info("noted", rehearsed=sim.rehearsing())

    async def model():
        actor = sim.Actor()
        log = actor.log
        for _ in range(2):
            assert actor.rehearse(note, log).outcome == "done"
            await note(actor, log)

    assert [record["rehearsed"] for record in own_records(model)] == [False, False]


@pytest.mark.actorsim
async def test_a_mistake_in_the_arguments_shows_with_no_log():
    with pytest.raises(TypeError, match="format"):
        sim.Actor().log.info("%d", "text")
