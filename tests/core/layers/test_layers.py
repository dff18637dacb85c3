import itertools
import tracemalloc

import numpy as np
import pytest

import actorsim as sim
from actorsim.core.layers import history


class Drone(sim.Actor):
    fire: sim.Layer | None = None


def runs(model):
    def test():
        sim.run(model)

    return test


def eastward(values, rng):
    return values | np.roll(values, 1, axis=1)


def sparks(values, rng):
    return values + rng.integers(0, 100, values.shape)


def front(**options):
    """Ten cells of side 10 in a row, of which cell n catches fire at step n."""
    return sim.Layer("fire", np.eye(1, 10, dtype=int), cell=10, step=eastward, **options)


@runs
async def test_rows_go_along_y_from_the_origin_and_a_cell_has_its_lower_edges():
    layer = sim.Layer("height", [[1, 2, 3], [4, 5, 6]], cell=10, origin=(-10, 100))
    assert [layer[at] for at in [(-10, 100), (19.9, 100), (0, 110, 7)]] == [1, 3, 5]
    layer[Drone(position=(15, 115))] = 9
    assert layer.values.tolist() == [[1, 2, 3], [4, 5, 9]]
    for place in (20.001, 100), (-10.1, 100), (0, 120.001):
        with pytest.raises(IndexError, match=r"'height'.*\(-10, 100\) up to \(20, 120\).*outside="):
            layer[place]
    assert sim.Layer("sea", [[1]], outside=-1)[5, 5] == -1


@runs
async def test_no_array_of_the_user_is_shared_with_the_layer():
    given = np.zeros((2, 2))
    layer = sim.Layer("fire", given)
    given[0, 0] = 1
    row = layer.values[0]
    layer[1, 0] = 2
    assert (row.tolist(), layer.values[0].tolist()) == ([0, 0], [0, 2])
    with pytest.raises(ValueError, match="read-only"):
        layer.values[0, 0] = 1
    layer.values = given
    given[0, 0] = 5
    assert layer[0, 0] == 1


@runs
async def test_fill_sets_the_cells_whose_centres_meet_all_that_is_given():
    layer = sim.Layer("fire", np.zeros((3, 4), dtype=int))
    assert layer.fill(1, within=1, of=Drone(position=(1.5, 1.5, 30))) == 5
    assert layer.fill(2, inside=[(1.5, 0), (9, 0), (9, 2), (1.5, 2)], where=layer.values == 1) == 3
    assert layer.fill(3, within=1, of=(3.5, 2.5), inside=[(3, 0), (4, 0), (4, 3), (3, 3)]) == 2
    assert layer.values.tolist() == [[0, 2, 0, 0], [1, 2, 2, 3], [0, 1, 0, 3]]
    assert (layer.fill(7, within=1, of=(50, 50)), layer.fill(0)) == (0, 7)


@runs
async def test_a_layer_wraps_on_a_torus():
    sim.space(sim.Torus(4, 3))
    layer = sim.Layer("fire", np.zeros((3, 4), dtype=int))
    layer.fill(1, within=1, of=(0.5, 0.5))
    layer.fill(2, inside=[(-2, -1), (0, -1), (0, 0), (-2, 0)])
    assert layer.values.tolist() == [[1, 1, 0, 1], [1, 0, 0, 0], [1, 0, 2, 2]]
    assert layer[-0.5, 5.5] == 2
    with pytest.raises(ValueError, match=r"'wide' covers .* overlap itself"):
        sim.Layer("wide", np.zeros((4, 3)))


@runs
async def test_a_layer_is_refused_on_the_earth():
    sim.space(sim.Earth())
    with pytest.raises(ValueError, match=r"'fire'.*Earth. Project"):
        front()


@pytest.mark.parametrize("shuffle", [False, True])
def test_steps_come_first_in_their_instant_at_decimal_multiples(shuffle):
    async def model():
        sleeper = sim.spawn(sim.sleep_until, 0.3)
        await sim.sleep(0.15)
        count = sim.Layer("count", [[0]], step=lambda values, rng: values + 1, every=0.1)
        copy = sim.Layer("copy", [[0]], step=lambda values, rng: count.values, every=0.3)
        await sleeper
        return count[0, 0], copy[0, 0]

    assert sim.run(model, shuffle=shuffle).value == (2, 2)


