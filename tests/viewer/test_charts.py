"""A chart shows what happened: every change, of the right actors, from the start."""

import pytest

import actorsim as sim

BLUE, GREEN, GREY = "3b7ddd", "2ea56f", "8494ad"
CHART = "figure canvas"


class Machine(sim.Actor):
    power: float = sim.attribute(default=0.0, record=True)


class Truck(sim.Actor):
    fuel: float = sim.linear(default=400, minimum=0, record=True)


class Drone(sim.Actor):
    fuel: float = sim.attribute(default=2.0, record=True)


def test_a_mean_has_a_change_that_repeats_at_the_same_hour(viewer):
    async def shifts():
        machines = [Machine() for _ in range(9)]
        for _ in range(200):
            for power in (10, 0):
                await sim.sleep(8)
                for machine in machines:
                    machine.power = power
            await sim.sleep(8)

    viewer.open(shifts)
    for time, mean in [(24 * 77 + 7.9, "0"), (24 * 77 + 8, "10"), (24 * 77 + 16, "0")]:
        viewer.seek(time)
        assert viewer.legend("power") == {"mean of all": mean}
    picture = viewer.picture(CHART)
    assert all(picture.shows(2400, level, BLUE) for level in (0, 5, 10))


def test_a_mean_has_a_brief_spike_and_nothing_of_it_afterwards(viewer):
    async def spike():
        machines = [Machine(power=0.1) for _ in range(100)]
        await sim.sleep(501)
        machines[49].power = 900.1
        await sim.sleep(0.5)
        machines[49].power = 0.1
        await sim.sleep(498.5)

    viewer.open(spike)
    for time, mean in [(500.9, "0.1"), (501, "9.1"), (501.5, "0.1")]:
        viewer.seek(time)
        assert viewer.legend("power") == {"mean of all": mean}
    picture = viewer.picture(CHART)
    assert picture.has(501, 600, lambda *colour: min(colour) < 225)
    assert not picture.has(530, 600, lambda *colour: min(colour) < 225)


def test_each_class_has_its_own_mean_of_those_that_are_there(viewer):
    async def mixed():
        trucks, drones = [Truck() for _ in range(5)], [Drone(fuel=n) for n in range(5)]
        with trucks[0].changing(fuel=-100):
            await sim.sleep(6)
        drones[0].stop()
        await sim.sleep(2)
        drones[1].fuel = float("nan")
        await sim.sleep(2)

    viewer.open(mixed)
    assert viewer.texts("figure strong") == ["Truck.fuel", "Drone.fuel"]
    for time, trucks, drones in [(1, 380, 2), (5, 320, 2), (7, 320, 2.5)]:
        viewer.seek(time)
        assert viewer.legend("Truck.fuel")["mean of all"] == str(trucks)
        assert viewer.legend("Drone.fuel")["mean of all"] == str(drones)
    viewer.seek(9)
    assert viewer.legend("Drone.fuel")["mean of all"] == "3 (without 1 not finite)"


@pytest.mark.parametrize(("since", "level"), [(None, 80), (5, 80), (12, 50)])
def test_a_stock_has_its_level_and_capacity_from_the_first_moment(viewer, since, level):
    async def stock():
        tank = sim.Container(capacity=100, level=80, name="tank")
        await sim.sleep(10)
        await tank.get(30)
        await sim.sleep(10)
        await tank.put(10)

    viewer.open(stock, since=since)
    assert viewer.legend("tank") == {"level": str(level), "capacity": "100"}
    picture = viewer.picture(CHART)
    time = (since or 0) + 1
    assert picture.has(time, level, lambda red, green, blue: green > red + 60)
    assert picture.shows(time, 100, GREY)


def test_samples_of_gauges_and_of_a_slam_model_are_charted(viewer, tmp_path):
    async def gauged():
        sim.gauge("square", lambda: sim.now() ** 2)
        await sim.sleep(10)

    viewer.open(sim.run(gauged, every=2, log=True).log, since=5)
    assert viewer.legend("square") == {"last sample": "16"}

    model = tmp_path / "lamps.slam"
    model.write_text("""
        agent Lamp[real delay]:
            attributes: bool lit = false; real wait = delay;
            behaviour:
                init state OFF { after wait -> ON { lit = true; } }
                state ON { }
        end
        system Lamps = Lamp[1.5] | Lamp[2.5] | Lamp[9];
        measure lit = count{ Lamp[it.lit] };
    """)
    viewer.open(sim.run(sim.load_slam(model), until=5, every=1, log=True).log)
    for time, lit in [(1, "0"), (2, "1"), (4, "2")]:
        viewer.seek(time)
        assert viewer.legend("lit") == {"last sample": lit}


def test_a_chart_has_a_readout_under_the_pointer(viewer):
    async def draining():
        with Truck(name="ann").changing(fuel=-4):
            await sim.sleep(100)

    viewer.open(draining)
    picture = viewer.picture(CHART)
    picture.canvas.hover(position=picture.pixel(60, 100))
    time, fuel = (float(line.split()[-1]) for line in viewer.texts("#tip")[0].split("\n"))
    assert time == pytest.approx(60, abs=0.5)
    assert fuel == pytest.approx(400 - 4 * time, abs=0.01)
    assert viewer.time == 0


