"""Whatever the rehearsed code can name, it sees through the rehearsal's table of copies."""

import asyncio
import copy
import inspect
import logging
import random
import sqlite3
import sys
import threading
import warnings
from collections import defaultdict
from dataclasses import dataclass
from textwrap import dedent
from types import ModuleType

import anyio
import numpy as np
import pytest
import structlog
from scipy import stats

import actorsim as sim
from actorsim import it

run = pytest.mark.actorsim

PRELUDE = """
import abc, collections, contextlib, contextvars, dataclasses, enum, functools, itertools
import queue, sys, types, typing
import actorsim as sim
class Van(sim.Actor):
    kind: object = None
"""
# In each, `act(van)` counts its calls: it gives 1, then 2, and so on.
COUNTERS = {
    "a rebound global": """
        N = 0
        def act(van):
            global N
            N += 1
            return N""",
    "a global that is first bound there": """
        def act(van):
            global N
            try: N += 1
            except NameError: N = 1
            return N""",
    "globals()": """
        def act(van):
            globals()["N"] = globals().get("N", 0) + 1
            return globals()["N"]""",
    "a default argument": """
        def act(van, seen=[], *, more=[]):
            seen.append(1), more.append(1)
            return max(len(seen), len(more))""",
    "a function's attribute": """
        def act(van):
            act.calls = getattr(act, "calls", 0) + 1
            return act.calls""",
    "a counter's method": "new_id = itertools.count(1).__next__\nact = lambda van: new_id()",
    "a partial": "new = functools.partial(next, itertools.count(1))\nact = lambda van: new()",
    "a defaultdict's factory": """
        IDS = itertools.count(1)
        TABLE = collections.defaultdict(lambda: next(IDS))
        act = lambda van: TABLE[len(TABLE)]""",
    "a Counter": """
        SEEN = collections.Counter()
        act = lambda van: SEEN.update([van]) or SEEN[van]""",
    "a subclass of a container": """
        class Stock(collections.defaultdict):
            def __init__(self): super().__init__(list)
        STOCK = Stock()
        act = lambda van: STOCK[1].append(1) or len(STOCK[1])""",
    "a dict whose keys are its attributes": """
        class Settings(dict):
            def __init__(self, **values): self.__dict__ = self; self.update(values)
        SETTINGS = Settings(n=0)
        def act(van):
            SETTINGS.n += 1
            return SETTINGS["n"]""",
    "the value of an enum's member": """
        class Kind(enum.Enum): HEAVY = []
        act = lambda van: [kind.value.append(1) or len(kind.value) for kind in Kind][0]""",
    "a generic alias": """
        IDS = itertools.count(1)
        class Box(typing.Generic[typing.AnyStr]):
            def __init__(self): self.number = next(IDS)
        TextBox = Box[str]
        act = lambda van: TextBox().number""",
    "a thread's queue": "JOBS = queue.Queue()\nact = lambda van: JOBS.put(1) or JOBS.qsize()",
    "a read-only view": """
        VIEW = types.MappingProxyType({"seen": []})
        act = lambda van: VIEW["seen"].append(1) or len(VIEW["seen"])""",
    "a context variable": """
        SEEN = contextvars.ContextVar("seen", default=[])
        act = lambda van: SEEN.get().append(1) or len(SEEN.get())""",
    "an inherited class variable": """
        class Base(abc.ABC):
            made = 0
            @classmethod
            def count(cls):
                cls.made += 1
                return cls.made
        class Job(Base): ...
        act = lambda van: Job.count()""",
    "a class variable of the actor": """
        class Van(sim.Actor):
            trips: typing.ClassVar[list] = []
            @property
            def trip(self):
                self.trips.append(1)
                return len(self.trips)
        act = lambda van: van.trip""",
    "a method that is found by getattr": """
        IDS = itertools.count(1)
        class Van(sim.Actor):
            def do_go(self): return next(IDS)
        act = lambda van: getattr(van, "do_" + "GO".lower())()""",
    "a method of an actor that a query finds": """
        IDS = itertools.count(1)
        class Depot(sim.Actor):
            def ticket(self): return next(IDS)
        set_up = Depot
        act = lambda van: list(sim.Actor.where())[-1].ticket()""",
    "an operator": """
        class Tally:
            calls = []
            def __len__(self): return self.calls.append(1) or len(self.calls)
        TALLY = Tally()
        act = lambda van: len(TALLY)""",
    "a dataclass's factory": """
        IDS = itertools.count(1)
        @dataclasses.dataclass(slots=True)
        class Job:
            number: int = dataclasses.field(default_factory=lambda: next(IDS))
        act = lambda van: Job().number""",
    "an actor's factory": """
        class Job(sim.Actor):
            number: int = sim.attribute(factory=itertools.count(1).__next__)
        act = lambda van: Job().number""",
    "a message's factory": """
        import msgspec
        IDS = itertools.count(1)
        class Job(sim.Message):
            number: int = msgspec.field(default_factory=lambda: next(IDS))
        act = lambda van: Job().number""",
    "a member of an enum": """
        class Kind(enum.Enum):
            HEAVY = 1
            def __init__(self, value): self.seen = []
        act = lambda van: Kind(1).seen.append(1) or len(Kind.HEAVY.seen)""",
    "a frozen dataclass that holds a list": """
        @dataclasses.dataclass(frozen=True)
        class Book: seen: list
        BOOK = Book([])
        act = lambda van: BOOK.seen.append(1) or len(BOOK.seen)""",
    "a singleton by __new__": """
        class One:
            _it = None
            def __new__(cls):
                if cls._it is None:
                    cls._it = super().__new__(cls)
                    cls._it.seen = []
                return cls._it
        act = lambda van: One().seen.append(1) or len(One().seen)""",
    "a singleton by metaclass": """
        class Single(type):
            made = {}
            def __call__(cls): return cls.made.setdefault(cls, super().__call__())
        class One(metaclass=Single):
            def __init__(self): self.seen = []
        act = lambda van: One().seen.append(1) or len(One().seen)""",
    "instances that share one dict": """
        class Borg:
            state = {"n": 0}
            def __init__(self): self.__dict__ = self.state
        ONE = Borg()
        def act(van):
            ONE.n += 1
            return Borg().n""",
    "a singleton by cache": """
        @functools.cache
        def seen(): return []
        act = lambda van: seen().append(1) or len(seen())""",
    "a bounded cache": """
        @functools.lru_cache(maxsize=8)
        def seen(name, *, size): return []
        act = lambda van: seen("a", size=1).append(1) or len(seen("a", size=1))""",
    "a decorator of one's own": """
        def counted(function):
            calls = 0
            @functools.wraps(function)
            def wrapper(van):
                nonlocal calls
                calls += 1
                return function(calls)
            return wrapper
        act = counted(lambda calls: calls)""",
    "a library's decorators": """
        IDS = itertools.count(1)
        @functools.singledispatch
        def number(value): ...
        number.register(int, lambda value: next(IDS))
        @contextlib.contextmanager
        def ticket(): yield number(1)
        def act(van):
            with ticket() as mine: return mine""",
    "a function in a table": """
        IDS = itertools.count(1)
        TABLE = {"go": [(functools.partial(lambda: next(IDS)),)]}
        act = lambda van: TABLE["go"][0][0]()""",
    "a function in a constant": """
        IDS = itertools.count(1)
        TABLE = (1, (lambda: next(IDS),))
        act = lambda van: TABLE[1][0]()""",
    "a function on the stage": """
        IDS = itertools.count(1)
        def set_up(): sim.stage().ticket = lambda: next(IDS)
        act = lambda van: sim.stage().ticket()""",
    "an instruction": """
        SEEN, instructions = [], sim.Instructions()
        instructions.add("Note")(lambda van: SEEN.append(1))
        async def act(van):
            await sim.Script(["Note"], instructions=instructions).run(van)
            return len(SEEN)""",
    "a step": """
        SEEN = []
        route = sim.TaskNetwork({"a": sim.Step(lambda van: SEEN.append(1))}).route("a")
        async def act(van):
            await route(van)
            return len(SEEN)""",
    "a neighbour's list, by two names": """
        import neighbour
        from neighbour import SEEN
        act = lambda van: neighbour.note() or len(SEEN)""",
    "a neighbour's number": """
        import neighbour
        def act(van):
            neighbour.N += 1
            return neighbour.N""",
    "a neighbour that a function imports": """
        def act(van):
            from neighbour import SEEN, note
            return note() or len(SEEN)""",
    "a late import that keeps what it sees": """
        import neighbour
        def act(van):
            import late
            return neighbour.note() or len(late.SEEN)""",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """It is on the path, and its modules are forgotten afterwards."""
    home = tmp_path / "site-packages"
    home.mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.syspath_prepend(home)
    (tmp_path / "neighbour.py").write_text("SEEN, N = [], 0\ndef note(): SEEN.append(1)")
    (tmp_path / "late.py").write_text("from neighbour import SEEN")
    yield tmp_path
    for name in ("neighbour", "late", "installed_model"):
        sys.modules.pop(name, None)


async def call(van, act):
    result = act(van)
    return await result if hasattr(result, "__await__") else result


async def nested(van, act):
    return van.rehearse(call, act).value, await call(van, act), van.rehearse(call, act).value


async def fail(van, act):
    await call(van, act)
    raise ZeroDivisionError


async def check_counter(model):
    van = model.Van()
    getattr(model, "set_up", int)()
    for count in (1, 2, 3):
        assert [van.rehearse(call, model.act).value for _ in range(2)] == [count, count]
        assert van.rehearse(nested, model.act).value == (count, count, count + 1)
        with pytest.raises(ZeroDivisionError):
            van.rehearse(fail, model.act)
        assert await call(van, model.act) == count


@run
@pytest.mark.parametrize("name", COUNTERS)
async def test_a_rehearsal_carries_on_from_the_real_state_and_leaves_it(name, folder, monkeypatch):
    model = ModuleType("notebook")
    monkeypatch.setitem(sys.modules, "notebook", model)
    exec(PRELUDE + dedent(COUNTERS[name]), vars(model))
    await check_counter(model)


@run
async def test_a_model_may_be_installed(folder):
    source = PRELUDE + dedent(COUNTERS["an inherited class variable"])
    (folder / "site-packages" / "installed_model.py").write_text(source)
    await check_counter(__import__("installed_model"))


class Kind:
    def __init__(self):
        self.seen = []


@dataclass
class Dock:
    busy: bool = False


class Drone(sim.Actor):
    kind: object = None
    atlas: object = sim.attribute(default=None, shared=True)


HEAVY = Kind()
DOCKS = [Dock(), Dock(busy=True)]
DELIVERED = []


@run
async def test_a_constant_is_itself_in_a_rehearsal_and_in_its_result():
    async def look(drone):
        found = list(Drone.where(it.kind == HEAVY))
        return drone.kind is HEAVY, other.atlas is HEAVY, found, HEAVY

    drone, other = Drone(kind=HEAVY), Drone(atlas=HEAVY)
    plan = drone.rehearse(look)
    assert plan.value == (True, True, [drone], HEAVY)
    assert plan.actor.kind is HEAVY
    assert other.rehearse(look).value[:2] == (False, True)


@run
async def test_a_result_has_the_real_object_unless_the_rehearsal_changed_it():
    async def choose(drone):
        DOCKS[1].busy = False
        return {"free": DOCKS[0], "cleared": DOCKS[1]}

    chosen = Drone().rehearse(choose).value
    assert chosen["free"] is DOCKS[0]
    assert (chosen["cleared"].busy, DOCKS[1].busy) == (False, True)


async def deliver(drone):
    DELIVERED.append(drone.name)


async def deliveries():
    drone = Drone()
    drone.rehearse(deliver)
    await drone.start(deliver)
    sim.Tally("delivered").add(len(DELIVERED))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_names_are_isolated_in_the_workers_of_an_experiment(folder):
    source = "import actorsim as sim\nDELIVERED, Drone = [], sim.Actor\n"
    source += "\n".join(map(inspect.getsource, [deliver, deliveries]))
    (folder / "neighbour.py").write_text(source)
    results = sim.experiment(__import__("neighbour").deliveries, replications=2, workers=2)
    assert results.estimate("delivered.mean").mean == 1


@run
async def test_what_is_not_named_or_cannot_change_is_not_copied():
    copied = []

    class Spy:
        def __deepcopy__(self, memo):
            copied.append(1)
            return self

    @dataclass(frozen=True)
    class Spot:
        x: int

    unnamed, marked = [Spy()], sim.shared([Spy()])
    frozen = np.zeros(3)
    frozen.flags.writeable = False
    constants = (Spot(1), frozenset([(1, 2)]), frozen, object())

    class Surveyor(sim.Actor):
        row: object = sim.attribute(factory=lambda: len(unnamed))

        def __post_init__(self):
            self.row = len(unnamed)

        def report(self):
            return unnamed

        async def survey(self):
            return id(constants), id(marked), getattr(self, "row", None)

    surveyor = Surveyor()
    for _ in range(2):
        assert surveyor.rehearse(surveyor.survey).value == (id(constants), id(marked), 1)
    assert copied == []


@run
async def test_a_costly_name_is_mentioned_once():
    table, small = list(range(30_000)), list(range(100))
    constant = tuple(table)

    async def look(drone):
        return table[1] + small[1] + constant[1]

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(6):
            Drone().rehearse(look)
    assert [str(one.message)[:36] for one in caught] == ["copying the variable table takes mos"]
    assert "sim.shared" in str(caught[0].message)


@run
async def test_the_outside_world_is_left_alone(tmp_path, caplog, monkeypatch, request):
    database = sqlite3.connect(":memory:")
    with (tmp_path / "notes").open("w") as file:
        things = [file, database, database.cursor(), threading.Lock(), threading.Event()]
        things += [logging.getLogger("a"), structlog.get_logger(), caplog, monkeypatch, request]

        async def note(drone):
            file.write("planned")
            return [*map(id, things)], id(drone.kind)

        assert Drone(kind=file).rehearse(note).value == ([*map(id, things)], id(file))
    database.close()
    assert (tmp_path / "notes").read_text() == "planned"


def test_our_own_objects_may_be_named():
    async def nothing():
        sim.Tally("tally").add(1)

    result = sim.run(nothing, log=True)

    async def main():
        drone, store = Drone(position=(0, 0)), sim.Store(items=[1])
        drone.send(sim.Message(), to=drone)
        things = [result, result.log, simulation, drone.rehearse(deliver), await drone.receive()]
        things += [Drone.where(it.kind == 1), it.kind, store.items, drone.log, sim.PLANNING]
        things += [sim.numpy_rng(), sim.sampler([1], "a"), sim.spawn(sim.sleep, 1), sim.sleep]
        things += [sim.Script("Wait 1"), sim.Map.from_grid([".."]), sim.Resource().hold()]

        async def count(drone):
            return len(things)

        return drone.rehearse(count).value

    with sim.Simulation(main) as simulation:
        assert simulation.finish().value == 17


@run
async def test_a_name_that_cannot_be_copied_is_refused_and_all_is_put_back():
    also, tickets = DELIVERED, (n for n in range(9))

    async def take(drone):
        return DELIVERED, also, next(tickets)

    with pytest.raises(sim.RehearsalLeak, match=r"the variable tickets cannot be copied.*shared"):
        Drone().rehearse(take)
    assert also is DELIVERED
    assert next(tickets) == 0


@run
@pytest.mark.parametrize(
    "draw",
    [
        lambda drone: random.gauss(0, 1),
        lambda drone, draw=random.random: draw(),
        lambda drone, draw=random.uniform: draw(0, 1),
        lambda drone: np.random.normal(),
        lambda drone, draw=np.random.rand: draw(),
        lambda drone: stats.norm.rvs(),
        lambda drone, law=stats.expon(): law.rvs(),  # noqa: B008
    ],
)
async def test_global_draws_are_the_rehearsals_own(draw):
    def seeded():
        random.seed(1), np.random.seed(1)
        return draw(None)

    seeded()
    expected, drone = draw(None), Drone()
    seeded()
    one, same, other = (drone.rehearse(call, draw, seed=seed).value for seed in (1, 1, 2))
    assert (one, draw(None)) == (same, expected)
    assert len({one, other, expected}) == 3


@run
async def test_a_real_queue_is_copied_and_wakes_no_real_task():
    waiting, stocked = asyncio.Queue(), asyncio.Queue()
    sender, receiver = anyio.create_memory_object_stream(1)
    consumer = sim.spawn(waiting.get)
    stocked.put_nowait("real")
    await sim.sleep(1)

    async def work(drone):
        await waiting.put(1)
        await sender.send(2)
        return await stocked.get(), await receiver.receive()

    with sender, receiver:
        assert Drone().rehearse(work).value == ("real", 2)
        assert sender.statistics().current_buffer_used == 0
    await sim.sleep(1)
    assert (waiting.qsize(), stocked.qsize(), consumer.done()) == (0, 1, False)
    waiting.put_nowait(3)
    assert await consumer == 3


@run
@pytest.mark.parametrize(
    "make", [asyncio.Lock, asyncio.Semaphore, anyio.Lock, lambda: anyio.CapacityLimiter(1)]
)
async def test_a_real_lock_is_free_to_take_and_refused_if_it_is_held(make):
    lock = make()

    async def use(drone):
        async with lock:
            await sim.sleep(5)

    assert Drone().rehearse(use).elapsed == 5
    tasks = [Drone().start(use), Drone().start(use)]
    await sim.sleep(1)
    with pytest.raises(sim.RehearsalLeak, match="waits for the variable lock"):
        Drone().rehearse(use)
    await sim.all_of(*tasks)
    assert sim.now() == 10


@run
async def test_waiting_for_a_real_future_is_refused_and_for_a_store_is_blocked():
    future, queue, store = asyncio.Future(), asyncio.Queue(), sim.Store()
    for wait in (lambda drone: future, lambda drone: queue.get()):
        with pytest.raises(sim.RehearsalLeak, match="waits for the variable"):
            Drone().rehearse(call, wait)
    Drone().rehearse(call, lambda drone: future.set_result(1))
    assert not future.done()
    plan = Drone().rehearse(call, lambda drone: queue.put_nowait(1) or store.get())
    assert plan.outcome == "blocked"


@run
async def test_deepcopy_refuses_what_belongs_to_the_run():
    drone = Drone()
    for thing in (drone, [drone], sim.Store()):
        with pytest.raises(TypeError, match="belongs to its run"):
            copy.deepcopy(thing)
    assert copy.deepcopy([drone], {id(drone): drone}) == [drone]


class Forgetful:
    def __init__(self):
        self.level = [5]

    def __getstate__(self):
        return {}


class Stock(defaultdict):
    level = None


@run
async def test_pickling_and_new_do_not_alter_a_copy():
    stock = Stock(int)
    stock.level = [7]
    drone = Drone(kind=(stats.Normal(mu=100, sigma=2), Forgetful(), stock))

    def read(drone):
        law, forgetful, stock = drone.kind
        return law.mean(), law.standard_deviation(), forgetful.level, stock.level

    assert drone.rehearse(call, read).value == (100, 2, [5], [7])


class Resets(Forgetful):
    def __deepcopy__(self, memo):
        return Resets()


class Changes:
    def __deepcopy__(self, memo):
        return Kind()


class Empties(list):
    def __reduce__(self):
        return Empties, ()


@run
async def test_a_copy_that_is_unlike_its_original_is_refused():
    resets = Resets()
    assert Drone(kind=resets).rehearse(deliver).outcome == "done"
    resets.level[0] = 6
    for thing in (resets, Changes(), Empties([1])):
        with pytest.raises(sim.RehearsalLeak, match=rf"\.kind cannot .*{type(thing).__name__}"):
            Drone(kind=[thing]).rehearse(deliver)
