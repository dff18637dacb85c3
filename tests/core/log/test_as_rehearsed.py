"""The log tells which rehearsal a behaviour carries out, and claims no other."""

import copy
import gc
import weakref
from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest

import actorsim as sim
from actorsim.core.log import rehearsed


class Taxi(sim.Actor):
    async def drive(self, place):
        await sim.sleep(1)


class Parcel:
    pass


@dataclass
class Order:
    size: int


async def fetch(taxi, place=None, speed=1):
    await sim.sleep(1)


async def drop(taxi, place=None):
    await sim.sleep(1)


def taken(story):
    """The numbers of the rehearsals that were carried out, as `story` is told of ann."""

    async def main():
        await story(Taxi(name="ann"))

    return [record.rehearsal for record in sim.run(main, log=True).log.where(event="as_rehearsed")]


def test_the_record_comes_before_the_start_and_needs_the_same_actor_function_and_arguments():
    async def main():
        ann, bob = Taxi(name="ann"), Taxi(name="bob")
        for taxi, fn, place in [(ann, fetch, 1), (ann, fetch, 2), (ann, drop, 2), (bob, fetch, 2)]:
            taxi.rehearse(fn, place)
        await bob.start(fetch, 1)
        await bob.start(drop, 2)
        await ann.start(fetch, 2)
        await ann.start(fetch, 2)

    log = sim.run(main, log=True).log
    assert [record.number for record in log.where(event="rehearsal")] == [0, 1, 2, 3]
    [record] = log.where(event="as_rehearsed")
    assert (record.t, record.actor, record.rehearsal) == (2, "ann", 1)
    start = next(log.why(record.seq))
    assert (start.t, start.event, start.behaviour) == (2, "start", "fetch")


NETWORK = sim.TaskNetwork({f"S{n}": sim.Step(fetch) for n in range(3)})
PARCELS = [Parcel() for _ in range(3)]
CALLS = {
    "method": lambda taxi, n: (taxi.drive, n),
    "partial": lambda taxi, n: (partial(fetch, speed=n),),
    "closure": lambda taxi, n: (lambda me: fetch(me, n),),
    "default": lambda taxi, n: (lambda me, n=n: fetch(me, n),),
    "route": lambda taxi, n: (NETWORK.route(f"S{n}"),),
    "script": lambda taxi, n: (sim.Script([f"Wait {n}"]).run,),
    "dataclass": lambda taxi, n: (fetch, Order(n)),
    "objects that look alike": lambda taxi, n: (fetch, PARCELS[n]),
    "array": lambda taxi, n: (fetch, np.array([n, 0])),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_call_that_is_made_afresh_is_told_from_its_fellows(call):
    async def story(ann):
        for number in range(3):
            ann.rehearse(*call(ann, number))
        await ann.start(*call(ann, 1))

    assert taken(story) == [1]


def test_keywords_and_a_list_that_is_used_again_tell_options_apart():
    async def story(ann):
        way = [0]
        for way[0], speed in [(1, 1), (1, 2), (2, 2), (2, 1)]:
            ann.rehearse(fetch, way, speed=speed)
        way[0] = 1
        await ann.start(fetch, way, speed=2)

    assert taken(story) == [1]


def test_a_rehearsal_with_knowledge_is_taken_only_if_the_actor_has_that():
    async def story(ann):
        for road in ("high", "low", "ferry"):
            ann.rehearse(fetch, knowledge={"road": road})
        await ann.start(fetch)
        ann.knowledge["road"] = "low"
        await ann.start(fetch)

    assert taken(story) == [1]


@pytest.mark.parametrize("is_awaited", [False, True])
def test_a_script_is_taken_once_whether_it_is_started_or_awaited(is_awaited):
    async def story(ann):
        script = sim.Script(["Wait 1"])
        for one in (script, script, copy.copy(script)):
            ann.rehearse(one.run)
        await (script.run(ann) if is_awaited else ann.start(script.run))

    assert taken(story) == [1]


def test_arguments_that_cannot_be_compared_do_not_fail_the_run():
    async def story(ann):
        ann.rehearse(fetch, np.zeros(500))
        await ann.start(fetch, np.ones(500))

    assert taken(story) == []


def test_old_rehearsals_are_let_go_but_none_of_the_present_instant(monkeypatch):
    monkeypatch.setattr(rehearsed, "MAX_FOR_AN_ACTOR", 2)
    monkeypatch.setattr(rehearsed, "MAX_ACTORS", 1)

    async def story(ann):
        bob, parcel = Taxi(), Parcel()
        alive = weakref.ref(parcel)
        bob.rehearse(fetch, parcel)
        del parcel
        for number in range(4):
            ann.rehearse(fetch, number)
        await ann.start(fetch, 0)
        ann.rehearse(fetch, 4)
        for number in (1, 3):
            await ann.start(fetch, number)
        gc.collect()
        assert alive() is None

    assert taken(story) == [1, 4]
