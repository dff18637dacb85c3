"""The page in a second browser, and in a real notebook."""

import json
import os
import subprocess
import sys
import time

import nbformat
import pytest
from playwright.sync_api import expect
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

import actorsim as sim
from actorsim.viewer import write_page

MODEL = """
import actorsim as sim

class Rover(sim.Actor):
    fuel: float = sim.linear(default=50, record=True)

async def fetch(rover, place):
    with rover.changing(fuel=-2):
        await rover.move(place, speed=1)

async def errand():
    ann = Rover(name="ann", position=(0, 0))
    ann.rehearse(fetch, (10, 0))
    ann.rehearse(fetch, (0, 5))
    ann.log.info("serial", number=2**63 + 1)
    await ann.start(fetch, (10, 0))
"""
HAS_INK = """
    const { width, height } = arguments[0];
    return arguments[0].getContext("2d").getImageData(0, 0, width, height).data.some(Boolean);
"""


@pytest.fixture
def firefox(installed, tmp_path, monkeypatch):
    # With both programs given, Selenium fetches nothing. Nor may Firefox.
    monkeypatch.setenv("MOZ_DISABLE_NONLOCAL_CONNECTIONS", "1")
    monkeypatch.setenv("HOME", str(tmp_path))
    options = webdriver.FirefoxOptions()
    options.binary_location = installed("firefox")
    options.add_argument("--headless")
    service = webdriver.FirefoxService(installed("geckodriver"))
    with webdriver.Firefox(options, service) as driver:
        driver.set_window_size(1366, 850)
        yield driver


