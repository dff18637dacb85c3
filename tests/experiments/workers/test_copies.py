"""An experiment runs the model that `run` does, or says by name why it cannot."""

import string
import textwrap

import pytest

import actorsim as sim
from actorsim.cli.loading import load_model
from actorsim.experiments.workers.packing import pack

# Each is the top of a model's file, and an expression that is true in a plain run of it.
FAITHFUL = {
    "a registry of subclasses": """
        KINDS = []
        class Vehicle(sim.Actor):
            def __init_subclass__(cls, **options):
                super().__init_subclass__(**options)
                KINDS.append(cls)
        class Van(Vehicle): ...
        class Bike(Vehicle): ...
        def check():
            class Late(Vehicle): ...
            return KINDS == [Van, Bike, Late] and [kind() for kind in KINDS] and (
                Vehicle.where().count() == 3)
    """,
    "the order of sets": """
        def make():
            bays = set(range(0, 400, 8))
            for bay in range(24, 400, 8): bays.remove(bay)
            bays.pop()
            cells = {(x, y / 2) for x in range(30) for y in range(x)}
            return [bays, cells, frozenset([7, 15, 23, 31]), {8, 0}, set()]
        SETS = make()
        AGAIN = SETS[1]
        def orders(sets): return [*map(list, sets), sets[1].pop()]
        def check(): return orders(SETS) == orders(make()) and AGAIN is SETS[1]
    """,
    "a dict whose keys are of the class that reads it": """
        class Cell:
            def __init__(self, x): self.x = x
            def height(self): return HEIGHTS[self]
            def key(self): return self.x
            def __hash__(self): return hash(self.key())
            def __eq__(self, other): return self.key() == other.key()
        HEIGHTS = {Cell(1): 5}
        def check(): return Cell(1).height() == 5
    """,
    "the annotations of classes": """
        import typing
        class Crate:
            width: float
            inner: "list[Crate]"
        class Van(sim.Actor):
            load: Crate
        def check():
            return typing.get_type_hints(Crate) == {"width": float, "inner": list[Crate]} and (
                Van.__annotations__ == {"load": Crate})
    """,
    "class keywords, and a count kept on the base": """
        class Part:
            made = 0
            def __init_subclass__(cls, *, mass):
                Part.made += 1
                cls.mass = mass
        class Bolt(Part, mass=3): ...
        class Nut(Part, mass=2): ...
        def check(): return (Part.made, Bolt.mass, Nut.mass) == (2, 3, 2)
    """,
    "a metaclass with a registry": """
        class Listed(type):
            names = []
            def __init__(cls, name, bases, body, **options):
                Listed.names.append(name)
        class Tool(metaclass=Listed): ...
        class Saw(Tool): ...
        def check(): return type(Saw).names == ["Tool", "Saw"]
    """,
    "a descriptor that notes its name": """
        NAMES = []
        class Noted:
            def __set_name__(self, owner, name): NAMES.append(name)
        class Crate:
            width = Noted()
        def check(): return NAMES == ["width"] and isinstance(Crate.width, Noted)
    """,
    "messages with a registry": """
        KINDS = {}
        class Note(sim.Message):
            def __init_subclass__(cls, **options):
                super().__init_subclass__(**options)
                KINDS[len(KINDS)] = cls
        class Ping(Note):
            size: int = 4
        def check(): return KINDS == {0: Ping} and Ping().size == 4
    """,
    "subclasses that are only asked for": """
        class Policy: ...
        class Zed(Policy): ...
        class Abe(Policy): ...
        def check(): return [kind.__name__ for kind in Policy.__subclasses__()] == ["Zed", "Abe"]
    """,
    "views of a dict that the model fills": """
        import collections, types
        STOCK, ORDERS = {}, collections.OrderedDict(a=1, b=2)
        LEVELS, READ_ONLY, NEXT = STOCK.values(), types.MappingProxyType(STOCK), ORDERS.items()
        def check():
            STOCK["nuts"] = 3
            ORDERS.move_to_end("a")
            return (list(LEVELS), READ_ONLY["nuts"], next(iter(NEXT))) == ([3], 3, ("b", 2))
    """,
    "columns of one array": """
        import numpy
        X, Y = numpy.eye(2).T
        def check(): return X @ Y == 0
    """,
    "enums": """
        import enum
        COUNT = []
        class Size(enum.Enum):
            SMALL = (1, "s")
            LARGE = (2, "l")
            def __init__(self, weight, letter):
                COUNT.append(weight)
                self.weight = weight
        class Mode(enum.IntFlag):
            A = 1
            B = 2
        class Word(enum.StrEnum):
            UP = enum.auto()
        BOTH = Mode.A | Mode.B
        def check():
            return (COUNT, Size.LARGE.weight, Word("up")) == ([1, 2], 2, "up") and (
                Mode(3) is BOTH and Size((1, "s")) is Size.SMALL and list(Word) == [Word.UP])
    """,
    "dataclasses, named tuples, generics and protocols": """
        import abc, dataclasses, typing
        T = typing.TypeVar("T")
        @dataclasses.dataclass(frozen=True, slots=True)
        class Spot:
            x: int = 1
        class Pair(typing.NamedTuple):
            a: int
            b: int = 2
        class Box(typing.Generic[T]): ...
        class Row(typing.TypedDict):
            a: int
        @typing.runtime_checkable
        class Placed(typing.Protocol):
            x: int
        class Shape(abc.ABC):
            @abc.abstractmethod
            def area(self): ...
        Shape.register(Pair)
        SEEN = {Spot(2): Pair(1)}
        def check():
            return SEEN[Spot(2)].b == 2 and Box[int]() and Row(a=1) == {"a": 1} and (
                isinstance(Spot(), Placed) and isinstance(Pair(1), Shape)
                and Shape.__abstractmethods__ == {"area"})
    """,
    "context variables": """
        import contextvars
        ORDER = contextvars.ContextVar("order", default=1)
        SITE = contextvars.ContextVar("site")
        SITE.set("north")
        def check():
            ORDER.set(ORDER.get() + 1)
            return (ORDER.get(), SITE.get()) == (2, "north")
    """,
    "cached functions": """
        import functools
        @functools.cache
        def stock(kind, *, site=0): return []
        stock.unit = "kg"
        stock("bolts", site=1).append(5)
        def check(): return (stock.unit, stock("bolts", site=1), stock("nuts")) == ("kg", [5], [])
    """,
    "cached methods of an actor": """
        import functools
        CALLS = []
        class Van(sim.Actor):
            @functools.cache
            def route(self, stop): return CALLS.append(stop) or [stop]
            @property
            @functools.lru_cache(maxsize=2)
            def plate(self): return []
            async def plan(self): self.route(1).append("tried")
        def check():
            van = Van()
            van.route(1), van.rehearse(van.plan)  # It gets a copy of the cached route.
            return (van.route(1), CALLS) == ([1], [1]) and van.plate is van.plate and (
                Van.route.cache_info().currsize == 1)
    """,
    "a map, with the routes that it remembers": """
        FLOOR = sim.Map.from_grid(["...", ".#.", "..."])
        FLOOR.route((0, 0), (2, 2))
        def check(): return FLOOR.route((0, 1), (2, 1)).length == 4
    """,
    "markers and counters": """
        import collections, itertools
        MISSING = object()
        IDS = itertools.count(5)
        next(IDS)
        TABLE = collections.defaultdict(lambda: MISSING, a=collections.deque([1], 2))
        def check(): return next(IDS) == 6 and TABLE["b"] is MISSING and TABLE["a"].maxlen == 2
    """,
    "a class that chooses another when it is given no arguments": """
        from scipy import stats
        SERVICE = sim.sampler(stats.Normal(mu=100, sigma=2), "service")
        def check(): return 80 < SERVICE() < 120
    """,
    "data of other packages": """
        import datetime, fractions, logging, pathlib, re, numpy, pandas
        DATA = [numpy.arange(3), pandas.DataFrame({"a": [1.5]}), re.compile("a+"), float("nan"),
                datetime.date(2020, 1, 2), fractions.Fraction(1, 3), pathlib.Path("a")]
        LOG = logging.getLogger("model")
        def check(): return DATA[0].sum() + DATA[1].a[0] == 4.5 and LOG.name == "model"
    """,
}


