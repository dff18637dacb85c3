import asyncio
from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import actorsim as sim
from actorsim import it

run = pytest.mark.actorsim


class Node(sim.Actor):
    rank: int = 0
    fuel: float = sim.linear(default=0)


class Ping(sim.Message):
    n: int = 0


class LoudPing(Ping):
    pass


class Pong(sim.Message):
    n: int = 0


class Picky(Node):
    accepts = Ping
    mailbox_capacity = 2


async def unread(node, *types, **options):
    found = []
    with suppress(TimeoutError):
        while True:
            found.append((await node.receive(*types, timeout=0, **options)).message)
    return found


@run
async def test_recipients_are_chosen_at_send_time_and_a_pattern_skips_the_sender():
    a, b, c = Node(rank=1), Node(rank=1), Node()
    assert a.send(Ping(), to=Node.where(it.rank == 1), delay=1) == 1
    b.rank, c.rank = 0, 1
    assert (a.send(Pong()), a.send(Pong(1), to=a), a.send(Pong(2), to=[a, c])) == (2, 1, 2)
    await sim.sleep(2)
    assert await unread(a) == [Pong(1), Pong(2)]
    assert await unread(b) == [Pong(), Ping()]
    assert await unread(c) == [Pong(), Pong(2)]


@run
async def test_receive_takes_the_oldest_match_and_leaves_the_rest():
    me, low, high = Node(), Node(rank=1), Node(rank=3)
    for sender, message in [(low, Pong(1)), (high, LoudPing(2)), (low, Ping(3)), (high, Pong(4))]:
        sender.send(message, to=me)
    low.send(Ping(5), to=me)
    await sim.sleep(1)
    assert (await me.receive(Ping)).message == LoudPing(2)
    assert await unread(me, sender=Node.where(it.rank > 2)) == [Pong(4)]
    assert await unread(me, Ping, sender=low, when=lambda m: m.n > 3) == [Ping(5)]
    assert await unread(me, Ping, Pong) == [Pong(1), Ping(3)]


@run
async def test_the_sender_is_seen_as_it_was_and_can_be_answered():
    a, b = Node(rank=5, position=(0, 0)), Node()
    with a.moving((1, 0)), a.changing(fuel=2):
        await sim.sleep(1)
        a.send(Ping(), to=b, delay=3)
        a.rank = 0
        mail = await b.receive(sender=Node.where(it.rank == 5).within(1, of=(0, 0)))
    assert (mail.sent_at, sim.now(), mail.sender) == (1, 4, a)
    assert (mail.sender.rank, mail.sender.fuel, mail.sender.position) == (5, 2, (1, 0))
    with pytest.raises(TypeError, match="snapshot of Node-1 at t=1"):
        mail.sender.rank = 1
    b.send(Pong(), to=mail.sender)
    assert (await a.receive()).message == Pong()


@pytest.mark.actorsim(shuffle=True, seed=3)
async def test_equal_delays_keep_their_order_even_when_ties_are_shuffled():
    a, b = Node(), Node()
    for n in range(20):
        a.send(Ping(n), to=b, delay=1)
    await sim.sleep(2)
    assert [message.n for message in await unread(b)] == list(range(20))


@run
async def test_links_add_to_a_delay_that_depends_on_the_recipient():
    a, b, c, d = (Node(rank=n) for n in range(4))
    sim.links(lambda sender, recipient: None if recipient is d else 10)
    assert a.send(Ping(), delay=lambda recipient: recipient.rank) == 3
    await b.receive()
    assert sim.now() == 11
    await c.receive()
    assert sim.now() == 12
    with pytest.raises(TimeoutError):
        await d.receive(timeout=100)


def test_loss_is_drawn_for_each_recipient_from_a_stream_of_its_own():
    async def model(loss):
        nodes = [Node() for _ in range(2001)]
        nodes[0].send(Ping(), loss=loss)
        await sim.sleep(1)
        return sim.rng().random(), nodes[0].rng.random()

    lossy = sim.run(model, params={"loss": 0.25})
    # Binomial(2000, 0.25) has mean 500 and standard deviation 19.4.
    assert abs(lossy.messages.dropped["lost"] - 500) < 3 * 19.4
    assert lossy.value == sim.run(model, params={"loss": 0}).value


