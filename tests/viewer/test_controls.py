"""The keys, the pointer and the box for the time."""

from playwright.sync_api import expect

import actorsim as sim


async def drive(robot):
    await robot.move((100, 0), (100, 100), speed=1)


async def errands():
    """ann drives for 200. A note is logged at 100/3, and `late` is there from 190."""
    ann = sim.Actor(name="ann", position=(0, 0))
    sim.Actor(name="bob", position=(0, 100))
    trip = ann.start(drive)
    await sim.sleep(100 / 3)
    ann.log.info("note")
    await sim.sleep_until(190)
    await sim.Actor(name="late").start(lambda _: sim.sleep(5))
    await trip


def test_the_zoomed_map_keeps_the_selected_actor_in_view(viewer):
    viewer.open(errands)
    viewer.select("ann")
    for _ in range(4):
        viewer.page.locator("#map").get_by_label("Zoom in").click()
    size = viewer.page.locator("#map canvas").bounding_box()
    for time in (0, 50, 170):
        viewer.seek(time)
        x, y = viewer.picture().pixel(min(time, 100), max(time - 100, 0)).values()
        assert 20 < x < size["width"] - 20
        assert 20 < y < size["height"] - 20


def test_space_plays_after_a_click_on_any_control(viewer):
    viewer.open(errands)
    page = viewer.page
    for control in ("#map .tool >> nth=-1", "#forward", "#timeline .tool >> nth=0"):
        page.click(control)
        enlarged = page.locator(".enlarged").count()
        page.keyboard.press("Space")
        expect(page.get_by_label("Pause")).to_be_visible()
        assert page.locator(".enlarged").count() == enlarged
        page.keyboard.press("Space")
        page.keyboard.press("Escape")
        expect(page.locator("section:visible")).to_have_count(3)


def test_a_filter_finds_a_lane_outside_the_time_shown(viewer):
    viewer.open(errands)
    viewer.page.locator("#timeline").get_by_label("Zoom in").click()
    assert "late" not in [text.text for text in viewer.written("#timeline canvas")]
    viewer.page.get_by_label("Filter actors").fill("late")
    texts = {text.text for text in viewer.written("#timeline canvas")}
    assert {"late", "nothing until t = 190"} <= texts


def test_a_tooltip_follows_the_time_or_goes(viewer):
    viewer.open(errands)
    picture = viewer.picture()
    picture.canvas.hover(position=picture.pixel(0, 0))
    assert "position (0, 0)" in viewer.texts("#tip")[0]
    viewer.seek(1)
    assert "position (1, 0)" in viewer.texts("#tip")[0]
    viewer.page.keyboard.press("Space")
    expect(viewer.page.locator("#tip")).to_be_hidden(timeout=20_000)


def test_a_time_typed_as_it_is_shown_is_not_before_its_record(viewer):
    viewer.open(errands)
    viewer.search("note")
    shown = viewer.rows(".spacer .row")[0][1]
    for text in (shown, "33.3333"):
        assert float(text) < 100 / 3
        viewer.seek(0)
        viewer.seek(text)
        assert viewer.texts(".row.latest .event") == ["note"]
    viewer.seek(33)
    assert viewer.time == 33


def test_text_that_is_no_time_gets_a_message(viewer):
    viewer.open(errands)
    viewer.seek(7)
    for text in ("1,5", ""):
        viewer.seek(text)
        message = f'"{text}" is not a time. Type a number from 0 to 200.'
        expect(viewer.page.get_by_role("alert")).to_have_text(message)
        assert viewer.time == 7
    viewer.page.keyboard.press("Escape")
    expect(viewer.page.get_by_role("alert")).to_be_hidden()
    expect(viewer.page.locator("#time")).to_have_value("7.00")


def test_the_keyboard_alone_selects_an_actor_and_opens_a_record(viewer):
    def tab_to(selector):
        for _ in range(30):
            if viewer.page.evaluate("s => document.activeElement.matches(s)", selector):
                return
            keys.press("Tab")
        raise AssertionError(f"Tab never reaches {selector}")

    viewer.open(errands)
    keys = viewer.page.keyboard
    tab_to("#timeline canvas")
    for key, name in [("ArrowDown", "ann"), ("ArrowDown", "bob"), ("ArrowUp", "ann")]:
        keys.press(key)
        assert viewer.texts("#deselect") == [name]
    tab_to("#records .scroller")
    keys.press("Enter")
    keys.press("ArrowDown")
    assert "ann note" in viewer.texts("#detail h3")[0]
    tab_to("#detail .link")
    keys.press("Enter")
    assert "start" in viewer.texts("#detail h3")[0]
    keys.press("Escape")
    expect(viewer.page.locator("#detail")).to_be_hidden()
    expect(viewer.page.locator("#deselect")).to_be_visible()


def test_a_label_ends_within_its_span(viewer):
    async def main():
        async with sim.Resource(name="W" * 30 + "i" * 90).hold():
            await sim.sleep(4)
        await sim.sleep(6)

    viewer.open(main)
    texts = viewer.written("#timeline canvas")
    [label] = [text for text in texts if text.text.startswith("W")]
    assert label.right <= next(text.x for text in texts if text.text == "4")


def test_the_time_box_is_typed_over_and_left_with_escape(viewer):
    viewer.open(errands)
    for text, key in [("12", "Enter"), ("50", "Escape")]:
        viewer.page.click("#time")
        viewer.page.keyboard.type(text)
        viewer.page.keyboard.press(key)
        assert viewer.time == 12
    viewer.page.keyboard.press("Space")
    expect(viewer.page.get_by_label("Pause")).to_be_visible()
