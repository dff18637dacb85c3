"""What a frame of the replay costs, for a warehouse of 100 robots: `python -m benchmarks.viewer`.

It needs Playwright and `chromium`. At 60 frames a second, a frame may take 16.7 ms.
"""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

import actorsim as sim
from actorsim.viewer import write_page

ROBOTS, DURATION, FRAMES = 100, 600, 300
AISLE, RACKS = "." * 62, ".." + "####.." * 10
PLAN = [AISLE, AISLE, *[RACKS, RACKS, AISLE] * 10, AISLE]
WAIT_FOR_FRAMES = """async (count) => {
    while (count--) await new Promise(requestAnimationFrame);
}"""


class Robot(sim.Actor):
    battery: float = sim.linear(default=100, record=True)


async def warehouse() -> None:
    traffic = sim.Traffic(sim.Map.from_grid(PLAN))
    cells = list(traffic.map.nodes)

    async def go(robot: Robot, goal: tuple[int, int]) -> None:
        with robot.changing(battery=-0.1):
            await traffic.go(robot, goal, speed=1.2)

    async def work(robot: Robot) -> None:
        while True:
            goals = robot.rng.sample(cells, 2)
            await go(robot, min(goals, key=lambda goal: robot.rehearse(go, goal).elapsed))
            await sim.sleep(3)

    for cell in sim.rng("start").sample(cells, ROBOTS):
        robot = Robot(position=cell)
        traffic.add(robot)
        robot.start(work)
    await sim.sleep(DURATION)


def frame_cost(page: Page) -> float:
    """Milliseconds of CPU on the page's thread: scripts, layout, and drawing without a GPU."""
    tools = page.context.new_cdp_session(page)
    page.fill("#time", str(DURATION / 2))
    page.press("#time", "Enter")
    page.get_by_label("Speed").select_option("2")
    page.get_by_label("Play", exact=True).click()
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})
    page.evaluate(WAIT_FOR_FRAMES, FRAMES)
    reply = tools.send("Performance.getMetrics")
    metrics = {each["name"]: each["value"] for each in reply["metrics"]}
    page.get_by_label("Pause").click()
    return float(1000 * metrics["TaskDuration"] / FRAMES)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        file = Path(folder, "warehouse.html")
        write_page(sim.run(warehouse, log=True).log, file)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(file.as_uri())
        print(f"{frame_cost(page):.1f} ms a frame")
        page.press("#timeline canvas", "ArrowDown")
        print(f"{frame_cost(page):.1f} ms a frame, with a robot selected")


if __name__ == "__main__":
    main()
