"""A rehearsal's copy of a value behaves as the value itself then does."""

import copy
import functools
import random
import weakref
from collections import OrderedDict, defaultdict, deque
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import actorsim as sim

run = pytest.mark.actorsim


class Holder(sim.Actor):
    value: object


async def rehearsed_then_real(value, use):
    async def behaviour(actor):
        return use(actor.value)

    actor = Holder(value=value)
    return actor.rehearse(behaviour).value, await actor.start(behaviour)


class Box:
    def __init__(self):
        self.items = []

    def get(self):
        return self.items


class Slotted:
    __slots__ = ("inner",)


def slotted(inner):
    made = Slotted()
    made.inner = inner
    return made


def cell(box):
    array = np.empty(2, object)
    array[0] = box
    return array


# Each is a way to hold a box, and the way to get it out again.
WRAPPERS = [
    (lambda box: [box], lambda held: held[0]),
    (lambda box: (1, (box,)), lambda held: held[1][0]),
    (lambda box: defaultdict(list, a=box), lambda held: held["a"]),
    (lambda box: OrderedDict(a=box), lambda held: held["a"]),
    (lambda box: deque([box], 3), lambda held: held[0]),
    (lambda box: SimpleNamespace(a=box), lambda held: held.a),
    (slotted, lambda held: held.inner),
    (cell, lambda held: held[0]),
    (lambda box: pd.DataFrame({"n": [1, 2], "box": cell(box)}), lambda held: held.at[0, "box"]),
    (lambda box: pd.Series(cell(box)), lambda held: held[0]),
]
INNERMOST = [
    (lambda box: {box}, lambda held: next(iter(held))),
    (lambda box: {box: 1}, lambda held: next(iter(held))),
    (lambda box: pd.Series([1], index=[box]), lambda held: held.index[0]),
    (lambda box: pd.Series([box], dtype="category"), lambda held: held[0]),
    (lambda box: pd.Index([box]), lambda held: held[0]),
    (lambda box: pd.Series([1], [[1], [box]]), lambda held: held.index[0][1]),
    (lambda box: np.array([(1, box)], "i4,O"), lambda held: held[0][1]),
    (lambda box: functools.lru_cache(box.get), lambda held: SimpleNamespace(items=held())),
    (weakref.ref, lambda held: held()),
    (weakref.proxy, lambda held: held),
    (lambda box: weakref.WeakMethod(box.get), lambda held: held().__self__),
    (lambda box: weakref.WeakSet([box]), lambda held: next(iter(held))),
    (lambda box: weakref.WeakValueDictionary(a=box), lambda held: held["a"]),
    (lambda box: weakref.WeakKeyDictionary({box: 1}), lambda held: next(iter(held))),
    (lambda box: box.items.copy, lambda held: SimpleNamespace(items=held.__self__)),
    (lambda box: box.get, lambda held: held.__self__),
]


@run
@pytest.mark.parametrize("innermost", INNERMOST)
async def test_however_a_value_is_wrapped_it_is_copied_once(innermost):
    chance = random.Random(1)
    for _ in range(15):
        box = held = Box()
        layers = [innermost, *chance.choices(WRAPPERS, k=chance.randrange(4))]
        for wrap, _ in layers:
            held = wrap(held)

        def use(value, layers=layers):
            held = value["held"]
            for _, unwrap in reversed(layers):
                held = unwrap(held)
            held.items.append(1)
            return list(value["box"].items)

        value = dict(chance.sample([("held", held), ("box", box)], 2))
        assert await rehearsed_then_real(value, use) == ([1], [1])


@run
async def test_a_view_of_an_array_is_still_a_view():
    def use(value):
        grid, column = value
        column += 1
        return grid.tolist()

    for order in "CF":
        grid = np.zeros((2, 3), order=order)
        expected = [[0, 1, 0], [0, 1, 0]]
        assert await rehearsed_then_real((grid, grid[::-1, 1]), use) == (expected, expected)


@run
@pytest.mark.parametrize(
    ("make", "view"),
    [
        (lambda: np.zeros(4, "i4,f8"), lambda array: array["f1"][1:]),
        (lambda: np.zeros(4, "i4,f8").view(np.recarray), lambda array: array.f1[1:]),
        (lambda: np.zeros(4, object), lambda array: array[::-2]),
        (lambda: np.ma.array(np.zeros(4), mask=[0, 1, 0, 0]), lambda array: array[1:]),
        (lambda: np.zeros(4), lambda array: sliding_window_view(array, 2, writeable=True)),
    ],
)
async def test_so_is_a_view_of_any_kind(make, view):
    def use(value):
        before = value[0].tolist()
        value[1][0] = 7
        assert value[0].tolist() != before
        return before, value[0].tolist(), value[1].tolist()

    array = make()
    rehearsed, real = await rehearsed_then_real((array, view(array)), use)
    assert rehearsed == real


