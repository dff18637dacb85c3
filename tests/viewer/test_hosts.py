"""Hosts, connections and crashes on the page."""

import asyncio
from contextlib import closing, suppress

import pytest

import actorsim as sim

BLUE, RED = "3b7ddd", "e23b3b"


async def serve(base):
    async def listen(reader, writer):
        with closing(writer):
            await reader.read()

    async with await asyncio.start_server(listen, "0.0.0.0", 80) as server:
        await server.serve_forever()


async def report(drone):
    await sim.sleep(1)
    reader, writer = await asyncio.open_connection("base", 80)
    with closing(writer), suppress(ConnectionError):
        await sim.sleep_until(4.5)
        writer.write(b"hello")
        await reader.read()


async def outage():
    """Connected from 1. The link is cut from 4 to 6, and base is down from 20 to 25."""
    sim.links(lambda a, b: None if 4 <= sim.now() < 6 else 0.01)
    base, drone = sim.Actor(name="base"), sim.Actor(name="drone")
    base.start(serve)
    drone.start(report)
    await sim.sleep(20)
    sim.crash(base)
    await sim.sleep(5)
    base.start(serve)
    await sim.sleep(5)


@pytest.mark.parametrize("since", [None, 5])
def test_a_connection_is_drawn_while_it_lasts_and_red_while_it_stalls(viewer, since):
    async def main():
        task = sim.spawn(outage)
        await sim.sleep(0.5)
        base, drone = sim.Actor.where()
        base.position, drone.position = (0, 0), (10, 6)
        await task

    viewer.open(main, since=since)
    for time, shown in [(5, (False, True)), (19, (True, False)), (21, (False, False))]:
        viewer.seek(time)
        picture = viewer.picture()
        is_red = picture.shows(5, 3, RED, reach=6)
        assert (picture.shows(5, 3, BLUE) and not is_red, is_red) == shown


@pytest.mark.parametrize("part", [{}, {"since": 12}, {"actors": ["drone"]}], ids=str)
def test_a_client_is_not_connected_until_it_is_accepted(viewer, part):
    """A trip takes 2. The first try is refused at t=5, and the second is accepted at t=11."""

    async def retry(drone):
        await sim.sleep(1)
        with suppress(ConnectionRefusedError):
            await asyncio.open_connection("base", 80)
        _, writer = await asyncio.open_connection("base", 80)
        with closing(writer):
            await sim.sleep(10)

    async def main():
        sim.links(lambda a, b: 2)
        base = sim.Actor(name="base")
        task = sim.Actor(name="drone").start(retry)
        await sim.sleep(4)
        base.start(serve)
        await task

    viewer.open(main, **part)
    viewer.select("drone")
    trying, connected = ": connecting to base:80", "connected to: base:80"
    for time, last in [(2, trying), (4.9, trying), (10.9, trying), (12, connected)]:
        if time >= part.get("since", 0):
            viewer.seek(time)
            assert viewer.readings[-1] == last


def test_hosts_with_no_positions_get_a_diagram_and_a_crash_lasts_until_the_restart(viewer):
    viewer.open(outage)
    assert viewer.texts("h2")[0] == "Network"
    assert {text.text for text in viewer.written("#map canvas")} == {"base", "drone"}
    viewer.select("drone")
    viewer.seek(5)
    assert viewer.readings[-2:] == ["connected to: base:80", ": stalled to base"]
    viewer.select("base")
    listening = "listens on: tcp port 80"
    for time, last in [(19, listening), (22, ": crashed"), (26, listening)]:
        viewer.seek(time)
        assert viewer.readings[-1] == last
        assert (listening in viewer.readings) == (last == listening)
