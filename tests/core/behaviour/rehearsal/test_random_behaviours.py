"""Randomly written behaviours, which keep their state wherever Python lets them."""

import random

import pytest

import actorsim as sim

PROGRAM = """
import collections, functools, itertools
import actorsim as sim

class Tool:
    made = 0
    numbers = itertools.count(1)
    def __init__(self):
        Tool.made += 1
        self.wear = [next(self.numbers)]
    def use(self, bot, n):
        self.wear.append(n)
        return {method}

class Bot(sim.Actor):
    tool: object
    bag: list
    policy: object

TOOL, BAG, TOTAL, TABLE = Tool(), [], 0, collections.defaultdict(int)

def helper(bot, n, history=[]):
    global TOTAL
    TOTAL += n
    history.append(n)
    return len(history) + {helper}

@functools.lru_cache
def shelf(number):
    return []

def make():
    count, notes = 0, []
    def policy(bot, n):
        nonlocal count
        count += n
        return count + {policy}
    async def behaviour(bot):
        nonlocal count
        global TOTAL, TOOL
        n, seen = 1, []
{body}
        return seen
    def state():
        return repr([count, notes, TOTAL, BAG, TABLE, TOOL.wear, Tool.made, Tool.numbers,
                     helper.__defaults__, shelf(0), shelf(1)])
    return behaviour, policy, state
"""
# Each gives a whole number. A function uses only those before its own entry, so none recurses.
EXPRESSIONS = [
    "(BAG.append(n) or len(bot.bag))",
    "(bot.bag.append(n) or sum(BAG))",
    "(TABLE.update({n % 3: TABLE[n % 3] + 1}) or sum(TABLE.values()))",
    "(shelf(n % 2).append(n) or len(shelf(0)))",
    "Tool().wear[0] + Tool.made",
    "2 * (bot.tool is TOOL)",
    "TOTAL",
    "helper(bot, n)",
    "TOOL.use(bot, n) + len(bot.tool.wear)",
    "bot.tool.use(bot, n) + len(TOOL.wear)",
    "bot.policy(bot, n)",
    "(notes.append(n) or len(notes) + count)",
]
STATEMENTS = [
    "n = ({0}) % 5; seen.append(n)",
    "await sim.sleep(({0}) % 3)",
    "count += ({0}) % 4",
    "TOTAL = ({0}) % 9",
    "Tool.made += ({0}) % 2",
    "TOOL = Tool() if ({0}) % 2 else bot.tool",
    "async with desk.hold(): await sim.sleep(({0}) % 3)",
    "seen += await sim.all_of(later(lambda: {0}), later(lambda: {1}))",
    "if ASK: bot.rehearse(later_for, lambda: {0})",
]


async def later(function):
    await sim.sleep(1)
    return function()


async def later_for(bot, function):
    return await later(function)


def write_program(chance):
    lines = [
        chance.choice(STATEMENTS).format(*chance.choices(EXPRESSIONS, k=2))
        for _ in range(chance.randint(3, 12))
    ]
    return PROGRAM.format(
        helper=chance.choice(EXPRESSIONS[:7]),
        method=chance.choice(EXPRESSIONS[:8]),
        policy=chance.choice(EXPRESSIONS[:10]),
        body="\n".join(" " * 8 + line for line in lines),
    )


async def story(source, ask, company):
    """The first bot does the behaviour three times, while its company do it too."""
    names = {"__name__": "model", "ASK": ask, "desk": sim.Resource(name="desk")}
    names |= {"later": later, "later_for": later_for}
    exec(source, names)
    behaviour, policy, state = names["make"]()
    parts = {"tool": names["TOOL"], "bag": names["BAG"], "policy": policy}
    plans, facts = [], []

    async def live(bot):
        for _ in range(3):
            if ask:
                plan = bot.rehearse(behaviour)
                plans.append(plan.outcome == "done" and (plan.value, plan.now, plan.actor.bag))
            facts.append((await behaviour(bot), sim.now(), list(bot.bag)))

    await sim.all_of(*(names["Bot"](**parts).start(live) for _ in range(1 + company)))
    return plans, facts, state()


def outcome(seed, **params):
    params["source"] = write_program(random.Random(seed))
    result = sim.run(story, params=params, log=True)
    return *result.value, [record for record in result.log if record.event != "rehearsal"]


@pytest.mark.parametrize("seed", range(25))
def test_the_real_run_is_the_same_with_and_without_rehearsals(seed):
    plans, *real = outcome(seed, ask=True, company=2)
    assert len(plans) == 9
    assert [[], *real] == list(outcome(seed, ask=False, company=2))


@pytest.mark.parametrize("seed", range(25, 65))
def test_an_undisturbed_actor_does_what_it_rehearsed(seed):
    plans, facts, *_ = outcome(seed, ask=True, company=0)
    assert plans == facts
