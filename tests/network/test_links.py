"""TCP and UDP between actors, over links that are slow or cut."""

import asyncio
import errno
import gc
import math
import re
import socket
import tracemalloc
from collections import defaultdict
from contextlib import closing, suppress
from pathlib import Path
from random import Random

import anyio
import pytest

import actorsim as sim

pytestmark = pytest.mark.actorsim


class Note(sim.Message):
    n: int


async def echo(reader, writer):
    with closing(writer), suppress(OSError):
        while data := await reader.read(2**16):
            writer.write(data)
            await writer.drain()


async def serve(actor, handler=echo, address="0.0.0.0"):
    async with await asyncio.start_server(handler, address, 80) as server:
        await server.serve_forever()


async def connect(actor, host="base"):
    return await asyncio.open_connection(host, 80)


def hosts(handler=echo):
    base, drone = sim.Actor(name="base"), sim.Actor(name="drone")
    base.start(serve, handler)
    return base, drone


async def exchange(actor, host="base"):
    reader, writer = await connect(actor, host)
    with closing(writer):
        connected = sim.now()
        writer.write(b"ping")
        assert await reader.readexactly(4) == b"ping"
        return connected, sim.now()


async def test_connecting_takes_a_round_trip_and_so_does_a_request():
    base, drone = hosts()
    sim.links(lambda a, b: 1 if a is drone else 2)
    assert await drone.start(exchange) == (3, 6)
    assert await base.start(exchange) == await base.start(exchange, "127.0.0.1") == (6, 6)
    assert await exchange(None) == (6, 6)


async def test_each_actor_has_its_own_ports_and_its_own_loopback():
    _, drone = hosts()
    drone.start(serve, echo, "127.0.0.1")
    assert await drone.start(exchange, "127.0.0.1") == (0, 0)
    for host in ("drone", "127.0.0.1"):
        with pytest.raises(ConnectionRefusedError):
            await connect(None, host)
    with pytest.raises(OSError, match="not an address of drone"):
        await drone.start(serve, echo, "base")


@pytest.mark.parametrize("way", ["task", "stock task", "callback", "timer", "done", "race"])
async def test_whatever_descends_from_a_behaviour_is_on_its_host(way):
    async def behaviour(drone):
        loop = asyncio.get_running_loop()
        if way == "race":
            await sim.first(ask())
        elif way == "done":
            others.add_done_callback(begin)
        elif way == "callback":
            loop.call_soon(begin)
        elif way == "timer":
            loop.call_later(1, begin)
        else:
            (asyncio.Task if way == "stock task" else asyncio.create_task)(ask())

    def begin(*_):
        asyncio.create_task(ask())

    async def ask():
        await sim.sleep(1)
        await exchange(None)

    base, drone = hosts()
    others, asked = sim.spawn(sim.sleep, 1), set()
    sim.links(lambda a, b: asked.add((a, b)) or 0)
    drone.start(behaviour)
    await sim.idle()
    assert asked == {(drone, base), (base, drone)}


async def test_a_server_can_call_back_the_address_of_its_client():
    async def call_back(reader, writer):
        with closing(writer):
            address = writer.get_extra_info("peername")
            name, _ = await asyncio.get_running_loop().getnameinfo(address)
            await exchange(None, address[0])
            writer.write(name.encode())

    _, drone = hosts(call_back)
    drone.start(serve)
    reader, writer = await drone.start(connect)
    with closing(writer):
        assert await reader.read() == b"drone"


async def test_names_ignore_case_unless_that_is_ambiguous_and_follow_the_living():
    base, _ = hosts()
    await sim.sleep(0)
    assert await exchange(None, "BASE") == (0, 0)
    base.stop()
    with pytest.raises(socket.gaierror, match="no host 'base'"):
        await connect(None)
    sim.Actor(name="Base").start(serve)
    await sim.sleep(0)
    assert await exchange(None) == (0, 0)
    sim.Actor(name="Drone")
    with pytest.raises(socket.gaierror, match="could mean 'drone' or 'Drone'"):
        await connect(None, "DRONE")
    sim.Actor(name="base")
    with pytest.raises(ConnectionRefusedError):
        await connect(None)


