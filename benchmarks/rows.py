"""What is compared with what, and the targets."""

from typing import NamedTuple


class Speed(NamedTuple):
    """The baseline's CPU time over ours. Calls are `module.function(arguments after scale)`."""

    name: str
    ours: str
    peer: str
    baseline: str
    pure: float | None = None
    compiled: float | None = None
    # Whether the whole workload counts, even if it has a stopwatch.
    with_set_up: bool = False


class Cost(NamedTuple):
    """A figure of `call` over the same figure of `base`; in "bytes", the difference for each."""

    name: str
    call: str
    base: str
    figure: str
    at_most: float


class Figure(NamedTuple):
    """The answer of `call`, which is the same in both builds."""

    name: str
    call: str
    at_least: float


OURS, SIMPY, OTHERS = "with_actorsim", "with_simpy", "with_others"
MESA, LIKE_MESA = "with_mesa", "like_mesa"
SLEEPERS = 1_000_000

# Whole models. The range that the command ends with is over those that have a peer.
MODELS = [
    Speed("clinic", f"{OURS}.clinic()", "SimPy", f"{SIMPY}.clinic()", None, 2.5),
    Speed("line", "shops.line()", "SimPy", "shops_in_simpy.line()", None, 2.5),
    Speed("call centre", "shops.call_centre()", "SimPy", "shops_in_simpy.call_centre()", None, 2.5),
    Speed("depot", "shops.depot()", "SimPy", "shops_in_simpy.depot()", None, 2.5),
    Speed("assembly", "shops.assembly()", "SimPy", "shops_in_simpy.assembly()", None, 2.5),
    Speed("segregation", f"{LIKE_MESA}.segregation()", "Mesa", f"{MESA}.segregation()", None, 2),
    Speed("predation", f"{LIKE_MESA}.predation()", "Mesa", f"{MESA}.predation()", None, 2),
    Speed("flock", f"{LIKE_MESA}.flock()", "Mesa", f"{MESA}.flock()", None, 8),
    Speed("wealth", f"{LIKE_MESA}.wealth()", "Mesa", f"{MESA}.wealth()", None, 2),
    Speed("life", f"{LIKE_MESA}.life()", "Mesa", f"{MESA}.life()", None, 2),
    Speed("taxis", f"{OURS}.taxis()", "SimPy, a numpy scan", "with_numpy.taxis()", None, 1.5),
    Speed("life, on a layer", "layers.life()", "Mesa", f"{MESA}.life()", None, 50),
    Speed(
        "broadcast, with set-up",
        f"{OURS}.broadcast()",
        "SimPy, a kept dict",
        f"{SIMPY}.broadcast()",
        None,
        2,
        with_set_up=True,
    ),
    Speed(
        "swarm, with set-up",
        f"{OURS}.swarm()",
        "SimPy, a kept grid",
        f"{SIMPY}.swarm()",
        None,
        2,
        with_set_up=True,
    ),
    Speed(
        "slam-chain",
        "slam.chain_in_slam()",
        "actorsim in Python",
        "slam.chain_in_python()",
        None,
        1,
    ),
    Speed("drones", "missions.drones()", "SimPy", "missions_in_simpy.drones()", None, 0.5),
    Speed("drones, by a function", "missions.drones(True)", "SimPy", "missions_in_simpy.drones()"),
    Speed("scripted", "missions.scripted()", "SimPy, no script", "missions_in_simpy.scripted()"),
]

SPEEDS = [
    Speed("hold", f"{OURS}.hold()", "SimPy", f"{SIMPY}.hold()", 0.8, 3),
    Speed("hold-large", f"{OURS}.hold(100_000)", "SimPy", f"{SIMPY}.hold(100_000)", 0.8, 3),
    Speed("queue", f"{OURS}.queue()", "SimPy", f"{SIMPY}.queue()", 0.8, 3),
    Speed("ping-pong", f"{OURS}.ping_pong()", "SimPy", f"{SIMPY}.ping_pong()", 0.8, 2.5),
    Speed("asyncio", f"{OURS}.plain_asyncio()", "async-solipsism", f"{OTHERS}.solipsism()", 2.5, 5),
    Speed("rehearse", f"{OURS}.rehearse()", "UPSTAGE", f"{OTHERS}.upstage()", 1, 2),
    Speed("sensors", "sensing.sensors()", "UPSTAGE", "sensing.upstage()", None, 10),
    Speed("slam", "slam.in_slam()", "actorsim in Python", "slam.in_python()", 0.8, 0.8),
    Speed("routes", "on_maps.routes()", "networkx's A*", "with_networkx.routes()", 5, 5),
    Speed("traffic", "on_maps.traffic()", "one A* a trip", "with_networkx.traffic()", None, 1),
    Speed("fleet", "on_maps.traffic('fleet')", "one A* a trip", "with_networkx.traffic('fleet')"),
    Speed("map", "on_maps.loading()", "networkx's graph", "with_networkx.loading()", 1, 1),
    Speed("echo", "echo.simulated()", "asyncio on 127.0.0.1", "echo.stock()", None, 2),
    Speed("broadcast", f"{OURS}.broadcast()", "SimPy, a kept dict", f"{SIMPY}.broadcast()"),
    Speed("swarm", f"{OURS}.swarm()", "SimPy, a kept grid", f"{SIMPY}.swarm()"),
    Speed("queue", f"{OURS}.queue()", "Cimba", f"{OTHERS}.cimba()"),
]