@runs
async def test_a_subclass_steps_before_any_task_and_its_attributes_are_rehearsed():
    class Counting(sim.Layer):
        def __init__(self):
            super().__init__("count", [[0]], step=self.count)
            self.times = []

        def count(self, values, rng):
            self.times.append(sim.now())
            return values

    async def wait(drone):
        await sim.sleep(3)
        return list(layer.times)

    layer, drone = Counting(), Drone()
    assert drone.rehearse(wait).value == await wait(drone) == [1, 2, 3]


def test_a_condition_wakes_at_a_crossing_or_at_a_step():
    async def model(velocity):
        fire, drone = front(), Drone(position=(75, 5))
        with drone.moving(velocity):
            await sim.until(lambda: fire[drone] > 0)
        return sim.now()

    assert sim.run(model, params={"velocity": (0, 0)}).value == 7
    assert sim.run(model, params={"velocity": (-10, 0)}).value == pytest.approx(3.5)


def test_a_crossing_is_judged_after_the_step_of_its_instant():
    async def model():
        drone = Drone(position=(0, 0.5))
        layers = []
        sim.milestone("burnt", lambda: bool(layers) and layers[0][drone] > 0)
        with drone.moving((1, 0)):
            await sim.sleep(0.5)
            layers.append(sim.Layer("fire", [[0, 0, 1]], step=lambda v, rng: v * (sim.now() < 2)))
            await sim.sleep(2)

    assert sim.run(model).metrics["burnt.reached"] == 0


@runs
async def test_leaving_a_layer_is_an_error_at_the_time_of_leaving():
    fire, drone = sim.Layer("fire", [[0, 0, 0]]), Drone(position=(0.5, 0.5))
    with drone.moving((1, 0)), pytest.raises(IndexError, match="outside the layer 'fire'"):
        await sim.until(lambda: fire[drone] > 0)
    assert sim.now() == pytest.approx(2.5)


def test_steps_keep_a_run_going_only_while_somebody_waits_on_the_layer():
    async def unrelated():
        front()
        await sim.Event().wait()

    async def waiting():
        fire = front()
        await sim.until(lambda: fire.values.all())

    with pytest.raises(sim.Deadlock):
        sim.run(unrelated)
    assert sim.run(waiting).now == 9
    assert sim.run(waiting, until=5).blocked == []


@runs
async def test_a_rehearsal_sees_what_the_real_run_then_does():
    sim.stage().wind = 1
    smoke = sim.Layer("smoke", np.zeros((1, 10)), cell=10)

    def blow(values, rng):
        smoke.values = smoke.values + values
        return values | np.roll(values, sim.stage().wind, axis=1)

    async def plan(drone):
        await sim.sleep(2.5)
        sim.stage().wind = -1
        await sim.until(lambda: fire[drone] > 0)
        fire.fill(0, within=20, of=drone)
        await sim.sleep(1)
        return sim.now(), fire.values.tolist(), smoke.values.tolist()

    async def nested(drone):
        await sim.sleep(1)
        return drone.rehearse(plan).value, await plan(drone)

    fire = sim.Layer("fire", np.eye(1, 10, dtype=int), cell=10, step=blow)
    drone = Drone(position=(75, 5))
    inner, outer = drone.rehearse(nested).value
    rehearsed = drone.rehearse(plan).value
    assert (fire.values.sum(), smoke.values.sum(), inner) == (1, 0, outer)
    assert rehearsed == await plan(drone)
    assert rehearsed[0] == 6


@runs
async def test_the_result_of_a_rehearsal_keeps_the_layer_as_it_ended():
    async def look(drone, time):
        await sim.sleep(time)
        return drone.fire.values

    drone = Drone(fire=front())
    late, array = drone.rehearse(look, 3), drone.rehearse(look, 0).value
    drone.fire[95, 5] = 1
    early = drone.rehearse(pause)
    drone.fire[85, 5] = 1
    await sim.sleep(20)
    assert (late.actor.fire.values.sum(), array.sum(), early.actor.fire.values.sum()) == (4, 1, 2)


async def pause(drone):
    await sim.sleep(0.5)


