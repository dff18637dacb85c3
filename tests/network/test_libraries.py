"""Real servers and clients, unmodified, on actors."""

import asyncio
import socket

import aiohttp
import httpx
import pytest
import uvicorn
import websockets
from aiohttp import web

import actorsim as sim


async def aiohttp_server(base):
    async def shout(request):
        await asyncio.sleep(2)
        return web.Response(text=(await request.text()).upper())

    app = web.Application()
    app.router.add_post("/", shout)
    runner = web.AppRunner(app)
    await runner.setup()
    try:
        await web.TCPSite(runner, port=80).start()
        await asyncio.Future()
    finally:
        await runner.cleanup()


async def uvicorn_server(base):
    async def shout(scope, receive, send):
        body = (await receive())["body"]
        await asyncio.sleep(2)
        await send({"type": "http.response.start", "status": 200, "headers": []})
        await send({"type": "http.response.body", "body": body.upper()})

    settings = {"lifespan": "off", "log_config": None, "ws": "none"}
    await uvicorn.Server(uvicorn.Config(shout, host="0.0.0.0", port=80, **settings)).serve()


async def websockets_server(base):
    async def shout(connection):
        async for text in connection:
            await asyncio.sleep(2)
            await connection.send(text.upper())

    async with websockets.serve(shout, "0.0.0.0", 80) as server:
        await server.serve_forever()


async def aiohttp_client(drone):
    async with aiohttp.ClientSession() as session, session.post("http://Base", data="hi") as reply:
        return await reply.text()


async def httpx_client(drone):
    async with httpx.AsyncClient(trust_env=False, verify=False, timeout=60) as client:
        return (await client.post("http://Base", content="hi")).text


async def websockets_client(drone):
    async with websockets.connect("ws://Base", proxy=None) as connection:
        await connection.send("hi")
        return await connection.recv()


PAIRS = [
    (aiohttp_server, aiohttp_client),
    (aiohttp_server, httpx_client),
    (uvicorn_server, httpx_client),
    (uvicorn_server, aiohttp_client),
    (websockets_server, websockets_client),
]
LOST = (aiohttp.ClientConnectionError, httpx.TransportError, websockets.ConnectionClosed)


@pytest.fixture(autouse=True)
def no_real_socket_is_used(monkeypatch):
    for method in ("connect", "connect_ex", "listen", "send", "sendall", "sendto"):
        monkeypatch.setattr(socket.socket, method, lambda *args: pytest.fail("a real socket"))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *args: pytest.fail("a real look-up"))


@pytest.mark.parametrize(("server", "client"), PAIRS)
def test_a_request_survives_a_partition_and_the_seed_gives_the_log(server, client, tmp_path):
    async def main():
        sim.links(lambda a, b: None if 2 < sim.now() < 8 else sim.rng().uniform(0.01, 0.02))
        sim.Actor(name="Base").start(server)
        await sim.sleep(1)
        return await sim.Actor(name="drone").start(client), sim.now()

    def run(seed):
        value = sim.run(main, seed=seed, shuffle=True, log=tmp_path / "log").value
        return *value, (tmp_path / "log").read_text().partition("\n")[2]

    text, time, log = run(1)
    # The answer is ready just after 3, and its tries come 0.2, 0.6, 1.4, 3 and 6.2 later.
    assert (text, time) == ("HI", pytest.approx(9.3, abs=0.15))
    assert run(1)[2] == log != run(2)[2]


@pytest.mark.parametrize(("server", "client"), PAIRS)
def test_a_client_hears_of_a_crash_and_is_served_after_the_restart(server, client):
    async def main():
        base, drone = sim.Actor(name="Base"), sim.Actor(name="drone")
        base.start(server)
        await sim.sleep(1)
        request = drone.start(client)
        await sim.sleep(1)
        sim.crash(base)
        base.start(server)
        with pytest.raises(LOST):
            await request
        await sim.sleep(1)
        return await drone.start(client), sim.now()

    assert sim.run(main).value == ("HI", 5)