async def test_an_address_does_not_depend_on_a_hash_that_the_class_defines():
    class ByName(sim.Actor):
        def __hash__(self):
            return hash(self.name)

    ByName(name="first")
    (found, *_) = await asyncio.get_running_loop().getaddrinfo("first", 80)
    assert found[4] == ("127.1.0.1", 80)


async def test_what_cannot_be_simulated_says_why():
    base, _ = hosts()
    with pytest.raises(socket.gaierror, match="Did you mean 'base'"):
        await connect(None, "bsae")
    with pytest.raises(TypeError, match=r"pass \.name"):
        await connect(None, base)
    with pytest.raises(NotImplementedError, match="no TLS"):
        await asyncio.open_connection("base", 80, ssl=True)
    with pytest.raises(NotImplementedError, match=r"anyio\.create_tcp_listener"):
        await anyio.create_tcp_listener(local_host="127.0.0.1")
    with socket.socket() as raw, pytest.raises(NotImplementedError, match="raw and Unix sockets"):
        await asyncio.get_running_loop().sock_sendall(raw, b"x")


@pytest.mark.parametrize(("cut", "dead"), [("there", None), ("back", None), ("there", math.inf)])
async def test_connecting_over_a_cut_link_times_out(cut, dead):
    base, drone = hosts()
    sim.links(lambda a, b: dead if a is (drone if cut == "there" else base) else 0)
    with pytest.raises(TimeoutError, match="base:80") as caught:
        await drone.start(connect)
    assert (sim.now(), caught.value.errno) == (131, errno.ETIMEDOUT)


@pytest.mark.parametrize(("healed", "connected"), [(3.5, 4), (5.5, 7), (40, 67)])
async def test_connecting_is_tried_again_as_on_linux(healed, connected):
    _, drone = hosts()
    sim.links(lambda a, b: None if sim.now() < healed else 0)
    assert await drone.start(exchange) == (connected, connected)


async def test_stopped_hosts_leave_memory_and_their_addresses_still_refuse():
    class Node(sim.Actor):
        pass

    async def address_of(_, name):
        return (await asyncio.get_running_loop().getaddrinfo(name, 80))[0][4][0]

    drone, addresses = sim.Actor(), []
    for _ in range(100):
        node = Node()
        node.start(serve)
        addresses.append(await drone.start(address_of, node.name))
        await drone.start(exchange, node.name)
        node.stop()
        await sim.sleep(1)
    gc.collect()
    assert sum(type(thing) is Node for thing in gc.get_objects()) < 20
    sim.links(lambda a, b: 1)
    for address, took in [(addresses[0], 0), (addresses[-1], 2)]:
        began = sim.now()
        with pytest.raises(ConnectionRefusedError):
            await drone.start(connect, address)
        assert sim.now() - began == took


async def test_a_connection_that_is_given_up_never_reaches_the_server():
    accepted = []
    _, drone = hosts(lambda *ends: accepted.append(ends))
    sim.links(lambda a, b: 1)
    task = drone.start(connect)
    await sim.sleep(1.5)
    task.interrupt()
    with pytest.raises(sim.Interrupted):
        await task
    await sim.idle()
    assert not accepted


@pytest.mark.parametrize(("healed", "ends"), [(1, 1.4), (5, 6.2), (800, 804.6), (900, 924.6)])
async def test_data_is_tried_again_at_doubling_intervals_and_then_times_out(healed, ends):
    _, drone = hosts()
    reader, writer = await drone.start(connect)
    sim.links(lambda a, b: None if sim.now() < healed else 0)
    with closing(writer):
        writer.write(b"one ")
        writer.write(b"two")
        [got] = await asyncio.gather(reader.read(99), return_exceptions=True)
    assert sim.now() == pytest.approx(ends)
    assert got == b"one two" if healed < 900 else got.errno == errno.ETIMEDOUT


