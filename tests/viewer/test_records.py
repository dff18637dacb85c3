"""Finding a record, reading it, and following it back to what went wrong."""

import asyncio
import re

import pytest
from playwright.sync_api import expect

import actorsim as sim


class Ball(sim.Message):
    n: int


class Member(sim.Actor):
    role: str = sim.attribute(default="follower", record=True)


def log_of_failure(model, folder, kind):
    with pytest.raises(kind):
        sim.run(model, log=folder / "failed.jsonl")
    return sim.read_log(folder / "failed.jsonl")


async def burst(pump):
    await sim.sleep(3)
    raise ValueError(f"{pump.name} burst")


def test_a_failure_shows_each_real_error_with_a_link_to_its_record(viewer, tmp_path):
    async def watch_over(name):
        await sim.Actor(name=name).start(burst)

    async def main():
        async with asyncio.TaskGroup() as group:
            for name in ("left", "right"):
                group.create_task(watch_over(name))

    viewer.open(log_of_failure(main, tmp_path, Exception))
    line = burst.__code__.co_firstlineno + 2
    assert viewer.texts("#problems button") == [
        f"{name}, in test_records.py, line {line}: ValueError: {name} burst"
        for name in ("left", "right")
    ]
    viewer.page.get_by_role("button", name="right burst").click()
    assert re.fullmatch(r"Record \d+: right end at t = 3", viewer.texts("#detail h3")[0])
    assert viewer.time == 3


def test_a_scripts_error_quotes_its_line_at_the_time_that_it_failed(viewer, tmp_path):
    (tmp_path / "round.script").write_text("Wait 1\nWait 10\n")

    async def main():
        robot = sim.Actor(name="ann")
        task = robot.start(sim.Script.from_file(tmp_path / "round.script").run)
        await sim.sleep(4)
        sim.emit_error(robot, "Jammed")
        await task

    viewer.open(log_of_failure(main, tmp_path, sim.ScriptError))
    assert "round.script, line 2: Wait 10" in viewer.texts("#problems button")[0]
    viewer.search("event=line_error")
    viewer.page.click("#records .event")
    assert viewer.time == 4
    fields = viewer.texts("#detail pre")[0].split("\n")
    assert {"line: 2", 'text: "Wait 10"', "script: round.script", "tag: Jammed"} <= set(fields)
    viewer.page.click("#detail pre button")
    assert viewer.texts("#detail h3")[0].endswith("ann line at t = 1")


@pytest.mark.parametrize("since", [None, 5])
def test_an_error_whose_handler_takes_time_opens_when_the_line_failed(viewer, tmp_path, since):
    (tmp_path / "round.script").write_text("Wait 10\nWait 1\n")

    async def ponder(error, actor):
        await sim.sleep(3)
        return sim.Recovery.SKIP

    async def main():
        robot = sim.Actor(name="ann")
        script = sim.Script.from_file(tmp_path / "round.script", error_handlers={"Jammed": ponder})
        task = robot.start(script.run)
        await sim.sleep(4)
        sim.emit_error(robot, "Jammed")
        await task

    viewer.open(main, since=since)
    viewer.search("event=line_error")
    viewer.page.click("#records .event")
    assert viewer.time == (since or 4)
    fields = viewer.texts("#detail pre")[0].split("\n")
    assert fields[:3] == ["line: 1", 'text: "Wait 10"', "script: round.script"]
    assert "failed_at: 4" in fields


def test_a_broken_always_leads_to_its_violation(viewer, tmp_path):
    async def main():
        sim.always("early", lambda: sim.now() < 2)
        await sim.sleep(3)
        await sim.sleep(3)

    viewer.open(log_of_failure(main, tmp_path, AssertionError))
    viewer.page.click("#problems button")
    assert viewer.texts("#detail h3")[0].endswith("violation at t = 2")


async def visit(member, desk):
    async with desk.hold():
        await sim.sleep(1)


async def office():
    """Twelve queue for one desk, and a message is lost."""
    desk = sim.Resource(name="desk")
    members = [Member(name=f"m{number}") for number in range(13)]
    members[3].role, members[4].role = "leader", "leader-elect"
    members[0].send(Ball(1), to=members[1], delay=1 / 3)
    members[0].send(Ball(10), to=members[2], loss=1)
    await sim.all_of(*[member.start(visit, desk) for member in members])


