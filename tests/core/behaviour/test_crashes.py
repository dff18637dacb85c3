import asyncio
import dataclasses
from collections import Counter, deque
from contextlib import closing, suppress

import anyio
import numpy as np
import pytest

import actorsim as sim

pytestmark = pytest.mark.actorsim


class Note(sim.Message):
    n: int = 0


class Node(sim.Actor):
    boots: int = 0


async def tick(beats):
    while True:
        await asyncio.sleep(1)
        beats.append(sim.now())


async def in_groups(beats):
    async with asyncio.TaskGroup() as outer, anyio.create_task_group() as inner:
        outer.create_task(tick(beats))
        with anyio.CancelScope(shield=True):
            inner.start_soon(asyncio.wait_for, asyncio.shield(tick(beats)), 99)
            await sim.sleep(99)


async def by_timers(beats):
    def beat():
        beats.append(sim.now())
        asyncio.get_running_loop().call_later(1, beat)

    asyncio.get_running_loop().call_later(1, beat)


async def in_stock_task(beats):
    asyncio.Task(tick(beats))


async def with_a_supervisor(beats):
    def restart(_):
        sim.spawn(tick, beats)

    asyncio.create_task(tick(beats)).add_done_callback(restart)


async def with_slow_clean_up(beats):
    try:
        await sim.first(tick(beats), sim.sleep(99))
    finally:
        with suppress(asyncio.CancelledError):
            await tick(beats)
        sim.spawn(tick, beats)
        raise ValueError("a real crash would not have come here")


@pytest.mark.parametrize(
    "work", [tick, in_groups, by_timers, in_stock_task, with_a_supervisor, with_slow_clean_up]
)
@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.actorsim(seeds=3, shuffle=True)
async def test_a_crash_ends_all_that_the_actor_does_and_nothing_else(work, restart):
    async def boot(node, beats):
        node.boots += 1
        await work(beats)

    node, old, new, others = Node(), [], [], []
    node.start(boot, old)
    sim.spawn(tick, others)
    await sim.sleep(2.5)
    sim.crash(node)
    if restart:
        node.start(lambda node: tick(new))
    await sim.sleep(2.25)
    assert (sorted(set(old)), others, node.boots) == ([1, 2], [1, 2, 3, 4], 1)
    assert new == ([3.5, 4.5] if restart else [])


@pytest.mark.parametrize("way", [lambda task: task, asyncio.gather, sim.first])
async def test_a_task_that_it_awaits_lives_on_and_what_it_holds_is_freed(way):
    async def work(node):
        async with dock.hold():
            await way(theirs)

    node, dock, theirs = Node(), sim.Resource(), sim.spawn(sim.sleep, 5)
    task = node.start(work)
    await sim.sleep(1)
    sim.crash(node)
    async with dock.hold():
        assert (sim.now(), task.cancelled()) == (1, True)
    await theirs


def test_mail_is_lost_until_a_restart_and_clean_up_sends_nothing():
    async def work(node, peer):
        try:
            await sim.sleep(9)
        finally:
            node.send(Note(-1), to=peer)
            node.start(speak, peer)

    async def speak(node, peer):
        node.send(Note(-2), to=peer)

    async def listen(node):
        return (await node.receive()).message.n

    async def main():
        node, peer = Node(name="node"), Node()
        node.start(work, peer)
        for delay in (0, 2, 4):
            peer.send(Note(delay), to=node, delay=delay)
        await sim.sleep(1)
        sim.crash(node)
        await sim.sleep(2)
        return await node.start(listen)

    run = sim.run(main, log=True)
    assert run.value == 4
    assert run.messages == (5, 1, 0, 0, {"crashed": 4})
    assert [(r.t, r.event) for r in run.log.where("node", ["crash", "restart"])] == [
        (1, "crash"),
        (3, "restart"),
    ]


async def test_connections_reset_and_ports_close_even_if_it_restarts_at_once():
    async def answer(reader, writer):
        try:
            writer.write(b"hello")
            await reader.read()
        finally:
            writer.write(b"goodbye")
            writer.close()

    async def serve(node):
        await asyncio.start_server(answer, "0.0.0.0", 80)

    async def connect(client):
        return await asyncio.open_connection("node", 80)

    node, client = Node(name="node"), Node()
    sim.links(lambda a, b: 1)
    node.start(serve)
    reader, writer = await client.start(connect)
    with closing(writer):
        assert (await reader.read(99), sim.now()) == (b"hello", 4)
        sim.crash(node)
        node.start(serve)
        with pytest.raises(ConnectionResetError):
            await reader.read(99)
    assert sim.now() == 5
    sim.crash(node)
    with pytest.raises(ConnectionRefusedError):
        await client.start(connect)