def test_a_rehearsal_has_luck_of_its_own_and_uses_up_no_real_draw():
    async def later(drone, fire):
        await sim.sleep(2)
        return fire.values.tolist()

    async def model(rehearses):
        fire, drone = sim.Layer("fire", np.zeros((2, 2), dtype=int), step=sparks), Drone()
        tries = [drone.rehearse(later, fire, seed=n).value for n in (0, 0, 1) if rehearses]
        return await later(drone, fire), *tries

    real, one, same, other = sim.run(model, params={"rehearses": True}).value
    assert (real,) == sim.run(model, params={"rehearses": False}).value
    assert real != one == same != other


@runs
async def test_a_rehearsal_copies_nothing_to_read_and_once_to_write():
    async def use(drone, writes):
        tracemalloc.reset_peak()
        for x in range(writes):
            fire[x, 0] = 1
        return fire[drone] + fire.values[5, 5], tracemalloc.get_traced_memory()[1]

    fire, drone = sim.Layer("fire", np.zeros((1000, 1000))), Drone(position=(0, 0))
    tracemalloc.start()
    try:
        peaks = [drone.rehearse(use, writes).value[1] for writes in (0, 3)]
    finally:
        tracemalloc.stop()
    assert [round(peak / 8e6) for peak in peaks] == [0, 1]


async def sparking():
    fire = sim.stage().fire = sim.Layer("fire", np.zeros((3, 3), int), step=sparks, record=True)
    await sim.sleep(6)
    return int(fire.values.sum())


def test_a_simulation_in_pieces_gives_the_same_layer():
    whole = sim.run(sparking, seed=3)
    with sim.Simulation(sparking, seed=3) as simulation:
        sums = []
        for time in 0.5, 2, 2.25, 5:
            simulation.advance(time)
            sums.append(simulation.call(sim.stage).fire.values.sum())
    times, values = whole.series("fire.sum")
    assert list(times) == list(range(7))
    assert sums == [values[n] for n in (0, 2, 2, 5)]
    assert whole.metrics["fire.sum"] == whole.value == values[6]


@pytest.mark.slow
def test_each_replication_has_the_layer_of_its_seed():
    results = sim.experiment(sparking, replications=3, workers=2, every=3)
    sums = [sim.run(sparking, seed=int(seed)).value for seed in results.to_pandas()["seed"]]
    assert len(set(sums)) == 3
    assert list(results.to_pandas()["fire.sum"]) == sums
    assert results.series("fire.sum")[1][2].mean == pytest.approx(sum(sums) / 3)


@runs
async def test_a_layer_evolves_in_each_future_on_that_ones_luck():
    fire, noise = front(), sim.Layer("noise", np.zeros((3, 3), int), step=sparks)
    seen = await sim.foresee(lambda: (fire.values.sum(), noise.values.sum()), horizon=4, samples=3)
    if sim.foreseeing():
        return
    assert [burning for burning, _ in seen] == [5, 5, 5]
    assert len(set(seen)) == 3
    assert fire.values.sum() == 1


def replayed(log):
    (made,) = log.where(event="layer")
    cells = np.zeros(made["shape"], made["dtype"])
    for record in log.where(event="cells"):
        place, runs = 0, record["runs"]
        for skip, length, value in zip(runs[::3], runs[1::3], runs[2::3], strict=True):
            place += skip + length
            cells.flat[place - length : place] = float(value)
    return cells


@pytest.mark.parametrize("kinds", [[False, True], [0, 3, -1], [0.0, 0.1, np.nan, np.inf]])
def test_the_log_is_enough_to_rebuild_the_layer(kinds, monkeypatch):
    monkeypatch.setattr(history, "MOST_RUNS", 4)

    def shake(values, rng):
        return np.where(rng.random((5, 7)) < 0.4, rng.choice(kinds, (5, 7)), values)

    async def model():
        layer = sim.Layer("fire", np.resize(kinds, (5, 7)), step=shake, record=True)
        await sim.sleep(3)
        layer.fill(kinds[1], within=1.5, of=(3, 3))
        layer[6, 4] = kinds[0]
        return layer.values

    run = sim.run(model, log=True)
    np.testing.assert_array_equal(replayed(run.log), run.value)
    np.testing.assert_allclose(run.metrics["fire.sum"], run.value.sum())