def test_each_number_of_a_record_is_a_link_to_the_row_that_has_it(viewer):
    viewer.open(office)
    for search, target in [("deliver", "send"), ("grant wait=", "wait"), ("release", "grant")]:
        viewer.search(search.replace("wait=", "actor=m5"))
        viewer.page.locator("#records .event").first.click()
        number = viewer.texts("#detail pre button")[0].split()[0]
        viewer.search("")
        viewer.page.locator("#detail pre button").first.click()
        row = viewer.rows(".row.open")[0]
        assert (row[0], row[3]) == (number, target)


def test_a_search_for_a_field_is_exact_and_tells_what_the_selection_hides(viewer):
    viewer.open(office)
    viewer.page.locator("#records").get_by_label("Enlarge").click()
    for search, expected in {
        "queue=1": [("m1", "wait"), ("m11", "grant"), ("m11", "release")],
        "role=leader": [("m3", "attribute")],
        "event=drop": [("m2", "drop")],
        "n = 1": [("m0", "send")],
        "Message.N=10": [("m0", "send")],
        "actor=m1 event=release": [("m1", "release")],
    }.items():
        viewer.search(search)
        assert [tuple(row[2:4]) for row in viewer.rows(".spacer .row")] == expected, search
    viewer.page.locator("#records").get_by_label("Enlarge").click()
    viewer.select("m1")
    viewer.search("queue=1")
    assert viewer.texts("#records .actor") == ["m1"]
    viewer.page.get_by_role("button", name="2 more, not of m1").click()
    assert len(viewer.texts("#records .actor")) == 3


async def rally():
    async def play(player):
        while True:
            mail = await player.receive(Ball)
            player.send(Ball(mail.message.n + 1), to=mail.sender, delay=1)

    ann, bob = sim.Actor(name="ann", position=(0, 0)), sim.Actor(name="bob", position=(1, 0))
    ann.start(play)
    bob.start(play)
    ann.send(Ball(0), to=bob, delay=1)
    await sim.sleep(120.5)


def test_causes_go_back_to_the_start_or_say_that_there_are_more(viewer):
    viewer.page.set_viewport_size({"width": 1366, "height": 625})
    viewer.open(rally)
    viewer.search("n=120")
    viewer.page.click("#records .event")
    expect(viewer.page.locator("#detail .link").first).to_be_in_viewport(ratio=1)
    # Each of 120 balls was sent and delivered, and before those the model started.
    shown = len(viewer.texts("#detail .link"))
    viewer.page.get_by_role("button", name=f"{241 - shown} earlier causes").click()
    causes = viewer.texts("#detail .link")
    assert len(causes) == 241
    assert "start behaviour=rally" in causes[-1]

    viewer.open(rally, since=100.5)
    viewer.search("n=120")
    viewer.page.click("#records .event")
    assert viewer.texts("#detail .links > :last-child")[-1].endswith("which is not in this page")


@pytest.mark.parametrize("scheme", ["dark", "light"])
def test_rows_after_the_cursor_have_the_contrast_that_wcag_asks_for(viewer, scheme):
    def luminance(selector, name):
        script = f"e => [getComputedStyle(e).{name}, getComputedStyle(e).opacity]"
        colour, opacity = viewer.page.locator(selector).first.evaluate(script)
        assert opacity == "1"
        parts = [int(part) / 255 for part in re.findall(r"\d+", colour)]
        red, green, blue = (((part + 0.055) / 1.055) ** 2.4 for part in parts)
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05

    viewer.page.emulate_media(color_scheme=scheme)
    viewer.open(office)
    pair = luminance(".row.future", "color"), luminance("#records", "backgroundColor")
    assert max(pair) / min(pair) >= 4.5


def test_a_search_compares_fields_and_says_why_it_finds_nothing(viewer):
    viewer.open(office)
    for search, expected in {
        "t=0.333": ["m1"],
        "t>0 t<=0.333": ["m1"],
        "queue > 11": ["m12", "m0"],
        "queue>=11 event==wait": ["m11", "m12"],
        "role!=follower": ["m3", "m4"],
        "event!=drop event!=send type=ball": ["m1"],
    }.items():
        viewer.search(search)
        assert (viewer.texts("#records .actor"), viewer.texts("#hint")) == (expected, [""]), search
    for search, hint in {
        "queue>19": "Here queue is from 0 to 12.",
        "role=boss": "Here role is one of follower, leader, leader-elect.",
        "qeue=1": 'No record has a field "qeue".',
        "queue>many": "> needs a number",
        "<i>": 'No record has "<i>".',
        "event=drop actor=m7": "no record matches them all",
    }.items():
        viewer.search(search)
        assert hint in viewer.texts("#hint")[0]


