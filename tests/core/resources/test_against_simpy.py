"""Random queueing networks, written twice, give the same times.

A walk of random length comes before each request. The two order one instant differently: SimPy
hands a freed server on a step later, so that its last holder can ask again and jump the queue.
"""

import random

import pytest
import simpy

import actorsim as sim


def network(seed):
    """Stations of (capacity, preemptive); jobs of (arrival, batch, visits)."""
    chance = random.Random(seed)
    stations = [(chance.randint(1, 3), chance.random() < 0.4) for _ in range(chance.randint(1, 4))]

    def visit():
        patience = chance.choice([None, chance.uniform(0.1, 3)])
        walk, work = chance.random() / 10, chance.random()
        return walk, chance.randrange(len(stations)), chance.randint(0, 2), work, patience

    jobs = [
        (
            chance.uniform(0, 30),
            chance.randint(1, 4),
            [visit() for _ in range(chance.randint(1, 4))],
        )
        for _ in range(60)
    ]
    return stations, jobs


def with_simpy(stations, jobs):
    env, history = simpy.Environment(), {}
    kinds = {False: simpy.PriorityResource, True: simpy.PreemptiveResource}
    servers = [kinds[preemptive](env, capacity) for capacity, preemptive in stations]
    pallets, finished = simpy.Container(env, 12, 12), simpy.Store(env, 2)

    def job(number, arrival, batch, visits):
        yield env.timeout(arrival)
        yield pallets.get(batch)
        for step, (walk, station, priority, work, patience) in enumerate(visits):
            yield env.timeout(walk)
            with servers[station].request(priority) as request:
                try:
                    outcome = "gave up"
                    granted = yield env.any_of([request, env.timeout(patience or 1e6)])
                    if request in granted:
                        yield env.timeout(work)
                        outcome = "served"
                except simpy.Interrupt:
                    outcome = "preempted"
            history[number, step] = (outcome, env.now)
        yield finished.put(number)
        yield pallets.put(batch)

    def packer():
        while True:
            number = yield finished.get()
            history[number, "packed"] = env.now
            yield env.timeout(0.61803)

    for number, spec in enumerate(jobs):
        env.process(job(number, *spec))
    env.process(packer())
    env.run()
    return history


async def with_actorsim(stations, jobs):
    history = {}
    servers = [sim.Resource(*station) for station in stations]
    pallets, finished = sim.Container(12, 12), sim.Store(2)

    async def job(number, arrival, batch, visits):
        await sim.sleep(arrival)
        await pallets.get(batch)
        for step, (walk, station, priority, work, patience) in enumerate(visits):
            await sim.sleep(walk)
            try:
                async with servers[station].hold(priority, patience):
                    await sim.sleep(work)
                outcome = "served"
            except TimeoutError:
                outcome = "gave up"
            except sim.Interrupted:
                outcome = "preempted"
            history[number, step] = (outcome, sim.now())
        await finished.put(number)
        await pallets.put(batch)

    async def packer():
        while True:
            number = await finished.get()
            history[number, "packed"] = sim.now()
            await sim.sleep(0.61803)

    for number, spec in enumerate(jobs):
        sim.spawn(job, number, *spec)
    sim.spawn(packer)
    await sim.idle()
    return history


@pytest.mark.parametrize("seed", range(40))
def test_the_same_network_gives_the_same_times(seed):
    stations, jobs = network(seed)
    expected = with_simpy(stations, jobs)
    assert len(expected) == sum(len(visits) + 1 for _, _, visits in jobs)
    assert sim.run(with_actorsim, params={"stations": stations, "jobs": jobs}).value == expected