@pytest.fixture
def model_of(folder):
    def model_of(top, body="return bool(check())"):
        folder.write(f"import actorsim as sim\n{textwrap.dedent(top)}\nasync def main(): {body}")
        return load_model("model.py", None)

    return model_of


@pytest.mark.slow
@pytest.mark.parametrize("top", FAITHFUL.values(), ids=FAITHFUL)
def test_every_replication_has_what_a_plain_run_has(model_of, top):
    model = model_of(top)
    for _ in range(2):
        results = sim.experiment(model, replications=2, workers=1, journal="runs.journal")
        assert results.failures == []
        assert results.estimate("value").mean == 1
    assert sim.run(model).value is True


@pytest.mark.slow
def test_they_all_reach_another_process_and_a_journal_knows_them_in_a_third(folder):
    for number, top in enumerate(FAITHFUL.values()):
        folder.write(f"import actorsim as sim\n{textwrap.dedent(top)}", f"part{number}.py")
    parts = ", ".join(f"part{number}" for number in range(len(FAITHFUL)))
    folder.write(f"import {parts}\nasync def main(): return all(p.check() for p in [{parts}])")
    for count in 1, 2:
        options = ["--workers", 1, "--journal", "runs.journal", "--out", "out.csv"]
        done = folder.experiment("model.py", "--replications", count, *options)
        assert done.returncode == 0, done.stderr
    assert "has 1 finished" in done.stderr
    assert [row["value"] for row in folder.rows()] == ["1", "1"]