@pytest.mark.parametrize("is_enlarged", [False, True])
def test_a_click_on_a_wait_opens_it_with_those_who_held_the_resource(viewer, is_enlarged):
    viewer.open(office)
    viewer.select("m3")
    if is_enlarged:
        viewer.page.locator("#timeline").get_by_label("Enlarge").click()
    [label] = [text for text in viewer.written("#timeline canvas") if text.text == "wait for desk"]
    viewer.page.click("#timeline canvas", position={"x": label.right, "y": label.y})
    assert viewer.texts("#detail h3")[0].endswith("m3 wait at t = 0")
    assert 0 < viewer.time < 3
    holders = viewer.page.locator("#detail .links").first.locator("button")
    assert holders.all_text_contents() == [f"m{n} from t = {n} to {n + 1}" for n in range(3)]
    holders.last.click()
    assert viewer.texts("#detail h3")[0].endswith("m2 grant at t = 2")
    expect(viewer.page.locator("#timeline")).to_be_visible()


def test_a_tick_of_an_enlarged_timeline_opens_its_record_whose_causes_have_tooltips(viewer):
    viewer.open(rally, until=3.5)
    viewer.page.locator("#timeline").get_by_label("Enlarge").click()
    x = {text.text: text.x for text in viewer.written("#timeline canvas")}
    viewer.page.click("#timeline canvas", position={"x": x["2"], "y": 45})
    expect(viewer.page.locator("#detail h3").first).to_be_in_viewport()
    cause = viewer.page.locator("#detail .link").first
    assert "message={n: 1}" in cause.get_attribute("title")


def test_the_timeline_keeps_the_selected_actor_when_a_record_opens(viewer):
    async def main():
        desk = sim.Resource(name="desk")
        members = [Member(name=f"m{number}", position=(number, 0)) for number in range(9)]
        for member in members:
            member.rehearse(visit, desk)
        await sim.all_of(*[member.start(visit, desk) for member in members])

    viewer.open(main)
    viewer.page.focus("#timeline canvas")
    for _ in range(4):
        viewer.page.keyboard.press("ArrowDown")
    viewer.search("event=wait")
    viewer.page.click("#records .event")
    texts = viewer.written("#timeline canvas")
    [name] = [text for text in texts if text.text == "m3"]
    height = viewer.page.locator("#timeline canvas").bounding_box()["height"]
    assert 20 < name.y < height - 3 * 17


@pytest.mark.parametrize("part", [{"actors": ["bob"]}, {"actors": ["late"]}, {"since": 4.5}])
def test_a_part_of_a_run_opens_on_its_actors_and_explains_the_failure(viewer, tmp_path, part):
    async def catch(bob):
        await bob.receive(Ball)
        await burst(bob)

    async def main():
        await sim.sleep(1)
        ann, bob = sim.Actor(name="ann"), sim.Actor(name="bob")
        task = bob.start(catch)
        ann.send(Ball(1), to=bob, delay=1)
        await sim.sleep(3)
        sim.Actor(name="late").start(lambda _: sim.sleep(0.01))
        await task

    viewer.open(log_of_failure(main, tmp_path, ValueError), **part)
    [name] = part.get("actors", ["bob"])
    assert name in [text.text for text in viewer.written("#timeline canvas")]
    viewer.page.click("#problems button")
    assert viewer.texts("#detail h3")[0].endswith("bob end at t = 5")
    causes = [text.split()[1:3] for text in viewer.texts("#detail .link")]
    assert causes == [["bob", "deliver"], ["ann", "send"], ["start", "behaviour=main"]]


def test_a_span_that_began_before_the_page_has_its_true_start(viewer):
    async def main():
        ann = Member(name="ann")
        for role in ("leader", "follower", "leader", "leader", "leader", "leader"):
            await sim.sleep(1)
            ann.role = role
        steps = {name: sim.Step(lambda _: sim.sleep(1)) for name in "AB"}
        await ann.start(sim.TaskNetwork(steps).route(*"ABAAAA"))

    viewer.open(main, since=10.5)
    tips = []
    for text in viewer.written("#timeline canvas"):
        if text.text in ("A", "leader (role)"):
            viewer.page.hover("#timeline canvas", position={"x": text.x + 20, "y": text.y})
            tips += viewer.texts("#tip")
    assert tips == ["A\nt = 8 to 12, lasting 4\n", "leader (role)\nfrom t = 3 on"]
