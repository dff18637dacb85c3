"""`Resource.queue`."""

import pytest

import actorsim as sim


class Patient(sim.Actor):
    seen: float | None = None


async def visit(patient, desk, priority=0, amount=1):
    async with desk.hold(priority, amount=amount):
        patient.seen = sim.now()
        await sim.sleep(10)


async def crowd(desk, *priorities):
    patients = [Patient() for _ in priorities]
    for patient, priority in zip(patients, priorities, strict=True):
        patient.start(visit, desk, priority)
    await sim.sleep(1)
    return patients


def test_it_lists_the_waiting_in_order_of_service_and_cannot_be_changed():
    async def main():
        desk = sim.Resource(2)
        _, _, last = await crowd(desk, 0, 0, 5)
        sim.spawn(lambda: desk.use(1, priority=2, amount=2))
        await sim.sleep(1)
        assert desk.queue == desk.queue
        with pytest.raises(AttributeError):
            desk.queue[0].amount = 1
        shown = [(it.actor, it.amount, it.since, it.priority) for it in desk.queue]
        assert shown == [(None, 2, 1, 2), (last, 1, 0, 5)]

    sim.run(main)


def test_a_new_priority_moves_a_request_and_equals_keep_their_order_of_arrival():
    async def main():
        desk = sim.Resource(name="desk")
        patients = await crowd(desk, 0, 3, 2, 1, 4)
        for request in desk.queue:
            request.priority = -1 if request.actor is patients[4] else 2
        with pytest.raises((TypeError, ValueError), match="priority"):
            desk.queue[0].priority = "high"
        await sim.idle()
        return [patient.seen for patient in patients]

    run = sim.run(main, log=True)
    assert run.value == [0, 20, 30, 40, 10]
    assert run.metrics["desk.wait.mean"] == 20
    waits = {record.seq: record.actor for record in run.log.where(event="wait")}
    changes = list(run.log.where(event="priority"))
    assert [(each.priority, waits[each.wait] == each.actor) for each in changes] == [
        (2, True), (2, True), (-1, True),
    ]  # fmt: skip


def test_a_request_that_now_fits_is_served_at_once_and_is_then_left_alone():
    async def main():
        desk, big, small = sim.Resource(2), Patient(), Patient()
        await crowd(desk, 0)
        big.start(visit, desk, 0, 2)
        small.start(visit, desk)
        await sim.sleep(1)
        first, second = desk.queue
        first.priority, second.priority = 1, 7
        await sim.idle()
        return small.seen, big.seen, second.priority

    assert sim.run(main).value == (2, 12, 0)


def test_a_raised_priority_preempts_and_outlasts_a_preemption():
    async def main():
        desk, ends = sim.Resource(preemptive=True), {}

        async def job(name, priority):
            await desk.use(10, priority=priority)
            ends[name] = sim.now()

        sim.spawn(job, "a", 2)
        sim.spawn(job, "b", 3)
        await sim.sleep(1)
        desk.queue[0].priority = 1
        await sim.sleep(1)
        await job("c", 0)
        await sim.idle()
        return ends

    assert sim.run(main).value == {"c": 12, "b": 21, "a": 30}


def test_a_rehearsal_reorders_its_own_copy():
    async def jump(patient, desk, real):
        for request in real:
            request.priority = 9
        assert real == desk.queue[::-1]
        await visit(patient, desk, 5)
        return patient.seen

    async def main():
        desk = sim.Resource(planning_hold=10)
        await crowd(desk, 0, 2, 1)
        real = desk.queue
        assert Patient().rehearse(jump, desk, real).value == 10
        assert Patient().rehearse(visit, desk, 5).elapsed == 39
        assert (desk.queue, [request.priority for request in real]) == (real, [1, 2])

    sim.run(main)
