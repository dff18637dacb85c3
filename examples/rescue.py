"""Scouts sweep a valley for survivors, and the rescuer that would get there first goes.

    actorsim run examples/rescue.py --log rescue.jsonl --view rescue.html

Distances are in kilometres, times in minutes, and charge in per cent.
"""

from itertools import cycle
from math import inf, nan
from statistics import fmean

import actorsim as sim
from actorsim import it

WIDTH, HEIGHT, SIGHT, RADIO_RANGE = 60, 40, 4, 50
CAMP = (30, -5)
PADS = {"west": (-4, 14), "north": (20, 45), "ridge": (52, 44), "east": (64, 10)}
DRAIN, RECHARGE, RESERVE = 1.1, 3.0, 10


class Survivor(sim.Actor):
    missing: bool = True


class Scout(sim.Actor):
    speed: float = 1.5


class Rescuer(sim.Actor):
    pad: str
    speed: float
    charge: float = sim.linear(default=100, minimum=0, maximum=100, record=True)
    busy: bool = False


class Found(sim.Message):
    survivor: Survivor


class Offer(sim.Message):
    rescuer: Rescuer
    survivor: Survivor
    arrival: float


async def search(scout: Scout, left: int, right: int) -> None:
    """Sweep a strip of the valley, up and down, with an eye out all the way."""
    lookout = scout.start(look_out)
    ends = [0, HEIGHT]
    for x in range(left + 2, right + 3, 5):
        await scout.move(*[(x, y) for y in ends], speed=scout.speed)
        ends.reverse()
    await scout.move(CAMP, speed=scout.speed)
    lookout.cancel()


async def look_out(scout: Scout) -> None:
    """Call for help at the very moment that a survivor comes into sight."""
    in_sight = Survivor.where(it.missing).within(SIGHT, of=scout)
    while True:
        survivor = await in_sight.until_any()
        # Another scout may have called out in the same instant.
        if survivor.missing:
            survivor.missing = False
            tell(f"{scout.name} finds {survivor.name}")
            scout.start(call_for_help, survivor)


async def call_for_help(scout: Scout, survivor: Survivor) -> None:
    """Broadcast to the rescuers in range that have enough charge. The earliest offer wins."""
    able = Rescuer.where(~it.busy, it.charge > 50).within(RADIO_RANGE, of=scout)
    found_at = sim.now()
    while sim.now() < found_at + 600:
        asked = scout.send(Found(survivor), to=able, delay=0.5)
        offers = []
        for _ in range(asked):
            mail = await scout.receive(Offer, when=lambda offer: offer.survivor == survivor)
            offers.append(mail.message)
        offers = [offer for offer in offers if offer.arrival < inf and not offer.rescuer.busy]
        if offers:
            best = min(offers, key=lambda offer: offer.arrival)
            best.rescuer.busy = True
            tell(f"{best.rescuer.name} goes for {survivor.name} (offers: {len(offers)})")
            arrival = await best.rescuer.start(rescue, survivor)
            sim.stage().waits.append(arrival - found_at)
            return
        await sim.sleep(10)
    tell(f"no rescuer can reach {survivor.name}")


async def answer_calls(rescuer: Rescuer) -> None:
    """Rehearse the whole flight for each call: when would it arrive, and would its charge last?"""
    while True:
        mail = await rescuer.receive(Found)
        survivor = mail.message.survivor
        plan = rescuer.rehearse(rescue, survivor)
        arrival = plan.value if plan.actor.charge > RESERVE else inf
        rescuer.send(Offer(rescuer, survivor, arrival), to=mail.sender, delay=0.5)


async def rescue(rescuer: Rescuer, survivor: Survivor) -> float:
    """Fly the mission, for real or in rehearsal, and say when the survivor was reached."""
    x, y = survivor.position
    rescuer.knowledge["survivor"] = survivor
    lines = [f"Go {x} {y}", "Winch", "Go camp", "Wait 2", f"Go {rescuer.pad}", "Set busy no"]
    with rescuer.changing(charge=-DRAIN):
        await sim.Script(lines, instructions=instructions).run(rescuer)
    return float(rescuer.knowledge["arrival"])


instructions = sim.Instructions.standard()


@instructions.add("Winch")
async def winch(rescuer: Rescuer) -> None:
    """Lower the line, and hover until the survivor is aboard."""
    rescuer.knowledge["arrival"] = sim.now()
    rescuer.knowledge["survivor"].start(climb_aboard, rescuer)
    await sim.expect("Aboard")


async def climb_aboard(survivor: Survivor, rescuer: Rescuer) -> None:
    await sim.sleep(survivor.rng.uniform(2, 5))
    tell(f"{survivor.name} is aboard {rescuer.name}, which has {rescuer.charge:.0f}% left")
    sim.emit(rescuer, "Aboard")
    with sim.attached(survivor, to=rescuer):
        await sim.until_within(survivor, 0, of=CAMP)


async def recharge(rescuer: Rescuer) -> None:
    while True:
        with rescuer.changing(charge=RECHARGE):
            await rescuer.until(it.busy)
        await rescuer.until(~it.busy)


def tell(news: str) -> None:
    if not sim.rehearsing():
        print(f"{sim.now():6.1f}  {news}")


async def main(scouts: int = 3, rescuers: int = 4, survivors: int = 6) -> dict[str, float]:
    sim.stage().places = {"camp": CAMP, **PADS}
    sim.stage().waits = []
    luck = sim.rng("valley")
    for number in range(1, survivors + 1):
        spot = (round(luck.uniform(0, WIDTH), 1), round(luck.uniform(0, HEIGHT), 1))
        Survivor(name=f"survivor-{number}", position=spot)
    duties = []
    for number, pad in zip(range(1, rescuers + 1), cycle(PADS)):
        speed = round(luck.uniform(2, 3), 1)
        rescuer = Rescuer(name=f"rescuer-{number}", pad=pad, position=PADS[pad], speed=speed)
        duties += [rescuer.start(answer_calls), rescuer.start(recharge)]
    for strip in range(scouts):
        scout = Scout(name=f"scout-{strip + 1}", position=CAMP)
        scout.start(search, WIDTH * strip // scouts, WIDTH * (strip + 1) // scouts)
    await sim.idle()
    for duty in duties:
        duty.cancel()
    waits = sim.stage().waits
    return {
        "found": Survivor.where(~it.missing).count(),
        "rescued": len(waits),
        "mean_wait": fmean(waits) if waits else nan,
        "longest_wait": max(waits, default=nan),
    }
