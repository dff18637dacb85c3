"""Models of stores, containers and races, in SimPy."""

import simpy

from benchmarks import common
from benchmarks.common import draws, sized


def line(scale: float) -> float:
    env = simpy.Environment()

    def source(first):
        for part in range(sized(common.PARTS, scale)):
            yield first.put(part)

    def machine(before, after, chance):
        while True:
            part = yield before.get()
            yield env.timeout(chance.expovariate(1))
            yield after.put(part)

    buffers = [simpy.Store(env, common.BUFFER) for _ in range(common.STAGES)] + [simpy.Store(env)]
    env.process(source(buffers[0]))
    for number in range(common.STAGES):
        env.process(machine(buffers[number], buffers[number + 1], draws(f"machine {number}")))
    env.run()
    return env.now


def call_centre(scale: float) -> float:
    env, chance, waits = simpy.Environment(), draws(), []
    clerks = simpy.Store(env)
    clerks.items.extend(range(common.CLERKS))

    def caller(patience, talk):
        arrived = env.now
        with clerks.get() as request:
            result = yield request | env.timeout(patience)
        if request in result:
            waits.append(env.now - arrived)
            yield env.timeout(talk)
            yield clerks.put(result[request])

    def arrivals():
        for _ in range(sized(common.CALLS, scale)):
            yield env.timeout(chance.expovariate(common.CLERKS))
            env.process(caller(chance.expovariate(1), chance.expovariate(1)))

    env.process(arrivals())
    env.run()
    return len(waits) + sum(waits)


def depot(scale: float) -> float:
    env, sold = simpy.Environment(), [0.0]
    tank = simpy.Container(env, 1000, 500)

    def pump(chance):
        while True:
            litres = chance.uniform(20, 60)
            yield tank.get(litres)
            sold[0] += litres
            yield env.timeout(chance.expovariate(1))

    def tanker():
        while True:
            yield env.timeout(5)
            yield tank.put(400)

    env.process(tanker())
    for name in ("north", "south"):
        env.process(pump(draws(name)))
    env.run(sized(common.DEPOT_TIME, scale) + 0.5)
    return sold[0]


def assembly(scale: float) -> float:
    env, chance, stays = simpy.Environment(), draws(), []
    stations = [simpy.Resource(env) for _ in range(3)]

    def use(station, time):
        with station.request() as request:
            yield request
            yield env.timeout(time)

    def job(times):
        arrived = env.now
        yield env.all_of([env.process(use(*pair)) for pair in zip(stations, times, strict=True)])
        stays.append(env.now - arrived)

    def arrivals():
        for _ in range(sized(common.JOBS, scale)):
            yield env.timeout(chance.expovariate(0.8))
            env.process(job([chance.expovariate(1) for _ in stations]))

    env.process(arrivals())
    env.run()
    return sum(stays) / len(stays)
