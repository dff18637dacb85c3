"""Each anyio program tells the same story on our loop as on stock asyncio's."""

import asyncio
import contextvars
import threading

import anyio
import pytest
from anyio import CancelScope, create_task_group, move_on_after, sleep

import actorsim_clock
from actorsim_clock import VirtualLoop

PROGRAMS = []
program = PROGRAMS.append
VARIABLE = contextvars.ContextVar("variable")


async def job(note, name, delay, error=None, clean_up=0):
    note(name, "began")
    try:
        await sleep(delay)
    except anyio.get_cancelled_exc_class():
        # Stock asyncio cancels siblings in no set order, so each notes it at a time of its own.
        with CancelScope(shield=True):
            await sleep(clean_up)
        note(name, "cancelled")
        raise
    if error is not None:
        raise error
    note(name, "ended")


@program
async def task_groups_nest(note):
    async def inner():
        async with create_task_group() as group:
            group.start_soon(job, note, "b", 3)
            group.start_soon(job, note, "c", 1)

    async with create_task_group() as group:
        group.start_soon(inner)
        group.start_soon(job, note, "a", 2)
    note("joined")


@program
async def a_failure_cancels_the_group(note):
    with pytest.raises(ExceptionGroup) as failure:
        async with create_task_group() as group:
            group.start_soon(job, note, "a", 9, None, 2)
            group.start_soon(job, note, "bad", 1, KeyError("bad"))
            await job(note, "body", 8, None, 1)
    note(repr(failure.value))


@program
async def a_group_is_cancelled_before_its_tasks_begin(note):
    async with create_task_group() as group:
        group.start_soon(job, note, "a", 9, None, 1)
        group.cancel_scope.cancel()
    note(group.cancel_scope.cancelled_caught)


@program
async def start_waits_for_started(note):
    async def serve(*, task_status):
        await sleep(1)
        task_status.started("ready")
        await job(note, "server", 9)

    async with create_task_group() as group:
        note(await group.start(serve))
        await sleep(1)
        group.cancel_scope.cancel()


@program
async def scopes_nest(note):
    for outer_limit, inner_limit in ((1, 2), (2, 1), (0, 9), (20, 30)):
        with move_on_after(outer_limit) as outer:
            with move_on_after(inner_limit) as inner:
                note(anyio.current_effective_deadline())
                await job(note, "inner", 5)
            await job(note, "outer", 5)
        note(outer.cancelled_caught, inner.cancelled_caught, asyncio.current_task().cancelling())


@program
async def deadlines_move_and_fail(note):
    with pytest.raises(TimeoutError), anyio.fail_after(1) as scope:
        scope.deadline += 2
        await anyio.sleep_forever()
    note("timed out")


@program
async def cancellation_lasts_until_the_scope_ends(note):
    with move_on_after(1):
        for attempt in range(3):
            try:
                await sleep(5)
            except asyncio.CancelledError:
                note(attempt)
    await job(note, "after", 1)


@program
async def shields(note):
    with move_on_after(1) as outer:
        with move_on_after(3, shield=True) as shield:
            await job(note, "short", 2)
            await job(note, "long", 2)
        await job(note, "exposed", 2)
    note(outer.cancelled_caught, shield.cancelled_caught)


@program
async def scopes_mix_with_asyncios_timeouts_and_tasks(note):
    for native, scoped in ((1, 2), (2, 1)):
        try:
            async with asyncio.timeout(native):
                with move_on_after(scoped) as scope:
                    await asyncio.create_task(asyncio.sleep(5))
        except TimeoutError:
            note("native")
        note(scope.cancelled_caught)


@program
async def memory_streams(note):
    async def consume(name, stream, pause):
        with stream:
            async for item in stream:
                note(name, item)
                await sleep(pause)
        note(name, "dry")

    for capacity in (0, 2):
        send, receive = anyio.create_memory_object_stream(capacity)
        async with create_task_group() as group:
            group.start_soon(consume, "a", receive.clone(), 1)
            group.start_soon(consume, "b", receive, 1.375)
            with send:
                for item in range(6):
                    await send.send(item)
                    note("sent", item)


@program
async def a_receiver_that_timed_out_takes_nothing(note):
    send, receive = anyio.create_memory_object_stream(1)
    with send, receive:
        with move_on_after(1):
            await receive.receive()
        await send.send("item")
        note(await receive.receive())


@program
async def locks_semaphores_and_limiters(note):
    async def use(guard, n):
        with move_on_after(0.5 if n == 2 else None):
            async with guard:
                await job(note, n, 1 + n / 8)

    for guard in (anyio.Lock(), anyio.Semaphore(2), anyio.CapacityLimiter(2)):
        async with create_task_group() as group:
            for n in range(5):
                group.start_soon(use, guard, n)


@program
async def conditions_and_events(note):
    condition, event = anyio.Condition(), anyio.Event()

    async def listen(name):
        async with condition:
            await condition.wait()
        note(name, "notified")
        await event.wait()
        note(name, "released")

    async with create_task_group() as group:
        for name in "abc":
            group.start_soon(listen, name)
        for count in (1, 2):
            await sleep(1)
            async with condition:
                condition.notify(count)
        await sleep(1)
        event.set()


@program
async def waiting_until_all_tasks_are_blocked(note):
    async with create_task_group() as group:
        group.start_soon(job, note, "a", 5, name="a")
        await anyio.wait_all_tasks_blocked()
        note("a" in [task.name for task in anyio.get_running_tasks()])


@program
async def a_task_in_a_wait_of_the_clocks_counts_as_blocked(note):
    is_ours = isinstance(asyncio.get_running_loop(), VirtualLoop)
    async with create_task_group() as group:
        group.start_soon(actorsim_clock.sleep if is_ours else sleep, 5)
        await anyio.wait_all_tasks_blocked()
        note("blocked")


@program
async def threads(note):
    def call_back():
        anyio.from_thread.run_sync(note, "from the thread", VARIABLE.get())
        anyio.from_thread.run(job, note, "guest", 2)
        return threading.get_ident()

    VARIABLE.set("main")
    note(await anyio.to_thread.run_sync(call_back) != threading.get_ident())
    with pytest.raises(ValueError, match="invalid literal"):
        await anyio.to_thread.run_sync(int, "x")


@pytest.mark.parametrize("program", PROGRAMS)
def test_the_story_is_that_of_stock_asyncio(story, program):
    expected = story(program, stock=True)
    assert expected
    assert story(program) == expected


@pytest.mark.parametrize("program", PROGRAMS)
def test_shuffling_breaks_nothing_and_repeats(story, program):
    assert story(program, shuffle=True, seed=1) == story(program, shuffle=True, seed=1)


def test_anyio_run_takes_the_loop_factory():
    async def main():
        await sleep(3600)
        return anyio.current_time()

    assert anyio.run(main, backend_options={"loop_factory": VirtualLoop}) == 3600
