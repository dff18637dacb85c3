"""The models of Mesa's examples, in actorsim, with the same draws and the same figures kept."""

import math
from itertools import count, product
from random import Random

from numpy.random import default_rng

import actorsim as sim
from actorsim import it
from benchmarks import common
from benchmarks.common import SEED, side_of, sized


def chance_as_in_mesa(seed: int = SEED) -> Random:
    chance = sim.rng()
    chance.seed(seed)
    return chance


def shuffled(kind: type[sim.Actor], chance: Random) -> list:
    actors = list(kind.where())
    chance.shuffle(actors)
    return actors


class Household(sim.Actor):
    group: int
    is_content: bool = False

    def look_around(self) -> None:
        groups = [other.group for other in Household.where().within(1.5, of=self)]
        share = groups.count(self.group) / len(groups) if groups else 0
        self.is_content = share >= common.HOMOPHILY


def settle(side: int, seed: int) -> list[int]:
    plots = list(product(range(side), repeat=2))
    content, minority, census = [], [], []

    def survey():
        households = list(Household.where())
        for household in households:
            household.look_around()
        content.append(Household.where(it.is_content).count())
        minority.append(Household.where(it.group == 1).count() / len(households))
        census.append([(household.name, household.group) for household in households])

    async def model():
        chance, taken = chance_as_in_mesa(seed), set()
        for plot in plots:
            if chance.random() < 0.8:
                Household(position=plot, group=int(chance.random() < 0.5))
                taken.add(plot)
        survey()
        for _ in range(common.MOST_MOVES):
            await sim.sleep(1)
            for household in shuffled(Household, chance):
                if not household.is_content:
                    while (plot := chance.choice(plots)) in taken:
                        pass
                    taken.remove(household.position)
                    taken.add(plot)
                    household.position = plot
            survey()
            if content[-1] == len(taken):
                return

    sim.run(model)
    return content


def segregation(scale: float) -> list[list[int]]:
    return [settle(side_of(common.TOWN, scale), seed) for seed in range(common.TOWNS)]


REGROWTH = 30
ARRIVALS = count()


class Grass(sim.Actor):
    cell: tuple[int, int]
    is_grown: bool

    async def grow(self, time: int) -> None:
        # Half a step late, as Mesa's animals act before the grass that is due at their step.
        await sim.sleep(time + 0.5)
        self.is_grown = True


class Animal(sim.Actor):
    cell: tuple[int, int]
    energy: float
    # Mesa lists those in a cell in the order that they came, and a wolf draws from that list.
    arrival: int = sim.attribute(factory=ARRIVALS.__next__)

    def live(self, around: list, chance: Random) -> None:
        self.forage(around, chance)
        if self.energy < 0:
            self.stop()
        elif chance.random() < self.FERTILITY:
            self.energy /= 2
            type(self)(cell=self.cell, energy=self.energy)


class Sheep(Animal):
    FERTILITY, MEAL = 0.04, 4

    def forage(self, around: list, chance: Random) -> None:
        if safe := [c for c in around if not Wolf.where(it.cell == c).exists()]:
            green = [c for c in safe if Grass.where(it.cell == c, it.is_grown).exists()]
            self.cell, self.arrival = chance.choice(green or safe), next(ARRIVALS)
        self.energy -= 1
        for grass in Grass.where(it.cell == self.cell, it.is_grown):
            self.energy += self.MEAL
            grass.is_grown = False
            grass.start(grass.grow, REGROWTH)


class Wolf(Animal):
    FERTILITY, MEAL = 0.05, 20

    def forage(self, around: list, chance: Random) -> None:
        grazed = [c for c in around if Sheep.where(it.cell == c).exists()]
        self.cell = chance.choice(grazed or around)
        self.energy -= 1
        if prey := sorted(Sheep.where(it.cell == self.cell), key=lambda sheep: sheep.arrival):
            self.energy += self.MEAL
            chance.choice(prey).stop()


def predation(scale: float) -> list[list[int]]:
    side, counts = side_of(common.MEADOW, scale), [[], [], []]
    cells = list(product(range(side), repeat=2))
    steps = [(-1, 0), (0, -1), (0, 1), (1, 0)]
    around = {(x, y): [((x + u) % side, (y + v) % side) for u, v in steps] for x, y in cells}

    def survey():
        patterns = (Wolf.where(), Sheep.where(), Grass.where(it.is_grown))
        for series, pattern in zip(counts, patterns, strict=True):
            series.append(pattern.count())

    async def model():
        chance, generator = chance_as_in_mesa(), default_rng(SEED)
        for kind, number in [(Sheep, common.SHEEP), (Wolf, common.WOLVES)]:
            for share in generator.random(sized(number, scale)).tolist():
                kind(cell=chance.choices(cells)[0], energy=share * 2 * kind.MEAL)
        for cell in cells:
            wait = 0 if chance.choice([True, False]) else chance.randrange(REGROWTH)
            grass = Grass(cell=cell, is_grown=not wait)
            if wait:
                grass.start(grass.grow, wait)
        survey()
        for _ in range(common.SEASON):
            await sim.sleep(1)
            for kind in (Sheep, Wolf):
                for animal in shuffled(kind, chance):
                    animal.live(around[animal.cell], chance)
            survey()

    sim.run(model, until=common.SEASON)
    return counts


