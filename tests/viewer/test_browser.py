from contextlib import suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect

import actorsim as sim

GREEN = (0x2E, 0xA5, 0x6F)
HOSTILE = "</script><img src=x onerror=alert(1)>$data"


class Robot(sim.Actor):
    speed: float = 1
    fuel: float = sim.linear(default=12, minimum=0, record=True)


class Ping(sim.Message):
    note: str


async def patrol(robot):
    with robot.changing(fuel=-1):
        await robot.move((10, 0), (10, 10), speed=1)


async def detour(robot):
    await robot.move((0, 10), speed=1)


async def patrolling():
    """ann goes from west by east to (10, 10), and at t=4 sends bob a message that takes 4."""
    sim.stage().places = {"dock": (5, 5)}
    Robot(name="west", position=(0, 0))
    bob, ann = Robot(name="bob", position=(10, 10)), Robot(name="ann", position=(0, 0))
    ann.rehearse(detour)
    trip = ann.start(patrol)
    await sim.sleep(4)
    ann.send(Ping("hello"), to=bob, delay=4)
    await bob.receive(Ping)
    bob.log.info("heard", serial=2**63 + 1)
    await trip


async def visit(robot, desk):
    with suppress(TimeoutError):
        async with desk.hold(timeout=7):
            await sim.sleep(5)


async def queueing():
    desk = sim.Resource(name="desk")
    await sim.all_of(*[Robot(name=name).start(visit, desk) for name in ("ann", "bob", "cat")])


def is_green(red, green, blue):
    return green > red + 30


def is_purple(red, green, blue):
    return min(red, blue) > green + 15


def test_the_map_draws_actors_where_they_are_and_a_click_selects(viewer):
    viewer.open(patrolling)
    for time, position in [(2.5, (2.5, 0)), (16, (10, 6)), (10, (10, 0))]:
        viewer.seek(time)
        picture = viewer.picture()
        # Its disc reaches 6 pixels each way.
        x, y = picture.pixel(*position).values()
        for dx, dy in [(-4, 0), (3, 0), (0, -4), (0, 3)]:
            assert picture.image.getpixel((round(x) + dx, round(y) + dy))[:3] == GREEN
    near, far = picture.pixel(0, 0), picture.pixel(10, 10)
    assert far["x"] - near["x"] == pytest.approx(near["y"] - far["y"], abs=1.5)

    picture.canvas.click(position=picture.pixel(10, 0))
    assert viewer.texts("#deselect") == ["ann"]
    assert set(viewer.texts("#records .actor")) == {"ann"}
    viewer.page.keyboard.press("Escape")
    expect(viewer.page.locator("#deselect")).to_be_hidden()


def test_the_map_draws_messages_and_ghosts_while_they_last(viewer):
    viewer.open(patrolling)
    viewer.seek(6)
    picture = viewer.picture()
    # The message is half way from (4, 0) to (10, 10).
    assert picture.has(6.4, 4, is_purple)
    assert not picture.has(8.8, 8, is_purple)
    assert picture.has(0, 8, is_green, reach=5)
    assert picture.has(5, 5.2, lambda *colour: max(colour) < 200, reach=5)
    viewer.seek(15)
    picture = viewer.picture()
    assert not picture.has(6.4, 4, is_purple)
    assert not picture.has(0, 8, is_green, reach=5)


def test_positions_and_attributes_match_the_run(viewer):
    seen = {}

    async def wander(robot):
        trip = robot.start(climb)
        await sim.sleep(3.3)
        trip.cancel()
        await sim.sleep(1)
        with robot.moving((1, -2, 0.5)), robot.changing(fuel=-4):
            await sim.sleep(2)
            robot.position = (50, 50, 50)
            await sim.sleep(100)

    async def climb(robot):
        await robot.move((3, 0, 0), (3, 4, 9), speed=2)

    async def main():
        robot = Robot(name="ann", position=(0, 0, 0))
        robot.start(wander)
        for time in (0, 1, 2.7, 4, 5.5, 7, 9):
            await sim.sleep_until(time)
            seen[time] = (*robot.position, robot.fuel)

    viewer.open(main)
    viewer.select("ann")
    for time, expected in seen.items():
        viewer.seek(time)
        shown = dict(reading.split(": ") for reading in viewer.readings)
        numbers = [*shown["position"].strip("()").split(","), shown["fuel"]]
        assert list(map(float, numbers)) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("page", ["own"], indirect=True)
