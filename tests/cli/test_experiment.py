"""`actorsim experiment`."""

import json
import os
import pty
import signal
import sys
import time
from pathlib import Path

import psutil
import pytest

import actorsim as sim
from actorsim.cli.loading import load_model

MODEL = """
    import actorsim as sim

    async def main(size: int = 1, spot: tuple[int, int] = (0, 0), word: str = ""):
        print("chatter")
        sim.Level("depth", initial=size, record=True)
        return {"total": size + sum(spot), "letters": len(word), "u": sim.rng().random()}
"""


@pytest.fixture(autouse=True)
def model(write):
    write(MODEL)


@pytest.mark.slow
def test_json_has_estimates_differences_and_series_whatever_the_model_prints(spawn):
    options = ["--sweep", "size=1, 4", "--until", 2, "--every", 1, "--replications", 3]
    out, err = spawn(
        "experiment", "model.py", *options, "--json", "--plot", "plot.png"
    ).communicate()
    first, second = json.loads(out)["scenarios"]
    assert err.count("chatter") == 6
    assert (first["params"], second["params"]) == ({"size": 1}, {"size": 4})
    assert second["estimates"]["total"] == {"mean": 4, "low": 4, "high": 4, "n": 3, "missing": 0}
    assert second["differences"]["total"]["mean"] == 3
    assert second["series"]["depth"]["times"] == [0, 1, 2]
    assert Path("plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("more", [[], ["m3"]])
def test_the_metric_of_best_is_drawn_first(cli, write, monkeypatch, more):
    write("async def main(x=1): return {f'm{n}': n * x for n in range(12)}")
    drawn = []
    monkeypatch.setattr(
        "actorsim.experiments.results.plots.Plot.savefig", lambda plot, _: drawn.extend(plot.axes)
    )
    options = "--sweep x=1,2 --replications 2 --workers 1 --best m11 --plot plot.png"
    cli("experiment", "model.py", *options.split(), *(f"--metric={name}" for name in more))
    assert [axes.get_title() for axes in drawn] == ["m11", *more]
    assert list(drawn[0].lines[0].get_ydata()) == [11, 22]


def test_swept_values_are_split_outside_brackets_and_converted_by_annotation(cli, rows):
    sweeps = ["--sweep", "spot=(1,2),[3, 4]", "--sweep", "word=007,'a,b,c',it's"]
    cli("experiment", "model.py", *sweeps, "--replications", 1, "--out", "out.csv")
    found = [(row["total"], row["letters"]) for row in rows()]
    assert found == [(total, letters) for total in "48" for letters in "354"]


@pytest.mark.slow
@pytest.mark.parametrize("option", [("--metric", "totl"), ("--precision", "totl=5%")])
def test_a_misspelt_metric_gets_a_suggestion_and_costs_no_results(cli, rows, option):
    done = cli("experiment", "model.py", *option, "--replications", 2, "--out", "out.csv")
    assert done.exit_code == 2
    assert "Did you mean 'total'?" in done.stderr
    assert "letters" in done.stdout
    assert len(rows()) == 2


@pytest.mark.slow
def test_progress_is_shown_on_a_terminal_only(cli, spawn):
    assert cli("experiment", "model.py", "--replications", 1).stderr == ""
    ours, theirs = pty.openpty()
    words = ["experiment", "model.py", "--replications", 1]
    with open(ours, "rb", buffering=0) as screen, open(theirs, "wb") as terminal:
        out, _ = spawn(*words, stderr=terminal, env=os.environ | {"TERM": "xterm"}).communicate()
        assert b"runs" in screen.read(4096)
    assert "\x1b" not in out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--sweep siz=1,2", "Did you mean 'size'?"),
        ("--sweep size=1,big", "'size' must be a whole number, not 'big'"),
        ("--sweep size", "takes name=value"),
        ("--sweep size=1,,2", "empty value"),
        ("--sweep size=1 --sweep size=2", "swept twice"),
        ("--sweep size=1 --set size=2", "both set and swept"),
        ("--precision u=tight", "such as 0.05"),
        ("--workers 2 --dask somewhere", "not both"),
        ("--plot plot.txt", ".png"),
        ("--out model.py", "choose another file"),
        ("--out nowhere/out.csv", "no folder"),
    ],
)
def test_wrong_usage_is_refused_before_anything_runs(cli, options, message):
    done = cli("experiment", "model.py", *options.split())
    assert done.exit_code == 2
    assert message in done.stderr
    assert "chatter" not in done.output


@pytest.mark.slow
def test_a_long_series_has_its_scenarios_side_by_side_unless_it_is_named(cli, write):
    write("""
        import actorsim as sim
        async def main(rate: int):
            sim.gauge("made", lambda: rate * sim.now())
            await sim.sleep(10 * rate)
    """)
    words = ["model.py", "--sweep", "rate=1,2,3", "--every", 1, "--replications", 2, "--workers", 1]
    lines = [line.split() for line in cli("experiment", *words).stdout.splitlines()]
    assert lines[1] == ["t", "rate=1", "rate=2", "rate=3"]
    assert (lines[2 + 5], lines[2 + 30]) == (["5", "5", "10", "15"], ["30", "-", "-", "90"])
    assert "missing" in cli("experiment", *words, "--metric", "made").stdout.splitlines()[1]


