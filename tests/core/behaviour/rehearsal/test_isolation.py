"""A rehearsal leaves no trace."""

import asyncio
import functools
import gc
import random
import tracemalloc
from contextlib import suppress
from types import SimpleNamespace

import numpy as np
import pytest

import actorsim as sim
from actorsim import it

run = pytest.mark.actorsim


class Bot(sim.Actor):
    team: int = sim.attribute(default=0, record=True)
    bag: object = sim.attribute(factory=lambda: {"things": []})
    fuel: float = sim.linear(default=50, record=True)
    atlas: object = sim.attribute(default=None, shared=True)


class Note(sim.Message):
    things: list


NETWORK = sim.TaskNetwork({"a": sim.Step(lambda bot: bot.bag["things"].append("a"))})
FLOOR = sim.Map.from_grid(["...", "#.#", "..."])
CELLS = list(FLOOR.nodes)


def touch(things):
    things.append(len(things))
    return list(things)


async def wander(bot, w, other):
    with suppress(RuntimeError), bot.changing(fuel=-1):
        await other.move((w.luck.uniform(0, 9), bot.rng.uniform(0, 9)), speed=5)


async def hold(bot, w, other):
    async with w.desk.hold(priority=w.luck.randrange(3), timeout=2):
        await sim.sleep(1)


async def read(bot, w, other):
    mail = await other.receive(when=lambda note: note.things is not None, timeout=1)
    return touch(mail.message.things), touch(mail.sender.bag["things"]), mail.sender.team


async def take(bot, w, other):
    return touch(await w.store.get(touch, timeout=1))


async def listen(bot, w, other):
    return touch(await w.event.wait(timeout=1))


async def drive(bot, w, other):
    with suppress(RuntimeError, sim.NoRoute):
        await w.traffic.go(w.carts[other.team], w.luck.choice(CELLS), speed=2, timeout=2)
    return [cart.position for cart in w.carts]


async def walk(bot, w, other):
    with suppress(RuntimeError, sim.NoRoute):
        await FLOOR.go(other, w.luck.choice(CELLS), speed=5)


async def ride(bot, w, other):
    with suppress(RuntimeError, ValueError), sim.attached(other, to=bot):
        await wander(bot, w, bot)
    return other.position


async def pursue(bot, w, other):
    with suppress(RuntimeError, ValueError):
        await sim.chase(bot, other, speed=3, timeout=1)


async def look(bot, w, other):
    return list(await w.watch.get(timeout=1))


def remove(bot, w, other):
    if other is not bot and w.luck.random() < 0.3:
        other.stop()


# Each is given its actor, things held in a closure, and another actor. All that it sees is logged.
ACTIONS = [
    wander,
    hold,
    read,
    take,
    listen,
    remove,
    lambda bot, w, other: touch(bot.bag["things"]),
    lambda bot, w, other: touch(other.bag["things"]),
    lambda bot, w, other: touch(other.knowledge.setdefault("seen", [])),
    lambda bot, w, other: touch(w.stage.board["notes"]),
    lambda bot, w, other: setattr(sim.stage(), f"by_{bot.team}", dir(sim.stage())),
    lambda bot, w, other: setattr(other, "team", (other.team + 1) % 3),
    lambda bot, w, other: setattr(other, "fuel", other.fuel - 1),
    lambda bot, w, other: (Bot(position=(1, 1)).name, sim.Store().name, hash(Bot())),
    lambda bot, w, other: (list(Bot.where(it.team == 1)), Bot.where(it.fuel < 50).count()),
    lambda bot, w, other: list(Bot.where().within(4, of=bot)),
    lambda bot, w, other: other.send(Note([]), delay=w.luck.randrange(2), loss=0.3),
    lambda bot, w, other: sim.links(lambda a, b: None if b is other else 0.5),
    lambda bot, w, other: w.store.put([], timeout=1),
    lambda bot, w, other: [touch(item) for item in w.items],
    lambda bot, w, other: w.tank.get(2, timeout=1),
    lambda bot, w, other: w.tank.put(3, timeout=1),
    lambda bot, w, other: setattr(w.desk, "capacity", w.luck.randrange(3)),
    lambda bot, w, other: w.event.clear() if w.event.is_set() else w.event.set([]),
    lambda bot, w, other: (w.tally.add(bot.fuel), w.level.set(w.level.value + 1), w.tally.mean),
    lambda bot, w, other: w.table.add(fuel=bot.fuel),
    lambda bot, w, other: (w.luck.gauss(0, 1), other.rng.random(), sim.rng("fresh").random()),
    lambda bot, w, other: (NETWORK.queue(other).append("a"), len(NETWORK.queue(other))),
    lambda bot, w, other: NETWORK.route("a")(other),
    lambda bot, w, other: w.logger.info("kept"),
    lambda bot, w, other: other.until(it.team == 2, timeout=1),
    lambda bot, w, other: sim.spawn(sim.sleep, 0.5),
    ride,
    pursue,
    look,
    lambda bot, w, other: Bot.where().within(1, of=other).until_any(timeout=1),
    drive,
    walk,
    lambda bot, w, other: w.luck.choice([FLOOR.open, FLOOR.close])((1, 0), (1, 1)),
    lambda bot, w, other: (w.fire.fill(bot.team, within=1, of=other), w.fire[bot]),
]