@pytest.mark.parametrize(
    ("top", "name"),
    [
        (
            "import collections\nclass Bin(collections.defaultdict): ...\nX = Bin(); X.size = 3",
            "Bin.size",
        ),
        (
            "class Fault(Exception):\n def __init__(self, n): super().__init__(n); X.append(n)\n"
            "X = []; X.append(Fault(1))",
            "X",
        ),
    ],
)
def test_what_pickle_would_change_is_refused_by_name(model_of, top, name):
    with pytest.raises(sim.ModelError, match=f"'{name}' is not the same"):
        sim.experiment(model_of(top, "return len(X)"), workers=1)


@pytest.mark.parametrize(
    "top",
    [
        """
        import dataclasses
        @dataclasses.dataclass(frozen=True)
        class Cell:
            x: int
            def is_wall(self): return self in WALLS
        WALLS = frozenset(map(Cell, range(30)))
        def check(): return Cell(8).is_wall()
        """,
        """
        class Van: ...
        FLEET = {Van() for _ in range(2000)}
        for van in FLEET: van.fleet = FLEET
        def check(): return all(van.fleet is FLEET for van in FLEET) and len(FLEET) == 2000
        """,
    ],
)
def test_the_members_of_a_set_may_lead_back_to_it(model_of, top):
    assert sim.experiment(model_of(top), replications=1, workers=1).estimate("value").mean == 1


@pytest.mark.slow
def test_sets_of_words_and_objects_keep_their_order_in_a_worker_with_other_hashes(
    model_of, monkeypatch
):
    top = """
        class Stop: ...
        WORDS, STOPS, FEW = set(map(str, range(50))), {Stop() for _ in range(50)}, {1, 2, 3}
        ORDERS = [list(WORDS), list(STOPS)]
        def check(): return [list(WORDS), list(STOPS)] == ORDERS and type(FEW) is set
    """
    monkeypatch.setenv("PYTHONHASHSEED", "12345")
    assert sim.experiment(model_of(top), replications=1, workers=2).estimate("value").mean == 1


def test_a_global_is_named_for_a_part_that_cannot_be_copied(model_of):
    top = "import threading\nX = {'doors': [threading.Lock()]}"
    with pytest.raises(sim.ModelError, match="'X' cannot be copied"):
        sim.experiment(model_of(top, "return len(X)"), workers=1)


PACKAGE = """
    from depot import parts
    LIMIT, RATES, _mode = 1, {"day": 1}, "off"
    class Truck:
        speed = 1
        def horn(self): return 1
    class Settings:
        def __init__(self): self.depth = 1
    config = Settings()
    def set_mode(mode): globals().update(_mode=mode)
    def price(): return 1
    def read():
        return [LIMIT, RATES["day"], len(_mode), Truck.speed, Truck().horn(), config.depth, price(),
                parts.SIZE]
"""


@pytest.mark.slow
def test_settings_on_an_installed_package_reach_the_workers_however_they_were_made(folder):
    (folder.path / "site" / "depot").mkdir(parents=True)
    folder.write(PACKAGE, "site/depot/__init__.py")
    folder.write("SIZE = 1", "site/depot/parts.py")
    folder.write("""
        import sys; sys.path.append("site")
        import string, depot, numpy, pandas, actorsim as sim
        def configure():
            setattr(depot, "LIMIT", 2)
            depot.RATES.update(day=2)
            depot.set_mode("on")
            depot.Truck.speed = depot.config.depth = depot.parts.SIZE = depot.NEW = 2
            depot.Truck.horn, depot.price = lambda self: 2, lambda: 2
            string.digits = "01"
            pandas.set_option("display.precision", 2)
            numpy.set_printoptions(precision=2)
        async def main():
            others = [pandas.options.display.precision, numpy.get_printoptions()["precision"]]
            found = [*depot.read(), depot.NEW, depot.Truck.speed, len(string.digits), *others]
            return dict(enumerate(found))
        configure()
        for workers in 1, 2:
            results = sim.experiment(main, replications=2, workers=workers)
            print(set(results.estimates()["mean"]), results.failures)
    """)
    done = folder.python("model.py")
    assert (done.stdout, done.stderr) == ("{2.0} []\n" * 2, "")


