"""A series has each value as it was at the time."""

import copy
import random
from collections import OrderedDict
from dataclasses import dataclass, field

import numpy as np
import pytest

import actorsim as sim


class Van(sim.Actor):
    load: object = sim.attribute(record=True)


@dataclass
class Crate:
    parts: list = field(default_factory=list)


KINDS = [
    (list, lambda value, n: value.append(n) if len(value) < 2 else value.clear()),
    (lambda: {"a": [0]}, lambda value, n: value["a"].__setitem__(0, n)),
    (lambda: (1, {0}), lambda value, n: value[1].add(n)),
    (lambda: np.zeros(2), lambda value, n: value.__iadd__(n)),
    (Crate, lambda value, n: value.parts.append(n)),
]


@pytest.mark.parametrize(("make", "change"), KINDS)
@pytest.mark.parametrize("seed", range(4))
def test_changes_in_place_are_recorded_when_they_happen(make, change, seed):
    chance, expected = random.Random(seed), []

    async def model():
        van = Van(name="van", load=make())
        for time in range(20):
            action = chance.randrange(4)
            if action < 2:
                change(van.load, time + 1)
            if action == 1:
                van.load = van.load
            if action == 2:
                van.load = make()
            expected.append(repr(copy.deepcopy(van.load)))
            await sim.sleep(1)

    result = sim.run(model, until=19, every=1, log=True)
    assert [repr(value) for value in result.series("van.load")[1]] == expected
    logged_at = {record.t for record in result.log.where(event="attribute")}
    assert logged_at >= {time for time in range(1, 20) if expected[time] != expected[time - 1]}


def test_a_change_through_an_old_variable_is_refused():
    async def model():
        load = Van(name="van", load=[]).load
        await sim.sleep(1)
        load.append("box")
        await sim.sleep(1)

    with pytest.raises(RuntimeError, match="load was changed in place at some time up to t=2"):
        sim.run(model)


class Order:
    state = "new"


def test_an_object_that_equals_only_itself_is_kept_as_itself():
    order = Order()

    async def model(again):
        van = Van(name="van", load=[order])
        van.load = order
        order.state = again
        await sim.sleep(1)
        if again:
            van.load = order

    assert sim.run(model, params={"again": False}).series("van.load")[1] == [[order], order]
    with pytest.warns(RuntimeWarning, match="Make Order a dataclass"):
        sim.run(model, params={"again": True})


def test_a_change_of_order_is_a_change():
    async def main():
        van = Van(load=OrderedDict(a=1, b=2))
        await sim.sleep(1)
        van.load.move_to_end("a")

    times, values = sim.run(main).series("Van-1.load")
    assert (times, [*map(list, values)]) == ([0, 1], [["a", "b"], ["b", "a"]])
