import asyncio
import gc
import logging
import math
import weakref
from contextlib import AsyncExitStack, closing, suppress

import anyio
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

    async def listen(node):
        return (await node.receive()).message.n

    async def main():
        node, peer = Node(name="node"), Node()
        node.start(work, peer)
        for delay in (0, 2, 4):
            peer.send(Note(delay), to=node, delay=delay)
        await sim.sleep(1)
        sim.crash(node)
        node.send(Note(-2), to=peer)
        await sim.sleep(2)
        return await node.start(listen)

    run = sim.run(main, log=True)
    assert run.value == 4
    # Of the peer's three, one is unread at the crash and one comes while the node is down.
    assert run.messages == (4, 1, 0, 0, {"crashed": 3})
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


class Server(sim.Actor):
    charge: float = sim.linear(default=10)
    disk: list = sim.attribute(factory=list)


async def in_finally(note):
    try:
        await sim.sleep(9)
    finally:
        note()


async def in_handler(note):
    try:
        await asyncio.sleep(9)
    except BaseException:
        note()


async def in_generator(note):
    async def generate():
        try:
            yield
        finally:
            note()

    async for _ in generate():
        await sim.sleep(9)


async def in_group(note):
    async with anyio.create_task_group() as group:
        group.start_soon(in_finally, note)


async def in_done_callbacks(note):
    theirs = asyncio.get_running_loop().create_future()
    sim.Actor().start(lambda _: complete(theirs))
    for future in theirs, asyncio.create_task(sim.sleep(9)), asyncio.Task(asyncio.sleep(9)):
        future.add_done_callback(lambda _: note())


async def complete(future):
    await sim.sleep(2)
    future.set_result(None)


CLEAN_UPS = [
    in_finally,
    in_handler,
    in_generator,
    in_group,
    in_done_callbacks,
    lambda note: asyncio.Task(in_finally(note)),
    lambda note: sim.first(in_finally(note), in_handler(note)),
    lambda note: asyncio.wait_for(asyncio.gather(in_finally(note)), 5),
]


@pytest.mark.parametrize("work", CLEAN_UPS)
@pytest.mark.parametrize("by_itself", [False, True])
@pytest.mark.actorsim(seeds=3, shuffle=True)
async def test_a_crash_runs_no_clean_up_and_leaves_nothing_scheduled(work, by_itself):
    async def boot(server):
        with server.changing(charge=-1):
            await work(lambda: ran.append(sim.now()))
            await sim.sleep(9)

    async def fail(server):
        await sim.sleep(1)
        await sim.crash(server)

    server, ran = Server(), []
    task = server.start(boot)
    await asyncio.wait([(server if by_itself else Server()).start(lambda _: fail(server))])
    gc.collect()
    await sim.idle()
    assert (ran, task.cancelled(), server.charge) == ([], True, 9)
    assert sim.now() == (2 if work is in_done_callbacks else 1)


def test_a_hunt_finds_the_job_that_a_crash_loses():
    async def work(worker, jobs, done):
        while True:
            job = await jobs.get()
            try:
                await sim.sleep(1)
            finally:
                done.append(job)

    async def main():
        worker, jobs, done = Node(), sim.Store(), []
        for job in range(3):
            await jobs.put(job)
        worker.start(work, jobs, done)
        await sim.sleep(sim.rng().uniform(0, 3))
        sim.crash(worker)
        lost = int(sim.now())
        worker.start(work, jobs, done)
        await sim.idle()
        return done == [job for job in range(3) if job != lost]

    assert all(sim.run(main, seed=seed).value for seed in range(10))


@pytest.mark.parametrize("log", [False, True])
def test_what_it_was_given_is_taken_back_in_the_instant(log):
    async def work(robot, crate, docks, traffic):
        async with docks[0].hold(), sim.hold_any(*docks[1:3]):
            watches.extend(Server.where(sim.it.charge < 0).watch() for _ in range(2))
            with crate.changing(charge=-1), sim.attached(crate, to=robot), watches[0]:
                await sim.all_of(docks[3].use(1), traffic.go(robot, (4, 0), speed=1))

    async def main():
        robot, crate = Server(position=(0, 0)), Server(position=(0, 1))
        docks = [sim.Resource(capacity) for capacity in (1, 1, 1, 0)]
        traffic = sim.Traffic(sim.Map.from_grid(["....."]))
        traffic.add(robot)
        robot.start(work, crate, docks, traffic)
        await sim.sleep(2)
        assert [(dock.holders, dock.waiting) for dock in docks] == [(1, 0), (1, 0), (0, 0), (0, 1)]
        sim.crash(robot)
        assert [(dock.holders, dock.waiting) for dock in docks] == [(0, 0)] * 4
        for watch in watches:
            assert [change async for change in watch] == []
        await sim.sleep(5)
        assert (robot.position, crate.position, crate.charge) == ((2, 0), (2, 1), 8)
        await robot.start(lambda _: traffic.go(robot, (0, 0), speed=1))
        return sim.now(), crate.position

    watches = []
    run = sim.run(main, log=log)
    assert run.value == (9, (2, 1))
    if log:
        assert [(r.t, r.reason) for r in run.log.where(event="release")] == [(2, "crashed")] * 2


