import base64
import io
import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import actorsim as sim
from actorsim.viewer import write_page

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
TWO_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
# Keeps, on each canvas, the texts that it now shows and where they are.
NOTE_TEXTS = Path(__file__).with_name("note_texts.js")


@pytest.fixture(scope="session")
def installed():
    """Finds the first of some programs on PATH, or else skips the test."""

    def find(*names):
        for name in names:
            if path := shutil.which(name):
                return path
        reason = f"this test needs `{names[0]}` on PATH"
        (pytest.fail if os.environ.get("ACTORSIM_REQUIRE_BROWSER") else pytest.skip)(reason)

    return find


# Not for the whole session: Playwright keeps a loop running, which other tests must not find.
@pytest.fixture(scope="module")
def browser(installed):
    chromium = installed("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def shared_page(browser):
    page = browser.new_page()
    page.add_init_script(path=NOTE_TEXTS)
    return page


@pytest.fixture
def page(request, browser, shared_page):
    """A new page costs more than most tests do. One that fakes the clock asks for its own."""
    page = browser.new_page() if getattr(request, "param", None) == "own" else shared_page
    page.set_viewport_size({"width": 1366, "height": 768})
    page.mouse.move(0, 0)
    return page


class Picture:
    """A canvas as it is now, in the units of its axes, which are read from their labels."""

    def __init__(self, viewer, selector, number):
        texts = viewer.written(selector)
        self.canvas = viewer.page.locator(selector).first
        data = base64.b64decode(self.canvas.evaluate("c => c.toDataURL()").partition(",")[2])
        drawn = Image.open(io.BytesIO(data)).convert("RGBA")
        self.image = Image.alpha_composite(Image.new("RGBA", drawn.size, "white"), drawn)
        foot = [text for text in texts if text.align == "center"]
        side = [t for t in texts if t.y < foot[0].y - 4 and (t.x == 6 or t.align == "right")]
        self.across = scale([(number(text.text), text.x) for text in foot])
        self.up = scale([(number(text.text), text.y) for text in side])

    def pixel(self, x, y):
        return {"x": self.across(x), "y": self.up(y)}

    def has(self, x, y, test, reach=3):
        x, y = round(self.across(x)), round(self.up(y))
        near = self.image.crop((x - reach, y - reach, x + reach + 1, y + reach + 1)).tobytes()
        return any(test(*near[at : at + 3]) for at in range(0, len(near), 4))

    def shows(self, x, y, colour, reach=3):
        """Whether there is `colour` near the point, at any strength over white."""
        wanted = [255 - part for part in bytes.fromhex(colour)]

        def is_tint(*pixel):
            found = [255 - part for part in pixel]
            share = max(found) / max(wanted)
            gaps = [abs(a - share * b) for a, b in zip(found, wanted, strict=True)]
            return share > 0.07 and max(gaps) < 2 + 14 * share

        return self.has(x, y, is_tint, reach)


def scale(marks):
    (first, start), (last, end) = marks[0], marks[-1]
    return lambda value: start + (value - first) * (end - start) / (last - first)


class Viewer:
    """The page, as a user works it."""

    def __init__(self, page, folder):
        self.page = page
        self.path = folder / "page.html"

    def open(self, model, until=None, **part):
        log = model if isinstance(model, sim.Log) else sim.run(model, log=True, until=until).log
        write_page(log, self.path, **part)
        self.page.goto(self.path.as_uri())
        expect(self.page.locator("#notice")).to_have_count(0, timeout=30_000)
        self.settle()

    def settle(self):
        self.page.evaluate(TWO_FRAMES)

    def texts(self, selector):
        self.settle()
        return self.page.locator(selector).all_text_contents()

    def written(self, selector):
        """The texts on the first such canvas."""
        self.settle()
        texts = self.page.locator(selector).first.evaluate("canvas => canvas.texts")
        return [SimpleNamespace(**text) for text in texts]

    def picture(self, selector="#map canvas", number=float):
        return Picture(self, selector, number)

    def legend(self, title):
        """What the chart with this title says at the cursor's time."""
        self.page.get_by_label("Filter charts").evaluate(
            "(box, title) => { box.value = title; box.oninput(); }", title
        )
        entries = self.texts(f"figure:has(strong:text-is('{title}')) .legend > span > b")
        labels = self.texts(f"figure:has(strong:text-is('{title}')) .legend > span")
        return {label.removesuffix(b): b for label, b in zip(labels, entries, strict=True)}

    def rows(self, selector):
        self.settle()
        script = "all => all.map(row => [...row.children].map(cell => cell.textContent))"
        return self.page.locator(selector).evaluate_all(script)

    def seek(self, time):
        self.page.fill("#time", str(time))
        self.page.press("#time", "Enter")
        self.settle()

    def search(self, text):
        self.page.get_by_label("Search records").fill(text)
        self.settle()

    def select(self, name):
        self.page.keyboard.press("Escape")
        self.page.get_by_label("Filter actors").fill(name)
        self.settle()
        self.page.click("#timeline canvas", position={"x": 25, "y": 30})
        assert self.texts("#deselect") == [name]

    @property
    def time(self):
        self.settle()
        return float(self.page.input_value("#scrubber"))

    @property
    def readings(self):
        """What the strip says of the selected actor, as "label: value"."""
        self.settle()
        script = "all => all.map(fact => [...fact.childNodes].map(n => n.textContent).join(': '))"
        return self.page.locator("#readings .fact").evaluate_all(script)


@pytest.fixture
def viewer(page, tmp_path):
    """Every test also checks that the page logs no error and asks for nothing but itself."""
    viewer = Viewer(page, tmp_path)
    problems = []
    listeners = {
        "console": lambda message: problems.append(message.text),
        "pageerror": lambda error: problems.append(error.stack),
        "dialog": lambda dialog: (problems.append(dialog.message), dialog.dismiss()),
        "request": lambda ask: ask.url == viewer.path.as_uri() or problems.append(ask.url),
    }
    for event, listener in listeners.items():
        page.on(event, listener)
    yield viewer
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert problems == []
