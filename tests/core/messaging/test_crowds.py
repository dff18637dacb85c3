"""Many receives on one actor, and sets of messages."""

import os
import subprocess
import sys
from enum import StrEnum
from random import Random

import pytest

import actorsim as sim


class Note(sim.Message):
    n: object


class Urgent(Note):
    pass


class Other(sim.Message):
    n: int


@pytest.mark.parametrize("seed", range(20))
def test_each_letter_goes_to_the_oldest_receive_that_wants_it(seed):
    chance = Random(seed)

    async def main():
        desk, senders = sim.Actor(), [sim.Actor() for _ in range(3)]
        waiting, expected, unread = {}, {}, []

        def fits(wish, message, sender):
            types, who, when = wish
            return isinstance(message, types) and who in (None, sender) and when(message)

        async def receive(types, who, when):
            return (await desk.receive(*types, sender=who, when=when)).message

        for step in range(60):
            for _ in range(chance.randrange(30 if step % 20 == 0 else 3)):
                types = tuple(chance.sample([Note, Urgent, Other, sim.Message], 2))
                when = chance.choice([bool, lambda message: message.n % 2])
                wish = (types[: chance.randint(1, 2)], chance.choice([None, *senders]), when)
                task = sim.spawn(receive, *wish)
                if letter := next((letter for letter in unread if fits(wish, *letter)), None):
                    unread.remove(letter)
                    expected[task] = letter[0]
                else:
                    waiting[task] = wish
            await sim.sleep(1)
            for task in chance.sample(list(waiting), min(1, len(waiting))):
                task.cancel()
                del waiting[task]
            for n in range(chance.randrange(5)):
                message = chance.choice([Note, Urgent, Other])(5 * step + n)
                sender = chance.choice(senders)
                sender.send(message, to=desk)
                if task := next((t for t in waiting if fits(waiting[t], message, sender)), None):
                    del waiting[task]
                    expected[task] = message
                else:
                    unread.append((message, sender))
            await sim.sleep(1)
        assert {task: task.result() for task in expected} == expected
        assert not any(task.done() for task in waiting)
        return len(unread)

    run = sim.run(main)
    assert run.messages.in_mailbox == run.value


SET_ORDER = """
import enum, actorsim as sim
class Found(sim.Message): what: object
class Only(sim.Message, eq=False): what: object; log: list = []
Colour = enum.Enum("Colour", "red green blue")
async def main():
    actor = sim.Actor()
    values = [*range(9), *"text", b"b", None, *Colour, Found, actor, ("a", None), Found("in")]
    values += [frozenset("ab"), float("nan")]
    print([values.index(found.what) for found in {Found(value) for value in values}])
    print([only.what for only in {Only(n) for n in range(20)}])
    for n in range(20): actor.send(Found([n]), to=actor, delay=n)
    print([mail.message for mail in {await actor.receive() for _ in range(20)}])
sim.run(main)
"""


@pytest.mark.slow
def test_sets_of_messages_and_mail_have_one_order_in_every_process():
    def output(hash_seed):
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        return subprocess.check_output([sys.executable, "-c", SET_ORDER], env=environment)

    assert output("1") == output("2")


def test_equal_messages_hash_alike_and_one_with_a_list_does_not_hash():
    red = StrEnum("Colour", "red").red
    assert len({Note(1), Note(1.0), Note(True), Note("red"), Note(red), Urgent(1)}) == 3
    with pytest.raises(TypeError, match="unhashable"):
        hash(Note([]))
