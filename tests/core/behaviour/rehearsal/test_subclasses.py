"""What users add to our classes, and the callables that they leave with us, are isolated too."""

import dataclasses
import weakref
from functools import cached_property, partial

import pytest

import actorsim as sim
from actorsim import it

run = pytest.mark.actorsim


async def call(actor, fn, *args):
    result = fn(*args)
    return await result if hasattr(result, "__await__") else result


ARGUMENTS = {
    sim.Resource: (),
    sim.Store: (),
    sim.Container: (),
    sim.Event: (),
    sim.Tally: ("tally",),
    sim.Level: ("level",),
    sim.lowlevel.Facility: (),
    sim.Script: (["Wait 1"],),
    sim.Instructions: (),
    sim.TaskNetwork: ({},),
    sim.Step: (print,),
}
CHANGES = [
    lambda thing: setattr(thing, "uses", thing.uses + 1),
    lambda thing: setattr(thing, "default", 5),
    lambda thing: setattr(thing, "new", 1),
    lambda thing: delattr(thing, "uses"),
    lambda thing: thing.notes.append(1),
    lambda thing: thing.in_slot.append(1),
    lambda thing: vars(thing)["notes"].append(1),
    lambda thing: thing.cached.append(1),
]


def extended(base):
    class Extended(base):
        __slots__ = ("__dict__", "in_slot") if not base.__dictoffset__ else ("in_slot",)
        default = 0

        def __init__(self):
            self.notes = []
            super().__init__(*ARGUMENTS[base])
            self.uses, self.in_slot = 1, []

        @cached_property
        def cached(self):
            return []

    return Extended


def view(thing):
    own = {name: vars(thing).get(name) for name in ("uses", "default", "new", "notes", "cached")}
    return repr((own, thing.in_slot))


@run
@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("base", ARGUMENTS, ids=lambda base: base.__name__)
async def test_a_subclasses_attributes_change_in_a_rehearsal_as_they_would_for_real(base, change):
    thing = extended(base)()
    before = view(thing)

    async def meddle(actor, depth):
        if depth:
            actor.rehearse(meddle, depth - 1)
        change(thing)
        return view(thing)

    rehearsed = sim.Actor().rehearse(meddle, 2).value
    assert view(thing) == before
    change(thing)
    assert view(thing) == rehearsed != before


class Pump(sim.Resource):
    def __init__(self, litres=100):
        super().__init__()
        self.litres = litres


class Van(sim.Actor):
    pump: object = None
    tag: object = None


@run
async def test_the_result_shows_a_subclass_as_it_was_rehearsed_or_made():
    async def refuel(van):
        van.pump.litres[0] -= 30
        return Pump([7]), extended(sim.Script)()

    van = Van(pump=Pump([100]))
    plan = van.rehearse(refuel)
    assert (plan.actor.pump.litres, van.pump.litres) == ([70], [100])
    assert (plan.value[0].litres, plan.value[1].uses) == ([7], 1)


@run
async def test_an_attribute_that_cannot_be_copied_is_named_every_time():
    pump = Pump(n for n in [1])

    async def insist(van):
        for _ in range(2):
            with pytest.raises(sim.RehearsalLeak, match=r"Pump-1\.litres cannot be copied"):
                next(pump.litres)

    Van().rehearse(insist)
    assert next(pump.litres) == 1


class InDict:
    def __get__(self, actor, owner):
        return actor.__dict__["_level"]

    def __set__(self, actor, value):
        actor.__dict__["_level"] = value


class ByObjectSetattr:
    def __get__(self, actor, owner):
        return actor._level

    def __set__(self, actor, value):
        object.__setattr__(actor, "_level", value)


class InOwnTable:
    def __init__(self, table, key):
        self.table, self.key = table, key

    def __get__(self, actor, owner):
        return self.table[self.key(actor)]

    def __set__(self, actor, value):
        self.table[self.key(actor)] = value


def on_instances_only(descriptor):
    class Guarded(type(descriptor)):
        def __get__(self, actor, owner):
            return self if actor is None else super().__get__(actor, owner)

    descriptor.__class__ = Guarded
    return descriptor


