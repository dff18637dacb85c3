"""Patrol aircraft watch the Bering Sea by radar, and inspect each ship that their fuel allows.

    actorsim run examples/patrol.py --log patrol.jsonl --view patrol.html

It needs the `geo` extra. Positions are (latitude, longitude), lengths are in metres, times in
seconds, and fuel in kilograms. The tracks and the closed fishing ground lie across the date line.
"""

from math import nan
from statistics import fmean

import actorsim as sim
from actorsim import it

HOUR = 3600
BASE = (51.9, -176.6)
TRACKS: list[list[tuple[float, float]]] = [
    [(55, 178), (58, 176), (58, 179)],
    [(55, -178), (58.5, -179), (57, -175)],
]
CLOSED_GROUND = [(55.5, 177), (58, 177), (58, -177), (55.5, -177)]
RADAR, EYESIGHT, CRUISE = 130_000, 2_000, 140
TANK, RESERVE, BURN = 9_000, 1_000, 0.5


class Ship(sim.Actor):
    claimed: bool = False
    inspected: bool = False


class Aircraft(sim.Actor):
    fuel: float = sim.linear(default=TANK, minimum=0, record=True)


async def sail(ship: Ship, port: tuple[float, float]) -> None:
    await ship.move(port, speed=ship.rng.uniform(5, 8))
    ship.stop()


async def fly(aircraft: Aircraft, *waypoints: tuple[float, float]) -> None:
    with aircraft.changing(fuel=-BURN):
        await aircraft.move(*waypoints, speed=CRUISE)


async def inspect(aircraft: Aircraft, ship: Ship) -> None:
    """Intercept the ship, and circle over it for ten minutes."""
    with aircraft.changing(fuel=-BURN):
        await sim.chase(aircraft, ship, speed=CRUISE, within=EYESIGHT)
        with sim.attached(aircraft, to=ship):
            await sim.sleep(600)
    ship.inspected = True


async def and_home(aircraft: Aircraft, goal: Ship | tuple[float, float]) -> None:
    await (inspect(aircraft, goal) if isinstance(goal, Ship) else fly(aircraft, goal))
    await fly(aircraft, BASE)


def has_fuel_for(aircraft: Aircraft, goal: Ship | tuple[float, float]) -> bool:
    return aircraft.rehearse(and_home, goal).actor.fuel >= RESERVE


async def sortie(aircraft: Aircraft, track: list[tuple[float, float]]) -> None:
    """Fly the track, turning aside for each new contact on the closed ground, and then go home."""
    contacts = Ship.where(~it.claimed).inside(CLOSED_GROUND).within(RADAR, of=aircraft)
    ahead = list(track)
    with contacts.watch() as radar:
        while ahead and has_fuel_for(aircraft, ahead[0]):
            which, change = await sim.first(fly(aircraft, ahead[0]), radar.get())
            if which == 0:
                del ahead[0]
            elif change.entered and change.actor in contacts:
                await consider(aircraft, change.actor)
    await fly(aircraft, BASE)


async def consider(aircraft: Aircraft, ship: Ship) -> None:
    if not has_fuel_for(aircraft, ship):
        tell(f"{aircraft.name} has too little fuel for {ship.name}")
        return
    tell(f"{aircraft.name} turns for {ship.name}, {sim.distance(aircraft, ship) / 1000:.0f} km off")
    ship.claimed = True
    await inspect(aircraft, ship)


async def patrol(aircraft: Aircraft, track: list[tuple[float, float]], sorties: int) -> list[float]:
    """Give the fuel that was left at each landing."""
    left = []
    for _ in range(sorties):
        await sortie(aircraft, track)
        tell(f"{aircraft.name} lands with {aircraft.fuel:,.0f} kg")
        left.append(aircraft.fuel)
        await sim.sleep(3 * HOUR)
        aircraft.fuel = TANK
    return left


def tell(news: str) -> None:
    print(f"{sim.now() / HOUR:5.2f} h  {news}")


async def main(ships: int = 12, sorties: int = 3) -> dict[str, float]:
    sim.space(sim.Earth())
    sim.stage().places = {"base": BASE}
    sea = sim.rng("sea")
    fleet = []
    for number in range(1, ships + 1):
        ends = [(sea.uniform(55, 59), sea.uniform(174, 178)), (sea.uniform(55, 59), -170)]
        fleet.append(Ship(name=f"ship-{number}", position=ends[0]))
        fleet[-1].start(sail, ends[1])
    sim.milestone("inspection", Ship.where(it.inspected))
    duties = [
        Aircraft(name=f"aircraft-{number}", position=BASE).start(patrol, track, sorties)
        for number, track in enumerate(TRACKS, 1)
    ]
    landings = [fuel for left in await sim.all_of(*duties) for fuel in left]
    return {
        "inspected": sum(ship.inspected for ship in fleet),
        "least_fuel": min(landings, default=nan),
        "mean_fuel": fmean(landings) if landings else nan,
    }
