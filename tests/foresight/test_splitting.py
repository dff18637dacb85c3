"""`rare`, on models whose answers are known."""

import math
import os
import random
import subprocess
import sys

import numpy
import pytest

import actorsim as sim


async def gambler(goal=5, win=0.3, levels=None, copies=2, **limits):
    purse = 1
    sim.rare("rich", lambda: purse, levels or range(2, goal + 1), copies, **limits)
    while 0 < purse < goal:
        await sim.sleep(1)
        purse += 1 if sim.rng().random() < win else -1
    return {"purse": purse}


def chance_of_riches(goal=5, win=0.3):
    odds = (1 - win) / win
    return (odds - 1) / (odds**goal - 1)


async def tandem(limit=4, copies=3):
    """Two servers in a row, from one job until they are empty or hold `limit` jobs."""
    desks, inside = [sim.Resource(), sim.Resource()], 0

    async def job():
        nonlocal inside
        for number, desk in enumerate(desks):
            async with desk.hold():
                await sim.sleep(sim.rng(f"desk {number}").expovariate(4))
        inside -= 1
        if not inside:
            sim.stop()

    sim.rare("overflow", lambda: inside, range(2, limit + 1), copies)
    while True:
        inside += 1
        sim.spawn(job)
        await sim.sleep(sim.rng("arrivals").expovariate(1))


def chance_of_overflow(limit=4):
    """From the Markov chain of the two queues' lengths."""
    states = [(a, b) for a in range(limit) for b in range(limit - a) if a + b]
    matrix, ends = numpy.zeros((len(states),) * 2), numpy.zeros(len(states))
    for row, (a, b) in enumerate(states):
        for rate, to in (1, (a + 1, b)), (4 * bool(a), (a - 1, b + 1)), (4 * bool(b), (a, b - 1)):
            matrix[row, row] += rate
            if to in states:
                matrix[row, states.index(to)] -= rate
            ends[row] += rate * (sum(to) == limit)
    return numpy.linalg.solve(matrix, ends)[states.index((1, 0))]


def chance(model, until=None, seed=0, **params):
    return sim.run(model, params=params, until=until, seed=seed).metrics["rich.probability"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "truth"), [(gambler, chance_of_riches()), (tandem, chance_of_overflow())]
)
def test_the_interval_holds_the_truth_and_is_narrow(model, truth):
    results = sim.experiment(model, replications=100, workers=2)
    [estimate] = [results.estimate(name) for name in results.metric_names if "prob" in name]
    assert truth / 3 < estimate.low < truth < estimate.high < truth * 3
    assert estimate.high - estimate.mean > 1.1 * (estimate.mean - estimate.low)


def test_the_weights_of_a_sure_thing_sum_to_one_even_when_the_score_leaps():
    assert chance(gambler, win=1, goal=4) == 1
    assert chance(gambler, win=1, goal=3, levels=[1.5, 1.7, 3], copies=[2, 3]) == pytest.approx(1)
    assert chance(gambler, win=1, goal=3, levels=[3]) == 1


def test_a_future_ends_where_the_run_would():
    assert chance(gambler, until=2, win=1, goal=3) == 1
    assert chance(gambler, until=1.9, win=1, goal=3) == 0
    # The model returns on reaching a level that is not the last.
    assert chance(gambler, win=1, goal=3, levels=[2, 3, 4]) == 0


@pytest.mark.parametrize(("shape", "every"), [(abs, None), (math.log, 1)])
def test_the_last_level_may_be_reached_between_events(shape, every):
    async def main(miss):
        ship, levels = sim.Actor(position=(-10, miss)), [-shape(20), -shape(1)]
        sim.rare("rich", lambda: -shape(sim.distance(ship, (0, 0))), levels, 2, every=every)
        await ship.move((10, miss), speed=1)

    assert (chance(main, miss=0.5), chance(main, miss=2)) == (1, 0)


@pytest.mark.parametrize("made", ["stream", "before", "in a future", "global"])
def test_each_future_has_fresh_luck(made):
    async def main():
        score, luck = 0, {"before": random.Random(1), "global": random}.get(made, sim.rng())
        random.seed(1)
        sim.rare("rich", lambda: score, [1, 2, 3], copies=[1, 12])
        score = 1
        await sim.sleep(1)
        if made == "in a future":
            luck = numpy.random.default_rng(1)
        score = 2
        await sim.sleep(1)
        score += luck.random() < 0.5

    assert 0 < chance(main) == chance(main) < 1


@pytest.mark.parametrize("shuffle", [False, True])
def test_the_real_run_is_unchanged(shuffle, capfd):
    async def main(measured):
        desk, seen = sim.Resource(name="desk"), []
        if measured:
            sim.rare("full", lambda: desk.waiting, [1, 2, 30], copies=2)
        random.seed(1)
        for _ in range(6):
            sim.spawn(desk.use, sim.rng().randint(1, 3))
            await sim.sleep(1)
            seen.append(random.random())
        print("once")
        return seen

    runs = [sim.run(main, params={"measured": m}, log=True, shuffle=shuffle) for m in (True, False)]
    assert runs[0].value == runs[1].value
    assert runs[0].metrics == runs[1].metrics | {"full.probability": 0}
    assert list(runs[0].log)[1:-1] == list(runs[1].log)[1:-1]
    assert capfd.readouterr().out == "once\n" * 2


