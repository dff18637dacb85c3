import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import psutil
import pytest

import actorsim as sim


async def risky(harm="none"):
    u = sim.rng().random()
    if u > 0.97:
        if harm == "raise":
            raise ValueError(f"unlucky {u}")
        if harm == "exit":
            sys.exit(3)
        if harm == "deadlock":
            await sim.Event().wait()
        if harm == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        if harm == "interrupt":
            raise KeyboardInterrupt
    return {"u": u}


@pytest.fixture(scope="module")
def unharmed():
    return sim.experiment(risky, replications=70, workers=1).to_pandas()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("harm", "workers", "shown"),
    [
        ("raise", 1, 'raise ValueError(f"unlucky {u}")'),
        ("exit", 1, "SystemExit: 3"),
        ("deadlock", 1, "nothing is scheduled"),
        ("kill", 2, "SIGKILL"),
    ],
)
def test_only_the_replications_that_fail_are_lost(unharmed, harm, workers, shown):
    doomed = unharmed.query("u > 0.97")
    assert len(doomed) > 0
    results = sim.experiment(risky, sweep={"harm": [harm]}, replications=70, workers=workers)
    assert [failure.seed for failure in results.failures] == doomed["seed"].tolist()
    assert results.failures[0].scenario == {"harm": harm}
    assert shown in results.failures[0].traceback
    estimate = results.estimate("u")
    assert estimate.mean == pytest.approx(unharmed.drop(doomed.index)["u"].mean())
    assert (estimate.n, estimate.missing) == (70 - len(doomed), len(doomed))
    assert f"{len(doomed)} of 70 runs failed" in results.summary()


def test_a_given_executor_that_breaks_keeps_what_had_finished(unharmed):
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as executor:
        results = sim.experiment(risky, params={"harm": "kill"}, replications=70, executor=executor)
    before = unharmed.query("u > 0.97").index[0]
    assert (results.estimate("u").n, len(results.failures)) == (before, 70 - before)
    assert results.failures[0].error.startswith("BrokenProcessPool")


def test_asking_for_a_metric_shows_why_every_replication_failed():
    async def broken():
        return {"x": 1 / 0}

    with pytest.raises(KeyError, match="ZeroDivisionError"):
        sim.experiment(broken, workers=1, precision={"x": 0.1}).estimate("x")


def test_ctrl_c_carries_every_finished_replication(unharmed):
    with pytest.raises(KeyboardInterrupt) as caught:
        sim.experiment(risky, params={"harm": "interrupt"}, replications=70, workers=1)
    assert caught.value.results.replications == unharmed.query("u > 0.97").index[0]
    assert "Interrupted after" in caught.value.results.summary()


@pytest.mark.slow
def test_the_command_fails_and_says_how_to_repeat_the_failure(folder):
    folder.write("""
        async def main(divisor: int = 1, label: str = ""):
            return {"x": 6 / divisor}
    """)
    options = ["--sweep", "divisor=2,0", "--set", "label=a b", "--until", 5, "--replications", 2]
    done = folder.invoke("model.py", *options, "--out", "out.csv")
    rows = folder.rows()
    assert done.exit_code == 1
    assert [row["x"] for row in rows] == ["3", "3", "", ""]
    assert rows[2]["error"] == "ZeroDivisionError: division by zero"
    assert "2 of 4 runs failed" in done.stdout
    assert 'return {"x": 6 / divisor}' in done.stderr
    assert "runner.py" not in done.stderr
    settings = f"--until 5 --seed {rows[2]['seed']} --set 'label=a b' --set divisor=0"
    assert f"actorsim run model.py {settings}\n" in done.stderr


@pytest.fixture
def stuck(folder):
    """A command whose first two runs have finished, and whose two workers are in endless ones."""
    folder.write("""
        import os, pathlib, time

        async def main(seconds: float):
            if seconds:
                pathlib.Path(f"{os.getpid()}.pid").touch()
                time.sleep(seconds)
            return {"x": 1}
    """)
    options = ["--sweep", "seconds=0,500", "--workers", "2", "--out", "out.csv"]
    with subprocess.Popen(
        [sys.executable, "-m", "actorsim", "experiment", "model.py", *options],
        cwd=folder.path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as command:
        try:
            wait_for(lambda: len(list(folder.path.glob("*.pid"))) == 2)
            yield command, [psutil.Process(int(file.stem)) for file in folder.path.glob("*.pid")]
        finally:
            command.kill()


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.slow
@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_after_ctrl_c_the_finished_rows_are_written_and_no_worker_is_left(folder, stuck, sent):
    command, workers = stuck
    (os.killpg if sent == signal.SIGINT else os.kill)(command.pid, sent)
    out, err = command.communicate()
    [journal] = folder.path.glob("out.csv.*.journal")
    kept = f"{str(journal)!r} has 2 finished runs: repeat the command to go on."
    assert (command.returncode, err) == (130, f"{kept}\nInterrupted.\n")
    assert "Interrupted after 2 runs" in out
    assert [(row["seconds"], row["x"]) for row in folder.rows()] == [("0", "1")] * 2
    assert all(map(is_gone, workers))


@pytest.mark.slow
def test_a_worker_killed_from_outside_fails_its_replication_and_is_replaced(folder, stuck):
    command, workers = stuck
    workers[0].kill()
    wait_for(lambda: len(list(folder.path.glob("*.pid"))) == 3)
    command.terminate()
    assert "1 of 4 runs failed" in command.communicate()[0]
    assert [row["error"][:16] for row in folder.rows()] == ["", "", "", "TerminatedWorker"]


@pytest.mark.slow
def test_workers_do_not_outlive_a_command_that_is_killed(stuck):
    command, workers = stuck
    command.kill()
    wait_for(lambda: all(map(is_gone, workers)))
