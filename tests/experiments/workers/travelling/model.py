"""A model that uses, at module level, everything that is hard to pickle by value."""

from __future__ import annotations

import dataclasses
import enum
import functools
import itertools
import typing
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Generic, Literal, NamedTuple, NewType, TypeVar

import msgspec
import settings
from parts.messages import Ping

import actorsim as sim
from actorsim import it

if TYPE_CHECKING:
    from decimal import Decimal

T = TypeVar("T")
Metres = NewType("Metres", float)
Mode = Literal["fast", "slow"]

DISTANCE = float(Path(__file__).with_name("distance.txt").read_text())
TICKETS = itertools.count(1)
SEEN = []
ATLAS = sim.shared({"depot": 7})
CHARGED = it.battery > 20


class Size(enum.Enum):
    SMALL = (1, 10)
    LARGE = (2, 30)
    BIG = (2, 30)  # noqa: PIE796

    def __init__(self, seats, mass):
        self.mass = mass

    def parcel(self):
        return Parcel(self)


class Shift(enum.StrEnum):
    DAY = "day"
    NIGHT = "night"


class Skill(enum.Flag):
    NONE = 0
    LIFT = 1
    FLY = 2
    BOTH = 3


class Parcel(sim.Message):
    size: Size = Size.SMALL
    notes: list[str] = msgspec.field(default_factory=list)
    price: Decimal | None = None
    limit: ClassVar[int] = 5

    def __post_init__(self):
        if len(self.notes) > Parcel.limit:
            raise ValueError("too many notes")

    @property
    def mass(self):
        return self.size.mass


class Express(Parcel, kw_only=True):
    due: float
    late: bool = False

    @property
    def mass(self):
        return super().mass + 1


class Boxed(sim.Message, Generic[T], order=True):
    item: T


STANDARD = Express(Size.LARGE, due=4)


@dataclasses.dataclass(frozen=True, slots=True)
class Leg:
    length: Metres
    mode: Mode = "fast"
    stops: list[int] = dataclasses.field(default_factory=list)


class Spot(NamedTuple):
    x: float
    y: float = 0


class Route:
    @functools.cached_property
    def length(self):
        return 12


class Robot(sim.Actor):
    made: ClassVar[int] = 0
    accepts = (Parcel, Ping)
    shift: Shift
    battery: float = sim.linear(default=100, minimum=0)
    log_book: list[str] = sim.attribute(factory=list)


class Courier(Robot):
    skill: Skill = Skill.BOTH

    async def walk(self, atlas):
        with self.changing(battery=-2):
            await self.move(Spot(DISTANCE), speed=settings.speed())
        return atlas is ATLAS


@functools.cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


@functools.singledispatch
def legs_of(thing):
    return 0


@legs_of.register
def _(thing: Spot):
    return 1


class Policy:
    known: ClassVar[list[type]] = []

    def __init_subclass__(cls):
        Policy.known.append(cls)


class Eager(Policy):
    pass


class Lazy(Policy):
    pass


class Gait:
    pass


class Walk(Gait):
    pass


class Trot(Gait):
    pass


def refuses(kind, make, *arguments):
    try:
        make(*arguments)
    except kind:
        return True
    return False


async def main(shift: Shift = Shift.DAY):
    import late

    Robot.made += 1
    SEEN.append(next(TICKETS))
    settings.SPEED *= 2
    sender = Robot(shift=Shift.NIGHT)
    courier = Courier(shift=shift, position=(0, 0))
    sender.send(STANDARD, to=Robot.where(CHARGED), delay=sender.rng.random())
    sender.send(late.ping(), to=courier)
    parcel = (await courier.receive(Parcel)).message
    rehearsal = courier.rehearse(courier.walk, ATLAS)
    return {
        "arrived": sim.now(),
        "ping": (await courier.receive(Ping)).message.hops,
        "mass": parcel.mass + Size.BIG.parcel().mass,
        "made": Robot.made + sum(SEEN),
        "night": courier.shift is Shift.NIGHT,
        "battery": rehearsal.actor.battery,
        "shared": rehearsal.value,
        "sums": fibonacci(10) + Route().length + len(Leg(Metres(1)).stops),
        "dispatched": legs_of(Spot(1)) - legs_of(2),
        "registered": [Lazy, Eager] == Policy.known[::-1],
        "subclasses": [Trot.__name__, "Walk"] == [c.__name__ for c in Gait.__subclasses__()][::-1],
        "skill": Skill.FLY in courier.skill and not Skill.NONE,
        "ordered": Boxed(1) < Boxed(2),
        "fresh_notes": Parcel().notes is not Parcel().notes,
        "hints": typing.get_type_hints(Leg)["mode"] == Literal["fast", "slow"],
        "required": dataclasses.fields(Leg)[0].default is dataclasses.MISSING,
        "needs_shift": refuses(TypeError, Robot),
        "frozen": refuses(AttributeError, setattr, parcel, "due", 1),
        "checked": refuses(ValueError, Parcel, Size.SMALL, ["note"] * 6),
        "keyword_only": refuses(TypeError, Express, Size.SMALL, [], None, 4),
    }
