import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import actorsim as sim
from actorsim.viewer import write_page

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
TWO_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


# Not for the whole session: Playwright keeps a loop running, which other tests must not find.
@pytest.fixture(scope="module")
def browser():
    found = [shutil.which(name) for name in ("chromium", "chromium-browser", "google-chrome")]
    if not any(found):
        reason = "the browser tests need `chromium` on PATH"
        (pytest.fail if os.environ.get("ACTORSIM_REQUIRE_BROWSER") else pytest.skip)(reason)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=next(filter(None, found)), args=QUIET)
        yield browser
        browser.close()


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
def viewer(browser, tmp_path):
    """Every test also checks that the page logs no error and asks for nothing but itself."""
    page = browser.new_page(viewport={"width": 1200, "height": 800})
    viewer = Viewer(page, tmp_path)
    problems = []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error.stack))
    page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda ask: ask.url == viewer.path.as_uri() or problems.append(ask.url))
    yield viewer
    page.close()
    assert problems == []
