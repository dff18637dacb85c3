"""The workloads, in actorsim. Each takes a scale, and returns an answer to compare."""

import math

import actorsim as sim
from actorsim import it
from benchmarks import common
from benchmarks.common import sized, stopwatch
from benchmarks.with_others import hold_on_asyncio


def hold(scale: float, tasks: int = 1_000, length: int = 1) -> float:
    tasks = sized(tasks, scale)
    naps = sized(common.EVENTS * length, scale) // tasks

    async def sleeper(chance):
        for _ in range(naps):
            await sim.sleep(chance.expovariate(1))

    async def model():
        for _ in range(tasks):
            sim.spawn(sleeper, sim.rng())
        await sim.idle()

    return sim.run(model).now


def queue(scale: float) -> float:
    waits = []

    async def customer(server, work):
        arrived = sim.now()
        async with server.hold():
            waits.append(sim.now() - arrived)
            await sim.sleep(work)

    async def model():
        server, chance = sim.Resource(), sim.rng()
        for _ in range(sized(common.CUSTOMERS, scale)):
            await sim.sleep(chance.expovariate(common.LOAD))
            sim.spawn(customer, server, chance.expovariate(1))
        await sim.idle()

    sim.run(model)
    return sum(waits) / len(waits)


async def clinic_day():
    rooms = {name: sim.Resource(size, name=name) for name, size in common.ROOMS.items()}
    stays = {name: sim.Tally(name) for name in ("injured", "treated", "examined")}

    async def visit(room, law, *parameters):
        async with rooms[room].hold():
            await sim.sleep(getattr(sim.rng(room), law)(*parameters))

    async def patient():
        arrived = sim.now()
        await visit("triage", "expovariate", 1 / 3)
        if sim.rng("injury").random() < common.INJURED:
            await visit("trauma", "expovariate", 1 / 90)
            await visit("theatre", "lognormvariate", 3.4, 0.07)
            stays["injured"].add(sim.now() - arrived)
            return
        await visit("desk", "lognormvariate", 1.6, 0.28)
        await visit("exam", "normalvariate", 16, 1.7)
        if sim.rng("referral").random() < common.REFERRED:
            await visit("cubicle", "lognormvariate", 2.6, 0.1)
            stays["treated"].add(sim.now() - arrived)
        else:
            stays["examined"].add(sim.now() - arrived)

    while True:
        await sim.sleep(sim.rng("arrivals").expovariate(common.ARRIVAL_RATE))
        sim.spawn(patient)


def clinic(scale: float) -> float:
    total = 0.0
    for seed in range(sized(common.CLINIC_DAYS, scale)):
        metrics = sim.run(clinic_day, seed=seed, until=common.OPENING_TIME).metrics
        total += sum(metrics[f"{name}.wait.mean"] for name in common.ROOMS)
        total += sum(metrics[f"{name}.mean"] for name in ("injured", "treated", "examined"))
    return total


class Ball(sim.Message):
    hits: int


def ping_pong(scale: float, log: str | None = None, length: int = 1) -> float:
    pairs = sized(common.PAIRS, scale)
    rallies = length * common.MESSAGES // common.PAIRS

    async def play(player, partner, chance):
        while True:
            hits = (await player.receive(Ball)).message.hits
            if hits < rallies:
                player.send(Ball(hits + 1), to=partner, delay=chance.random())

    async def model():
        chance = sim.rng()
        for _ in range(pairs):
            a, b = sim.Actor(), sim.Actor()
            a.start(play, b, chance)
            b.start(play, a, chance)
            a.send(Ball(1), to=b, delay=chance.random())
        await sim.idle()

    return sim.run(model, log=log).now


def plain_asyncio(scale: float) -> float:
    return sim.run(hold_on_asyncio, params={"scale": scale}).value


class Member(sim.Actor):
    team: int
    battery: float


class Call(sim.Message):
    number: int


async def listen(actor, heard):
    while True:
        mail = await actor.receive(Call)
        heard[0] += mail.message.number


def broadcast(scale: float, crowd: int = common.CROWD, sends: int = common.BROADCASTS) -> int:
    count, heard = sized(crowd, scale), [0]
    teams = max(1, count // common.TEAM)

    async def model():
        chance, caller = sim.rng(), sim.Actor()
        members = [Member(team=n % teams, battery=chance.uniform(0, 100)) for n in range(count)]
        for member in members:
            member.start(listen, heard)
        await sim.sleep(1)
        with stopwatch():
            for number in range(sized(sends, scale)):
                team = Member.where(it.team == chance.randrange(teams), it.battery > 20)
                caller.send(Call(number), to=team)
                chance.choice(members).team = chance.randrange(teams)
                await sim.sleep(1)

    sim.run(model)
    return heard[0]


def swarm(scale: float) -> int:
    count, heard = sized(common.SWARM, scale), [0]
    side = common.swarm_side(count)

    async def fly(bird, number, chance):
        while True:
            heading = chance.uniform(0, math.tau)
            with bird.moving((math.cos(heading), math.sin(heading))):
                await sim.sleep(chance.expovariate(1))
            bird.send(Call(number), to=sim.Actor.where().within(common.RANGE, of=bird))

    async def model():
        chance = sim.rng()
        for number in range(count):
            bird = sim.Actor(position=(chance.uniform(0, side), chance.uniform(0, side)))
            bird.start(fly, number, chance)
            bird.start(listen, heard)
        await sim.sleep(0)
        with stopwatch():
            await sim.sleep(common.SWARM_TIME)

    sim.run(model)
    return heard[0]


class Plane(sim.Actor):
    speed: float = 2
    burn: float = 1.5
    fuel: float = sim.linear(default=120)


async def fly(plane, *waypoints):
    with plane.changing(fuel=-plane.burn):
        await plane.move(*waypoints, speed=plane.speed)


def rehearse(scale: float, others: int = 0, history: int = 0, length: int = 1) -> float:
    async def model():
        plane = Plane(position=(0, 0))
        for _ in range(round(others * scale)):
            Plane(position=(1, 1)).start(fly, (1e9, 0))
        for _ in range(round(history * scale)):
            await fly(plane, (1, 0), (0, 0))
        plane.fuel = 120
        await sim.sleep(0)
        with stopwatch():
            for _ in range(sized(common.REHEARSALS * length, scale)):
                fuel = plane.rehearse(fly, *common.WAYPOINTS).actor.fuel
        return fuel

    return sim.run(model).value


class Taxi(sim.Actor):
    is_free: bool = True

    async def drive(self, goal, time):
        await sim.sleep(time)
        self.position, self.is_free = goal, True


def taxis(scale: float) -> float:
    fleet = sized(common.TAXIS, scale)

    async def model():
        chance, empty = sim.rng(), 0.0

        def somewhere():
            return chance.uniform(0, common.CITY), chance.uniform(0, common.CITY)

        for _ in range(fleet):
            Taxi(position=somewhere())
        for _ in range(sized(common.FARES, scale)):
            await sim.sleep(chance.expovariate(1))
            caller = somewhere()
            if taxi := Taxi.where(it.is_free).nearest(caller):
                empty += sim.distance(taxi, caller)
                taxi.is_free = False
                taxi.start(taxi.drive, somewhere(), chance.expovariate(1 / (common.RIDE * fleet)))
        await sim.idle()
        return empty

    return sim.run(model).value
