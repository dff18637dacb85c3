"""An emergency department over a fortnight, in minutes. The doctors measure themselves.

python examples/emergency.py
actorsim run examples/emergency.py --warmup 1440 --set by_night=3
"""

import actorsim as sim

HOUR = 60
DAY = 24 * HOUR

# For each grade of triage: its share of arrivals, mean treatment, and how long a patient waits.
TRIAGE = {1: (0.1, 45, None), 2: (0.3, 30, 4 * HOUR), 3: (0.6, 15, 2 * HOUR)}


class Patient(sim.Actor):
    grade: int


async def visit(patient: Patient, doctors: sim.Resource) -> None:
    _, treatment, patience = TRIAGE[patient.grade]
    try:
        async with doctors.hold(priority=patient.grade, timeout=patience):
            await sim.sleep(patient.rng.expovariate(1 / treatment))
    except TimeoutError:
        patient.log.warning("gave up", grade=patient.grade)
    patient.stop()


async def shifts(doctors: sim.Resource, by_day: int, by_night: int) -> None:
    while True:
        doctors.capacity = by_day
        await sim.sleep(16 * HOUR)
        doctors.capacity = by_night  # Whoever is with a patient finishes first.
        await sim.sleep(8 * HOUR)


async def arrivals(doctors: sim.Resource, per_hour: float) -> None:
    chance = sim.rng("arrivals")
    while True:
        await sim.sleep(chance.expovariate(per_hour / HOUR))
        [grade] = chance.choices(list(TRIAGE), [share for share, _, _ in TRIAGE.values()])
        Patient(grade=grade).start(visit, doctors)


async def main(per_hour: float = 6, by_day: int = 3, by_night: int = 2, days: float = 14) -> None:
    doctors = sim.Resource(by_day, name="doctors", quantiles=[0.9], record=True)
    sim.spawn(shifts, doctors, by_day, by_night)
    sim.spawn(arrivals, doctors, per_hour)
    await sim.sleep(days * DAY)


if __name__ == "__main__":
    # The department opens empty, which is not typical: leave the first day out.
    metrics = sim.run(main, warmup=DAY).metrics
    print(f"seen: {metrics['doctors.wait.count']:.0f}, gave up: {metrics['doctors.timeouts']:.0f}")
    print(f"doctors busy: {metrics['doctors.utilisation']:.0%}")
    print(f"mean wait: {metrics['doctors.wait.mean']:.0f} min")
    print(f"nine in ten are seen within {metrics['doctors.wait.p90']:.0f} min")