# Selenium asks the driver to shut down by a URL that it lacks, and leaves the answer unclosed.
@pytest.mark.filterwarnings("ignore:Implicitly cleaning up <HTTPError 405:ResourceWarning")
def test_firefox_replays_a_run(firefox, tmp_path):
    def find(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    def wait_until(holds):
        WebDriverWait(firefox, 30, poll_frequency=0.1).until(lambda _: holds())

    def wait_for(text, selector):
        script = "return document.querySelector(arguments[0])?.textContent ?? ''"
        wait_until(lambda: text in firefox.execute_script(script, selector))

    def seek(text):
        find("#time").click()
        ActionChains(firefox).send_keys(text, Keys.ENTER).perform()

    names = {}
    exec(MODEL, names)
    write_page(sim.run(names["errand"], log=True).log, tmp_path / "page.html")
    firefox.get((tmp_path / "page.html").as_uri())
    wait_until(lambda: not firefox.find_elements(By.ID, "notice"))
    for canvas in firefox.find_elements(By.TAG_NAME, "canvas"):
        wait_until(lambda canvas=canvas: firefox.execute_script(HAS_INK, canvas))
    wait_for("fetch([10, 0])taken", "#decisions tr:nth-child(2)")
    find("#decisions th:nth-child(2) button").click()
    wait_for("fetch([0, 5])", "#decisions tr:nth-child(2)")

    find("#timeline canvas").send_keys(Keys.DOWN)
    seek("4")
    wait_for("position(4, 0)fuel42", "#readings")
    find("#time").click()
    ActionChains(firefox).send_keys("7", Keys.ESCAPE).perform()
    wait_until(lambda: firefox.switch_to.active_element.tag_name == "body")
    assert find("#time").get_property("value") == "4.000"
    find("#records input").send_keys("t>99")
    wait_for("t is from 0 to 10", "#hint")
    find("#records input").clear()
    find("#records input").send_keys("event=serial", Keys.ENTER)
    wait_for("number: 9223372036854775809", "#detail")

    find("#timeline .tool:last-child").click()
    wait_until(lambda: find("#detail").is_displayed() and not find("#count").is_displayed())
    ActionChains(firefox).send_keys(Keys.ESCAPE).perform()

    seek("9.9")
    find("#map .tool:last-child").click()
    ActionChains(firefox).send_keys(Keys.SPACE).perform()
    wait_for("position(10, 0)fuel30", "#readings")


@pytest.mark.filterwarnings("ignore:Implicitly cleaning up <HTTPError 405:ResourceWarning")
def test_firefox_shows_floors_and_layers(firefox, tmp_path):
    async def main():
        lift = sim.Lift("car", ["foot", "head"])
        sim.stage().map = sim.Map({"foot": (0, 0, 0), "head": (0, 0, 4)}, [], lifts=[lift])
        sim.Layer("heat", [[3.0, 7.0], [3.0, 7.0]], cell=9, origin=(-9, -9), record=True)
        sim.Actor(position=(0, 0, 0))

    def wait_for(text, selector):
        script = "return document.querySelector(arguments[0])?.textContent ?? ''"
        WebDriverWait(firefox, 30, 0.1).until(
            lambda _: text in firefox.execute_script(script, selector)
        )

    write_page(sim.run(main, log=True).log, tmp_path / "page.html")
    firefox.get((tmp_path / "page.html").as_uri())
    WebDriverWait(firefox, 30, 0.1).until(lambda _: not firefox.find_elements(By.ID, "notice"))
    firefox.find_element(By.CSS_SELECTOR, ".controls [type=search]").send_keys("head")
    wait_for("1 on other floors", ".controls")
    canvas = firefox.find_element(By.CSS_SELECTOR, "#map canvas")
    ActionChains(firefox).move_to_element_with_offset(canvas, 50, 50).perform()
    wait_for("heat 7", "#tip")
    pixel = """
        const { width, height } = arguments[0];
        const pen = arguments[0].getContext("2d");
        return [...pen.getImageData(width / 2 + 47, height / 2 + 47, 1, 1).data];
    """
    assert firefox.execute_script(pixel, canvas) == pytest.approx([42, 18, 80, 153], abs=2)


@pytest.fixture
def lab(tmp_path):
    """The address of a JupyterLab that serves `tmp_path`, and looks for no news or updates."""
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    settings = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        "--IdentityProvider.token=test",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    command = [sys.executable, "-m", "jupyterlab", *settings]
    environment = os.environ | dict.fromkeys(folders, str(tmp_path / "jupyter"))
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as server:
        try:
            # It writes the first of these files with its address, and the second when that is done.
            while not (tmp_path / f"jupyter/jpserver-{server.pid}-open.html").exists():
                assert server.poll() is None
                time.sleep(0.1)
            yield json.loads((tmp_path / f"jupyter/jpserver-{server.pid}.json").read_text())["url"]
        finally:
            server.terminate()


def test_jupyterlab_shows_a_run_and_leaves_it_the_keys(browser, lab, tmp_path):
    cell = nbformat.v4.new_code_cell(f"{MODEL}\nsim.run(errand, log=True)")
    kernel = {"name": "python3", "display_name": "Python 3"}
    notebook = nbformat.v4.new_notebook(cells=[cell], metadata={"kernelspec": kernel})
    nbformat.write(notebook, tmp_path / "errand.ipynb")
    page = browser.new_page(viewport={"width": 1366, "height": 1300})
    page.set_default_timeout(90_000)
    page.goto(f"{lab}doc/tree/errand.ipynb?token=test")
    page.get_by_text("| Idle").wait_for()
    page.locator(".jp-Cell .cm-content").click()
    page.keyboard.press("Control+Enter")

    replay = page.frame_locator(".jp-OutputArea iframe")
    replay.get_by_role("heading", name="errand").wait_for()
    replay.locator("#timeline canvas").click(position={"x": 25, "y": 30})
    replay.locator("#time").fill("9.9")
    page.keyboard.press("Enter")
    page.keyboard.press("Space")
    expect(replay.locator("#readings")).to_contain_text("position(10, 0)fuel30", timeout=30_000)
    expect(page.locator(".jp-Cell")).to_have_count(1)
    page.close()