def random_plans(chance):
    """For each of three bots, two rounds of what it does, rehearses, and rehearses within that."""

    def actions(most):
        count = chance.randint(1, most)
        return [(chance.randrange(len(ACTIONS)), chance.randrange(3)) for _ in range(count)]

    return [[(actions(6), actions(8), actions(4)) for _ in range(2)] for _ in range(3)]


async def story(plans, rehearse):
    bots = [Bot(position=(n, n), team=n) for n in range(3)]
    w = SimpleNamespace(
        store=sim.Store(3, items=[[]], name="store", record=True),
        tank=sim.Container(3, 6, name="tank", quantiles=[0.5]),
        desk=sim.Resource(1, preemptive=True, name="desk", record=True),
        event=sim.Event(),
        tally=sim.Tally("tally", [0.5], record=True),
        table=sim.Table("table"),
        level=sim.Level("level", record=True),
        fire=sim.Layer(
            "fire", np.eye(4), step=lambda v, rng: rng.permuted(v), outside=0, record=True
        ),
        luck=sim.rng("luck"),
        logger=bots[0].log,
        stage=sim.stage(),
    )
    w.items, w.stage.board = w.store.items, {"notes": []}
    w.watch = bots[0].knowledge["watch"] = Bot.where().within(3, of=bots[0]).watch()
    w.traffic = sim.Traffic(FLOOR, name="traffic")
    w.carts = [sim.Actor(position=cell) for cell in CELLS[::3]]
    for cart in w.carts:
        w.traffic.add(cart)

    async def act(bot, actions, inner=()):
        for action, other in actions:
            with suppress(TimeoutError, sim.Interrupted):
                seen = ACTIONS[action](bot, w, bots[other])
                bot.log.info("saw", seen=await seen if hasattr(seen, "__await__") else seen)
            if inner:
                bot.rehearse(act, inner, horizon=1.5)

    async def live(bot, plan):
        for real, hostile, nested in plan:
            for action in [*real, (6, 0)]:
                if rehearse:
                    bot.rehearse(act, hostile, nested)
                await act(bot, [action])
                await sim.sleep(0)

    for bot, plan in zip(bots, plans, strict=True):
        bot.start(live, plan)
    await sim.idle()
    await act(bots[0], [(n, 1) for n in range(6, len(ACTIONS))])


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(30))
def test_hostile_rehearsals_leave_the_real_log_as_it_was(seed):
    plans, shuffle = random_plans(random.Random(seed)), seed % 2 == 1

    def trace(rehearse):
        params = {"plans": plans, "rehearse": rehearse}
        result = sim.run(story, params=params, log=True, shuffle=shuffle)
        series = {name: result.series(name) for name in result.series_names}
        tables = {name: result.columns(name) for name in result.table_names}
        return list(result.log), repr((result.metrics, result.messages, series, tables))

    (plain, results), (rehearsed, same_results) = trace(False), trace(True)
    assert len(rehearsed) > len(plain)
    assert [record for record in rehearsed if record.event != "rehearsal"] == plain
    assert same_results == results


async def call(bot, fn, *args):
    result = fn(*args)
    return await result if hasattr(result, "__await__") else result


