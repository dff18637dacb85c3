"""The options of a decision, side by side and on the map."""

from playwright.sync_api import expect

import actorsim as sim

PINK = "e6399b"
ROWS = "#decisions tr"


class Rover(sim.Actor):
    fuel: float = sim.linear(default=50, record=True)


class Call(sim.Message):
    pass


async def fetch(rover, place):
    with rover.changing(fuel=-2):
        await rover.move(place, speed=1)
    return place[0] + place[1]


async def weighing():
    """At t=1 ann weighs three errands, and at t=5 one that it cannot finish."""
    ann = Rover(name="ann", position=(0, 0))
    await sim.sleep(1)
    for place in [(10, 0), (0, 8), (3, 4)]:
        ann.rehearse(fetch, place)
    await sim.sleep(4)
    ann.rehearse(fetch, (10, 0), horizon=2)
    await sim.sleep(5)


def test_the_rehearsals_of_one_decision_stand_side_by_side(viewer):
    viewer.open(weighing)
    assert viewer.texts("#decisions .legend") == ["2 decisions, still to come"]
    viewer.page.get_by_label("Next decision").click()
    assert viewer.time == 1
    assert viewer.rows(ROWS) == [
        ["option", "takes", "value", "fuel after"],
        ["ann fetch([10, 0])", "10", "10", "30"],
        ["ann fetch([0, 8])", "8", "8", "34"],
        ["ann fetch([3, 4])", "5", "7", "40"],
    ]
    viewer.page.get_by_label("Next decision").click()
    assert viewer.rows(ROWS)[1:] == [["ann fetch([10, 0])", "horizon", "46"]]


def test_each_ghost_has_its_own_label_and_is_lit_with_its_option(viewer):
    viewer.open(weighing)
    viewer.select("ann")
    viewer.seek(4.9)
    labels = {text.text for text in viewer.written("#map canvas")}
    assert {"fetch([10, 0])", "fetch([0, 8])", "fetch([3, 4])"} <= labels
    ways = [(7, 0), (0, 6), (1.5, 2)]
    for row, way in enumerate(ways, 1):
        viewer.page.locator(ROWS).nth(row).hover()
        picture = viewer.picture()
        assert [point for point in ways if picture.shows(*point, PINK)] == [way]
    viewer.page.mouse.move(0, 0)
    assert not viewer.picture().shows(*ways[-1], PINK)


def test_bids_for_one_call_are_one_decision_whose_mark_shows_over_the_messages(viewer):
    async def bid(rover):
        mail = await rover.receive(Call)
        rover.rehearse(fetch, (0, 0))
        rover.send(Call(), to=mail.sender)

    async def auction():
        bidders = [Rover(name=name, position=(x, 0)) for name, x in [("ann", 3), ("bob", 6)]]
        for bidder in bidders:
            bidder.start(bid)
        sim.Actor(name="base").send(Call(), to=bidders, delay=5)
        await sim.sleep(10)

    viewer.open(auction)
    viewer.seek(5)
    assert viewer.texts("#decisions .legend") == ["1 of 1, at t = 5, on Call from base"]
    assert [row[:2] for row in viewer.rows(ROWS)[1:]] == [
        ["ann fetch([0, 0])", "3"],
        ["bob fetch([0, 0])", "6"],
    ]
    x = {text.text: text.x for text in viewer.written("#timeline canvas")}
    viewer.page.hover("#timeline canvas", position={"x": (x["4"] + x["6"]) / 2, "y": 45})
    assert viewer.texts("#tip")[0].startswith("t = 5: ann rehearsal")


def test_the_options_of_choose_have_their_costs_and_the_one_chosen(viewer):
    async def main():
        rovers = [Rover(name=name, position=(x, x)) for name, x in [("ann", 8), ("bob", 0)]]
        await sim.sleep(1)
        chosen = None
        chosen = await sim.choose(rovers, cost=lambda: chosen.position[0], horizon=3, workers=1)
        await sim.sleep(5)

    viewer.open(main)
    viewer.seek(1)
    assert viewer.texts("#decisions .legend") == ["1 of 1, at t = 1, 1 future each, 3 ahead"]
    assert viewer.rows(ROWS) == [["option", "mean cost"], ["anndefault", "8"], ["bobchosen", "0"]]
    viewer.page.locator(ROWS).nth(1).hover()
    picture = viewer.picture()
    assert picture.shows(8, 8, PINK, reach=12)
    assert not picture.shows(0, 0, PINK, reach=12)