def test_the_log_has_only_the_cells_that_change():
    async def model():
        fire = sim.Layer("fire", np.ones((1000, 1000), int), step=lambda v, rng: v, record=True)
        await sim.sleep(2)
        fire.fill(0, inside=[(10, 2), (15, 2), (15, 4), (10, 4)])
        fire[10, 2] = 0

    runs = [record["runs"] for record in sim.run(model, log=True).log.where(event="cells")]
    assert runs == [[0, 1_000_000, 1], [2010, 5, 0, 995, 5, 0]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"values": [1, 2]}, "rows and columns"),
        ({"values": [[1, 2], [3]]}, "different lengths"),
        ({"values": [["a"]]}, "bools, integers or floats"),
        ({"values": np.ma.zeros((2, 2))}, "filled"),
        ({"cell": 0}, "above zero"),
        ({"cell": float("nan")}, "finite"),
        ({"origin": 3}, "2 or 3 numbers"),
        ({"every": 2}, "needs step="),
        ({"step": eastward, "every": -1}, "above zero"),
        ({"outside": "sea"}, "bools, integers or floats"),
    ],
)
def test_a_bad_layer_is_refused_by_name_and_leaves_nothing_behind(options, message):
    async def model():
        with pytest.raises((TypeError, ValueError), match=f"layer 'fire'.*{message}"):
            sim.Layer("fire", **{"values": [[0]], "record": True, **options})
        front(record=True)

    sim.run(model)


BAD_ARRAYS = [
    (np.zeros((2, 1), int), r"shape \(1, 2\)"),
    (0, "use fill"),
    ([[1.0, 2.0]], "astype"),
    ([[1, 300]], "wider type"),
    ([["a", "b"]], "bools, integers"),
    (None, "None"),
]


@pytest.mark.parametrize(("array", "message"), BAD_ARRAYS)
def test_a_bad_array_from_the_user_or_a_step_changes_nothing(array, message):
    layers = []

    def step(values, rng):
        values[:] = 9
        return array

    async def model():
        layers.append(sim.Layer("fire", np.array([[1, 2]], np.uint8), step=step))
        with pytest.raises((TypeError, ValueError), match=f"layer 'fire'.*{message}"):
            layers[0].values = array
        await sim.sleep(2)

    with pytest.raises((TypeError, ValueError), match=f"step of the layer 'fire'.*{message}"):
        sim.run(model)
    assert layers[0].values.tolist() == [[1, 2]]


@runs
async def test_a_bad_write_changes_nothing():
    fire = front()
    for write in [
        lambda: fire.fill(0.5),
        lambda: fire.fill([1, 2]),
        lambda: fire.fill(2, within=5),
        lambda: fire.fill(2, within=-5, of=(0, 0)),
        lambda: fire.fill(2, where=fire.values),
        lambda: fire.__setitem__((5, 5), float("nan")),
        lambda: fire.__setitem__(3, 2),
        lambda: fire.__setitem__((500, 5), 2),
        front,
    ]:
        with pytest.raises((TypeError, ValueError, IndexError), match="layer 'fire'"):
            write()
    assert fire.values.tolist() == [[1] + [0] * 9]


class Cow(sim.Actor):
    food: float = 0


class Flood(sim.Message):
    pass


@pytest.mark.parametrize(
    "target", ["layer", "attribute", "watch", "event", "stage", "variable", "message"]
)
def test_steps_go_on_while_a_task_waits_on_what_they_will_change(target):
    async def model():
        water, cow, level = sim.Layer("water", [[0]]), Cow(), 0
        sim.stage().alarm, sim.stage().level = sim.Event(), 0

        def raise_level():
            nonlocal level
            level = 1

        change, wait = {
            "layer": (lambda: water.fill(1), lambda: sim.until(lambda: water[0, 0] > 0)),
            "attribute": (lambda: setattr(cow, "food", 1), lambda: cow.until(sim.it.food > 0)),
            "watch": (lambda: Drone(), lambda: Drone.where().until_any()),
            "event": (lambda: sim.stage().alarm.set(), lambda: sim.stage().alarm.wait()),
            "stage": (
                lambda: setattr(sim.stage(), "level", 1),
                lambda: sim.until(lambda: sim.stage().level > 0),
            ),
            "variable": (raise_level, lambda: sim.until(lambda: level > 0)),
            "message": (lambda: sender.send(Flood(), to=cow), lambda: cow.receive(Flood)),
        }[target]

        def rain(values, rng):
            if sim.now() == 4:
                change()
            return values

        async def waiting(cow):
            await wait()
            return sim.now()

        sender = sim.Actor()
        sim.Layer("rain", [[0]], step=rain)
        return cow.rehearse(waiting).value, await cow.start(waiting)

    assert sim.run(model).value == (4, 4)


