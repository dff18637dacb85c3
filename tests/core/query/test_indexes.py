"""Whatever happens to the actors, an indexed query gives what a plain scan gives."""

import math
import operator

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import actorsim as sim
from actorsim import it


class Bot(sim.Actor):
    tag: object = None
    size: object = 0
    charge: float = sim.linear(default=2, minimum=0)


class Drone(Bot):
    pass


class Rock(sim.Actor):
    tag: object = None
    size: object = 1


KINDS = [Bot, Drone, Rock]
kinds = st.sampled_from(KINDS)
tags = st.sampled_from(
    [None, math.nan, 0, 1, 1.0, True, "a", "b", (1, 2), [1], {1}, frozenset({1})]
)
sizes = st.sampled_from([None, math.nan, -math.inf, 0, 1, 1.5, 2, True, 10**30])
# Small whole numbers put many points exactly on a boundary: 3, 4, 5.
coordinates = st.integers(-5, 5) | st.sampled_from([0.25, 1e-9, 1000, -1e7])
points = st.tuples(coordinates, coordinates) | st.tuples(coordinates, coordinates, coordinates)
radii = st.sampled_from([0, 1e-9, 0.3, 1, 2, 3, 5, 8, 1000, 1e300, math.inf])
speeds = st.sampled_from([0.01, 1, 3, 1e6, 1e30])
picks = st.integers(0, 99)
orderings = st.sampled_from([operator.lt, operator.le, operator.gt, operator.ge])


def ordered(compare, name, bound):
    def test(actor):
        value = getattr(actor, name)
        return None not in (value, bound) and compare(value, bound)

    return compare(getattr(it, name), bound), test


# Each condition is an expression, and the same in plain Python.
conditions = st.recursive(
    st.one_of(
        tags.map(lambda v: (it.tag == v, lambda a: a.tag == v)),
        tags.map(lambda v: (it.tag != v, lambda a: a.tag != v)),
        st.lists(tags, max_size=3).map(lambda vs: (it.tag.is_in(vs), lambda a: a.tag in vs)),
        st.builds(ordered, orderings, st.just("size"), sizes),
        st.just((it.tag == it.size, lambda a: a.tag == a.size)),
    ),
    lambda inner: st.one_of(
        inner.map(lambda c: (~c[0], lambda a: not c[1](a))),
        st.builds(lambda c, d: (c[0] & d[0], lambda a: c[1](a) and d[1](a)), inner, inner),
        st.builds(lambda c, d: (c[0] | d[0], lambda a: c[1](a) or d[1](a)), inner, inner),
    ),
    max_leaves=3,
)
charges = st.builds(ordered, orderings, st.just("charge"), st.integers(0, 2))
nearness = st.none() | st.tuples(radii, points | picks)
queries = st.recursive(
    st.tuples(st.just("where"), kinds, st.lists(conditions, max_size=2), nearness)
    | st.tuples(st.just("where"), kinds, st.just([]), st.tuples(radii, points | picks))
    | st.tuples(st.just("where"), st.just(Bot), st.lists(charges, max_size=2), st.none()),
    lambda inner: (
        st.tuples(st.just("not"), inner) | st.tuples(st.sampled_from(["and", "or"]), inner, inner)
    ),
    max_leaves=3,
)
plain_actions = st.one_of(
    st.tuples(st.just("create"), kinds, tags, sizes, st.none() | points),
    st.tuples(st.just("stop"), picks),
    st.tuples(st.just("tag"), picks, tags),
    st.tuples(st.just("size"), picks, sizes),
    st.tuples(st.just("jump"), picks, points),
    st.tuples(st.sampled_from(["move", "drift"]), picks, points, speeds),
    st.tuples(st.just("drain"), picks),
    st.tuples(st.just("wait"), st.sampled_from([0, 0.1, 1, 7])),
)
actions = st.recursive(
    plain_actions,
    lambda inner: st.tuples(st.just("rehearse"), picks, st.lists(inner, max_size=5)),
    max_leaves=6,
)


def build(query, actors):
    match query:
        case ("not", inner):
            pattern, test = build(inner, actors)
            return ~pattern, lambda a: not test(a)
        case ("and" | "or" as word, left, right):
            (p, f), (q, g) = build(left, actors), build(right, actors)
            if word == "and":
                return p & q, lambda a: f(a) and g(a)
            return p | q, lambda a: f(a) or g(a)
    _, kind, terms, near = query
    pattern = kind.where(*[expression for expression, _ in terms])
    tests = [lambda a: isinstance(a, kind), *[test for _, test in terms]]
    if near is not None:
        radius, centre = near
        if isinstance(centre, int):
            placed = [a for a in actors if hasattr(a, "position")]
            centre = placed[centre % len(placed)] if placed else (0, 0)
        pattern = pattern.within(radius, of=centre)
        tests.append(lambda a: hasattr(a, "position") and a is not centre)
        tests.append(lambda a: sim.distance(a, centre) <= radius)
    return pattern, lambda a: all(test(a) for test in tests)


