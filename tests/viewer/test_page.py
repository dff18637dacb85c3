import math

import pytest

import actorsim as sim
from actorsim.viewer import page, write_page
from actorsim.viewer.excerpt import excerpt


async def serve(customer, desk):
    async with desk.hold():
        await sim.sleep(2)
    customer.stop()


async def shop():
    """Customer n comes at t=n, and is served from 2n to 2n + 2."""
    sim.stage().places = {"desk": (0, 0)}
    desk = sim.Resource(name="desk")
    for number in range(10):
        sim.Actor(name=f"c{number}", position=(number, 0)).start(serve, desk)
        await sim.sleep(1)
    await sim.idle()


@pytest.fixture
def run(tmp_path):
    return sim.run(shop, log=tmp_path / "shop.jsonl")


def test_an_excerpt_begins_with_what_is_under_way(run):
    found = [(r.get("actor"), r.event) for r in excerpt(run.log, (), 2.5, 2.6, {})]
    assert found == [
        (None, "start"),
        (None, "resource"),
        *(("c1", event) for event in ("create", "motion", "start")),
        *(("c2", event) for event in ("create", "motion", "start")),
        *found[8:10],
        (None, "places"),
        (None, "finish"),
    ]
    assert set(found[8:10]) == {("c1", "grant"), ("c2", "wait")}


def test_an_excerpt_of_everything_is_the_log(run):
    assert list(excerpt(run.log, (), -math.inf, math.inf, {})) == list(run.log)


def test_a_few_huge_records_are_too_large_too(tmp_path, monkeypatch):
    async def wordy():
        sim.Actor().log.info("essay", text="x" * 10**6)

    monkeypatch.setattr(page, "MAX_RECORDS", 100)
    with pytest.raises(sim.LogError, match="at most"):
        write_page(sim.run(wordy, log=True).log, tmp_path / "page.html")


def test_a_notebook_gets_a_message_in_place_of_an_exception(run, tmp_path, monkeypatch):
    monkeypatch.setattr(page, "MAX_INLINE_RECORDS", 40)
    assert "too large" in run._repr_html_()
    (tmp_path / "shop.jsonl").unlink()
    assert "cannot be replayed" in run._repr_html_()


def test_the_same_run_gives_the_same_page(run):
    assert run._repr_html_() == sim.run(shop, log=True)._repr_html_()


def test_the_page_uses_every_script_among_the_assets():
    assets = page.files("actorsim.viewer") / "assets"
    scripts = {file.name for file in assets.iterdir() if file.name.endswith(".js")}
    assert set(page.modules("main.js", {})) == scripts


def test_a_page_that_would_show_none_of_its_actors_is_refused(run, tmp_path):
    for part in ({"actors": ["c77"]}, {"actors": ["c0"], "since": 9}):
        with pytest.raises(sim.LogError, match="would be empty"):
            write_page(run.log, tmp_path / "page.html", **part)