@pytest.mark.actorsim(seeds=15, shuffle=True)
async def test_a_stream_is_whole_and_in_order_whatever_the_links_do():
    chance = sim.rng()
    _, drone = hosts()
    reader, writer = await drone.start(connect)
    sim.links(lambda a, b: chance.choice([None, 0, chance.random(), [0.5, 0.1], 3]))
    parts = [Random(n).randbytes(chance.choice([1, 100, 200_000])) for n in range(30)]

    async def write():
        for part in parts:
            writer.write(part)
            await chance.choice([writer.drain, lambda: sim.sleep(chance.random())])()
        writer.write_eof()

    with closing(writer):
        assert (await sim.all_of(write(), reader.read()))[1] == b"".join(parts)


async def test_a_slow_reader_holds_up_its_writer_and_fills_no_memory():
    async def sip(reader, writer):
        with closing(writer):
            while True:
                await sim.sleep(1)
                await reader.readexactly(2**16)

    _, drone = hosts(sip)
    _, writer = await drone.start(connect)
    tracemalloc.start()
    with closing(writer):
        for _ in range(1000):
            writer.write(bytes(2**16))
            await writer.drain()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    # Less than a megabyte, which is 16 writes, is ever between the two.
    assert 1000 - 16 <= sim.now() <= 1000 and peak < 2 * 2**20


class Inbox(asyncio.DatagramProtocol):
    def __init__(self):
        self.got = []

    def datagram_received(self, data, address):
        self.got.append((sim.now(), data))


async def endpoint(actor, **options):
    loop = asyncio.get_running_loop()
    return await loop.create_datagram_endpoint(Inbox, ("0.0.0.0", 53), **options)


async def test_datagrams_are_lost_overtaken_and_duplicated():
    base, drone = hosts()
    (_, inbox), (sender, _) = await base.start(endpoint), await drone.start(endpoint)
    fates = iter([3, None, [1, 4], []])
    sim.links(lambda a, b, message: message or next(fates), per_message=True)
    for data in (b"a", b"b", b"c", b"d"):
        sender.sendto(data, ("base", 53))
    await sim.idle()
    assert inbox.got == [(1, b"c"), (3, b"a"), (4, b"c")]


async def test_a_broadcast_reaches_those_in_range():
    actors = [sim.Actor(position=(x, 0)) for x in (0, 1, 9)]
    ends = [await actor.start(lambda a: endpoint(a, allow_broadcast=True)) for actor in actors]
    sim.links(lambda a, b: 1 if sim.distance(a, b) < 5 else None)
    ends[0][0].sendto(b"hello", ("<broadcast>", 53))
    await sim.idle()
    assert [inbox.got for _, inbox in ends] == [[(0, b"hello")], [(1, b"hello")], []]


def test_links_can_go_by_the_message_and_each_copy_is_accounted_for():
    async def main():
        a, b = sim.Actor(), sim.Actor()
        sim.links(lambda a, b, note: [None, 1, [2, 3]][note.n], per_message=True)
        for n in range(3):
            a.send(Note(n), to=b, delay=10)
        return [((await b.receive()).message.n, sim.now()) for _ in range(3)]

    run = sim.run(main)
    assert run.value == [(1, 11), (2, 12), (2, 13)]
    assert run.messages == (4, 3, 0, 0, {"no link": 1})


def test_a_shuffle_swaps_the_mail_of_two_senders_but_not_of_one():
    async def main():
        a, b, desk = sim.Actor(), sim.Actor(), sim.Actor()
        for n, sender in enumerate([a, a, b]):
            sender.send(Note(n), to=desk, delay=1)
        return tuple([(await desk.receive()).message.n for _ in range(3)])

    orders = {sim.run(main, seed=seed, shuffle=True).value for seed in range(40)}
    assert orders == {(0, 1, 2), (0, 2, 1), (2, 0, 1)}


