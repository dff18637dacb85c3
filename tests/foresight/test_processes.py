"""A future shares files, threads and signals with the real run, and must harm none of them."""

import asyncio
import gc
import logging
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import anyio
import psutil
import pytest

import actorsim as sim

run = pytest.mark.actorsim


@pytest.fixture(autouse=True)
def nothing_is_left():
    me = psutil.Process()
    before = set(me.children())
    yield
    assert set(me.children()) <= before


@run
async def test_prints_go_nowhere(foresee, capfd):
    logger = logging.Logger("test")
    logger.addHandler(logging.StreamHandler())

    def shout():
        print("future", flush=True)
        logger.error("future")
        os.write(1, b"future")

    print("real", end="")
    await foresee(shout)
    assert capfd.readouterr() == ("real", "")


@pytest.mark.parametrize("mode", ["w", "a", "w+"])
@run
async def test_writes_to_an_open_file_go_nowhere_nor_does_its_buffer(mode, foresee, tmp_path):
    def scribble():
        file.write("future" * 9999)
        file.truncate(2)
        file.close()

    with (tmp_path / "out").open(mode) as file:
        file.write("before,")
        await foresee(scribble)
        file.write("after")
    assert (tmp_path / "out").read_text() == "before,after"


@pytest.mark.parametrize("mode", ["r", "r+"])
@run
async def test_each_future_reads_on_from_where_the_real_run_is(mode, foresee, tmp_path):
    text = "".join(f"{number}\n" for number in range(9999))
    (tmp_path / "in").write_text(text)
    with (tmp_path / "in").open(mode) as file:
        file.readline()
        assert [*await foresee(file.read, samples=2, workers=2), file.read()] == [text[2:]] * 3


CHANGES = {
    "append": lambda path: path.open("a"),
    "create": lambda path: path.with_name("new").write_text("future"),
    "truncate": lambda path: os.truncate(path, 0),
    "rename": lambda path: path.rename(path.with_name("new")),
    "make a folder": lambda path: path.with_name("new").mkdir(),
    "link": lambda path: path.with_name("new").hardlink_to(path),
    "symlink": lambda path: path.with_name("new").symlink_to(path),
    "protect": lambda path: path.chmod(0o400),
    "touch": lambda path: os.utime(path, (0, 0)),
    "open a database": lambda path: sqlite3.connect(path.with_name("new")),
    "delete": lambda path: path.unlink(),
    "delete the folder": lambda path: shutil.rmtree(path.parent),
}


@pytest.mark.slow
@pytest.mark.parametrize("change", CHANGES)
@run
async def test_a_future_is_stopped_before_it_changes_a_file_by_name(change, foresee, tmp_path):
    def try_it():
        with suppress(Exception):
            CHANGES[change](path)

    (path := tmp_path / "out").write_text("real")
    with pytest.raises(RuntimeError, match=r"(?s)would really happen.*in try_it"):
        await foresee(try_it)
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(path, "real")]


@run
async def test_a_future_may_read_by_name_and_have_temporary_files(foresee, tmp_path):
    def use_files():
        with (
            tempfile.TemporaryDirectory(dir=tmp_path) as folder,
            tempfile.NamedTemporaryFile(dir=tmp_path),
            tempfile.TemporaryFile(),
            open(os.devnull, "w"),
        ):
            tmp_path.mkdir(exist_ok=True)
            Path(folder, "inner").mkdir()
            for name in ":memory:", Path(folder, "db"), f"file:{path}?mode=ro":
                sqlite3.connect(name, uri=True).close()
            return Path(shutil.copy2(path, folder)).read_text()

    (path := tmp_path / "in").write_text("real")
    assert await foresee(use_files) == ["real"]
    assert list(tmp_path.iterdir()) == [path]


@run
async def test_a_future_takes_nothing_from_a_pipe(foresee):
    source, sink = os.pipe()
    with open(source, "rb", 0) as reader, open(sink, "wb", 0) as writer:
        writer.write(b"real")
        await foresee(writer.write, b"future")
        with pytest.raises(OSError, match="Bad file descriptor"):
            await foresee(reader.read, 1)
        assert reader.read(99) == b"real"