def test_another_installation_takes_only_the_settings_that_the_model_names(model_of, monkeypatch):
    monkeypatch.setattr("string.digits", "01")
    monkeypatch.setattr("string.octdigits", "0")
    settings = pack(model_of("import string", "return len(string.digits)")).configuration
    monkeypatch.setattr("string.digits", "theirs")
    monkeypatch.setattr("string.octdigits", "theirs")
    settings.process = settings.installation = None
    with settings.applied():
        assert (string.digits, string.octdigits) == ("01", "theirs")
    assert string.digits == "theirs"


@pytest.mark.parametrize(
    ("top", "message"),
    [
        ("import numpy; X = numpy.zeros(4); Y = X[1:][:2]", "'[XY]' is not .* shares with '[XY]'"),
        ("class Van: ...\nX = Van(); Y = vars(X)", "'[XY]' is not .* shares with '[XY]'"),
        ("class Van: ...\nX, Y = Van(), Van(); X.__dict__ = Y.__dict__", "shares with '[XY]'"),
        ("class Both(dict): ...\nX = Y = Both(); X.__dict__ = X", "another part of itself"),
        ("import importlib; X = Y = lambda name: importlib.import_module(name)", "import_module"),
        (
            "class Map:\n def __getstate__(self): return {}\nX = Y = Map(); X.cache = 1",
            "'Map.cache'",
        ),
        ("import pandas; X = Y = pandas.DataFrame(); X.rate = 3", "'DataFrame.rate' is not"),
        (
            "import types, collections\nclass Bin(collections.defaultdict): ...\n"
            "X = Y = types.SimpleNamespace(inside=Bin()); X.inside.size = 3",
            "'Bin.size' is not",
        ),
    ],
)
def test_what_a_copy_would_part_or_leave_behind_is_refused(model_of, top, message):
    with pytest.raises(sim.ModelError, match=message):
        sim.experiment(model_of(top, "return len([X, Y])"), workers=1, replications=1)


@pytest.mark.parametrize(
    ("top", "draw"),
    [
        ("import numpy; X = numpy.random.default_rng(1)", "X.random()"),
        ("import numpy; X = numpy.random.default_rng(1)", "X.spawn(1)[0].random()"),
        ("import numpy; X = numpy.random.RandomState(1); X.normal()", "X.normal()"),
        ("import random; X = [random.Random(1)]; X[0].gauss()", "X[0].gauss()"),
        ("import scipy.stats; X = scipy.stats.expon(); X.random_state = 1", "X.rvs()"),
    ],
)
def test_a_generator_made_outside_the_model_follows_each_replications_seed(model_of, top, draw):
    model = model_of(top, f"return {draw}")
    first, again = (
        list(sim.experiment(model, workers=1, replications=5).to_pandas().value) for _ in range(2)
    )
    assert first == again
    assert len(set(first)) == 5


@pytest.mark.parametrize(
    ("top", "draw"),
    [
        ("import scipy.stats; X = scipy.stats.expon()", "X.rvs()"),
        ("import numpy", "numpy.random.rand()"),
        ("from random import gauss", "gauss(0, 1)"),
    ],
)
def test_the_global_generators_follow_each_replications_seed(model_of, top, draw):
    model = model_of(top, f"return {draw}")
    results = sim.experiment(model, workers=1, replications=3)
    assert results.warnings == {}
    drawn = results.to_pandas().set_index("seed")["value"].to_dict()
    assert drawn == {seed: sim.run(model, seed=seed).value for seed in drawn}
    assert len(set(drawn.values())) == 3


@pytest.mark.slow
def test_the_settings_of_the_process_reach_the_workers(folder):
    folder.write("""
        import decimal, logging, sys, warnings, numpy, structlog
        decimal.getcontext().prec = 3
        logging.basicConfig(level=logging.INFO, format="<%(message)s>")
        structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(30))
        numpy.seterr(all="raise")
        sys.setrecursionlimit(4321)
        warnings.filterwarnings("ignore", "dull")

        async def main():
            logging.info("heard")
            warnings.warn("dull")
            return {
                "third": decimal.Decimal(1) / 3,
                "depth": sys.getrecursionlimit(),
                "set": structlog.is_configured() and numpy.geterr()["over"] == "raise",
            }
    """)
    done = folder.experiment("model.py", "--replications", 1, "--out", "out.csv")
    [row] = folder.rows()
    assert (row["third"], row["depth"], row["set"]) == ("0.333", "4321", "1")
    assert done.stderr == "<heard>\n"