def test_an_option_that_is_a_place_is_lit(viewer):
    async def main():
        sim.stage().places = {"ward": (0, 0), "lab": (9, 0)}
        Rover(position=(4, 4))
        await sim.choose(["ward", "lab", (9, 9)], cost=sim.now, horizon=1, workers=1)
        await Rover(position=(0, 9)).start(fetch, (9, 9))

    viewer.open(main)
    points = [(0, 0), (9, 0), (9, 9)]
    for row, point in enumerate(points, 1):
        viewer.page.locator(ROWS).nth(row).hover()
        picture = viewer.picture()
        assert [one for one in points if picture.shows(*one, PINK, reach=12)] == [point]


def test_a_choice_names_who_made_it_and_long_options_all_stay_in_sight(viewer):
    async def decide(boss):
        options = [f"{'the long way round ' * 9}{number}" for number in range(5)]
        await sim.choose(options, cost=sim.now, horizon=1, workers=1)

    async def main():
        await Rover(name="boss", position=(0, 0)).start(decide)

    viewer.open(main)
    assert viewer.texts("#decisions .legend")[0].startswith("1 of 1, at t = 0, by boss, ")
    expect(viewer.page.locator(ROWS).last).to_be_in_viewport(ratio=0.9)
    expect(viewer.page.get_by_text("chosen", exact=True)).to_be_in_viewport(ratio=1)


async def hiring():
    """Thirty rovers weigh one errand, and r20 is sent though r0 is nearer. `idle` has no part."""
    fleet = [Rover(name=f"r{x}", position=(x, 0)) for x in range(30)]
    Rover(name="idle", position=(0, 5))
    await sim.sleep(1)
    for rover in fleet:
        rover.rehearse(fetch, (0, 0))
    await sim.sleep(0.5)
    await fleet[20].start(fetch, (0, 0))


def test_the_option_taken_is_marked_and_in_sight_whoever_is_selected(viewer):
    viewer.open(hiring)
    assert viewer.page.locator("#decisions").bounding_box()["height"] < 40
    viewer.seek(1)
    for name in ("r20", "idle"):
        viewer.select(name)
        assert viewer.rows("tr.chosen") == [["r20 fetch([0, 0])taken", "20", "0", "10", "1.5"]]
        expect(viewer.page.locator("tr.chosen")).to_be_in_viewport(ratio=0.95)


def test_columns_sort_and_tell_close_numbers_apart(viewer):
    async def main():
        costs, chosen = {"b": 1000000.45, "a10": None, "a9": 1000000.35, "c": 2}, None
        chosen = await sim.choose(list(costs), cost=lambda: costs[chosen], horizon=1, workers=1)

    def column_after_click(heading, place):
        viewer.page.locator("#decisions th").get_by_text(heading).click()
        return [row[place] for row in viewer.rows(ROWS)[1:]]

    viewer.open(main)
    assert column_after_click("mean cost", 1) == ["2", "1000000.35", "1000000.45", "inf"]
    assert column_after_click("mean cost", 1) == ["1000000.45", "1000000.35", "2", "inf"]
    assert column_after_click("mean cost", 1) == ["1000000.45", "inf", "1000000.35", "2"]
    assert column_after_click("option", 0) == ["a9", "a10", "bdefault", "cchosen"]


def test_options_are_named_by_their_scripts_keywords_and_knowledge(viewer):
    async def main():
        ann = Rover(name="ann", position=(0, 0))
        ann.rehearse(fetch, place=(1, 0), knowledge={"road": "<b>"})
        ann.rehearse(sim.Script(["Wait 1", "Wait 2"]).run)
        await sim.Script(["Wait 1", "Wait 2"]).run(ann)

    viewer.open(main)
    assert [row[0] for row in viewer.rows(ROWS)[1:]] == [
        'ann fetch(place=[1, 0], knowledge={road: "<b>"})',
        "ann run(Wait 1; Wait 2)taken",
    ]