def test_play_advances_at_the_chosen_speed_and_stops_at_the_end(viewer):
    page = viewer.page
    page.clock.install()
    viewer.open(patrolling)
    page.get_by_label("Speed").select_option("2")
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 60)
    page.get_by_label("Play", exact=True).click()
    page.clock.run_for(1000)
    page.get_by_label("Pause").click()
    page.clock.run_for(1000)
    assert float(page.input_value("#time")) == pytest.approx(2, abs=0.15)
    page.clock.resume()
    viewer.seek(19.9)
    page.keyboard.press("Space")
    expect(page.locator("#time")).to_have_value("20.000")
    expect(page.get_by_label("Play", exact=True)).to_be_visible()


def test_every_panel_moves_the_one_cursor(viewer):
    page = viewer.page
    viewer.open(patrolling)
    page.click("#scrubber")
    assert viewer.time == pytest.approx(10, abs=0.1)
    page.keyboard.press("ArrowLeft")
    assert viewer.time == 8
    assert "ann4" in viewer.texts("figure .legend > span")
    assert "heard" in viewer.texts(".row.latest")[0]

    for panel in ("#timeline", "#charts"):
        viewer.seek(8)
        cursor = page.locator(f"{panel} .cursor").bounding_box()
        viewer.seek(0)
        page.mouse.move(cursor["x"] - 60, cursor["y"] + 10)
        page.mouse.down()
        page.mouse.move(cursor["x"] + 1, cursor["y"] + 10)
        page.mouse.up()
        assert viewer.time == pytest.approx(8, abs=0.1)


def test_search_finds_a_record_and_a_click_explains_it(viewer):
    viewer.open(patrolling)
    viewer.search("PING")
    assert viewer.texts("#records .event") == ["send", "deliver"]
    viewer.search("actor=bob ping")
    assert viewer.texts("#records .event") == ["deliver"]
    viewer.search("no such thing")
    assert viewer.texts("#count")[0].startswith("0 of ")
    viewer.search("heard")
    viewer.page.click("#records .event")
    assert viewer.time == 8
    assert "serial: 9223372036854775809" in viewer.texts("#detail pre")[0]
    assert [text.split()[2] for text in viewer.texts("#detail .link")[:2]] == ["deliver", "send"]


def test_a_model_without_positions_has_queues_and_waits_but_no_map(viewer):
    viewer.open(queueing)
    assert viewer.texts("h2") == ["Timeline", "Charts", "Records"]
    viewer.select("bob")
    viewer.seek(1)
    assert viewer.texts("figure .legend > span")[-3:] == ["waiting2", "in use1", "capacity1"]
    assert viewer.readings[-2:] == ["running: visit", ": wait for desk"]
    viewer.seek(8)
    assert viewer.texts("figure .legend > span")[-3:] == ["waiting0", "in use1", "capacity1"]
    assert viewer.readings[-1] == "holds: desk"

    viewer.select("cat")
    viewer.page.hover("#timeline canvas", position={"x": 200, "y": 48})
    assert viewer.texts("#tip") == ["wait for desk\nt = 0 to 7, lasting 7\ntimed out"]


async def stepping():
    """A route of 2 and 3, beside a script that goes on after it."""
    steps = {"Load": sim.Step(lambda _: sim.sleep(2)), "Drive": sim.Step(lambda _: sim.sleep(3))}
    for name in ("ann", "bob"):
        robot = Robot(name=name, position=(0, 0))
        robot.start(sim.TaskNetwork(steps).route("Load", "Drive"))
        robot.start(sim.Script(["Wait 1", "Go 9 0"]).run)
    await sim.idle()


@pytest.mark.parametrize("since", [None, 3, 6])
def test_states_and_lines_last_as_in_the_run_wherever_the_page_begins(viewer, since):
    viewer.open(stepping, since=since)
    viewer.select("ann")
    if since != 6:
        viewer.seek(4)
        assert {"state: Drive", "line: Go 9 0", "position: (3, 0)"} <= set(viewer.readings)
        assert "Drive2" in viewer.texts("figure .legend > span")
    viewer.seek(7)
    assert viewer.readings == [
        "type: Robot",
        "position: (6, 0)",
        "fuel: 12",
        "running: run",
        "line: Go 9 0",
    ]