async def test_a_hold_belongs_to_its_actor_even_after_its_task_has_ended():
    node, dock, stack = Node(), sim.Resource(), AsyncExitStack()
    await node.start(lambda _: stack.enter_async_context(dock.hold()))
    sim.crash(node)
    async with dock.hold():
        await stack.aclose()
        assert (sim.now(), dock.holders) == (0, 1)


async def test_a_watch_belongs_to_whoever_reads_it():
    async def make(parent):
        return Server.where(sim.it.charge < 5).watch()

    parent, child, server = Node(), Node(), Server()
    watch = await parent.start(make)
    reading = child.start(lambda _: watch.get())
    await sim.sleep(1)
    sim.crash(parent)
    server.charge = 0
    assert (await reading).actor is server


async def test_each_of_many_crashes_takes_only_what_is_that_actors():
    async def work(node):
        while True:
            await pool.use(sim.rng().random())

    pool, nodes = sim.Resource(math.inf), [Node() for _ in range(20)]
    tasks = [node.start(work) for node in nodes]
    for _ in range(300):
        await sim.sleep(sim.rng().random())
        victim = sim.rng().randrange(20)
        sim.crash(nodes[victim])
        assert [task.done() for task in tasks] == [n == victim for n in range(20)]
        assert pool.holders == 19
        tasks[victim] = nodes[victim].start(work)


async def test_a_script_can_be_resumed_at_once():
    node, script = Node(), sim.Script(["Set boots 1", "Wait 5", "Set boots 2"])
    node.start(script.run)
    await sim.sleep(1)
    sim.crash(node)
    assert (script.state, script.curr_instruction) == (sim.ScriptState.READY, 1)
    await node.start(script.resume)
    assert (sim.now(), node.boots) == (6, 2)


async def test_a_living_waiter_of_an_asyncio_queue_gets_the_item():
    queue, nodes = asyncio.Queue(), [Node(), Node()]
    _, living = (node.start(lambda _: queue.get()) for node in nodes)
    await sim.sleep(1)
    sim.crash(nodes[0])
    queue.put_nowait("job")
    assert await living == "job"


async def test_a_rehearsed_crash_runs_no_clean_up_either():
    async def work(server):
        server.disk.append("begun")
        await in_finally(lambda: server.disk.append("flushed"))

    async def try_it(node):
        server.start(work)
        await sim.sleep(1)
        sim.crash(server)
        await sim.sleep(1)
        return list(server.disk)

    server = Server()
    assert (Node().rehearse(try_it).value, server.disk) == (["begun"], [])


def test_what_was_set_aside_is_freed_with_the_run_and_reports_nothing(caplog):
    async def work(node):
        kept = Table()
        freed.append(weakref.ref(kept))
        while True:
            try:
                await with_slow_clean_up([])
            except Exception:
                logging.exception("a request failed")

    async def main():
        node = Node()
        node.start(work)
        await sim.sleep(1)
        sim.crash(node)

    class Table:
        pass

    freed = []
    sim.run(main)
    gc.collect()
    logging.error("later")
    assert (freed[0](), caplog.messages) == (None, ["later"])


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


async def crash_in_finally(node, crash):
    try:
        await crash(node)
        node.boots = 1
    finally:
        node.boots = 2


@pytest.mark.parametrize(
    "wrap", [lambda work: work, sim.first, sim.all_of, asyncio.Task, asyncio.gather]
)
@pytest.mark.actorsim(seeds=3, shuffle=True)
async def test_inside_a_block_it_awaits_its_own_crash(wrap):
    async def work(node):
        try:
            await wrap(crash_in_finally(node, sim.crash))
        finally:
            node.boots = 3

    node = Node()
    await asyncio.wait([task := node.start(work)])
    await sim.sleep(1)
    assert (task.cancelled(), node.boots) == (True, 0)


@pytest.mark.parametrize("where", ["try", "except", "with", "branch"])
def test_and_a_plain_call_there_is_refused(where):
    async def plainly(node):
        sim.crash(node)

    async def work(node):
        if where == "try":
            await crash_in_finally(node, plainly)
        elif where == "except":
            try:
                raise KeyError
            except KeyError:
                await plainly(node)
            finally:
                node.boots = 2
        elif where == "with":
            with suppress(KeyError):
                await plainly(node)
        else:
            await sim.first(plainly(node))

    async def main():
        await Node(name="node").start(work)

    with pytest.raises(RuntimeError, match=r"node crashed itself.*await sim.crash"):
        sim.run(main)


async def test_an_actors_own_timer_can_crash_it():
    async def work(node):
        asyncio.get_running_loop().call_later(2.5, sim.crash, node)
        await tick(beats)

    beats = []
    await asyncio.wait([Node().start(work)])
    assert (sim.now(), beats) == (2.5, [1, 2])


async def test_a_task_that_swallows_cancellations_crashes_like_any_other():
    async def stubborn(node):
        while True:
            with suppress(BaseException):
                await sim.sleep(1)
                node.boots += 1

    node = Node()
    node.start(stubborn)
    await sim.sleep(1.5)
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
