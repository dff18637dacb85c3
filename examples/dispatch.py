"""Delivery drones that share a charger, and three ways to choose which drone takes an order.

    actorsim experiment examples/dispatch.py --sweep policy=nearest,rehearse
    actorsim run examples/dispatch.py --set policy=foresee

"nearest" looks at where the drones are, and passes over those that are busy or recharging.
"rehearse" tries the order on each drone, after all that it has still to do, and picks the one that
would deliver it soonest. "foresee" tries each choice on the whole town, with every drone at work
and new orders coming in, and picks the one that leaves the least waiting in all.

Times are in minutes, distances in kilometres, and batteries in per cent.
"""

from typing import Literal, NamedTuple

import actorsim as sim
from actorsim import it

Point = tuple[float, float]

DEPOT: Point = (0, 0)
TOWN = 4.0  # Orders lie within this distance east, west, north and south of the depot.
SPEED = 1.0
DRAIN = 2.5  # per minute of flight
CHARGE = 10.0  # per minute on the charger
RESERVE = 5.0
TOP_UP = 45.0  # A drone with no orders recharges if it has less than this.


class Order(NamedTuple):
    pickup: Point
    dropoff: Point
    placed: float


class Drone(sim.Actor):
    """How far it has got is all in its attributes, and none of it in a behaviour's locals.

    A rehearsal's clone has the attributes of this instant and no behaviours. So `finish_orders`
    can be started on a clone of a drone that is in mid-flight, and carries on from there.
    """

    battery: float = sim.linear(default=100, minimum=0, maximum=100, record=True)
    orders: tuple[Order, ...] = ()
    loaded: bool = False
    recharging: bool = False

    async def work(self) -> None:
        while True:
            await self.until(it.orders != ())
            await self.finish_orders()
            if self.battery < TOP_UP:
                await self.recharge()

    async def finish_orders(self) -> None:
        while self.orders:
            order = self.orders[0]
            if not self.loaded:
                if self.recharging or self.battery < self.battery_for(order):
                    await self.recharge()
                await self.fly(order.pickup)
                self.loaded = True
            await self.fly(order.dropoff)
            self.loaded = False
            self.orders = self.orders[1:]
            sim.stage().delivery.add(sim.now() - order.placed)

    def battery_for(self, order: Order) -> float:
        """Enough to deliver it, and then to reach the charger."""
        way = sim.distance(self, order.pickup) + sim.distance(order.pickup, order.dropoff)
        return RESERVE + DRAIN * (way + sim.distance(order.dropoff, DEPOT)) / SPEED

    async def fly(self, place: Point) -> None:
        with self.changing(battery=-DRAIN):
            await self.move(place, speed=SPEED)

    async def recharge(self) -> None:
        self.recharging = True
        await self.fly(DEPOT)
        # In a rehearsal the other drones do nothing, so one that holds the charger would never
        # let go. The clone is told to expect a wait instead.
        async with sim.stage().charger.hold(planning_time=self.expected_wait()):
            with self.changing(battery=CHARGE):
                await self.until(it.battery >= 100)
        self.recharging = False

    def expected_wait(self) -> float:
        """The time to fill the other drones that are bound for the charger, or on it."""
        ahead = [drone for drone in Drone.where(it.recharging) if drone != self]
        return sum(100 - drone.battery for drone in ahead) / CHARGE


async def take_on(drone: Drone, order: Order) -> None:
    """What the dispatcher tries out: the drone's remaining orders, and then this one."""
    drone.orders += (order,)
    await drone.finish_orders()


def nearest(fleet: list[Drone], order: Order) -> Drone:
    """The nearest of the drones with the fewest orders, if possible one that is not charging."""
    return min(fleet, key=lambda d: (len(d.orders), d.recharging, sim.distance(d, order.pickup)))


def soonest(fleet: list[Drone], order: Order) -> Drone:
    return min(fleet, key=lambda drone: drone.rehearse(take_on, order).elapsed)


async def least_waiting(fleet: list[Drone], order: Order) -> Drone:
    def waiting() -> float:
        delivered: sim.Tally = sim.stage().delivery
        so_far = sum(sim.now() - each.placed for drone in fleet for each in drone.orders)
        return so_far + (delivered.count and delivered.count * delivered.mean)

    usual = nearest(fleet, order)
    return await sim.choose(fleet, cost=waiting, horizon=40, samples=12, default=usual)


async def main(
    policy: Literal["nearest", "rehearse", "foresee"] = "rehearse",
    drones: int = 5,
    orders: int = 200,
    orders_per_hour: float = 18,
) -> None:
    sim.stage().charger = sim.Resource(name="charger")
    sim.stage().delivery = sim.Tally("delivery", quantiles=[0.9])
    sim.stage().places = {"depot": DEPOT}
    fleet = [Drone(position=DEPOT) for _ in range(drones)]
    for drone in fleet:
        drone.start(drone.work)

    rule = nearest if policy == "nearest" else soonest
    # A stream of their own gives every policy the same orders for the same seed.
    demand = sim.rng("orders")

    def somewhere() -> Point:
        return demand.uniform(-TOWN, TOWN), demand.uniform(-TOWN, TOWN)

    for _ in range(orders):
        await sim.sleep(demand.expovariate(orders_per_hour / 60))
        order = Order(somewhere(), somewhere(), sim.now())
        chosen = await least_waiting(fleet, order) if policy == "foresee" else rule(fleet, order)
        chosen.orders += (order,)
    await sim.idle()


if __name__ == "__main__":
    results = sim.experiment(main, sweep={"policy": ["nearest", "rehearse"]})
    print(results.summary("delivery.mean", "delivery.p90", "charger.wait.mean"))