BODIES = [
    lambda: {"level": on_instances_only(InDict())},
    lambda: {"level": on_instances_only(ByObjectSetattr())},
    lambda: {"level": on_instances_only(InOwnTable(weakref.WeakKeyDictionary(), lambda a: a))},
    lambda: {"level": on_instances_only(InOwnTable({}, id))},
    lambda: {"level": property(partial(InDict().__get__, owner=None), InDict().__set__)},
    lambda: {"__slots__": ("level",)},
    lambda: {"__setattr__": lambda actor, name, value: object.__setattr__(actor, name, value)},
]


@run
@pytest.mark.parametrize("body", BODIES)
async def test_descriptors_on_actors_are_isolated_wherever_they_keep_their_values(body):
    kind = type("Tank", (sim.Actor,), body())
    me, other = kind(), kind()
    me.level, other.level = [1], [2]

    async def meddle(me):
        other.level.append(3)
        me.level = [4]
        return me.level, other.level

    plan = me.rehearse(meddle)
    assert (plan.value, plan.actor.level) == (([4], [2, 3]), [4])
    assert (me.level, other.level) == ([1], [2])


class Counter:
    def __init__(self):
        self.calls = 0

    def __call__(self, first=None, second=None):
        self.calls += 1
        return self.calls

    def nothing(self, first=None, second=None):
        self()


class Ping(sim.Message):
    pass


def as_links(fn):
    sim.links(fn)
    return lambda van: van.send(Ping(), to=van)


def as_instruction(fn):
    instructions = sim.Instructions()
    instructions.add("Do")(fn)
    return sim.Script(["Do"], instructions=instructions).run


def as_check(fn):
    instructions = sim.Instructions()
    instructions.add("Do", check=fn)(lambda actor: None)
    return lambda van: sim.Script(["Do"], instructions=instructions)


def as_filter(fn):
    store = sim.Store()
    sim.spawn(store.get, fn)
    return lambda van: store.put(1)


def as_condition(fn):
    pattern = Van.where(fn)
    return lambda van: pattern.count()


def as_handler(fn):
    return sim.Script(["Expect X timeout=0"], error_handlers={"Timeout": fn}).run


USES = [
    as_links,
    as_instruction,
    as_check,
    as_filter,
    as_condition,
    as_handler,
    lambda fn: sim.TaskNetwork({"a": sim.Step(fn)}).route("a"),
]


@run
@pytest.mark.parametrize("use", USES)
async def test_a_kept_callable_is_called_on_a_copy_of_its_object(use):
    counter, van = Counter(), Van()
    act = use(counter.nothing)
    sim.stage().counter = counter
    await sim.sleep(1)

    async def meddle(van):
        await call(van, act, van)
        return sim.stage().counter.calls

    assert (van.rehearse(meddle).value, counter.calls) == (1, 0)
    assert await van.start(meddle) == 1


@run
@pytest.mark.parametrize("use", [as_links, as_filter])
async def test_a_function_that_the_library_calls_has_a_private_closure(use):
    calls, seen = 0, []

    def count(default=[]):  # noqa: B006
        nonlocal calls
        calls += 1
        default.append(calls)
        seen.append(len(default))

    van, act = Van(), use(lambda *_: count())
    await sim.sleep(1)
    van.rehearse(call, act, van)
    assert (calls, seen) == (0, [])
    await van.start(call, act, van)
    assert (calls, seen) == (1, [1])


@run
async def test_a_condition_on_an_object_matches_its_copy():
    order = Counter()
    van, patterns = Van(tag=order), [Van.where(it.tag == order), Van.where(it.tag.is_in([order]))]
    assert van.rehearse(call, lambda: [pattern.count() for pattern in patterns]).value == [1, 1]


@run
async def test_a_rehearsal_calls_no_real_gauge_or_milestone():
    counter = Counter()
    sim.gauge("gauge", counter)
    sim.milestone("milestone", counter)
    Van().rehearse(call, sim.sleep, 5)
    assert counter.calls == 0


def test_a_frozen_dataclass_may_extend_a_step():
    @dataclasses.dataclass(frozen=True)
    class Priced(sim.Step):
        price: int = 0

    assert Priced(print, price=2) == Priced(print, price=2)