def test_two_measures_and_a_rehearsal_leave_each_other_alone():
    async def climb(actor):
        for _ in range(3):
            await sim.sleep(1)
            actor.height += 1

    class Climber(sim.Actor):
        height: int = 0

    async def main():
        actor = Climber()
        sim.rare("top", lambda: actor.height, [1, 2, 3], copies=2)
        sim.rare("sky", lambda: actor.height, [1, 4], copies=2)
        actor.rehearse(climb)
        await climb(actor)

    assert sim.run(main).metrics == {"top.probability": 1, "sky.probability": 0}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"levels": [3, 3]}, "levels must rise, and 3 follows 3. .* negate"),
        ({"levels": [2, math.nan]}, "a list of numbers"),
        ({"levels": 4}, "a list of numbers"),
        ({"copies": [2]}, "which makes 3"),
        ({"win": 1, "goal": 4, "max_futures": 2}, "multiply past max_futures=2.* fewer copies"),
        ({"win": 1, "goal": 9, "copies": 8, "max_futures": 100}, "the first 10 have settled"),
    ],
)
def test_a_bad_setting_ends_a_run_and_a_whole_experiment_with_advice(settings, message):
    with pytest.raises(ValueError, match=message):
        chance(gambler, **settings)
    with pytest.raises(ValueError, match=message):
        sim.experiment(gambler, params=settings, workers=1)


async def fail():
    raise KeyError("lost")


@pytest.mark.parametrize(
    ("action", "kind", "message"),
    [
        (fail, KeyError, "in a future of rare"),
        (lambda: sim.Event().wait(), sim.Deadlock, "in a future of rare"),
        (lambda: sim.choose([1], cost=int, horizon=1), ValueError, "cannot look ahead"),
        (lambda: os.fork(), RuntimeError, "start a process"),
    ],
)
def test_what_goes_wrong_deep_in_the_tree_is_raised(action, kind, message):
    async def main():
        score = 1
        sim.rare("rich", lambda: score, [1, 2, 3], copies=2)
        await sim.sleep(1)
        score = 2
        await sim.sleep(1)
        await action()

    with pytest.raises(kind, match=message):
        sim.run(main)


def test_a_simulation_may_go_in_steps_but_not_be_cut_short():
    options = {"params": {"win": 1, "goal": 3}, "until": 5}
    with sim.Simulation(gambler, **options) as simulation:
        simulation.advance(1.5)
        assert math.isnan(simulation.metrics["rich.probability"])
        simulation.advance()
    assert simulation.metrics["rich.probability"] == 1
    simulation = sim.Simulation(gambler, **options)
    simulation.advance(1.5)
    with pytest.raises(ValueError, match="goes to its end by itself"):
        simulation.finish()


def test_a_journal_keeps_the_kind_of_interval(tmp_path):
    options = {"replications": 3, "workers": 1, "journal": tmp_path / "runs"}
    for _ in range(2):
        results = sim.experiment(gambler, params={"win": 0}, **options)
        assert results.estimate("rich.probability").high == pytest.approx(1 - 0.025 ** (1 / 3))


@pytest.mark.slow
def test_a_long_split_shows_its_progress_on_a_terminal():
    program = """if True:
        import time, actorsim as sim
        async def main():
            sim.rare("late", lambda: 1, [1, 2], copies=2)
            await sim.sleep(1)
            time.sleep(0.5 * sim.foreseeing())
        sim.run(main)
    """
    screen, terminal = os.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    subprocess.run([sys.executable, "-c", program], stderr=terminal, env=environment, check=True)
    shown = os.read(screen, 100_000).decode()
    os.close(screen)
    os.close(terminal)
    assert "50/100" in shown
    assert "late.probability" in shown


async def fragile(in_future):
    score = 0
    sim.rare("rich", lambda: score, [1, 2], copies=2)
    score += sim.rng().random() < 0.5
    await sim.sleep(1)
    if score and sim.foreseeing() == in_future:
        await fail()


def test_a_run_that_fails_is_never_left_out_of_the_estimate_in_silence():
    with pytest.raises(ValueError, match=r"(?s)run of seed \d+ failed.*KeyError: 'lost'.*bias"):
        sim.experiment(fragile, params={"in_future": True}, workers=1)
    with pytest.warns(RuntimeWarning, match="'rich.probability' leaves out.*KeyError"):
        sim.experiment(fragile, params={"in_future": False}, replications=8, workers=1)


LOGGING = """
import logging, actorsim as sim
logging.basicConfig(filename="study.log", filemode="w", level="INFO", format="%(message)s")
async def main():
    score = 1
    sim.rare("rich", lambda: score, [1, 2], copies=2)
    await sim.sleep(1)
    logging.info("ran")
    score = 2
logging.info("before")
print(sim.experiment(main, replications=4, workers=2).estimate("rich.probability").mean)
logging.info("after")
"""


@pytest.mark.slow
def test_workers_log_every_line_of_the_real_runs_and_none_of_the_futures(tmp_path):
    command = [sys.executable, "-W", "error::ResourceWarning", "-c", LOGGING]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("1.0\n", "")
    assert (tmp_path / "study.log").read_text().split() == ["before", *["ran"] * 4, "after"]
