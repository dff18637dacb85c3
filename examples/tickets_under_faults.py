"""The replicas of tickets.py, unmodified, through a minute of crashes and partitions.

actorsim run examples/tickets_under_faults.py --set hasty=true --seed SEED --log run.jsonl
"""

from typing import Any

from tickets import Replica

import actorsim as sim


class Machine(sim.Actor):
    disk: dict[str, Any] = sim.attribute(factory=dict)
    side: int = 0


async def main(hasty: bool = False, duration: float = 60) -> dict[str, float]:
    machines = [Machine(name=name) for name in ("ash", "elm", "oak")]
    issued: list[int] = []
    faults, delays = sim.rng("faults"), sim.rng("delays")

    async def boot(machine: Machine) -> None:
        def issue(number: int) -> None:
            machine.log.info("issue", number=number)
            issued.append(number)

        peers = [other.name for other in machines if other is not machine]
        await Replica(machine.name, peers, machine.disk, issue, machine.rng, hasty).run()

    sim.links(lambda a, b: delays.uniform(0.001, 0.02) if a.side == b.side else None)
    sim.always("no number is issued twice", lambda: len(set(issued)) == len(issued))
    for machine in machines:
        machine.start(boot)
    while sim.now() < duration:
        machine = faults.choice(machines)
        if faults.random() < 0.7:
            sim.crash(machine)
            await sim.sleep(faults.uniform(0, 0.5))
            machine.start(boot)
        else:
            machine.side = 1
            await sim.sleep(faults.uniform(0, 3))
            machine.side = 0
        await sim.sleep(faults.expovariate(1))
    return {"issued": len(issued)}
