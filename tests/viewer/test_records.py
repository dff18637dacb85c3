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
    assert viewer.texts("#detail > div > :last-child")[-1].endswith("which is not in this page")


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
