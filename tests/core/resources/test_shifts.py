"""Capacity that follows a schedule, and work that resumes after a preemption."""

import random
from itertools import permutations

import ciw
import pytest

import actorsim as sim

run = pytest.mark.actorsim


async def finish(resource, arrival, time, **options):
    await sim.sleep_until(arrival)
    await resource.use(time, **options)
    return sim.now()


@pytest.mark.parametrize("seed", range(3))
def test_work_that_resumes_ends_when_it_does_in_ciw(seed):
    chance = random.Random(seed)
    gaps, times = ({k: [chance.expovariate(r) for _ in range(200)] for k in "ab"} for r in (1, 2.4))

    class OwnTime(ciw.dists.Distribution):
        def sample(self, t=None, ind=None):
            return time_of[ind.arrival_date]

    # Ciw's own Sequential cannot be copied in Python 3.14.
    class InTurn(ciw.dists.Distribution):
        def __init__(self, values):
            self.left = list(values)

        def sample(self, t=None, ind=None):
            return self.left.pop(0) if self.left else 1e9

    time_of, jobs = {}, []
    for priority, kind in enumerate("ab"):
        arrival = 0
        for gap, time in zip(gaps[kind], times[kind], strict=True):
            arrival += gap
            time_of[arrival] = time
            jobs.append((arrival, time, priority))
    network = ciw.create_network(
        arrival_distributions={k: [InTurn(gaps[k])] for k in "ab"},
        service_distributions={kind: [OwnTime()] for kind in "ab"},
        number_of_servers=[1],
        priority_classes=({"a": 0, "b": 1}, ["resume"]),
    )
    peer = ciw.Simulation(network)
    peer.simulate_until_max_time(1e6)
    served = [r for r in peer.get_all_records() if r.record_type == "service"]

    async def model():
        desk = sim.Resource(preemptive=True)
        return await sim.all_of(*(finish(desk, a, t, priority=p) for a, t, p in sorted(jobs)))

    expected = [r.exit_date for r in sorted(served, key=lambda r: r.arrival_date)]
    assert sim.run(model).value == pytest.approx(expected)


@run
async def test_another_interrupt_ends_the_work_and_frees_the_resource():
    desk = sim.Resource(preemptive=True)
    task = sim.spawn(desk.use, 5)
    await sim.sleep(1)
    task.interrupt("fire alarm")
    with pytest.raises(sim.Interrupted, match="fire alarm"):
        await task
    assert (desk.holders, desk.waiting) == (0, 0)


# Open from 0 to 4 in every 10. Three jobs of 3 arrive at once.
@pytest.mark.parametrize(("preempt", "ends"), [(False, [3, 6, 13]), (True, [3, 12, 21])])
def test_at_the_end_of_a_shift_work_is_finished_or_put_off(preempt, ends):
    async def model():
        desk = sim.Resource(name="desk")
        desk.schedule([(0, 1), (4, 0)], period=10, preempt=preempt)
        return await sim.all_of(*(finish(desk, 0, 3) for _ in ends))

    result = sim.run(model)
    assert (result.value, result.metrics["desk.utilisation"]) == (ends, pytest.approx(1))


@run
async def test_the_capacity_is_that_of_the_shift_from_its_very_start():
    desk, seen = sim.Resource(), []

    async def look(time):
        await sim.sleep_until(time)
        seen.append(desk.capacity)

    lookers = [sim.spawn(look, time) for time in (0.05, 0.1, 0.2, 0.3, 0.4, 0.7, 1e3)]
    await sim.sleep(0)
    desk.schedule([(0.1, 5), (0.2, 2)], period=0.3)
    await sim.all_of(*lookers)
    assert seen == [2, 5, 2, 2, 5, 5, 5]


# The change at 4 sets the timer for 8 later than the model sets its own.
CLOSING, OPENING = [(0, 1), (4, 1), (8, 0)], [(0, 0), (4, 0), (8, 1)]


async def no_work_starts_at_closing(desk):
    desk.schedule(CLOSING, period=24)
    assert list(await sim.all_of(finish(desk, 0, 8), finish(desk, 1, 1))) == [8, 25]


async def a_rehearsal_agrees(desk):
    class Clerk(sim.Actor): ...

    desk.schedule(CLOSING, period=24)
    Clerk().start(lambda _: desk.use(8))
    await sim.sleep(5)
    for delay in 0, 3, 4:
        plan = Clerk().rehearse(lambda _, delay=delay: finish(desk, 5 + delay, 1))
        assert plan.value == 25


async def a_wait_that_would_end_at_opening_is_served(desk):
    desk.schedule(OPENING, period=24)
    assert await finish(desk, 0, 1, timeout=8) == 9


async def a_capacity_set_at_opening_lasts(desk):
    desk.schedule(OPENING, period=24)
    await sim.sleep(8)
    desk.capacity = 5
    await sim.sleep(1)
    assert desk.capacity == 5


@pytest.mark.parametrize(
    "story",
    [
        no_work_starts_at_closing,
        a_rehearsal_agrees,
        a_wait_that_would_end_at_opening_is_served,
        a_capacity_set_at_opening_lasts,
    ],
)
def test_a_shift_begins_before_anything_else_in_its_instant(story):
    async def model():
        await story(sim.Resource())

    for seed in range(6):
        sim.run(model, seed=seed, shuffle=seed > 0)


