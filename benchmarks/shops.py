"""Models of stores, containers and races, in actorsim."""

import actorsim as sim
from benchmarks import common
from benchmarks.common import sized


def line(scale: float) -> float:
    async def source(first):
        for part in range(sized(common.PARTS, scale)):
            await first.put(part)

    async def machine(before, after, chance):
        while True:
            part = await before.get()
            await sim.sleep(chance.expovariate(1))
            await after.put(part)

    async def model():
        buffers = [sim.Store(common.BUFFER) for _ in range(common.STAGES)] + [sim.Store()]
        sim.spawn(source, buffers[0])
        for number in range(common.STAGES):
            sim.spawn(machine, buffers[number], buffers[number + 1], sim.rng(f"machine {number}"))
        await sim.idle()

    return sim.run(model).now


def call_centre(scale: float) -> float:
    waits = []

    async def caller(clerks, patience, talk):
        arrived = sim.now()
        winner, clerk = await sim.first(clerks.get(), sim.sleep(patience))
        if winner == 0:
            waits.append(sim.now() - arrived)
            await sim.sleep(talk)
            await clerks.put(clerk)

    async def model():
        clerks, chance = sim.Store(items=range(common.CLERKS)), sim.rng()
        for _ in range(sized(common.CALLS, scale)):
            await sim.sleep(chance.expovariate(common.CLERKS))
            sim.spawn(caller, clerks, chance.expovariate(1), chance.expovariate(1))
        await sim.idle()

    sim.run(model)
    return len(waits) + sum(waits)


def depot(scale: float) -> float:
    sold = [0.0]

    async def pump(tank, chance):
        while True:
            litres = chance.uniform(20, 60)
            await tank.get(litres)
            sold[0] += litres
            await sim.sleep(chance.expovariate(1))

    async def tanker(tank):
        while True:
            await sim.sleep(5)
            await tank.put(400)

    async def model():
        tank = sim.Container(500, 1000)
        sim.spawn(tanker, tank)
        for name in ("north", "south"):
            sim.spawn(pump, tank, sim.rng(name))
        await sim.sleep(sized(common.DEPOT_TIME, scale) + 0.5)

    sim.run(model)
    return sold[0]


def assembly(scale: float) -> float:
    stays = []

    async def job(stations, times):
        arrived = sim.now()
        await sim.all_of(*[one.use(time) for one, time in zip(stations, times, strict=True)])
        stays.append(sim.now() - arrived)

    async def model():
        stations, chance = [sim.Resource() for _ in range(3)], sim.rng()
        for _ in range(sized(common.JOBS, scale)):
            await sim.sleep(chance.expovariate(0.8))
            sim.spawn(job, stations, [chance.expovariate(1) for _ in stations])
        await sim.idle()

    sim.run(model)
    return sum(stays) / len(stays)