class Junction:
    def __init__(self, name):
        self.roads = {}
        self.name = name

    def __hash__(self):
        return hash(self.name)


@run
@pytest.mark.parametrize("make", [Junction, lambda name: Box()])
async def test_a_network_of_objects_may_be_long_and_have_circles(make):
    ring = [make(name) for name in range(3000)]
    for place, junction in enumerate(ring):
        junction.roads = {ring[place - 1]: place, junction: 0}

    def go_round(junction):
        total = 0
        while junction.roads:
            assert junction.roads.pop(junction) == 0
            junction, length = junction.roads.popitem()
            total += length
        return total

    assert await rehearsed_then_real(ring[0], go_round) == (sum(range(3000)),) * 2


@run
async def test_a_cache_neither_leaks_nor_answers_for_the_real_actor():
    class Planner(sim.Actor):
        load: int = 1
        own: object = None

        def cost(self):
            return self.load

        method = functools.cache(cost)
        reading = property(functools.cache(cost))

    async def plan(planner, load):
        planner.load = load
        return planner.own(), planner.method(), planner.reading

    planner = Planner()
    planner.own = functools.lru_cache(planner.cost)
    assert [planner.rehearse(plan, load).value for load in (5, 6)] == [(5, 5, 5), (6, 6, 6)]
    assert await planner.start(plan, 2) == await planner.start(plan, 3) == (2, 2, 2)
    Planner.method.cache_clear()
    assert planner.method() == 3


@dataclass(frozen=True)
class Spot:
    x: int


def churn(members, pool, chance, steps):
    for _ in range(steps):
        action = chance.random()
        if action < 0.5:
            members.add(chance.choice(pool))
        elif action < 0.9:
            members.discard(chance.choice(pool))
        elif members:
            members.pop()


@run
@pytest.mark.parametrize("make", [lambda n: 8 * n, str, Spot, lambda n: sim.Actor()])
async def test_a_set_keeps_its_order_whatever_it_has_been_through(make):
    for seed in range(25):
        chance, members = random.Random(seed), set()
        pool = [make(n) for n in range(chance.choice([4, 12, 60]))]
        churn(members, pool, chance, chance.randrange(150))
        rehearsed, real = await rehearsed_then_real(members, lambda s: (list(s), repr(s)))
        assert rehearsed == real


@run
async def test_the_copy_of_a_set_is_plain_if_that_has_the_same_order():
    assert await rehearsed_then_real({1, 2, 3}, type) == (set, set)


@run
@pytest.mark.parametrize("kind", [set, frozenset])
async def test_so_does_a_set_of_objects_that_hash_by_address(kind):
    def use(value):
        members, pool = value
        order = [pool.index(member) for member in members]
        return order, [pool.index(members.pop()) for _ in range(9 * (kind is set))]

    pool = [Box() for _ in range(30)]
    rehearsed, real = await rehearsed_then_real((kind(pool), pool), use)
    assert rehearsed == real


class Parcel(sim.Message):
    stops: set


@run
async def test_the_contents_of_mail_are_copied_in_the_same_way():
    stops, actor = set(range(0, 400, 5)), sim.Actor()
    for stop in list(stops):
        if stop not in (5, 160, 35):
            stops.discard(stop)
    assert list(copy.deepcopy(stops)) != list(stops)
    actor.send(Parcel(stops), to=actor)
    await sim.sleep(1)

    async def read(actor):
        return list((await actor.receive()).message.stops)

    assert actor.rehearse(read).value == list(stops)


@pytest.mark.slow
@run
async def test_a_tuple_of_any_depth_is_shared_and_a_list_too_deep_is_refused():
    trail = chain = None
    for step in range(100_000):
        trail, chain = (step, trail, trail), [chain]
    assert await rehearsed_then_real(trail, lambda value: value is trail) == (True, True)
    with pytest.raises(sim.RehearsalLeak, match="recursion"):
        await rehearsed_then_real(chain, len)


@pytest.mark.actorsim
async def test_a_view_of_a_dict_shows_the_copy_of_that_dict():
    stock = {"tea": 1}
    views = stock.keys(), stock.values(), stock.items()

    async def order(actor):
        stock["jam"] = 2
        return [list(view) for view in views]

    assert sim.Actor().rehearse(order).value == [["tea", "jam"], [1, 2], [("tea", 1), ("jam", 2)]]
    assert stock == {"tea": 1}


@pytest.mark.actorsim
async def test_an_object_with_a_finaliser_is_refused():
    class Pallet:
        def __del__(self):
            freed.append(True)

    freed, pallet = [], Pallet()
    with pytest.raises(sim.RehearsalLeak, match=r"Pallet\.__del__ would run"):
        sim.Actor().rehearse(lambda actor, pallet: sim.sleep(1), pallet)
    assert freed == []