VISION, ELBOW_ROOM = 10, 2
COHESION, SEPARATION, ALIGNMENT = 0.03, 0.015, 0.05


class Boid(sim.Actor):
    heading: complex
    angle: float = 0.0

    def fly(self) -> None:
        here, heading = self.position, self.heading
        if flockmates := list(Boid.where().within(VISION, of=self)):
            turn = 0j
            for mate in flockmates:
                apart = complex(*sim.displacement(here, mate))
                pull = COHESION - SEPARATION if abs(apart) < ELBOW_ROOM else COHESION
                turn += pull * apart + ALIGNMENT * mate.heading
            heading += turn / len(flockmates)
            self.heading = heading = heading / abs(heading)
        self.position = (here[0] + heading.real, here[1] + heading.imag)


def flock(scale: float) -> float:
    side, boids = side_of(common.SKY, scale), sized(common.BOIDS, scale)

    async def model():
        sim.space(sim.Torus(side, side))
        chance, generator = chance_as_in_mesa(), default_rng(SEED)
        places = (generator.random((boids, 2)) * side).tolist()
        for place, heading in zip(places, generator.uniform(-1, 1, (boids, 2)), strict=True):
            Boid(position=place, heading=complex(*heading))
        for _ in range(common.FLIGHT):
            await sim.sleep(1)
            for boid in shuffled(Boid, chance):
                boid.fly()
            drift = Boid.where().mean(it.heading)
            for boid in Boid.where():
                boid.angle = math.degrees(math.atan2(boid.heading.real, boid.heading.imag))
        return math.atan2(drift.imag, drift.real)

    return sim.run(model).value


class Cell(sim.Actor):
    is_alive: bool
    will_live: bool = False

    def look_around(self) -> None:
        alive = Cell.where(it.is_alive).within(1.5, of=self).count()
        self.will_live = alive == 3 or (alive == 2 and self.is_alive)


def life(scale: float) -> list[int]:
    side = side_of(common.BOARD, scale)

    async def model():
        sim.space(sim.Torus(side, side))
        chance, places = chance_as_in_mesa(), product(range(side), repeat=2)
        cells = [Cell(position=place, is_alive=chance.random() < 0.2) for place in places]
        for _ in range(common.GENERATIONS):
            await sim.sleep(1)
            for cell in cells:
                cell.look_around()
            for cell in cells:
                cell.is_alive = cell.will_live
        return [number for number, cell in enumerate(cells) if cell.is_alive]

    return sim.run(model).value


class Trader(sim.Actor):
    cell: tuple[int, int]
    wealth: int = 1
    arrival: int = sim.attribute(factory=ARRIVALS.__next__)

    def trade(self, around: list, chance: Random) -> None:
        self.cell, self.arrival = chance.choice(around), next(ARRIVALS)
        if self.wealth > 0:
            others = [other for other in Trader.where(it.cell == self.cell) if other is not self]
            if others:
                others.sort(key=lambda other: other.arrival)
                chance.choice(others).wealth += 1
                self.wealth -= 1


def wealth(scale: float) -> list[float]:
    side, traders, ginis = side_of(common.MARKET, scale), sized(common.TRADERS, scale), []
    cells = list(product(range(side), repeat=2))
    steps = [step for step in product((-1, 0, 1), repeat=2) if any(step)]
    around = {
        (x, y): [(x + u, y + v) for u, v in steps if 0 <= x + u < side and 0 <= y + v < side]
        for x, y in cells
    }

    def survey(table):
        fortunes = sorted(trader.wealth for trader in Trader.where())
        weighted = sum(fortune * (traders - rank) for rank, fortune in enumerate(fortunes))
        ginis.append(1 + 1 / traders - 2 * (weighted / (traders * sum(fortunes))))
        for trader in Trader.where():
            table.add(trader=trader.name, wealth=trader.wealth)

    async def model():
        chance, table = chance_as_in_mesa(), sim.Table("wealth")
        for cell in chance.choices(cells, k=traders):
            Trader(cell=cell)
        survey(table)
        for _ in range(common.TRADES):
            await sim.sleep(1)
            for trader in shuffled(Trader, chance):
                trader.trade(around[trader.cell], chance)
            survey(table)

    sim.run(model)
    return ginis