@run
async def test_an_open_database_can_be_read_and_not_written(foresee, tmp_path):
    with closing(sqlite3.connect(tmp_path / "db")) as database:
        database.executescript("CREATE TABLE t(x); INSERT INTO t VALUES (1)")
        assert await foresee(lambda: database.execute("SELECT x FROM t").fetchall()) == [[(1,)]]
        with pytest.raises(sqlite3.DatabaseError, match="not authorized"):
            await foresee(database.executescript, "DELETE FROM t")
        assert database.execute("SELECT x FROM t").fetchall() == [(1,)]


@run
async def test_work_in_threads_goes_on_in_a_future(foresee):
    loop = asyncio.get_running_loop()

    async def work():
        return [
            await asyncio.to_thread(abs, -1),
            await anyio.to_thread.run_sync(abs, -2),
            await loop.run_in_executor(own, abs, -3),
        ]

    async def slow_job():
        return await job

    with ThreadPoolExecutor(1) as own:
        assert [await work()] == await foresee(work) == [[1, 2, 3]]
        job = loop.run_in_executor(None, lambda: time.sleep(0.05) or 4)
        assert await foresee(slow_job) == [await job] == [4]


@run
async def test_work_that_anyio_has_in_a_thread_is_refused(foresee):
    task = sim.spawn(anyio.to_thread.run_sync, abs, -1)
    for _ in range(9):
        await sim.sleep(0)
    with pytest.raises(RuntimeError, match="in another thread"):
        await foresee(sim.now)
    await task


@run
async def test_a_job_that_reads_the_run_is_refused_and_then_reads_in_its_turn(foresee):
    level = sim.Level("stock", 0)
    job = asyncio.get_running_loop().run_in_executor(None, getattr, level, "value")
    with pytest.raises(RuntimeError, match="reads the run's objects"):
        await foresee(sim.now)
    level.set(1)
    assert await job == 1


@pytest.mark.slow
@run
async def test_a_future_that_never_ends_is_an_error_that_shows_where_it_is(foresee):
    lock = threading.Lock()

    def take_the_lock():
        lock.acquire()

    with lock, pytest.raises(RuntimeError, match=r"(?s)max_seconds=1 .*in take_the_lock"):
        await foresee(take_the_lock, max_seconds=1)


@pytest.mark.parametrize(
    ("die", "message"),
    [(lambda: os._exit(0), "status 0"), (lambda: signal.raise_signal(signal.SIGKILL), "Killed")],
)
@run
async def test_a_future_that_dies_is_an_error(die, message, foresee):
    with pytest.raises(RuntimeError, match=f"died with no answer .*{message}"):
        await foresee(die, samples=3, workers=2)


STUCK = """
import asyncio, time, actorsim as sim

async def main():
    await sim.foresee(time.sleep, 99, horizon=0, samples=9, workers=2)

"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sign", "start"),
    [
        (signal.SIGINT, "sim.run(main)"),
        (signal.SIGINT, "asyncio.Runner(loop_factory=sim.VirtualLoop).run(main())"),
        (signal.SIGKILL, "sim.run(main)"),
    ],
)
def test_no_future_outlives_ctrl_c_or_its_parent(sign, start):
    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    with psutil.Popen([sys.executable, "-c", STUCK + start], stderr=subprocess.PIPE) as parent:
        while len(futures := parent.children()) < 2:
            assert parent.poll() is None
            time.sleep(0.05)
        parent.send_signal(sign)
        assert parent.stderr.read().count(b"\nKeyboardInterrupt") == (sign == signal.SIGINT)
    deadline = time.monotonic() + 30
    while any(map(is_alive, futures)):
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.slow
@run
async def test_calls_keep_no_memory_and_no_descriptors(foresee):
    async def held_after(calls):
        for _ in range(calls):
            await foresee(sim.now, samples=2, workers=2)
        return tracemalloc.get_traced_memory()[0], psutil.Process().num_fds()

    gc.collect()
    tracemalloc.start()
    try:
        (memory, files), (later, files_later) = await held_after(2), await held_after(8)
    finally:
        tracemalloc.stop()
    assert later - memory < 30_000
    assert files_later == files
