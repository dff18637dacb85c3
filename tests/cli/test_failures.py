"""What is left of a run that is interrupted, is killed or cannot write its log."""

import signal
import time
from pathlib import Path

import pytest

import actorsim as sim

ENDLESS = """
import actorsim as sim

async def main(size: int = 1):
    actor = sim.Actor()
    while True:
        try:
            actor.log.info("tick")
        except Exception:
            pass
        await sim.sleep(1)
"""


def ticks(path):
    return [record.t for record in sim.read_log(path).where(event="tick")]


@pytest.fixture(autouse=True)
def model(write):
    write(ENDLESS)


def signalled(spawn, number):
    process, log = spawn("run", "model.py", "--log", "log"), Path("log")
    while process.poll() is None and not (log.exists() and log.stat().st_size > 100_000):
        time.sleep(0.01)
    process.send_signal(number)
    return process.communicate(timeout=60)[1], process.returncode


def test_ctrl_c_leaves_a_whole_log(spawn):
    assert signalled(spawn, signal.SIGINT) == ("Interrupted.\n", 130)
    times = ticks("log")
    assert times == list(range(len(times))) and len(times) > 500
    assert list(sim.read_log("log"))[-1].outcome == "interrupted"


def test_ctrl_c_before_a_coroutine_starts_gives_no_warning(spawn, write):
    write("""
        import asyncio, signal
        async def main(): await asyncio.gather(asyncio.sleep(1), signal.raise_signal(2))
    """)
    process = spawn("run", "model.py", "--log", "log")
    assert (process.communicate()[1], process.returncode) == ("Interrupted.\n", 130)


def test_a_killed_run_leaves_a_log_that_says_it_is_cut_off(spawn):
    signalled(spawn, signal.SIGKILL)
    with pytest.warns(RuntimeWarning, match="cut off"):
        times = ticks("log")
    assert times == list(range(len(times))) and len(times) > 500


def test_a_file_that_can_grow_no_more_stops_the_run_and_stays_readable(spawn):
    resource = pytest.importorskip("resource")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    process = spawn("run", "model.py", "--log", "log", preexec_fn=limit)
    _, err = process.communicate()
    assert process.returncode == 1
    assert "File too large" in err and "log could not be written" in err
    assert "Traceback" not in err
    with pytest.warns(RuntimeWarning, match="cut off"):
        assert len(ticks("log")) > 500


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_named(cli):
    done = cli("run", "model.py", "--log", "/dev/full")
    assert (done.exit_code, "No space left on device" in done.stderr) == (1, True)


@pytest.mark.parametrize("mistake", [["--set", "sise=2"], ["--set", "size=x"], ["--until", "-1"]])
def test_a_command_that_fails_before_it_starts_leaves_an_old_log_alone(cli, write_log, mistake):
    log = write_log({"event": "precious"})
    before = log.read_bytes()
    done = cli("run", "model.py", "--log", log, *mistake)
    assert (done.exit_code, log.name in done.stderr, log.read_bytes()) == (2, False, before)
