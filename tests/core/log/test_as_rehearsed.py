"""The log tells which rehearsal a behaviour carries out, and claims no other."""

import copy
import gc
import weakref
from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest

import actorsim as sim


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
        bob.start(fetch, 1)
        await sim.sleep(0.5)
        await ann.start(fetch, 2)
        await ann.start(fetch, 2)

    log = sim.run(main, log=True).log
    assert [record.number for record in log.where(event="rehearsal")] == [0, 1, 2, 3]
    [record] = log.where(event="as_rehearsed")
    assert (record.t, record.actor, record.rehearsal) == (0.5, "ann", 1)
    start = next(log.why(record.seq))
    assert (start.t, start.event, start.behaviour) == (0.5, "start", "fetch")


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


@pytest.mark.parametrize(("known", "expected"), [({}, []), ({"road": "low"}, [1])])
def test_a_rehearsal_with_knowledge_is_taken_only_if_the_actor_has_that(known, expected):
    async def story(ann):
        for road in ("high", "low", "ferry"):
            ann.rehearse(fetch, knowledge={"road": road})
        ann.knowledge.update(known)
        await ann.start(fetch)

    assert taken(story) == expected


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


@pytest.mark.parametrize(
    ("between", "expected"),
    [
        (lambda ann: None, [1]),
        (lambda ann: Taxi().start(fetch, 1), [1]),
        (lambda ann: ann.start(fetch, 0), [0]),
        (lambda ann: ann.start(drop), []),
        (lambda ann: ann.rehearse(drop), [1]),
        (lambda ann: setattr(ann, "position", (1, 1)), []),
    ],
    ids=["nothing", "another actor", "an option", "a behaviour", "another bid", "a move"],
)
def test_a_decision_is_used_up_when_its_actor_goes_on(between, expected):
    async def story(ann):
        for place in (0, 1):
            ann.rehearse(fetch, place)
        await sim.sleep(0.5)
        between(ann)
        await ann.start(fetch, 1)

    assert taken(story) == expected


def test_a_loser_is_not_taken_after_a_winner_that_was_plainly_awaited():
    async def story(ann):
        for place in (0, 1):
            ann.rehearse(fetch, place)
        await fetch(ann, 0)
        await ann.start(fetch, 1)

    assert taken(story) == []


@pytest.mark.parametrize(("bids", "expected"), [(10, [0]), (11, [])])
def test_only_the_last_ten_decisions_stay_open(bids, expected):
    async def story(ann):
        for place in range(bids):
            ann.rehearse(fetch, place)
            await sim.sleep(0.01)
        await ann.start(fetch, 0)

    assert taken(story) == expected


def test_what_a_stopped_actor_rehearsed_is_let_go_and_is_not_its_namesakes():
    async def story(ann):
        parcel = Parcel()
        alive = weakref.ref(parcel)
        ann.rehearse(fetch, parcel)
        ann.rehearse(fetch, 1)
        del parcel
        ann.stop()
        await sim.sleep(0.5)
        gc.collect()
        assert alive() is None
        await Taxi(name="ann").start(fetch, 1)

    assert taken(story) == []
