"""`run.plot`: each kind of series is drawn as what it is."""

import math

import numpy as np
import pytest

import actorsim as sim


class Truck(sim.Actor):
    fuel: float = sim.linear(default=10, minimum=0, record=True)
    mode: str = sim.attribute(default="$idle$", record=True)
    load: float | None = sim.attribute(default=None, record=True)


async def depot():
    ann, _ = Truck(name="ann"), Truck(name="_bob")
    stock, weight = sim.Level("stock", 3, record=True), sim.Tally("weight", record=True)
    sim.gauge("square", lambda: sim.now() ** 2)
    await sim.sleep(2)
    stock.set(99)
    stock.set(5)
    ann.fuel, ann.mode, ann.load = 8, "driving", 1.5
    for value in (5, 90, 7):
        weight.add(value)
    with ann.changing(fuel=-4):
        await sim.sleep(4)


@pytest.fixture(scope="module")
def run():
    return sim.run(depot, every=3)


def line_of(run, name):
    [axes] = run.plot(name).axes
    [line] = axes.lines
    return line


@pytest.mark.parametrize(
    ("name", "expected"),
    [("stock", [3, 3, 5, 5, 5]), ("ann.fuel", [10, 10, 4, 0, 0])],
)
def test_a_value_steps_and_slopes_as_it_did_until_the_run_ends(run, name, expected):
    line = line_of(run, name)
    drawn = np.interp([0, 1.9, 3, 5, 6], *line.get_data(), right=math.nan)
    assert (drawn.tolist(), line.get_drawstyle()) == (expected, "default")
    assert max(line.get_ydata()) == max(expected)


def test_a_tally_is_every_observation_and_a_gauge_its_samples(run):
    tally = line_of(run, "weight")
    assert tally.get_xydata().tolist() == [[2, 5], [2, 90], [2, 7]]
    assert tally.get_linestyle() == "None"
    assert tally.axes.get_xlim()[1] >= 6
    assert line_of(run, "square").get_xydata().tolist() == [[0, 0], [3, 9], [6, 36]]


def test_none_leaves_a_gap(run):
    assert np.isnan(line_of(run, "ann.load").get_ydata()).tolist() == [True, True, False, False]


def test_a_glob_shares_a_panel_and_text_stays_text(run):
    figure = run.plot("*.fuel", "ann.mode")
    fuel, mode = figure.axes
    assert [text.get_text() for text in fuel.get_legend().texts] == ["ann.fuel", "_bob.fuel"]
    assert [text.get_text() for text in mode.get_legend().texts] == [r"\$idle\$", "driving"]
    assert figure._repr_png_().startswith(b"\x89PNG")


def bands(axes):
    """Each stretch as its series, its start, its end and what the legend says of its colour."""
    legend, names = axes.get_legend(), [text.get_text() for text in axes.get_yticklabels()]
    keys = zip(legend.get_patches(), legend.texts, strict=True)
    meanings = {patch.get_facecolor(): text.get_text() for patch, text in keys}
    return sorted(
        (names[round(box.y0)], box.x0, box.x1, meanings[tuple(drawn.get_facecolor()[0])])
        for drawn in axes.collections
        for box in (path.get_extents() for path in drawn.get_paths())
    )


def test_text_is_a_band_for_each_series(run):
    [axes] = run.plot("*.mode").axes
    idle = r"\$idle\$"
    expected = [("_bob.mode", 0, 6, idle), ("ann.mode", 0, 2, idle), ("ann.mode", 2, 6, "driving")]
    assert bands(axes) == expected


def test_a_value_has_one_colour_in_every_panel():
    async def main():
        ann, _ = Truck(name="ann", mode="in"), Truck(name="bob", mode="out")
        await sim.sleep(1)
        ann.mode = "out"
        await sim.sleep(1)

    ann, bob = (axes.collections for axes in sim.run(main).plot("ann.mode", "bob.mode").axes)
    first, second, bobs = (drawn.get_facecolor().tolist() for drawn in (*ann, *bob))
    assert first != second == bobs


def test_each_attribute_and_each_kind_has_a_panel_of_its_own(run):
    titles = [axes.get_title() for axes in run.plot("ann").axes]
    assert titles == ["ann.fuel", "ann.mode", "ann.load"]
    titles = {axes.get_title() for axes in run.plot("*").axes}
    assert titles == {"*: fuel", "*: mode", "*: load", "stock", "weight", "square"}

    async def mixed():
        Truck(name="ann", load=2), Truck(name="bob", load="hay")
        await sim.sleep(1)

    numbers, text = sim.run(mixed).plot("*.load").axes
    assert (list(numbers.lines[0].get_ydata()), bands(text)) == (
        [2, 2],
        [("bob.load", 0, 1, "hay")],
    )


def test_a_series_ends_with_its_actor_and_goes_on_with_a_namesake():
    async def drive(truck):
        with truck.changing(fuel=-1):
            await sim.sleep(99)

    async def main():
        for _ in range(2):
            truck = Truck(name="ann", mode="out")
            truck.start(drive)
            await sim.sleep(2)
            truck.stop()
            await sim.sleep(3)

    fuel, mode = sim.run(main).plot("ann.fuel", "ann.mode").axes
    drawn = np.interp([1, 3, 6, 8], *fuel.lines[0].get_data(), right=math.nan)
    np.testing.assert_equal(drawn, [9, math.nan, 9, math.nan])
    assert bands(mode) == [("ann.mode", 0, 2, "out"), ("ann.mode", 5, 7, "out")]


def test_with_no_names_it_says_how_many_are_left_out(run):
    figure = run.plot()
    assert (len(figure.axes), figure.get_suptitle()[:16]) == (6, "3 more not drawn")


def test_what_cannot_be_drawn_is_refused_with_the_fix(run):
    with pytest.raises(KeyError, match="Did you mean 'stock'"):
        run.plot("stok")
    with pytest.raises(TypeError, match="named by text"):
        run.plot(["stock"])
    with pytest.raises(KeyError, match="every="):
        sim.run(depot).plot("square")

    async def idle():
        pass

    with pytest.raises(ValueError, match="record=True"):
        sim.run(idle).plot()
