"""How likely is a survey drone to run dry? About once in a million rounds.

    actorsim experiment examples/dry_drone.py --replications 500 --metric dry.probability

The drone flies twenty legs. A gale is unlikely to begin, may last for several legs, and makes each
cost more. Plain replications would see one failure in a million runs. `sim.rare` follows up the few
runs in which a gale blows.

Batteries are in per cent, and times in minutes.
"""

import actorsim as sim

LEGS = 20
CALM, GALE = 3, 7  # What a leg costs
BEGINS, LASTS = 0.02, 0.2  # The chance of a gale on a leg, after a calm one and after a gale


class Drone(sim.Actor):
    battery: float = 100
    legs_left: int = LEGS

    def shortfall(self) -> float:
        """What it would lack on landing if the rest were calm. From 0 up, it will run dry."""
        return CALM * self.legs_left - self.battery


async def survey(drone: Drone) -> None:
    is_gale = False
    while drone.legs_left and drone.battery > 0:
        # The weather is drawn leg by leg, so that a future can differ in the middle of a gale.
        is_gale = sim.rng("wind").random() < (LASTS if is_gale else BEGINS)
        await drone.move((LEGS - drone.legs_left + 1, 0), speed=1)
        drone.battery -= GALE if is_gale else CALM
        drone.legs_left -= 1


async def main() -> None:
    drone = Drone(position=(0, 0))
    # Each leg in a gale is a level, and about one future in five meets another.
    sim.rare("dry", drone.shortfall, levels=range(-36, 1, GALE - CALM), copies=5)
    await drone.start(survey)