@run
async def test_arguments_are_copied_with_the_same_memo_as_everything_else():
    things = []
    bot, store = Bot(bag=things), sim.Store(items=[things])
    sim.stage().things = things

    async def meddle(bot, given):
        given.append(1)
        return bot.bag is given is sim.stage().things is await store.get()

    assert bot.rehearse(meddle, things).value is True
    assert things == []


@run
async def test_a_built_in_method_acts_on_the_copy_of_its_owner():
    things = []
    bot = Bot(bag={"things": things, "add": functools.partial(things.append, "attribute")})

    async def meddle(bot, add):
        add("argument")
        bot.bag["add"]()
        return bot.bag["things"]

    assert bot.rehearse(meddle, things.append).value == ["argument", "attribute"]
    assert things == []


@run
@pytest.mark.parametrize("make", [random.Random, np.random.default_rng, np.random.RandomState])
async def test_a_generator_of_the_users_is_neither_used_up_nor_foreseen(make):
    async def draw(bot):
        return sim.stage().luck["weather"].random()

    bot, sim.stage().luck = Bot(), {"weather": make(1)}
    one, same, other = (bot.rehearse(draw, seed=seed).value for seed in (1, 1, 2))
    real = await draw(bot)
    assert (one, real) == (same, make(1).random())
    assert len({one, other, real}) == 3


@run
async def test_a_planned_wait_and_a_count_fork_nothing():
    desk, store, bots = sim.Resource(), sim.Store(), [Bot() for _ in range(50)]

    async def plan(bot):
        async with desk.hold(planning_time=1):
            await store.get(planning_time=1)
        bots[1].stop()
        Bot(), Bot()
        forked = asyncio.get_running_loop().clock.copies.states
        return Bot.where().count(), {state.name for state in forked if hasattr(state, "name")}

    assert bots[0].rehearse(plan).value == (51, {"Bot-1", "Bot-2"})


@run
async def test_only_what_is_touched_is_copied():
    copied = []

    class Spy(str):
        def __deepcopy__(self, memo):
            copied.append(str(self))
            return self

    me, other = Bot(atlas=Spy("atlas")), Bot(bag=Spy("other's bag"))
    store = sim.Store(items=[Spy("first"), Spy("second")])
    sim.stage().map, sim.stage().big = Spy("map"), sim.shared([Spy("big")])

    async def look(bot):
        await store.get()
        return other.team, bot.atlas, sim.stage().big, len(store.items)

    me.rehearse(look)
    assert copied == ["first"]


@run
async def test_a_value_that_cannot_be_copied_is_named():
    with pytest.raises(sim.RehearsalLeak, match=r"Bot-1.bag cannot be copied.*shared=True"):
        Bot(bag=(n for n in [1])).rehearse(call, int)
    assert Bot(atlas=(n for n in [1])).rehearse(call, int).value == 0


@run
async def test_waking_or_disturbing_a_real_task_is_refused():
    queue = asyncio.Queue()
    waiter = sim.spawn(queue.get)
    await sim.sleep(1)
    for attempt in (lambda: waiter.interrupt(), lambda: waiter.cancel(), lambda: waiter):
        with pytest.raises(sim.RehearsalLeak):
            Bot().rehearse(call, attempt)
    await sim.sleep(1)
    assert not waiter.done()


@run
async def test_an_actor_made_in_a_rehearsal_is_no_part_of_the_run():
    made = Bot().rehearse(call, Bot).value
    assert (made.name, Bot().name, Bot.where().count()) == ("Bot-2", "Bot-2", 2)
    with pytest.raises(sim.OutsideRun, match="a rehearsal that has ended"):
        made.team = 1


@pytest.mark.slow
@run
async def test_rehearsals_keep_no_memory():
    bot, other, store = Bot(position=(0, 0)), Bot(position=(0, 0)), sim.Store()

    async def busy(bot):
        bot.send(Note([]), to=Bot.where().within(9, of=bot))
        await store.put(Bot())
        await other.move((1, bot.rng.random()), speed=1)

    def traced_after(count):
        for _ in range(count):
            bot.rehearse(busy)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        before = traced_after(50)
        assert traced_after(500) - before < 500 * 16
    finally:
        tracemalloc.stop()