class Pump(sim.Actor):
    pressure: float = sim.attribute(default=101325.0, record=True)
    flow_rate: float = sim.attribute(default=0.00012, record=True)
    operating_mode: str = sim.attribute(default="standby", record=True)
    last_operator: str = sim.attribute(default="night shift, north site", record=True)
    jobs_waiting: list = sim.attribute(factory=lambda: ["inspect", "lubricate"], record=True)
    hours_since_service: float = sim.linear(default=0, record=True)


def test_long_names_and_numbers_can_be_read_whole(viewer):
    names = [f"booster-pump-north-{number}" for number in range(1, 9)]

    async def plant():
        pumps = [Pump(name=name, position=(n, n % 3)) for n, name in enumerate(names)]
        await sim.sleep(1)
        for number, pump in enumerate(pumps):
            pump.pressure += 10 * number - 35
        await sim.sleep(1)

    viewer.open(plant)
    assert set(names) <= {text.text for text in viewer.written("#map canvas")}
    assert set(names[:4]) <= {text.text for text in viewer.written("#timeline canvas")}
    viewer.select(names[2])
    assert list(viewer.legend("pressure")) == names
    labels = viewer.written(CHART)
    assert any(label.text.startswith("101.3") for label in labels)
    assert all(label.isWhole for label in labels)
    assert viewer.readings[-1] == "hours_since_service: 0"
    is_cut = "e => e.scrollWidth > e.clientWidth + 1 || e.scrollHeight > e.clientHeight + 1"
    boxes = viewer.page.locator("#readings, #deselect, figcaption, .bar, #records .actor")
    assert boxes.evaluate_all(f"all => all.filter({is_cut}).map(e => e.textContent)") == []


def test_a_tally_shows_every_observation_and_a_level_its_smallest_step(viewer):
    async def main():
        weight, cash = sim.Tally("weight", record=True), sim.Level("cash", 100000.4, record=True)
        await sim.sleep(4)
        for value in (5, 90, 7):
            weight.add(value)
        cash.set(100000.9)
        await sim.sleep(6)

    viewer.open(main)
    viewer.seek(5)
    assert viewer.legend("cash") == {"": "100000.9"}
    assert viewer.legend("weight") == {"last observed": "5, 90, 7"}
    picture = viewer.picture(CHART)
    assert picture.shows(4, 90, BLUE)
    assert not picture.shows(4, 50, BLUE)
    assert not picture.shows(7, 7, BLUE)


@pytest.mark.parametrize("since", [None, 4.5])
def test_a_starved_buffer_is_told_from_a_blocked_one(viewer, since):
    async def main():
        buffer = sim.Store(capacity=1, name="buffer")
        sim.spawn(lambda: sim.all_of(buffer.get()))
        await sim.sleep(2)
        puts = [sim.spawn(lambda: sim.all_of(buffer.put(0))) for _ in range(5)]
        await sim.sleep(2)
        puts[-1].cancel()
        await sim.sleep(2)
        await buffer.get()
        await sim.sleep(2)

    viewer.open(main, since=since)
    for time, getting, putting in [(1, 1, 0), (3, 0, 3), (5, 0, 2), (7, 0, 1)]:
        if time > (since or 0):
            viewer.seek(time)
            legend = viewer.legend("buffer: queue")
            assert legend.get("waiting to get", "0") == str(getting)
            assert legend["waiting to put"] == str(putting)


def test_a_machine_that_is_shut_throughout_the_page_has_its_chart(viewer):
    async def main():
        machine = sim.Resource(name="machine")
        await machine.use(1)
        machine.capacity = 0
        await sim.sleep(9)

    viewer.open(main, since=5)
    assert viewer.legend("machine") == {"in use": "0", "capacity": "0"}


def test_the_mean_of_some_actors_says_so(viewer):
    async def main():
        for number in range(12):
            Machine(name=f"m{number}", power=number)
        await sim.sleep(1)

    viewer.open(main, actors=[f"m{number}" for number in range(9)])
    assert viewer.legend("power") == {"mean of 9 shown": "4"}


def test_a_button_zooms_in_on_what_the_wheel_chose(viewer):
    async def draining():
        with Truck().changing(fuel=-4):
            await sim.sleep(100)

    def times():
        return [float(text.text) for text in viewer.written(CHART) if text.align == "center"]

    viewer.open(draining)
    picture = viewer.picture(CHART)
    picture.canvas.hover(position=picture.pixel(80, 200))
    viewer.page.keyboard.down("Control")
    viewer.page.mouse.wheel(0, -400)
    viewer.page.keyboard.up("Control")
    viewer.settle()
    before = times()
    viewer.page.locator("#charts").get_by_label("Zoom in").click()
    after = times()
    assert 60 < before[0] < after[0] < after[-1] < before[-1]


async def two_buffers():
    async def feed(_):
        await full.put(1)
        await full.put(2)

    async def drain(_):
        await empty.get()

    full, empty = sim.Store(capacity=1, name="full"), sim.Store(name="empty")
    for number in range(3):
        sim.Level(f"level{number}", number, record=True)
    sim.Actor(name="ann").start(feed)
    sim.Actor(name="bob").start(drain)
    await sim.sleep(5)


def test_a_wait_says_whether_it_is_to_put_or_to_get(viewer):
    viewer.open(two_buffers)
    for name, words in ("ann", ": wait to put into full"), ("bob", ": wait to get from empty"):
        viewer.select(name)
        assert viewer.readings[-1] == words


def test_charts_have_the_height_that_a_short_timeline_leaves(viewer):
    viewer.open(two_buffers)
    charts, main = (viewer.page.locator(name).bounding_box() for name in ("#charts", "main"))
    assert charts["height"] == main["height"]