LONG_HOLD, LONG_LOG = f"{OURS}.hold(1_000, 10)", "costs.logged_ping_pong(3)"
COSTS = [
    Cost(
        "import, over asyncio's",
        "costs.importing('actorsim')",
        "costs.importing('asyncio')",
        "cpu",
        3,
    ),
    Cost(
        "actors: bytes for each of 1M",
        f"costs.sleepers({SLEEPERS})",
        "costs.sleepers(0)",
        "bytes",
        2048,
    ),
    Cost("logging ping-pong: time", "costs.logged_ping_pong()", f"{OURS}.ping_pong()", "cpu", 2),
    Cost("logging 3x as long: memory", LONG_LOG, "costs.logged_ping_pong()", "memory", 1.1),
    Cost(
        "rehearsal among 100,000 late in a run, over 10",
        f"{OURS}.rehearse(100_000, 20_000)",
        f"{OURS}.rehearse(10)",
        "cpu",
        1.5,
    ),
    Cost(
        "rehearsals, 100,000 over 10,000: memory",
        f"{OURS}.rehearse(10, 0, 10)",
        f"{OURS}.rehearse(10)",
        "memory",
        1.1,
    ),
    Cost(
        "rehearsal that reads a cell of a 1,000 x 1,000 layer, over none",
        "layers.rehearsals(True)",
        "layers.rehearsals(False)",
        "cpu",
        2,
    ),
    Cost("run 10x as long: time", LONG_HOLD, f"{OURS}.hold()", "cpu", 11),
    Cost("run 10x as long: memory", LONG_HOLD, f"{OURS}.hold()", "memory", 1.1),
    Cost(
        "waiters, 100,000 over 1,000: time for each operation",
        "costs.long_queue(100_000)",
        "costs.long_queue(1_000)",
        "cpu",
        5 / 3,
    ),
    Cost(
        "sending among 100,000, over 10,000",
        "costs.sends_among(100_000)",
        "costs.sends_among(10_000)",
        "cpu",
        2,
    ),
    Cost(
        "receiving behind 100,000 unread, over none",
        "costs.behind_unread(100_000)",
        "costs.behind_unread(0)",
        "cpu",
        1.1,
    ),
    Cost(
        "watches: 3,000 movers that all watch, over 300",
        "sensing.all_watching(10)",
        "sensing.all_watching(1)",
        "cpu",
        15,
    ),
    Cost(
        "conditions: a change among 10,000 waits, over 100",
        "sensing.conditions(10_000)",
        "sensing.conditions(100)",
        "cpu",
        2,
    ),
    Cost(
        "advancing in 10,000 pieces of 100 events, over one",
        "costs.in_pieces(10_000)",
        "costs.in_pieces(1)",
        "cpu",
        1.5,
    ),
    Cost(
        "futures: a short one, over a bare fork",
        "foresight.futures(1_000, 100)",
        "foresight.bare_forks(1_000)",
        "cpu",
        2.5,
    ),
    Cost(
        "futures: 200 on 2 workers, over 1: wall time",
        "foresight.futures(200, 200, 1_000, 2)",
        "foresight.futures(200, 200, 1_000, 1)",
        "wall",
        0.6,
    ),
    Cost(
        "futures: 10,000 over 1,000: memory",
        "foresight.futures(10_000, 10)",
        "foresight.futures(1_000, 10)",
        "memory",
        1.1,
    ),
    Cost(
        "rare: CPU time for a chance of 1e-6, over plain replications at equal error",
        "foresight.rare_chance(True)",
        "foresight.rare_chance(False)",
        "answer",
        1 / 50,
    ),
    Cost(
        "traffic: trip time of 100 robots, over an empty map's",
        "on_maps.trip_time('among others')",
        "on_maps.trip_time('alone')",
        "answer",
        1.15,
    ),
    Cost(
        "routes to 3,000 goals in a city, over 1,000: memory",
        "on_maps.many_goals(3_000)",
        "on_maps.many_goals(1_000)",
        "memory",
        1.1,
    ),
    Cost(
        "experiment on 2 workers, over 1: wall time",
        "costs.experiment(2)",
        "costs.experiment(1)",
        "wall",
        1 / 1.7,
    ),
    Cost(
        "experiment of tiny replications, over a loop of sim.run",
        "costs.tiny_replications(True)",
        "costs.tiny_replications(False)",
        "cpu",
        1.5,
    ),
    Cost(
        "short replications with a journal, over none",
        "costs.short_replications(True)",
        "costs.short_replications(False)",
        "cpu",
        1.1,
    ),
]

FIGURES = [
    Figure("traffic: trips a second, 100 robots on 32 x 32", "on_maps.crowd(100)", 4.0),
    Figure("traffic: trips a second, 200 robots on 32 x 32", "on_maps.crowd(200)", 6.5),
    Figure("traffic: trips a second, 400 robots on 32 x 32", "on_maps.crowd(400)", 3.3),
    Figure("traffic: 400 robots at 8 stations, share of the ceiling", "on_maps.stations()", 0.8),
]
