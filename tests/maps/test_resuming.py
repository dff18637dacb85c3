"""Trips that are broken off at a door or in a lift."""

import pytest

import actorsim as sim

# At speed 1: 3 to the lift, 4 to board, 8 to ride, 4 to get out, 4 at the door and 3 more.
TOWER = sim.Map(
    {"a": (0, 0, 0), "down": (3, 0, 0), "up": (3, 0, 8), "b": (0, 0, 8)},
    [("a", "down"), sim.Lane("up", "b", delay=4)],
    lifts=[sim.Lift("car", ["down", "up"], delay=4)],
)
MOMENTS = 1, 3, 6.5, 7, 10, 15, 15.5, 19, 20, 23, 24
each_way = pytest.mark.parametrize("kind", ["map", "traffic", "spaced"])


def placed(floor, kind):
    robot = sim.Actor(position=floor.nodes["a"])
    if kind == "map":
        return floor, robot
    traffic = sim.Traffic(floor, spacing=0.5 if kind == "spaced" else None)
    traffic.add(robot)
    return traffic, robot


@each_way
@pytest.mark.parametrize("timeout", [0.25, *MOMENTS])
def test_a_trip_that_is_begun_again_at_once_loses_and_gains_no_time(kind, timeout):
    async def main():
        way, robot = placed(TOWER, kind)
        while True:
            try:
                await way.go(robot, "b", speed=1, timeout=timeout)
            except TimeoutError:
                continue
            return sim.now()

    assert sim.run(main, until=99).value == pytest.approx(26)


@each_way
def test_a_rehearsal_counts_the_rest_of_a_delay(kind):
    async def main():
        way, robot = placed(TOWER, kind)

        async def go(robot):
            await way.go(robot, "b", speed=1)
            return sim.now()

        trip, times = robot.start(go), []
        for moment in MOMENTS:
            await sim.sleep(moment - sim.now())
            times.append(robot.rehearse(go).value)
        return [*times, await trip]

    assert sim.run(main).value == pytest.approx([26] * 12)


@each_way
@pytest.mark.parametrize(
    ("timeout", "rest", "goal", "speed", "arrival"),
    [
        (5, 0, "a", 1, 8),  # It gives up boarding, and walks back.
        (16, 0, "up", 1, 19),
        (16, 0, "a", 1, 38),  # It is out at 19, and needs 4 + 8 + 4 + 3.
        (16, 14, "b", 1, 37),
        (20, 1, "b", 3, 24),  # The door opens at 23.
        (20, 10, "b", 1, 37),  # The door must open again.
    ],
)
def test_another_trip_after_a_delay_was_broken_off(kind, timeout, rest, goal, speed, arrival):
    async def main():
        way, robot = placed(TOWER, kind)
        with pytest.raises(TimeoutError):
            await way.go(robot, "b", speed=1, timeout=timeout)
        await sim.sleep(rest)
        await way.go(robot, goal, speed=speed)
        return sim.now()

    assert sim.run(main).value == pytest.approx(arrival)


def test_a_delay_is_not_resumed_into_another_booking():
    floor = sim.Map(
        {"a": (0, 0), "b": (3, 0), "c": (3, 5), "d": (3, -5)},
        [sim.Lane("a", "b", delay=4), ("c", "b"), ("b", "d")],
    )

    async def main():
        traffic, robot = placed(floor, "traffic")
        traffic.add(other := sim.Actor(position=(3, 5)))
        with pytest.raises(TimeoutError):
            await traffic.go(robot, "b", speed=1, timeout=1)
        other.start(lambda other: traffic.go(other, "d", speed=1))
        await sim.sleep(1)
        await traffic.go(robot, "b", speed=1)
        return sim.now()

    # The other holds b from 1 to 11.
    assert sim.run(main).value == 18


@pytest.mark.parametrize("spacing", [None, 0.5])
@pytest.mark.parametrize("closes", [4, 9, 16])
@pytest.mark.parametrize(("follower", "timeout"), [(None, None), ("cellar", None), (None, 17)])
# The ride is over at 19. One floor down takes 12, and two take 16.
@pytest.mark.parametrize(("middle", "out", "height"), [(True, 31, 4), (False, 35, 0)])
def test_a_ride_to_a_closed_landing_ends_where_the_rider_can_get_out(
    spacing, closes, timeout, follower, middle, out, height
):
    landings = {"cellar": -20, "a": 0, "m": 4, "b": 8}
    floor = sim.Map(
        {name: (0, 0, z) for name, z in landings.items()}
        | {z: (3, 0, z) for z in landings.values()}
        | {"side": (3, 5, 0)},
        [(name, z) for name, z in landings.items() if middle or name != "m"] + [("side", 0)],
        lifts=[sim.Lift("car", [0, 4, 8, -20], delay=4)],
    )
    found = []

    async def main():
        traffic = sim.Traffic(floor, spacing=spacing)
        rider, other = sim.Actor(position=(0, 0, 0)), sim.Actor(position=(3, 5, 0))
        traffic.add(rider)
        traffic.add(other)

        async def ride(rider):
            if timeout:
                with pytest.raises(TimeoutError):
                    await traffic.go(rider, "b", speed=1, timeout=timeout)
            with pytest.raises(sim.NoRoute):
                await traffic.go(rider, "b", speed=1)
            found.append((sim.now(), rider.position))

        trips = [rider.start(ride)]
        if follower:
            trips.append(other.start(lambda other: traffic.go(other, follower, speed=1)))
        await sim.sleep(closes)
        floor.close(8, "b")
        await sim.all_of(*trips)
        return other.position

    assert sim.run(main).value == floor.nodes[follower or "side"]
    clear = spacing or 3
    assert found == [(out + clear, (3 - clear, 0, height))]


def test_a_go_with_no_route_first_takes_its_actor_out_of_a_halted_lift():
    async def main():
        traffic, robot = placed(TOWER, "traffic")
        with pytest.raises(TimeoutError):
            await traffic.go(robot, "b", speed=1, timeout=9)
        TOWER.close("up", "b")
        with pytest.raises(sim.NoRoute):
            await traffic.go(robot, "b", speed=1)
        return sim.now(), robot.position

    # It goes 2 back down, takes 4 to get out, and 3 along the landing.
    assert sim.run(main).value == (18, (0, 0, 0))