def test_an_actor_is_not_mixed_up_with_an_earlier_one_of_its_name(viewer):
    async def main():
        for step in ("First", "Second"):
            robot = Robot(name="ann")
            robot.start(sim.TaskNetwork({step: sim.Step(lambda _: sim.sleep(9))}).route(step))
            await sim.sleep(2)
            robot.stop()

    viewer.open(main)
    for step, time in (("First", 1), ("Second", 3)):
        viewer.page.keyboard.press("Escape")
        viewer.search(f"state={step}")
        viewer.page.click("#records .actor")
        viewer.seek(time)
        assert viewer.readings[-1] == f"state: {step}"


def test_a_page_of_some_actors_charts_no_queue(viewer):
    viewer.open(queueing, actors=["bob"])
    assert set(viewer.texts("#records .actor")) == {"bob", ""}
    assert viewer.texts("figure strong") == ["fuel"]


def test_users_text_stays_text(viewer):
    async def main():
        sim.stage().places = {HOSTILE: (1, 1)}
        robot = Robot(name=HOSTILE, position=(0, 0))
        for event in (HOSTILE, "motion", "constructor", "finish"):
            robot.log.info(event, **{HOSTILE: HOSTILE, "__proto__": 1, "resource": 2})
        await robot.start(visit, sim.Resource(name=HOSTILE))

    main.__name__ = HOSTILE
    viewer.open(main)
    viewer.select(HOSTILE)
    viewer.search("onerror level")
    viewer.page.click("#records .event")
    viewer.page.hover("#timeline canvas", position={"x": 25, "y": 30})
    for where in ("h1", "#detail pre", "#tip", "#records .actor", "#readings", "figure strong"):
        assert any(HOSTILE in text for text in viewer.texts(where)), where
    assert viewer.page.locator("img").count() == 0


def test_the_sample_of_version_1_opens_and_tells_how_it_failed(viewer):
    viewer.open(sim.read_log(Path(__file__).parents[1] / "core/log" / "version-1.jsonl"))
    assert viewer.texts("h2") == ["Map", "Charts", "Timeline", "Decisions", "Records"]
    assert "RuntimeError: the end" in viewer.texts("#facts .bad")[0]
    for name in ("Zoom in", "Zoom out", "Show all"):
        for button in viewer.page.get_by_label(name).all():
            button.dispatch_event("click")
            viewer.settle()
    viewer.page.locator("#map").get_by_label("Enlarge").click()
    expect(viewer.page.locator("section:visible")).to_have_count(1)


def test_a_log_with_no_records_opens(viewer):
    viewer.open(sim.Log(b'{"format": "actorsim-log", "version": 1}'))
    viewer.page.keyboard.press("Space")
    assert viewer.texts("#count") == ["0 records"]
    assert viewer.texts("#facts .bad") == ["The log stops before the end of the run."]


def test_a_crowd_puts_only_what_is_in_sight_in_the_page(viewer):
    async def main():
        for number in range(1000):
            Robot(name=f"r{number}", position=(number % 40, number // 40)).start(detour)
        await sim.idle()

    viewer.open(main)
    viewer.select("r999")
    assert "position: (39, 24)" in viewer.readings
    assert viewer.texts("figure .legend > span") == ["mean of all12", "r99912"]
    assert viewer.page.locator("*").count() < 400


def test_two_runs_in_a_notebook_leave_its_page_alone(viewer):
    cells = [sim.run(model, log=True)._repr_html_() for model in (patrolling, queueing)]
    viewer.path.write_text(f"<meta charset=utf-8><h1 id=time>Mine</h1>{''.join(cells)}", "utf-8")
    page = viewer.page
    page.goto(viewer.path.as_uri())
    for index, title in enumerate(("patrolling", "queueing")):
        expect(page.frame_locator("iframe").nth(index).locator("h1")).to_have_text(title)
    assert viewer.texts("body > *") == ["Mine", "", ""]
    expect(page.locator("body")).to_have_css("display", "block")