def test_every_change_is_logged_and_measured_up_to_until():
    async def model():
        desk = sim.Resource(name="desk")
        desk.schedule([(0, 3), (6, 1)], period=10)
        await desk.use(11)

    result = sim.run(model, until=25, log=True)
    changes = [(record.t, record.capacity) for record in result.log.where(event="capacity")]
    assert changes == [(0, 3), (6, 1), (10, 3), (16, 1), (20, 3)]
    assert result.metrics["desk.utilisation"] == pytest.approx(11 / (22 + 22 + 15))


@pytest.mark.parametrize("every", [None, 1])
def test_shifts_keep_no_run_going_and_hide_no_deadlock(every):
    async def model(stuck):
        desk = sim.Resource()
        desk.schedule([(0, 0), (5, 1)], period=10)
        await desk.use(1)
        async with desk.hold():
            await (desk.use(1) if stuck else sim.idle())

    assert sim.run(model, params={"stuck": False}, every=every).now == 6
    with pytest.raises(sim.Deadlock, match="at t=6 "):
        sim.run(model, params={"stuck": True}, every=every)
    assert sim.run(model, params={"stuck": True}, until=3).blocked == []


@run
async def test_a_rehearsal_knows_the_shifts_to_come():
    desk = sim.Resource()
    desk.schedule([(0, 1), (4, 0)], period=10, preempt=True)
    assert sim.Actor().rehearse(lambda _: finish(desk, 33, 3)).value == 42
    assert sim.Actor().rehearse(lambda _: finish(desk, 0, 3, amount=1)).value == 3


@run
@pytest.mark.parametrize(
    ("shifts", "period", "fix"),
    [
        ([], None, "at least one"),
        ([3, 1], None, "pairs of a time and a capacity"),
        ([(480, 3), (480, 1)], None, "times and not durations"),
        ([(0, 3), (480, 1)], 480, "must be longer"),
        ([(0, 1.5)], None, "whole number"),
    ],
)
async def test_a_bad_schedule_is_refused(shifts, period, fix):
    with pytest.raises((TypeError, ValueError), match=fix):
        sim.Resource().schedule(shifts, period=period)


@run
@pytest.mark.parametrize("days", range(1, 12))
async def test_rounding_keeps_no_work_overnight(days):
    worker = sim.Resource()
    worker.schedule([(0, 0), (9, 1), (16.6, 0)], period=24, preempt=True)
    await worker.use(round(7.6 * days, 1))
    assert sim.now() == pytest.approx(24 * (days - 1) + 16.6)


@pytest.mark.parametrize("seed", [None, *range(5)])
@pytest.mark.parametrize("by_shift", [True, False])
def test_work_cut_short_keeps_its_place_when_another_job_ends_in_that_instant(by_shift, seed):
    async def main():
        fitters, ended = sim.Resource(2, preemptive=not by_shift), {}

        async def job(start, hours, priority=1):
            await sim.sleep(start)
            await fitters.use(hours, priority=priority)
            ended[start] = sim.now()

        if by_shift:
            fitters.schedule([(0, 2), (8, 1)], preempt=True)
        else:
            sim.spawn(job, 8, 100, 0)
        await sim.all_of(job(0, 8), job(1, 9), job(2, 20))
        return ended

    assert sim.run(main, seed=seed, shuffle=seed is not None).value == {0: 8, 1: 10, 2: 30}


@run
@pytest.mark.parametrize("end", [sim.crash, sim.Actor.stop])
async def test_the_place_of_evicted_work_is_freed_if_its_actor_ends_first(end):
    fitters, first, second = sim.Resource(), sim.Actor(), sim.Actor()
    first.start(lambda _: fitters.use(10))
    queued = second.start(lambda _: fitters.use(1))
    await sim.sleep(5)
    fitters.schedule([(0, 0)], preempt=True)
    fitters.capacity = 1
    end(first)
    await queued
    assert sim.now() == 6


@run
async def test_a_rehearsal_keeps_the_place_of_work_cut_short():
    fitters = sim.Resource()
    fitters.schedule([(0, 2), (8, 1)], preempt=True)
    for hours in (8, 10):
        sim.Actor().start(lambda _, hours: fitters.use(hours), hours)
    await sim.sleep(1)
    assert sim.Actor().rehearse(lambda _: fitters.use(20)).now == 30


@run
@pytest.mark.parametrize("scheduled", [*permutations("abc")], ids="".join)
@pytest.mark.parametrize(
    ("wishes", "expected"),
    [(["cba"], "c"), (["abc"] * 3, "abc"), (["cab", "ba"], "cb"), (["abc", "bca", "bac"], "abc")],
)
async def test_hold_any_takes_the_leftmost_of_those_that_open_together(scheduled, wishes, expected):
    staff = {name: sim.Resource(name=name) for name in scheduled}
    for one in staff.values():
        one.schedule([(0, 0), (9, 1), (17, 0)], period=24)

    async def visit(_, wish):
        async with sim.hold_any(*map(staff.get, wish)) as doctor:
            await sim.sleep(1)
            return doctor.name

    visits = [sim.Actor().start(visit, wish) for wish in wishes[:-1]]
    await sim.sleep(1)
    last = sim.Actor()
    assert last.rehearse(visit, wishes[-1]).value == expected[-1]
    assert "".join(await sim.all_of(*visits, last.start(visit, wishes[-1]))) == expected