def test_each_drop_is_counted_and_logged_with_its_reason():
    async def model():
        a, picky, leaver = Node(), Picky(), Node()
        for message in (Pong(), Ping(), LoudPing(), Ping()):
            a.send(message, to=picky)
        a.send(Ping(), to=leaver)
        a.send(Ping(), to=leaver, delay=2)
        a.send(Ping(), to=leaver, loss=1)
        a.send(Ping(), to=a, delay=9)
        await sim.sleep(1)
        leaver.stop()
        await picky.receive()

    result = sim.run(model, until=5, log=True)
    dropped = {"not accepted": 1, "mailbox full": 1, "lost": 1, "stopped": 2}
    assert result.messages == (8, 1, 1, 1, dropped)
    assert Counter(record.reason for record in result.log.where(event="drop")) == dropped
    sends = {record.seq: record.type for record in result.log.where(event="send")}
    assert [sends[r.send] for r in result.log.where(event="deliver")] == [
        "Ping",
        "LoudPing",
        "Ping",
    ]


@run
async def test_a_failing_condition_fails_its_own_receive_and_loses_nothing():
    a, b = Node(), Node()
    a.send(Ping(0), to=b, delay=1)
    for _ in range(2):
        with pytest.raises(ZeroDivisionError):
            await b.receive(when=lambda m: 1 / m.n)
    assert await unread(b) == [Ping(0)]


@run
async def test_unread_mail_of_another_type_is_never_looked_at():
    a, b, seen = Node(), Node(), []
    for n in range(100):
        a.send(Ping(n), to=b)
    a.send(Pong(), to=b)
    await sim.sleep(1)
    await b.receive(Pong, when=lambda message: not seen.append(message))
    assert seen == [Pong()]


@run
@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda a: a.send("hello"), TypeError, r"class Note\(sim.Message\)"),
        (lambda a: a.send(Ping), TypeError, r"send\(Ping\(...\)\)"),
        (lambda a: a.send(Ping(), loss=5), ValueError, "from 0 to 1"),
        (lambda a: a.send(Ping(), loss=float("nan")), ValueError, "from 0 to 1"),
        (lambda a: a.send(Ping(), delay=-1), ValueError, "zero or more"),
        (lambda a: a.send(Ping(), to=a, delay=lambda r: -1), ValueError, "delay function"),
        (lambda a: a.send(Ping(), to="Node-2"), TypeError, "to= takes an actor"),
        (lambda a: a.send(Ping(), to=None), TypeError, "to= takes an actor"),
        (lambda a: a.send(Ping(), to=it.rank > 1), TypeError, r"Robot.where\(it"),
        (lambda a: a.receive(Ping()), TypeError, "subclasses of sim.Message"),
        (lambda a: a.receive(sender=it.rank > 1), TypeError, "an actor or a pattern"),
        (lambda a: a.receive(when=it.n > 1), TypeError, "function of the message"),
        (lambda a: type("Bad", (Node,), {"accepts": "Ping"}), TypeError, "accepts must be"),
    ],
)
async def test_bad_input_is_refused_at_the_call(mistake, error, message):
    with pytest.raises(error, match=message):
        mistake(Node())


@pytest.mark.slow
@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["send"] * 4 + ["receive"] * 4 + ["cancel", "pause", "pause", "stop"]),
            st.integers(0, 2),
            st.integers(0, 3),
            st.integers(0, 1),
        ),
        min_size=10,
        max_size=50,
    ),
    st.integers(0, 3),
)
def test_every_message_is_accounted_for(steps, seed):
    addressed, received = [], []

    async def receive(node, manner, patience):
        async def take(**options):
            received.append((node.name, (await node.receive(**options)).message))

        with suppress(TimeoutError):
            if manner == 0:
                await take(timeout=patience)
            elif manner == 1:
                await sim.first(take(), take(), sim.sleep(patience))
            else:
                async with asyncio.timeout(patience if manner == 2 else None):
                    await take()

    async def model():
        nodes, tasks = [Node(), Node(), Picky()], []
        for n, (action, who, choice, time) in enumerate(steps):
            if action == "send":
                to = nodes[choice] if choice < 3 else Node
                message = (Ping, Ping, Pong)[n % 3](n)
                addressed.append(nodes[who].send(message, to, time, loss=0.2 * (n % 2)))
            elif action == "receive" and nodes[who] in Node.where():
                tasks.append(nodes[who].start(receive, choice, time))
            elif action == "cancel" and tasks:
                tasks[-1 - choice % len(tasks)].cancel()
            elif action == "stop" and not choice:
                nodes[who].stop()
            else:
                await sim.sleep(time)

    result = sim.run(model, seed=seed, shuffle=seed > 0, until=4, log=True)
    counts = result.messages
    assert (counts.addressed, counts.received) == (sum(addressed), len(received))
    assert len(set(received)) == len(received)
    assert counts.addressed == sum(counts[1:4]) + sum(counts.dropped.values())
    assert Counter(record.reason for record in result.log.where(event="drop")) == counts.dropped