async def test_what_waited_for_a_cut_link_is_lost_with_the_host():
    async def send(node):
        _, writer = await asyncio.open_connection("peer", 80)
        sim.links(lambda a, b: None if sim.now() < 5 else 0)
        writer.write(b"last words")
        writer.close()

    node, peer, accepted = Node(), Node(name="peer"), asyncio.Queue()
    await peer.start(lambda _: asyncio.start_server(lambda *e: accepted.put_nowait(e), port=80))
    await node.start(send)
    sim.crash(node)
    reader, writer = await accepted.get()
    with closing(writer):
        # The reset met the cut too, and a dead host does not try again.
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(reader.read(99), 1000)
        writer.write(b"still there?")
        with pytest.raises(ConnectionResetError):
            await reader.read(99)


@pytest.mark.parametrize(("size", "hears_at"), [(1, 22), (2**20, 7.2)])
async def test_a_reset_that_is_lost_leaves_the_peer_half_open_unless_it_has_more_to_send(
    size, hears_at
):
    # From Python 3.12, a writer that nobody keeps closes itself.
    kept = []

    def never_read(reader, writer):
        kept.append(writer)
        writer.transport.pause_reading()

    async def serve(node):
        server = await asyncio.start_server(never_read, port=80)
        await server.serve_forever()

    node = Node(name="node")
    node.start(serve)
    reader, writer = await Node().start(lambda _: asyncio.open_connection("node", 80))
    await sim.sleep(0)
    writer.write(bytes(size))
    await sim.idle()
    sim.links(lambda a, b: None if sim.now() < 5 else 1)
    sim.crash(node)
    asyncio.get_running_loop().call_later(20, writer.write, b"x")
    with closing(writer), pytest.raises(ConnectionResetError):
        await reader.read()
    # A round trip after the write at 20; or one way after the tries at 0.2, 0.6, 1.4, 3 and 6.2.
    assert sim.now() == pytest.approx(hears_at)


@dataclasses.dataclass
class Table:
    rows: list


@dataclasses.dataclass(slots=True)
class Header:
    term: int


class Server(sim.Actor):
    saved: int = sim.attribute(default=0, record=True)
    charge: float = sim.linear(default=10)
    disk: dict = sim.attribute(factory=dict)


def new_disk():
    files = {"log": deque([1, 2]), "table": Table([{3}]), "header": Header(1)}
    return files | {"counts": Counter(a=1), "raw": (bytearray(b"ab"),)}


def flush(server, disk):
    while server.saved < 3:
        server.saved += 1
    while disk["log"]:
        disk["table"].rows[0].add(disk["log"].pop())
    disk["table"].rows, disk["header"].term, disk["raw"][0][0], disk["new"] = [], 2, 0, 1
    disk["counts"]["a"] += 1
    server.knowledge["grid"][0] = server.knowledge["flushed"] = 1
    server.disk, server.knowledge, server.charge = {}, {}, 0


@pytest.mark.parametrize("where", ["finally", "task group", "stock task", "callback", "own"])
@pytest.mark.actorsim(seeds=4, shuffle=True)
async def test_clean_up_leaves_the_disk_as_it_was_at_the_crash(where):
    def save():
        flush(server, disk)
        ran.append(sim.now())

    async def work():
        try:
            if where == "task group":
                await in_groups([])
            await sim.sleep(1 if where == "own" else 9)
            sim.crash(server)
        finally:
            save()

    async def boot(server):
        if where == "callback":
            asyncio.create_task(sim.sleep(9)).add_done_callback(lambda _: save())
        with server.changing(charge=-1):
            await (
                sim.sleep(9)
                if where == "callback"
                else asyncio.Task(work())
                if where == "stock task"
                else work()
            )

    async def recover(server):
        assert (server.saved, server.disk) == (0, new_disk())
        server.disk["recovered"] = True

    disk, ran = new_disk(), []
    server = Server(disk=disk, knowledge={"grid": np.zeros(2)})
    sim.always("nothing is saved", lambda: server.saved == 0)
    watcher = sim.spawn(server.until, sim.it.saved > 0)
    task = server.start(boot)
    if where == "own":
        await asyncio.wait([task])
    else:
        await sim.sleep(1)
        sim.crash(server)
    await server.start(recover)
    await sim.sleep(1)
    assert (ran, watcher.done(), server.charge) == ([1], False, 9)
    assert server.disk is disk and disk == new_disk() | {"recovered": True}
    assert {key: list(value) for key, value in server.knowledge.items()} == {"grid": [0, 0]}


