"""Robots fetch orders from the racks of a warehouse. How many robots are worth having?

    actorsim experiment examples/warehouse.py --sweep robots=10,30,50,70 --replications 3

The aisles are one robot wide, so each robot that is added gets in the way of the rest, and
all share six packing stations. There is always more work than they can do. Times are in seconds,
distances in metres, and batteries in per cent.
"""

from typing import NamedTuple

import actorsim as sim

# P is a packing station, C a charger, s a spot beside a shelf, and # a rack.
PLAN = [
    "#......P........P........P......#",
    "C...............................C",
    "#.##s##s##s##s##s##s##s##s##s##.#",
    "C.##s##s##s##s##s##s##s##s##s##.C",
    "#.##s##s##s##s##s##s##s##s##s##.#",
    "C.##s##s##s##s##s##s##s##s##s##.C",
    "#...............................#",
    "C.##s##s##s##s##s##s##s##s##s##.C",
    "#.##s##s##s##s##s##s##s##s##s##.#",
    "C.##s##s##s##s##s##s##s##s##s##.C",
    "#.##s##s##s##s##s##s##s##s##s##.#",
    "C...............................C",
    "#......P........P........P......#",
]
FLOOR = sim.Map.from_grid(PLAN, free=".sPC")
SHELVES, PACKING, CHARGERS = (
    [(x, y) for y, row in enumerate(PLAN) for x, cell in enumerate(row) if cell == kind]
    for kind in "sPC"
)

SPEED = 1.2
PICKING, UNLOADING = 6, 3
DRAIN, CHARGE = 0.05, 1.0  # per second
RESERVE = 20
CHOICE = 3  # How many orders are open at a time.


class Order(NamedTuple):
    shelf: tuple[int, int]
    packing: tuple[int, int]
    opened: float


class Robot(sim.Actor):
    battery: float = sim.linear(default=100, rate=-DRAIN, minimum=0, maximum=100, record=True)

    async def work(self) -> None:
        stage = sim.stage()
        while True:
            if self.battery < RESERVE:
                await self.recharge()
            order = min(stage.orders, key=lambda order: self.time_to(order.shelf))
            stage.orders.remove(order)
            stage.orders.append(new_order())
            await self.go(order.shelf, PICKING)
            await sim.sleep(PICKING)
            await self.go(order.packing, UNLOADING)
            await sim.sleep(UNLOADING)
            stage.packed.add(sim.now() - order.opened)

    async def recharge(self) -> None:
        chargers = sim.stage().chargers
        async with sim.hold_any(*chargers) as charger:
            await self.go(chargers[charger])
            sim.stage().battery_left.add(self.battery)
            with self.changing(battery=CHARGE):
                await self.until(sim.it.battery >= 100)

    def time_to(self, shelf: tuple[int, int]) -> float:
        """A rehearsal knows what all the others have booked, so this is the true time."""
        return self.rehearse(self.go, shelf, PICKING).elapsed

    async def go(self, place: tuple[int, int], stay: float | None = None) -> None:
        """By saying how long it will stay, a robot lets others book the place after it."""
        await sim.stage().map.go(self, place, speed=SPEED, stay=stay)


def new_order() -> Order:
    chance = sim.rng("orders")
    return Order(chance.choice(SHELVES), chance.choice(PACKING), sim.now())


async def main(robots: int = 50, duration: float = 900) -> dict[str, float]:
    stage = sim.stage()
    stage.map = sim.Traffic(FLOOR, name="aisles")
    stage.chargers = {sim.Resource(): point for point in CHARGERS}
    stage.orders = [new_order() for _ in range(CHOICE)]
    stage.packed = sim.Tally("order_time")
    stage.battery_left = sim.Tally("battery_left")
    for point in sim.rng("start").sample(SHELVES, robots):
        robot = Robot(position=point)
        robot.battery = robot.rng.uniform(RESERVE, 100)
        stage.map.add(robot)
        robot.start(robot.work)
    await sim.sleep(duration)
    return {"orders_per_hour": stage.packed.count * 3600 / duration}
