"""Each asyncio program tells the same story on our loop as on the stock one."""

import asyncio
import contextlib
import contextvars
import io
import sys
import threading
from asyncio import CancelledError, create_task, sleep

import pytest

PROGRAMS = []
program = PROGRAMS.append
VARIABLE = contextvars.ContextVar("variable", default="unset")


async def job(note, name, delay, *, error=None, clean_up=None):
    note(name, "began")
    try:
        await sleep(delay)
    except CancelledError as cancellation:
        note(name, "cancelled", cancellation.args)
        if clean_up is not None:
            await sleep(clean_up)
            note(name, "cleaned up")
        raise
    if error is not None:
        raise error
    note(name, "ended")
    return name


async def outcome(awaitable):
    try:
        return repr(await awaitable)
    except (Exception, CancelledError) as error:
        return repr(error)


@program
async def callbacks_and_steps_interleave(note):
    loop = asyncio.get_running_loop()

    async def stepper(name):
        for step in range(3):
            note(name, step)
            loop.call_soon(note, name, "callback", step)
            await sleep(0)

    loop.call_soon(note, "never").cancel()
    timer = loop.call_later(2, note, "never")
    loop.call_at(1, note, "timer")
    await asyncio.gather(stepper("a"), stepper("b"))
    timer.cancel()
    note(timer.when(), timer.cancelled())
    await sleep(3)


@program
async def a_task_is_a_future(note):
    task = create_task(job(note, "a", 1), name="named")
    task.add_done_callback(lambda done: note("callback", done is task))
    task.add_done_callback(note)
    note(task.remove_done_callback(note), task.get_name(), task.done(), asyncio.isfuture(task))
    note(task in asyncio.all_tasks(), asyncio.ensure_future(task) is task, task.get_stack() != [])
    with pytest.raises(asyncio.InvalidStateError):
        task.result()
    note(await task, await task, task.exception(), task.cancel(), task.cancelled())
    note(task in asyncio.all_tasks(), task.get_stack())
    asyncio.current_task().print_stack(file=(printed := io.StringIO()))
    note("line" in printed.getvalue())


@program
async def cancelling_at_each_stage_of_a_life(note):
    for steps in range(4):
        task = create_task(job(note, "a", 0, clean_up=1))
        for _ in range(steps):
            await sleep(0)
        note(task.cancel("why"), task.cancelling())
        note(await outcome(task), task.cancelled())


@program
async def a_task_cancels_itself(note):
    async def quit_after(delay):
        asyncio.current_task().cancel()
        if delay is not None:
            await job(note, "a", delay)

    for delay in (None, 0, 1):
        note(await outcome(create_task(quit_after(delay))))


@program
async def cancellation_reaches_the_awaited_task_which_may_refuse(note):
    async def refuse():
        try:
            await sleep(9)
        except CancelledError:
            note(asyncio.current_task().uncancel())
        return await job(note, "refuser", 1)

    for inner in (lambda: job(note, "inner", 9, clean_up=1), refuse):
        outer = create_task(outcome(create_task(inner())))
        await sleep(1)
        outer.cancel()
        note(await outer, outer.cancelling())


@program
async def cancellation_meets_a_future_that_is_done(note):
    for settle, value in (("set_result", 1), ("set_exception", KeyError())):
        future = asyncio.get_running_loop().create_future()
        task = create_task(outcome(future))
        await sleep(1)
        getattr(future, settle)(value)
        task.cancel()
        note(await task)


@program
async def task_group_waits_for_all(note):
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(job(note, name, delay)) for name, delay in (("a", 2), ("b", 1))]
    note([task.result() for task in tasks])


@program
async def task_group_fails(note):
    async def run_group(child, body):
        async with asyncio.TaskGroup() as group:
            group.create_task(child)
            group.create_task(job(note, "slow", 9, clean_up=2))
            await body

    def bad():
        return job(note, "bad", 1, error=KeyError("bad"))

    for child, body in ((bad(), sleep(0)), (bad(), sleep(7)), (sleep(0), bad())):
        note(await outcome(create_task(run_group(child, body))))