@runs
async def test_a_wait_that_no_step_can_end_is_blocked_and_an_endless_one_is_named():
    water, sand = sim.Layer("water", [[0]]), sim.Layer("sand", [[0]])
    cow, gate = Cow(), sim.Event()
    sim.Layer("rain", [[0]], step=lambda values, rng: np.maximum(values, water.values))

    def is_wet():
        return water[0, 0] > 0

    for wait in (
        lambda cow: gate.wait(),
        lambda cow: cow.until(sim.it.food > 0),
        lambda cow: sim.until(lambda: sand[0, 0] > 0),
    ):
        assert cow.rehearse(wait, max_steps=200).outcome == "blocked"
    with pytest.raises(sim.EndlessRehearsal, match=r"layer 'rain'.*wait for the condition is_wet"):
        cow.rehearse(lambda cow: sim.until(is_wet), max_steps=200)


@pytest.mark.parametrize("is_torus", [False, True])
@pytest.mark.parametrize(("tenths", "start"), [(1, 0), (7, 0), (1, 3), (3, -11)])
def test_decimal_edges_belong_to_the_cell_above_in_reads_and_crossings(tenths, start, is_torus):
    async def model():
        if is_torus:
            sim.space(sim.Torus(tenths, 1))
        cell, x = tenths / 10, 0 if is_torus else start
        layer = sim.Layer("n", [range(10)], cell=cell, origin=(x / 10, 0))
        assert [layer[(x + n * tenths) / 10, 0] for n in range(10)] == list(range(10))
        assert [layer[x / 10 + n * cell, 0] for n in range(10)] == list(range(10))
        drone = Drone(position=(x / 10, 0))
        with drone.moving((1, 0)):
            for n in range(1, 10):
                await sim.until(lambda n=n: layer[drone] >= n)
                assert (sim.now(), layer[drone]) == (pytest.approx(n * cell, abs=1e-14), n)

    sim.run(model)


@runs
async def test_one_may_walk_to_any_edge_and_along_it_while_a_condition_reads_the_cell():
    layer = sim.Layer("n", np.arange(100).reshape(10, 10), cell=10)
    assert [layer[at] for at in [(100, 5), (5, 100), (100, 100)]] == [9, 90, 99]
    drone, rng = Drone(position=(5, 5)), np.random.default_rng(1)
    sim.always("it is on the field", lambda: layer[drone] >= 0)
    for _ in range(15):
        x, y, speed = rng.uniform(1, 99, 3).tolist()
        for goal in (x, y), (100, y), (100, 100), (x, 0), (0, y), (x, 100):
            await sim.first(sim.until(lambda: layer[drone] < 0), drone.move(goal, speed=speed))


@runs
async def test_a_rehearsal_returns_the_real_layer_as_it_does_a_store_but_its_clone_has_its_own():
    async def plan(drone):
        await store.put(1)
        await sim.sleep(4)
        return store, fire, fire.values

    store, fire = sim.Store(), front()
    rehearsal = Drone(fire=fire).rehearse(plan)
    same_store, same_fire, values = rehearsal.value
    assert (same_store is store, same_fire is fire, fire.values.sum()) == (True, True, 1)
    assert values.sum() == rehearsal.actor.fire.values.sum() == 5


@runs
async def test_a_condition_is_not_solved_far_beyond_the_next_step():
    layer = sim.Layer("n", np.zeros((1, 99)), step=lambda values, rng: values)
    drone, calls = Drone(position=(0.5, 0.5)), itertools.count()
    layer[30.5, 0] = 1
    with drone.moving((0.25, 0)):
        await sim.until(lambda: next(calls) >= 0 and layer[drone] > 0)
    assert sim.now() == 118
    assert next(calls) < 6 * 118