@pytest.mark.slow
def test_the_command_fails_and_says_how_to_repeat_the_failure(cli, write, rows):
    write("""
        async def main(divisor: int = 1, label: str = ""):
            return {"x": 6 / divisor}
    """)
    options = ["--sweep", "divisor=2,0", "--set", "label=a b", "--until", 5, "--replications", 2]
    done = cli("experiment", "model.py", *options, "--out", "out.csv")
    found = rows()
    assert done.exit_code == 1
    assert [row["x"] for row in found] == ["3", "3", "", ""]
    assert found[2]["error"] == "ZeroDivisionError: division by zero"
    assert "2 of 4 runs failed" in done.stdout
    assert 'return {"x": 6 / divisor}' in done.stderr
    assert "runner.py" not in done.stderr
    settings = f"--until 5 --seed {found[2]['seed']} --set 'label=a b' --set divisor=0"
    assert f"actorsim run model.py {settings}\n" in done.stderr


@pytest.fixture
def stuck(spawn, write):
    """A command whose first two runs have finished, and whose two workers are in endless ones."""
    write("""
        import os, pathlib, time

        async def main(seconds: float):
            if seconds:
                pathlib.Path(f"{os.getpid()}.pid").touch()
                time.sleep(seconds)
            return {"x": 1}
    """)
    options = ["--sweep", "seconds=0,500", "--workers", "2", "--out", "out.csv"]
    command = spawn("experiment", "model.py", *options, start_new_session=True)
    wait_for(lambda: len(list(Path().glob("*.pid"))) == 2)
    return command, [psutil.Process(int(file.stem)) for file in Path().glob("*.pid")]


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
def test_after_ctrl_c_the_finished_rows_are_written_and_no_worker_is_left(rows, stuck, sent):
    command, workers = stuck
    (os.killpg if sent == signal.SIGINT else os.kill)(command.pid, sent)
    out, err = command.communicate()
    [journal] = Path.cwd().glob("out.csv.*.journal")
    kept = f"{str(journal)!r} has 2 finished runs: repeat the command to go on."
    assert (command.returncode, err) == (130, f"{kept}\nInterrupted.\n")
    assert "Interrupted after 2 runs" in out
    assert [(row["seconds"], row["x"]) for row in rows()] == [("0", "1")] * 2
    assert all(map(is_gone, workers))


@pytest.mark.slow
def test_a_worker_killed_from_outside_fails_its_replication_and_is_replaced(rows, stuck):
    command, workers = stuck
    workers[0].kill()
    wait_for(lambda: len(list(Path.cwd().glob("*.pid"))) == 3)
    command.terminate()
    assert "1 of 4 runs failed" in command.communicate()[0]
    assert [row["error"][:16] for row in rows()] == ["", "", "", "TerminatedWorker"]


@pytest.mark.slow
def test_workers_do_not_outlive_a_command_that_is_killed(stuck):
    command, workers = stuck
    command.kill()
    wait_for(lambda: all(map(is_gone, workers)))


DECAY = (Path(__file__).parents[1] / "experiments" / "decay.slam").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_command_takes_a_slam_model_and_its_system_to_workers(cli, write):
    write(DECAY, "decay.slam")
    options = ["--system", "crowd(5)", "--sweep", "lambda=1,2", "--replications", 4, "--json"]
    slow, fast = json.loads(cli("experiment", "decay.slam", *options).stdout)["scenarios"]
    here = sim.experiment(sim.parse_slam(DECAY).system("crowd", 5), replications=4, workers=1)
    time = here.estimate("gone.time").mean
    assert slow["estimates"]["gone.time"]["mean"] == time
    assert fast["estimates"]["gone.time"]["mean"] == pytest.approx(time / 2)


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGHUP])
def test_with_out_a_command_that_is_ended_goes_on_where_it_was(write, spawn, rows, ending):
    write("""
        import os, time

        async def main():
            with open("calls", "a") as calls:
                calls.write("x")
            while "PAUSE" in os.environ and os.path.getsize("calls") > 3:
                time.sleep(0.01)
            return 1
    """)
    calls = Path("calls")
    words = ["experiment", "model.py", "--replications", 6, "--workers", 1, "--out", "out.csv"]
    command = spawn(
        *words,
        env=os.environ | {"PAUSE": "1"},
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    )
    wait_for(lambda: calls.exists() and len(calls.read_text()) > 3)
    [journal] = Path().glob("out.csv.*.journal")
    with pytest.raises(ValueError, match="another experiment is writing"):
        sim.experiment(load_model("model.py", None), journal=journal)
    command.send_signal(ending)
    # Its worker has the pipe too, and must have gone before the calls are counted.
    command.communicate(timeout=60)
    kept = len(journal.read_text().splitlines()) - 1
    assert kept >= 2
    if ending == signal.SIGHUP:
        assert len(rows()) == kept
    calls.unlink()
    assert f"has {kept} finished runs" in spawn(*words).communicate()[1]
    # One kept replication is run again, as a check.
    assert (len(rows()), len(calls.read_text())) == (6, 6 - kept + 1)
    assert not journal.exists()


@pytest.mark.parametrize(
    ("package", "extra", "option"),
    [("matplotlib", "plot", "--plot=out.png"), ("distributed", "dask", "--dask=127.0.0.1:0")],
)
def test_a_missing_extra_names_what_to_install(cli, monkeypatch, package, extra, option):
    for name in [package, *(name for name in sys.modules if name.startswith(f"{package}."))]:
        monkeypatch.setitem(sys.modules, name, None)
    result = cli("experiment", "model.py", option)
    assert result.exit_code == 2
    assert f'pip install ".[{extra}]"' in result.stderr