@program
async def task_group_is_cancelled_from_outside(note):
    async def run_group():
        async with asyncio.TaskGroup() as outer, asyncio.TaskGroup() as inner:
            outer.create_task(job(note, "outer", 9, clean_up=1))
            inner.create_task(job(note, "inner", 8, clean_up=2))

    task = create_task(run_group())
    await sleep(1)
    task.cancel()
    note(await outcome(task))


@program
async def timeouts_nest_and_move(note):
    async def nested(outer, inner):
        async with asyncio.timeout(outer):
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(inner) as limit:
                    await job(note, "inner", 5, clean_up=0.25)
            note(limit.expired())
            await job(note, "outer", 5)

    for limits in ((1, 2), (2, 1), (None, 0), (20, None)):
        note(await outcome(nested(*limits)), asyncio.current_task().cancelling())
    async with asyncio.timeout(1) as limit:
        limit.reschedule(limit.when() + 2)
        await job(note, "moved", 2)


@program
async def wait_for(note):
    for timeout in (0, 1, 3, None):
        note(await outcome(asyncio.wait_for(job(note, "a", 2, clean_up=4), timeout)))
    note(await outcome(asyncio.wait_for(job(note, "b", 1, error=KeyError()), 2)))


@program
async def shield(note):
    inner = create_task(job(note, "inner", 3))
    note(await outcome(asyncio.wait_for(asyncio.shield(inner), 1)))
    note(await inner)


@program
async def gather(note):
    def jobs():
        return job(note, "a", 3), job(note, "b", 1, error=KeyError()), job(note, "c", 2)

    note(await outcome(asyncio.gather(*jobs(), return_exceptions=True)))
    note(await outcome(asyncio.gather(*jobs())))
    await sleep(5)
    gathering = asyncio.gather(*jobs())
    await sleep(0.5)
    gathering.cancel()
    note(await outcome(gathering))


@program
async def wait_and_as_completed(note):
    def tasks():
        errors = {"b": KeyError()}
        delays = {"a": 3, "b": 2, "c": 1}
        return [
            create_task(job(note, n, t, error=errors.get(n)), name=n) for n, t in delays.items()
        ]

    for when in (asyncio.FIRST_COMPLETED, asyncio.FIRST_EXCEPTION, asyncio.ALL_COMPLETED):
        started = tasks()
        done, _ = await asyncio.wait(started, return_when=when, timeout=2.5)
        note(sorted(task.get_name() for task in done))
        await asyncio.gather(*started, return_exceptions=True)
    for finishing in asyncio.as_completed(tasks()):
        note(await outcome(finishing))


@program
async def queues(note):
    async def consume(name, queue, pause):
        while True:
            note(name, await queue.get())
            await sleep(pause)
            queue.task_done()

    for kind in (asyncio.Queue, asyncio.LifoQueue, asyncio.PriorityQueue):
        queue = kind(maxsize=2)
        workers = [create_task(consume("a", queue, 1)), create_task(consume("b", queue, 1.375))]
        for item in (5, 3, 8, 1, 9, 2):
            await queue.put(item)
            note("put", item)
        await queue.join()
        for worker in workers:
            worker.cancel()


@program
async def a_cancelled_getter_passes_its_item_on(note):
    queue = asyncio.Queue()
    getters = [create_task(outcome(queue.get())) for _ in range(2)]
    await sleep(1)
    queue.put_nowait("item")
    getters[0].cancel()
    note(await asyncio.gather(*getters))


@program
async def locks_and_semaphores(note):
    async def use(guard, n):
        async with guard:
            await job(note, n, 1 + n / 8)

    for guard in (asyncio.Lock(), asyncio.Semaphore(2)):
        users = [create_task(outcome(use(guard, n))) for n in range(5)]
        await sleep(0.5)
        users[2].cancel()
        note(await asyncio.gather(*users), guard.locked())


