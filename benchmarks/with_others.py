"""The workloads on the other peers, each imported only by the process that times it."""

import asyncio

from benchmarks import common
from benchmarks.common import draws, sized, stopwatch


async def hold_on_asyncio(scale: float) -> float:
    tasks = sized(1_000, scale)
    naps, chance = sized(common.EVENTS, scale) // tasks, draws()
    # The peers round time to a microsecond, so the delays are whole ones, and drawn in advance.
    plans = [[round(chance.expovariate(1), 6) for _ in range(naps)] for _ in range(tasks)]

    async def sleeper(delays):
        for delay in delays:
            await asyncio.sleep(delay)

    with stopwatch():
        await asyncio.gather(*map(sleeper, plans))
    return round(asyncio.get_running_loop().time(), 1)


def solipsism(scale: float) -> float:
    import async_solipsism

    with asyncio.Runner(loop_factory=async_solipsism.EventLoop) as runner:
        return runner.run(hold_on_asyncio(scale))


def upstage(scale: float) -> float:
    import upstage_des.api as up
    from upstage_des.utils import waypoint_time_and_dist

    class Plane(up.Actor):
        speed = up.State[float]()
        burn = up.State[float]()
        fuel = up.LinearChangingState()
        location = up.CartesianLocationChangingState()

    class Fly(up.Task):
        def task(self, *, actor):
            hours, _ = waypoint_time_and_dist(actor.location, spots, actor.speed)
            actor.activate_state(state="fuel", task=self, rate=-actor.burn)
            actor.activate_state(state="location", task=self, speed=actor.speed, waypoints=spots)
            yield up.Wait(hours)
            actor.deactivate_all_states(task=self)

    with up.EnvironmentContext():
        spots = [up.CartesianLocation(*point) for point in common.WAYPOINTS]
        start = up.CartesianLocation(0, 0)
        plane = Plane(name="p", speed=2.0, burn=1.5, fuel=120.0, location=start, debug_log=False)
        with stopwatch():
            for _ in range(sized(common.REHEARSALS, scale)):
                fuel = Fly().rehearse(actor=plane).fuel
    return fuel


def cimba(scale: float) -> float:
    """One server process, on draws made in advance. Its compile time is left out."""
    import cimba as cb

    count, chance = sized(common.CUSTOMERS, scale), draws()
    drawn = [(chance.expovariate(common.LOAD), chance.expovariate(1)) for _ in range(count)]

    class Queue(cb.Model):
        gaps: cb.Input[float] = cb.inputs.trace([gap for gap, _ in drawn])
        work: cb.Input[float] = cb.inputs.trace([work for _, work in drawn])
        customers: cb.Param[int] = count
        line: cb.Container
        waited: cb.Output[float]

        @cb.on_start
        def begin(self):
            self.waited = 0.0

        @cb.process
        def arrive(self):
            for _ in range(self.customers):
                cb.hold(self.gaps.next())
                self.waited -= cb.now()
                self.line.put(1)

        @cb.process
        def serve(self):
            for _ in range(self.customers):
                self.line.get(1)
                self.waited += cb.now()
                cb.hold(self.work.next())

    model = Queue()
    cb.Experiment(model).run()
    with stopwatch():
        results = cb.Experiment(model).run()
    return float(results[model].waited.values.sum()) / count