async def test_a_rehearsed_crash_undoes_its_clean_up_too():
    async def work(server):
        server.disk["log"].append(3)
        try:
            await sim.sleep(9)
        finally:
            flush(server, server.disk)

    async def try_it(server):
        server.start(work)
        await sim.sleep(1)
        sim.crash(server)

    server = Server(disk=new_disk(), knowledge={"grid": [0]})

    async def watch(node):
        server.start(try_it)
        await sim.sleep(2)
        return list(server.disk["log"]), server.saved

    assert Node().rehearse(watch).value == ([1, 2, 3], 0)
    assert server.disk == new_disk()


async def test_clean_up_signals_nothing_to_others():
    async def work(node):
        try:
            await sim.sleep(9)
        finally:
            other.boots = 1
            done.set()
            ready.clear()
            await results.put("partial")

    node, other, done, ready, results = Node(), Node(), sim.Event(), sim.Event(), sim.Store()
    ready.set()
    node.start(work)
    await sim.sleep(1)
    sim.crash(node)
    await sim.sleep(1)
    assert (other.boots, done.is_set(), ready.is_set(), results.items) == (0, False, True, [])


async def test_clean_up_that_wakes_the_living_through_asyncio_gives_a_warning():
    async def work(node):
        try:
            await sim.sleep(9)
        finally:
            done.set()

    node, done = Node(name="node"), asyncio.Event()
    node.start(work)
    await sim.sleep(1)
    sim.crash(node)
    with pytest.warns(RuntimeWarning, match="crash of node woke .* at t=1,"):
        await done.wait()


async def test_a_future_of_somebody_elses_outlives_a_waiter_that_crashes():
    async def wait(node):
        return await go

    go, nodes = asyncio.get_running_loop().create_future(), [Node(), Node()]
    dead, living = (node.start(wait) for node in nodes)
    await sim.sleep(1)
    sim.crash(nodes[0])
    await sim.sleep(1)
    go.set_result("go")
    assert (await living, dead.cancelled()) == ("go", True)


async def test_a_behaviour_that_crashes_its_actor_ends_there():
    async def work(node):
        node.boots = 1
        sim.crash(node)
        node.boots = 2

    node = Node()
    await asyncio.wait([task := node.start(work)])
    assert (task.cancelled(), node.boots) == (True, 1)


async def test_a_task_that_will_not_end_is_named_and_left_behind():
    async def stubborn(node):
        while True:
            with suppress(asyncio.CancelledError):
                await sim.sleep(1)
                node.boots += 1

    node = Node(name="mule")
    node.start(stubborn)
    await sim.sleep(1.5)
    with pytest.warns(RuntimeWarning, match=r"by a crash, and went on:\n  mule \(stubborn\)"):
        sim.crash(node)
        await sim.sleep(5)
    assert node.boots == 1


async def test_a_rehearsed_crash_leaves_the_real_actor_alone():
    async def sabotage(node, other):
        sim.crash(other)

    node, other, beats = Node(), Node(), []
    other.start(lambda _: tick(beats))
    node.rehearse(sabotage, other)
    node.send(Note(), to=other)
    await sim.all_of(other.receive(), sim.sleep(1.5))
    assert beats == [1]
    with pytest.raises(TypeError, match="takes one actor"):
        sim.crash([node])


@pytest.mark.parametrize("last", [5, 9])
def test_always_fails_after_the_first_instant_that_leaves_it_false(tmp_path, last):
    async def main():
        node = Node()
        sim.always("even", lambda: node.boots % 2 == 0)
        node.boots = 1
        await sim.sleep(0)
        node.boots = 2
        await sim.sleep(5)
        node.boots = 3
        with suppress(AssertionError):
            await sim.sleep(last - 5)

    with pytest.raises(AssertionError, match="'even' does not hold at t=5"):
        sim.run(main, log=tmp_path / "log")
    *_, violation, finish = sim.read_log(tmp_path / "log")
    assert (violation.event, violation.name, finish.outcome) == ("violation", "even", "failed")


@pytest.mark.parametrize(
    "holds",
    [True, lambda: tick([]), lambda: (n > 0 for n in [0]), lambda: sim.Event().is_set],
    ids=["a value", "an async function", "a generator", "a method that is not called"],
)
def test_always_refuses_what_would_be_true_for_ever(holds):
    async def main():
        sim.always("fine", holds)

    with pytest.raises(TypeError, match="function"):
        sim.run(main)