async def test_a_rehearsal_has_a_network_of_its_own_and_cannot_touch_the_real_one():
    async def alone(drone):
        drone.start(serve)
        await sim.sleep(1)
        return await exchange(drone, "drone")

    async def write(drone):
        writer.write(b"rehearsed")

    _, drone = hosts()
    reader, writer = await drone.start(connect)
    assert drone.rehearse(alone).value == (1, 1)
    for behaviour in (exchange, write):
        with pytest.raises(sim.RehearsalLeak):
            drone.rehearse(behaviour)
    with closing(writer):
        writer.write_eof()
        assert await reader.read() == b""
    with pytest.raises(ConnectionRefusedError):
        await connect(None, "drone")


def test_the_log_follows_a_connection_and_reports_name_a_server():
    async def main():
        _, drone = hosts()
        sim.links(lambda a, b: None if 2 <= sim.now() < 2.1 else 1)
        await drone.start(exchange)

    run = sim.run(main, until=10, log=True)
    [opened] = run.log.where(event="connect")
    story = [(r.t, r.actor, r.event) for r in run.log.where(fields={"connection": opened.seq})]
    assert story == [
        (2, "drone", "stall"),
        (2.2, "drone", "resume"),
        (3.2, "base", "accept"),
        (3.2, "base", "data"),
        (4.2, "drone", "data"),
        (4.2, "drone", "disconnect"),
        (5.2, "base", "disconnect"),
    ]
    [answer] = run.log.where("drone", "data")
    assert [r.event for r in run.log.why(answer.seq)][:3] == ["data", "accept", "connect"]
    assert [blocked.waiting_for for blocked in run.blocked] == ["connections to base:80"]


def test_the_documented_events_of_the_network_are_the_ones_written(tmp_path):
    async def main():
        base, drone = hosts()
        sim.links(lambda a, b: None if sim.now() < 1 else 0)
        await drone.start(exchange)
        sender, _ = await drone.start(endpoint)
        sender.sendto(b"anyone?", ("base", 53))
        await sim.sleep(1)
        sim.crash(base)
        base.start(serve)
        sim.always("impossible", lambda: False)

    with pytest.raises(AssertionError, match="impossible"):
        sim.run(main, until=9, log=tmp_path / "log")
    written, documented, events = defaultdict(set), defaultdict(set), []
    for record in sim.read_log(tmp_path / "log"):
        if record.event not in ("create", "start", "end", "finish"):
            written[record.event] |= record.keys() - {"t", "seq", "event", "actor", "cause"}
    manual = (Path(__file__).parents[2] / "docs" / "log-format.md").read_text(encoding="utf-8")
    section = manual.split("## The network's events")[1].split("\n#")[0]
    for cells in re.findall(r"^\|(.*?)\|(.*?)\|", section, re.MULTILINE):
        named, fields = (re.findall(r"`(\w+)`", cell) for cell in cells)
        for event in (events := named or events):
            documented[event].update(fields)
    assert written == documented


def test_a_fault_in_the_links_function_is_not_taken_for_a_fault_of_the_network():
    async def persist(drone):
        for _ in range(3):
            with suppress(Exception):
                await exchange(drone)

    async def main():
        sim.links(lambda a, b: 1 / 0)
        await hosts()[1].start(persist)

    with pytest.raises(ZeroDivisionError) as caught:
        sim.run(main)
    assert "in the links function, from drone to base" in caught.value.__notes__


@pytest.mark.parametrize("address", ["base", ("base",), ("base", "53"), ["base", 53]])
async def test_a_datagram_needs_an_address_that_a_real_socket_would_take(address):
    sender, _ = await endpoint(hosts())
    with pytest.raises(TypeError, match="a tuple of a host and a port"):
        sender.sendto(b"x", address)
