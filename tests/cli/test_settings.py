import builtins
import dataclasses
import datetime
import enum
import os
import random
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal, NewType, Optional, TypedDict

import msgspec
import pytest
from typing_extensions import Sentinel

import actorsim as sim
from actorsim.conversion import convert


class Rule(enum.Enum):
    FIFO = "first"
    LIFO = "last"
    NONE = "none"


class Level(enum.IntEnum):
    LOW = 1
    HIGH = 2


class Swapped(enum.Enum):
    A = "B"
    B = "A"


def read(text, kind=None, default=None):
    async def model(x=default):
        pass

    model.__annotations__ = {} if kind is None else {"x": kind}
    return convert(model, "x", text)


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [
        (bool, "no", False),
        (bool | None, "ON", True),
        (Annotated[bool, "a note"], "yes", True),
        (Rule, "lifo", Rule.LIFO),
        (Rule, "last", Rule.LIFO),
        (Optional["Rule"], "FIFO", Rule.FIFO),
        (Rule | Level, "high", Level.HIGH),
        (Level, "2", Level.HIGH),
        (Swapped, "A", Swapped.B),
        (Literal[0.5, 0.9], ".90", 0.9),
        (Literal[Rule.LIFO, "auto"], "lifo", Rule.LIFO),
        (Literal["auto"] | float, "auto", "auto"),
        (float | int, "3", 3),
        (bool | int, "1", 1),
        (str | int, "3", 3),
        (str | None, "none", None),
        (str | None, "007", "007"),
        (str | None, "null", "null"),
        (list[float] | float, "inf", float("inf")),
        (int, "1e3", 1000),
        (float | None, "inf", float("inf")),
        (str | Path, "a,b.csv", Path("a,b.csv")),
        (Path | None, "none", None),
        (Path | int, "7", 7),
        (os.PathLike[str], "a", Path("a")),
        (PurePosixPath, "a", PurePosixPath("a")),
        (NewType("File", Path), "a", Path("a")),
        (list[Path], "[a.csv, b.csv]", [Path("a.csv"), Path("b.csv")]),
        (list[int], "3", [3]),
        (list[str] | str, "a", "a"),
        (tuple[Rule, bool], "fifo,no", (Rule.FIFO, False)),
        (dict[str, Path], "{'a': 'b'}", {"a": Path("b")}),
        (datetime.date, "2025-01-31", datetime.date(2025, 1, 31)),
        (Any, "{[]: 1}", "{[]: 1}"),
    ],
)
def test_a_value_is_read_by_its_annotation(kind, text, value):
    assert repr(read(text, kind)) == repr(value)


@pytest.mark.parametrize("kind", [None, "OnlyForTypeCheckers"])
@pytest.mark.parametrize(
    ("default", "text", "value"),
    [
        (Rule.FIFO, "none", Rule.NONE),
        (Level.LOW, "high", Level.HIGH),
        (Path("a"), "7", Path("7")),
        (True, "off", False),
    ],
)
def test_without_an_annotation_the_default_decides(kind, default, text, value):
    assert repr(read(text, kind, default)) == repr(value)


@pytest.mark.parametrize(
    ("kind", "text", "wanted"),
    [
        (bool, "maybe", "true or false"),
        (Rule | None, "lifp", "one of FIFO, LIFO, NONE or none, not 'lifp'. Did you mean 'LIFO'"),
        (Literal[0.5, 0.9], "0.7", "one of 0.5, 0.9"),
        (tuple[int, int], "1,2,3", "tuple"),
        (list[int], "1,,2", "list"),
        (Annotated[int, msgspec.Meta(ge=0)], "-1", ".*ge=0"),
    ],
)
def test_a_value_that_does_not_fit_is_refused(kind, text, wanted):
    with pytest.raises(sim.ModelError, match=f"'x' must be {wanted}"):
        read(text, kind)


def test_any_value_comes_back_from_the_way_it_is_written():
    rng = random.Random(0)
    words = [
        (int, -12, "-12"),
        (float, 0.25, ".25"),
        (bool, False, "no"),
        (Level, Level.LOW, "low"),
    ]
    words += [(Rule, Rule.LIFO, "Last"), (Literal["auto"], "auto", "auto")]

    def sample(depth):
        if depth == 0:
            kind, value, text = rng.choice(words)
            return kind | rng.choice([*words, (str,), (Path,), (None,)])[0], value, text
        kinds, values, texts = zip(*(sample(rng.randrange(depth)) for _ in range(2)), strict=True)
        return tuple[kinds], values, f"({', '.join(texts)})"

    for _ in range(300):
        kind, value, text = sample(rng.randrange(3))
        assert read(text, kind) == value, (kind, text)


@dataclasses.dataclass
class Fleet:
    robots: int = 1


class Site(msgspec.Struct, rename="camel", tag=True, omit_defaults=True):
    day_fleets: list[Fleet] = []


class Limits(TypedDict, total=False):
    robots: int


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [
        (Fleet | None, "{'KEY': 9}", Fleet(9)),
        (Limits, "{'KEY': 9}", {"robots": 9}),
        (dict[int, Fleet], "{'1': {'KEY': 9}}", {1: Fleet(9)}),
        (Site, "{'type': 'Site', 'dayFleets': [{'KEY': 9}]}", Site([Fleet(9)])),
    ],
)
def test_a_misspelt_field_is_refused(kind, text, value):
    assert read(text.replace("KEY", "robots"), kind) == value
    with pytest.raises(sim.ModelError, match="'x', there is no field 'robot'"):
        read(text.replace("KEY", "robot"), kind)


def test_a_sentinel_is_a_choice_in_a_setting_and_in_a_script():
    auto = getattr(builtins, "sentinel", Sentinel)("AUTO")
    if type(auto).__name__ != "sentinel":
        pytest.skip("needs Python 3.15, or a typing_extensions that has its sentinels")
    assert [read(text, int | auto) for text in ("AUTO", "auto", "3")] == [auto, auto, 3]
    assert read("AUTO", str | auto) is auto
    assert [read(text, default=auto) for text in ("AUTO", "3")] == [auto, 3]
    with pytest.raises(sim.ModelError, match="must be AUTO or a whole number, not 'x'"):
        read("x", int | auto)

    instructions, given = sim.Instructions(), []

    @instructions.add("Hire")
    def hire(actor, vans: int | auto):
        given.append(vans)

    async def model():
        await sim.Script(["Hire AUTO", "Hire 2"], instructions=instructions).run(sim.Actor())

    sim.run(model)
    assert given == [auto, 2]
