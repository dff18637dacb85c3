"""The workloads, in SimPy."""

import math
from collections import defaultdict

import simpy

from benchmarks import common
from benchmarks.common import RANGE, draws, sized, stopwatch


def hold(scale: float, tasks: int = 1_000) -> float:
    env, chance, tasks = simpy.Environment(), draws(), sized(tasks, scale)
    naps = sized(common.EVENTS, scale) // tasks

    def sleeper():
        for _ in range(naps):
            yield env.timeout(chance.expovariate(1))

    for _ in range(tasks):
        env.process(sleeper())
    env.run()
    return env.now


def queue(scale: float) -> float:
    env, chance, waits = simpy.Environment(), draws(), []
    server = simpy.Resource(env)

    def customer(work):
        arrived = env.now
        with server.request() as request:
            yield request
            waits.append(env.now - arrived)
            yield env.timeout(work)

    def arrivals():
        for _ in range(sized(common.CUSTOMERS, scale)):
            yield env.timeout(chance.expovariate(common.LOAD))
            env.process(customer(chance.expovariate(1)))

    env.process(arrivals())
    env.run()
    return sum(waits) / len(waits)


def clinic_day(seed: int) -> float:
    env = simpy.Environment()
    rooms = {name: simpy.Resource(env, size) for name, size in common.ROOMS.items()}
    chance = {name: draws(name, seed) for name in common.CHANCES}
    times = defaultdict(list)

    def visit(room, law, *parameters):
        asked = env.now
        with rooms[room].request() as request:
            yield request
            times[room].append(env.now - asked)
            yield env.timeout(getattr(chance[room], law)(*parameters))

    def patient():
        arrived = env.now
        yield from visit("triage", "expovariate", 1 / 3)
        if chance["injury"].random() < common.INJURED:
            yield from visit("trauma", "expovariate", 1 / 90)
            yield from visit("theatre", "lognormvariate", 3.4, 0.07)
            times["injured"].append(env.now - arrived)
            return
        yield from visit("desk", "lognormvariate", 1.6, 0.28)
        yield from visit("exam", "normalvariate", 16, 1.7)
        if chance["referral"].random() < common.REFERRED:
            yield from visit("cubicle", "lognormvariate", 2.6, 0.1)
            times["treated"].append(env.now - arrived)
        else:
            times["examined"].append(env.now - arrived)

    def arrivals():
        while True:
            yield env.timeout(chance["arrivals"].expovariate(common.ARRIVAL_RATE))
            env.process(patient())

    env.process(arrivals())
    env.run(common.OPENING_TIME)
    return sum(sum(each) / len(each) for each in times.values())


def clinic(scale: float) -> float:
    return sum(map(clinic_day, range(sized(common.CLINIC_DAYS, scale))))


def ping_pong(scale: float) -> float:
    env, chance = simpy.Environment(), draws()
    rallies = common.MESSAGES // common.PAIRS

    def send(hits, inbox):
        # A callback, which is cheaper than the usual process for each message.
        env.timeout(chance.random()).callbacks.append(lambda _: inbox.put(hits))

    def play(inbox, partner):
        while True:
            hits = yield inbox.get()
            if hits < rallies:
                send(hits + 1, partner)

    for _ in range(sized(common.PAIRS, scale)):
        a, b = simpy.Store(env), simpy.Store(env)
        env.process(play(a, b))
        env.process(play(b, a))
        send(1, b)
    env.run()
    return env.now


class Listener:
    def __init__(self, env, heard):
        self.inbox = simpy.Store(env)
        env.process(self.listen(heard))

    def listen(self, heard):
        while True:
            number = yield self.inbox.get()
            heard[0] += number


class Member(Listener):
    def __init__(self, env, heard, team, battery):
        super().__init__(env, heard)
        self.team, self.battery = team, battery


def broadcast(scale: float) -> int:
    env, chance, heard = simpy.Environment(), draws(), [0]
    count = sized(common.CROWD, scale)
    teams = max(1, count // common.TEAM)
    members = [Member(env, heard, n % teams, chance.uniform(0, 100)) for n in range(count)]

    def call():
        by_team = defaultdict(dict)
        for member in members:
            by_team[member.team][member] = None
        for number in range(sized(common.BROADCASTS, scale)):
            team = chance.randrange(teams)
            for member in [m for m in by_team[team] if m.battery > 20]:
                member.inbox.put(number)
            joined, mover = chance.randrange(teams), chance.choice(members)
            del by_team[mover.team][mover]
            by_team[joined][mover] = None
            mover.team = joined
            yield env.timeout(1)

    env.run(1)
    with stopwatch():
        env.run(env.process(call()))
    return heard[0]


class Bird(Listener):
    def __init__(self, env, heard, x, y):
        super().__init__(env, heard)
        self.x, self.y, self.vx, self.vy, self.since = x, y, 0.0, 0.0, 0.0


def swarm(scale: float) -> int:
    env, chance, heard = simpy.Environment(), draws(), [0]
    count = sized(common.SWARM, scale)
    side = common.swarm_side(count)
    # The grid is filled once, with cells wide enough for how far anyone can fly in this run.
    grid, width = defaultdict(list), RANGE + common.SWARM_TIME

    def fly(bird, number):
        while True:
            heading = chance.uniform(0, math.tau)
            bird.vx, bird.vy = math.cos(heading), math.sin(heading)
            yield env.timeout(chance.expovariate(1))
            now = env.now
            bird.x = x = bird.x + bird.vx * (now - bird.since)
            bird.y = y = bird.y + bird.vy * (now - bird.since)
            bird.since = now
            i, j = x // width, y // width
            among = [b for u in (-1, 0, 1) for v in (-1, 0, 1) for b in grid[i + u, j + v]]
            for other in [
                b
                for b in among
                if math.hypot(b.x + b.vx * (now - b.since) - x, b.y + b.vy * (now - b.since) - y)
                <= RANGE
                and b is not bird
            ]:
                other.inbox.put(number)

    for number in range(count):
        bird = Bird(env, heard, chance.uniform(0, side), chance.uniform(0, side))
        grid[bird.x // width, bird.y // width].append(bird)
        env.process(fly(bird, number))
    env.run(1e-300)
    with stopwatch():
        env.run(common.SWARM_TIME)
    return heard[0]
