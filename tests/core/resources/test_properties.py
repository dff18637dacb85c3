"""Random mixes of operations and disturbances, most of them in the same instant."""

import asyncio
from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import actorsim as sim

quick = settings(derandomize=True, database=None, deadline=None, max_examples=200)
small = st.integers(0, 3)
steps = st.lists(
    st.tuples(
        st.sampled_from(["get", "get", "put", "put", "cancel", "interrupt", "resize", "pause"]),
        small,
        st.sampled_from(["plain", "timeout", "first", "asyncio", "pair"]),
        st.integers(0, 1),
    ),
    min_size=5,
    max_size=40,
)


async def attempt(operation, manner, patience):
    with suppress(TimeoutError, sim.Interrupted):
        if manner == "first":
            await sim.first(operation(None), sim.sleep(patience))
        elif manner == "pair":
            await sim.first(operation(None), operation(None))
        elif manner == "asyncio":
            async with asyncio.timeout(patience):
                await operation(None)
        else:
            await operation(patience if manner == "timeout" else None)


def play(steps, seed, make):
    """`make` gives the facility, its two operations, and a check for the end of each instant."""

    async def model():
        facility, operations, check = make()
        sim.milestone("check", check)
        tasks = []
        for action, number, manner, patience in steps:
            if action == "pause":
                await sim.sleep(patience)
            elif action == "resize":
                facility.capacity = number + 3 * isinstance(facility, sim.Container)
            elif action in operations:
                operation = lambda timeout, a=action, n=number: operations[a](n, timeout)  # noqa: E731
                tasks.append(sim.spawn(attempt, operation, manner, patience))
                if patience:
                    await sim.sleep(0)
            elif tasks:
                getattr(tasks[-1 - number % len(tasks)], action)()
        await sim.idle()
        for task in tasks:
            task.cancel()
        await sim.sleep(1)
        check()

    sim.run(model, seed=seed, shuffle=seed > 0)


class Pending(list):
    async def during(self, entry, wait):
        self.append(entry)
        try:
            return await wait
        finally:
            self.remove(entry)


@pytest.mark.slow
@quick
@given(steps, small)
def test_every_item_is_taken_once_or_still_there(steps, seed):
    items = [None, 0, "", 3]
    filters = [None, None, lambda item: item is None, lambda item: item == 0]

    def make():
        store, stock, gets, puts = sim.Store(2), Counter(), Pending(), Pending()

        async def get(n, timeout):
            item = await gets.during(filters[n], store.get(filters[n], timeout=timeout))
            assert filters[n] is None or filters[n](item)
            stock[item] -= 1

        async def put(n, timeout):
            await puts.during(n, store.put(items[n], timeout=timeout))
            stock[items[n]] += 1
            assert stock.total() <= 3

        def check():
            assert Counter(store.items) == stock
            assert not any(f is None or f(item) for f in gets for item in store.items)
            assert not puts or len(store.items) >= store.capacity

        return store, {"get": get, "put": put}, check

    play(steps, seed, make)


@quick
@given(steps, small)
def test_amounts_add_up(steps, seed):
    def make():
        tank, moved, gets, puts = sim.Container(2, 4), [2], Pending(), Pending()

        async def get(n, timeout):
            await gets.during([n, object()], tank.get(n, timeout=timeout))
            moved.append(-n)
            assert sum(moved) >= 0

        async def put(n, timeout):
            await puts.during([n, object()], tank.put(n, timeout=timeout))
            moved.append(n)
            assert sum(moved) <= 6

        def check():
            assert tank.level == sum(moved)
            assert not gets or gets[0][0] > tank.level
            assert not puts or puts[0][0] + tank.level > tank.capacity

        return tank, {"get": get, "put": put}, check

    play(steps, seed, make)


@quick
@given(steps, small, st.booleans())
def test_no_grant_exceeds_capacity_and_nobody_waits_needlessly(steps, seed, preemptive):
    def make():
        desk, inside, outside = sim.Resource(2, preemptive), [], []
        capacities = [2]
        last_count = [0]

        async def hold(priority, timeout):
            outside.append(priority)
            waiting = True
            try:
                async with desk.hold(priority, timeout):
                    waiting = False
                    outside.remove(priority)
                    inside.append(priority)
                    try:
                        await sim.sleep(priority % 3)
                    finally:
                        inside.remove(priority)
            finally:
                if waiting:
                    outside.remove(priority)

        def check():
            assert (desk.holders, desk.waiting) == (len(inside), len(outside))
            assert desk.holders <= max(*capacities, last_count[0])
            assert not outside or desk.holders >= desk.capacity
            if preemptive and outside and 0 < desk.holders == desk.capacity:
                assert min(outside) >= max(inside)
            capacities[:], last_count[0] = [desk.capacity], desk.holders

        class Watched:
            def __setattr__(self, name, capacity):
                capacities.append(capacity)
                desk.capacity = capacity

        return Watched(), {"get": hold, "put": hold}, check

    play(steps, seed, make)
