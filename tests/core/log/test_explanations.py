"""What the log says of failures, rehearsals and samples."""

import asyncio
import pickle

import pytest

import actorsim as sim


class Rover(sim.Actor):
    fuel: float = sim.linear(default=50, record=True)
    secret: int = 1


def last_record(model, folder, kind):
    with pytest.raises(kind) as caught:
        sim.run(model, log=folder / "run.jsonl")
    return list(sim.read_log(folder / "run.jsonl"))[-1], caught.value


async def burst(actor, error):
    raise error


def test_the_errors_of_nested_groups_name_the_actor_that_each_ended_first(tmp_path):
    async def crew(*names):
        async with asyncio.TaskGroup() as group:
            for name in names:
                group.create_task(supervise(name))

    async def supervise(name):
        await sim.Actor(name=name).start(burst, KeyError(name))

    async def main():
        async with asyncio.TaskGroup() as group:
            group.create_task(crew("ann", "bob"))

    finish, _ = last_record(main, tmp_path, ExceptionGroup)
    ends = {
        r.actor: r.seq for r in sim.read_log(tmp_path / "run.jsonl").where(actor=["ann", "bob"])
    }
    place = {"file": "test_explanations.py", "line": burst.__code__.co_firstlineno + 1}
    assert finish.errors == [
        {"error": f"KeyError: '{name}'", **place, "end": ends[name], "actor": name}
        for name in ("ann", "bob")
    ]


def test_an_exception_from_an_earlier_run_or_a_rehearsal_brings_no_stale_record(tmp_path):
    error = ValueError("again")

    async def directly():
        await sim.Actor(name="ann").start(burst, error)

    async def rehearsing(actor):
        sim.Actor(name="cat").rehearse(burst, ValueError("in rehearsal"))

    async def otherwise():
        await sim.Actor(name="bob").start(burst, error)

    async def planning():
        await sim.Actor(name="dan").start(rehearsing)

    for model, name in [(directly, "ann"), (otherwise, "bob"), (planning, "dan")]:
        finish, raised = last_record(model, tmp_path, ValueError)
        assert finish.errors[0]["actor"] == name
        assert pickle.loads(pickle.dumps(raised)).args == raised.args


def test_a_rehearsal_is_logged_with_what_it_was_given_and_what_it_found():
    async def fetch(rover, target, cargo):
        with rover.changing(fuel=-2):
            await rover.move(target, speed=1)
        return "fetched"

    async def main():
        ann, bob = Rover(name="ann", position=(0, 0)), Rover(name="bob", position=(3, 4))
        ann.rehearse(fetch, bob, list(range(1000)))
        ann.rehearse(fetch, bob, None, horizon=1)

    done, cut_off = sim.run(main, log=True).log.where(event="rehearsal")
    assert (done.arguments, done.value, done.attributes) == (
        ["bob", "<list>"],
        "fetched",
        {"fuel": 40},
    )
    assert "value" not in cut_off
    assert cut_off.attributes == {"fuel": 48}


def test_sampling_adds_its_records_and_changes_no_other():
    async def main():
        ann = Rover(name="ann")
        sim.gauge("fuel", lambda: ann.fuel)
        with ann.changing(fuel=-1):
            await sim.sleep(5)

    sampled = sim.run(main, every=2, log=True).log
    assert [(r.t, r["values"]) for r in sampled.where(event="sample")] == [
        (time, {"fuel": 50 - time}) for time in (0, 2, 4)
    ]
    assert [r for r in sampled if r.event != "sample"] == list(sim.run(main, log=True).log)
