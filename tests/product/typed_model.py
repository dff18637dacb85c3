"""Read by mypy, never run. Each marked line must get that error, and no other line any."""

from functools import partial
from typing import assert_type

import actorsim as sim


class Found(sim.Message):
    x: float


class Plane(sim.Actor):
    speed: float
    fuel: float = sim.linear(default=100)
    role: str = sim.attribute(default="scout", record=True)

    async def circle(self, laps: int) -> str:
        return self.role * laps


class Ship(sim.Actor):
    pass


async def fly(plane: Plane, distance: float) -> float:
    return distance / plane.speed


async def blow(strength: float) -> int:
    return round(strength)


def attributes() -> None:
    plane = Plane(speed=2, fuel=50, name="one", position=(0, 0))
    assert_type(plane.fuel, float)
    plane.role = "rescuer"
    plane.role = 3  # error: assignment
    plane.fuel = "full"  # error: assignment
    print(plane.sped)  # error: attr-defined
    plane.sped = 3  # error: attr-defined
    Plane(speed="fast")  # error: arg-type
    Plane(speed=2, fule=50)  # error: call-arg
    Plane()  # error: call-arg


async def behaviours(plane: Plane, ship: Ship) -> None:
    assert_type(await plane.start(fly, 10), float)
    assert_type(await plane.start(plane.circle, 2), str)
    assert_type(await plane.start(partial(fly, distance=10)), float)
    plane.start(fly, "far")  # error: call-overload
    plane.start(fly)  # error: call-overload
    ship.start(fly, 10)  # error: call-overload

    assert_type(await plane.start(fly, distance=10), float)
    plane.start(fly, distanse=10)  # error: call-overload
    assert_type(await sim.spawn(blow, strength=3), int)
    assert_type(await sim.spawn(blow, 3, name="wind"), int)
    sim.spawn(blow, "hard")  # error: arg-type

    rehearsal = plane.rehearse(fly, 10, horizon=5)
    assert_type(rehearsal.actor, Plane)
    assert_type(rehearsal.value, float)
    assert_type(plane.rehearse(fly, distance=10).value, float)
    plane.rehearse(fly, "far")  # error: arg-type


def points(plane: Plane) -> tuple[tuple[float, float], tuple[float, float, float]]:
    plane.position = sim.displacement(plane, (3, 4))
    plane.position = "home"  # error: assignment
    return plane.position, plane.position


async def messages(plane: Plane) -> None:
    plane.send(Found(3), to=Plane.where(sim.it.fuel > 10).within(5, of=plane))
    mail = await plane.receive(Found)
    assert_type(mail.message.x, float)
    mail.message.x = 4  # error: misc
    Found("here")  # error: arg-type
    plane.send("hello")  # error: arg-type


async def planning(plane: Plane, store: sim.Store[int]) -> None:
    assert_type(await store.get(), int)
    assert_type(await store.get(planning_time=1, planning_value=0), int)
    print(await store.get(planning_time=1) + 1)  # error: operator

    mail = await plane.receive(Found, planning_time=1)
    print(mail.message)  # error: union-attr
    if mail is not sim.PLANNING:
        assert_type(mail.message, Found)


def runs() -> None:
    assert_type(sim.run(blow, params={"strength": 3}).value, int)
    sim.run(blow, sead=1)  # error: call-arg
