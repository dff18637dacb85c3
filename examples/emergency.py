"""An emergency department over a fortnight, in minutes: where would one more doctor help most?

python examples/emergency.py
actorsim run examples/emergency.py --warmup 1440 --set by_night=3
"""

from scipy import stats

import actorsim as sim

HOUR = 60
DAY = 24 * HOUR

# Arrivals in each quarter of the day from midnight, over their average.
DEMAND = [0.5, 1.2, 1.3, 1.0]
# For each grade of triage: its share of arrivals, mean treatment, and how long a patient waits.
TRIAGE = {1: (0.1, 45, None), 2: (0.3, 30, 4 * HOUR), 3: (0.6, 15, 2 * HOUR)}
# A treatment's length, over the mean for its grade.
difficulty = sim.sampler(stats.gamma(2, scale=0.5), "treatments")


class Patient(sim.Actor):
    grade: int
    treatment: float
    patience: float | None


async def visit(patient: Patient, doctors: sim.Resource, visits: sim.Table) -> None:
    came, seen = sim.now(), True
    try:
        await doctors.use(patient.treatment, priority=patient.grade, timeout=patient.patience)
    except TimeoutError:
        seen = False
    visits.add(grade=patient.grade, hour=came % DAY // HOUR, stay=sim.now() - came, seen=seen)
    patient.stop()


async def arrive(doctors: sim.Resource, per_hour: float) -> None:
    visits = sim.Table("patients")
    shares = [share for share, _, _ in TRIAGE.values()]
    async for _ in sim.arrivals([per_hour / HOUR * part for part in DEMAND], every=6 * HOUR):
        # All is drawn on arrival, so that every scenario meets the same patients.
        [grade] = sim.rng("grades").choices(list(TRIAGE), shares)
        _, mean, patience = TRIAGE[grade]
        patient = Patient(grade=grade, treatment=mean * difficulty(), patience=patience)
        patient.start(visit, doctors, visits)


async def main(per_hour: float = 6, by_day: int = 3, by_night: int = 2, days: float = 14) -> None:
    doctors = sim.Resource(by_night, name="doctors", quantiles=[0.9], record=True)
    # At the end of a shift, whoever is with a patient finishes first.
    doctors.schedule([(0, by_night), (8 * HOUR, by_day)], period=DAY)
    sim.spawn(arrive, doctors, per_hour)
    await sim.sleep(days * DAY)


if __name__ == "__main__":
    rosters = {"today": {}, "one more by day": {"by_day": 4}, "one more by night": {"by_night": 3}}
    # The department opens empty, which is not typical: leave the first day out.
    results = sim.experiment(main, scenarios=rosters, replications=10, warmup=DAY)
    print(results.summary())