@program
async def conditions_events_and_barriers(note):
    condition, event, barrier, level = asyncio.Condition(), asyncio.Event(), asyncio.Barrier(3), []

    async def climb(height):
        async with condition:
            await condition.wait_for(lambda: len(level) >= height)
        note(height, "reached")
        note(height, await barrier.wait())
        note(height, await event.wait())

    climbers = asyncio.gather(climb(3), climb(1), climb(2))
    for _ in range(3):
        await sleep(1)
        async with condition:
            level.append(1)
            condition.notify_all()
    await sleep(1)
    event.set()
    await climbers


@program
async def stream_reader(note):
    reader, loop = asyncio.StreamReader(), asyncio.get_running_loop()
    for time, data in enumerate((b"on", b"e\ntwo\nth", b"ree"), 1):
        loop.call_at(time, reader.feed_data, data)
    loop.call_at(5, reader.feed_eof)
    async for line in reader:
        note(line)


async def ticks(note, name):
    try:
        while True:
            await sleep(1)
            yield name
    finally:
        await sleep(0.5)
        note(name, "closed")


@program
async def async_generators_are_closed(note):
    async with contextlib.aclosing(ticks(note, "by hand")) as generator:
        note(await anext(generator), await anext(generator))
    async for tick in ticks(note, "dropped"):
        note(tick)
        break
    await sleep(2)
    note.kept = ticks(note, "at the end")
    note(await anext(note.kept))


@program
async def context_variables(note):
    async def change(value):
        note(VARIABLE.get())
        VARIABLE.set(value)
        asyncio.get_running_loop().call_soon(lambda: note("callback", VARIABLE.get()))
        await sleep(0)
        note(VARIABLE.get())

    VARIABLE.set("main")
    given = contextvars.Context()
    await asyncio.gather(change("a"), create_task(change("b"), context=given))
    note(VARIABLE.get(), given[VARIABLE], await asyncio.to_thread(VARIABLE.get))


@program
async def threads(note):
    loop, here = asyncio.get_running_loop(), threading.get_ident()

    def call_back():
        loop.call_soon_threadsafe(note, "from the thread")
        return asyncio.run_coroutine_threadsafe(job(note, "guest", 2), loop).result()

    note(await asyncio.to_thread(threading.get_ident) != here)
    note(await outcome(loop.run_in_executor(None, int, "x")))
    note(await asyncio.to_thread(call_back))
    meeting = threading.Barrier(2)
    note(sorted(await asyncio.gather(*[asyncio.to_thread(meeting.wait) for _ in range(2)])))


@program
async def stock_tasks_mix_with_the_loops_own(note):
    stock = asyncio.Task(outcome(create_task(job(note, "own", 2))))
    await sleep(1)
    stock.cancel()
    note(await stock)


@program
async def an_exception_handler_takes_the_errors_of_callbacks(note):
    loop = asyncio.get_running_loop()
    loop.set_exception_handler(lambda _, context: note(repr(context["exception"])))
    loop.call_soon(int, "x")
    await sleep(1)


@program
async def leftovers_are_cancelled(note):
    create_task(job(note, "left", 9, clean_up=1))
    await sleep(1)


if sys.version_info >= (3, 12):

    @program
    async def eager_task_factory(note):
        asyncio.get_running_loop().set_task_factory(asyncio.eager_task_factory)
        task = create_task(job(note, "eager", 1))
        note("created")
        note(await task)


if sys.version_info >= (3, 14):

    @program
    async def eager_start(note):
        me = asyncio.current_task()
        task = create_task(job(note, "eager", 1), eager_start=True)
        note(asyncio.current_task() is me)
        note(await task)


@pytest.mark.parametrize("program", PROGRAMS)
def test_the_story_is_that_of_stock_asyncio(story, program):
    expected = story(program, stock=True)
    assert expected
    assert story(program) == expected


@pytest.mark.parametrize("program", PROGRAMS)
def test_shuffling_breaks_nothing_and_repeats(story, program):
    assert story(program, shuffle=True, seed=1) == story(program, shuffle=True, seed=1)