async def travel(actor, how, point, speed):
    point = (*point, 0)[: len(actor.position)]
    if how == "move":
        await actor.move(point, (0,) * len(point), speed=speed)
    else:
        with actor.moving([speed * x for x in point]):
            await sim.sleep(3)


async def drain(actor):
    with actor.changing(charge=-1):
        await sim.sleep(1.5)


async def perform(_, script, actors, travelling, asked):
    for verb, *details in script:
        if verb == "create":
            kind, tag, size, point = details
            actors.append(kind(tag=tag, size=size, **({"position": point} if point else {})))
        elif verb == "wait":
            await sim.sleep(*details)
        elif actors:
            actor = actors[details[0] % len(actors)]
            if verb == "stop" and actor is not _:
                actor.stop()
                actors.remove(actor)
            elif verb in ("tag", "size"):
                setattr(actor, verb, details[1])
            elif verb == "drain" and isinstance(actor, Bot):
                actor.start(drain)
            elif verb == "rehearse":
                rehearsal = actor.rehearse(perform, details[1], actors, travelling, asked)
                assert rehearsal.outcome == "done"
            elif verb == "jump" and actor not in travelling:
                actor.position = details[1]
            elif (
                verb in ("move", "drift") and hasattr(actor, "position") and actor not in travelling
            ):
                travelling.append(actor)
                actor.start(travel, verb, *details[1:])
        for query in asked:
            pattern, test = build(query, actors)
            expected = [actor for actor in actors if test(actor)]
            assert list(pattern) == expected, pattern.explain()
            assert (pattern.count(), pattern.exists()) == (len(expected), bool(expected))


@pytest.mark.slow
@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(
    st.lists(st.tuples(st.just("create"), kinds, tags, sizes, points), min_size=4, max_size=8),
    st.lists(actions, min_size=5, max_size=20),
    st.lists(queries, min_size=2, max_size=4),
)
def test_every_pattern_gives_what_a_scan_gives(founders, script, asked):
    async def model():
        await perform(None, founders + script, [], [], sim.shared(asked))
        await sim.idle()

    sim.run(model)


def test_a_crowd_of_movers_is_found_at_every_moment_and_in_rehearsal():
    async def wander(bot):
        while True:
            speed = bot.rng.choice([0.1, 2, 300])
            await bot.move((bot.rng.uniform(0, 60), bot.rng.uniform(0, 60)), speed=speed)

    async def look(bot, bots, rounds):
        for _ in range(rounds):
            await sim.sleep(sim.rng().expovariate(4))
            for radius in (0.7, 4, 9):
                of = sim.rng().choice(bots)
                scan = [b for b in bots if b is not of and sim.distance(b, of) <= radius]
                assert list(Bot.where().within(radius, of=of)) == scan
            if not sim.rehearsing():
                bot.rehearse(look, bots, 1)

    async def model():
        bots = [Bot(position=(n % 60, n / 5)) for n in range(300)]
        for bot in bots:
            bot.start(wander)
        await bots[0].start(look, bots, 40)

    sim.run(model)


@pytest.mark.parametrize("side", [None, 7, 1e15])
def test_the_grid_finds_what_distances_do_on_its_very_edge(side):
    """On a lattice many are exactly at the radius, and a small torus is seen from both sides."""

    class Peg(sim.Actor):
        pass

    async def drift(peg, velocity):
        with peg.moving(velocity):
            await sim.sleep(4)

    async def model():
        if side is not None:
            sim.space(sim.Torus(side, side))
        chance, pegs, found = sim.rng(), [], 0

        def point():
            return (chance.randrange(-9, 9), chance.randrange(-9, 9))

        for _ in range(40):
            pegs += [Peg(position=point()) for _ in range(5)]
            pegs.pop(chance.randrange(len(pegs))).stop()
            chance.choice(pegs).position = point()
            chance.choice(pegs).start(drift, (chance.choice([-1, 0.5]), 0))
            await sim.sleep(1)
            for radius in (0, 1, 1.5, 2, 5):
                centre = chance.choice(pegs)
                near = [p for p in pegs if p is not centre and sim.distance(p, centre) <= radius]
                pattern = Peg.where().within(radius, of=centre)
                assert (list(pattern), pattern.count()) == (near, len(near))
                found += len(near)
        assert found > 500

    sim.run(model)
