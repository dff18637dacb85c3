"""A model gives the same results wherever its replications run."""

import json
import shutil
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import cloudpickle
import pytest

import actorsim as sim
from actorsim.experiments.workers.pools import for_dask

TRAVELLING = Path(__file__).with_name("travelling")
# Worked out from the text of the model. 20 units at speed 2, using 2 a unit of time, leave 80.
EXPECTED = {"ping": "3", "mass": "61", "made": "2", "battery": "80", "sums": "67", "error": ""}
EXPECTED |= dict.fromkeys(
    ["shared", "skill", "ordered", "fresh_notes", "hints", "required", "needs_shift"], "1"
)
EXPECTED |= dict.fromkeys(
    ["frozen", "checked", "keyword_only", "dispatched", "registered", "subclasses"], "1"
)
SWEEP = ["model.py", "--sweep", "shift=day,night", "--replications", 6]


@pytest.fixture
def travelling(folder):
    shutil.copytree(TRAVELLING, folder.path, dirs_exist_ok=True)
    return folder


@pytest.fixture(scope="module")
def cluster():
    """A scheduler and two worker processes, which cannot import from a test's folder."""
    import distributed

    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        # Even with no dashboard it serves its health over HTTP, by default on a fixed port.
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        yield cluster


def check_rows(rows):
    assert len(rows) == 12
    for row in rows:
        assert {name: row.get(name) for name in EXPECTED} == EXPECTED
        assert row["night"] == str(int(row["shift"] == "night"))


@pytest.mark.slow
def test_one_worker_two_workers_and_dask_give_the_same_rows(travelling, cluster):
    places = [("--workers", 1), ("--workers", 2), ("--dask", cluster.scheduler_address)]
    tables = []
    for place in places:
        done = travelling.experiment(*SWEEP, *place, "--out", "out.csv")
        assert done.returncode == 0, done.stderr
        tables.append((travelling.rows(), done.stdout))
    check_rows(tables[0][0])
    assert tables[0] == tables[1] == tables[2]

    row = tables[0][0][-1]
    again = ["run", "model.py", "--set", "shift=night", "--seed", row["seed"], "--json"]
    value = json.loads(travelling.python("-m", "actorsim", *again).stdout)["value"]
    assert value == {name: float(row[name]) for name in value}


@pytest.mark.slow
def test_a_script_needs_no_main_guard(travelling):
    call = "sim.experiment(main, sweep={'shift': Shift}, replications=6, workers=2)"
    travelling.write(f"{(TRAVELLING / 'model.py').read_text()}\n{call}.to_csv('out.csv')")
    done = travelling.python("model.py")
    assert (done.returncode, done.stderr) == (0, "")
    check_rows(travelling.rows())


@pytest.mark.slow
def test_a_model_in_a_notebook_reaches_workers_and_shows_as_a_table_and_a_picture(travelling):
    import nbclient
    from nbformat import v4

    cells = [
        (TRAVELLING / "model.py").read_text().replace("__file__", "'model.py'"),
        "results = sim.experiment(main, sweep={'shift': Shift}, replications=6, workers=2)",
        "results.to_csv('out.csv'); results",
        "results.plot('arrived')",
    ]
    notebook = v4.new_notebook(cells=[v4.new_code_cell(cell) for cell in cells])
    nbclient.execute(notebook, cwd=str(travelling.path), timeout=100)
    check_rows(travelling.rows())
    assert "<table>" in notebook.cells[2].outputs[-1].data["text/html"]
    assert "image/png" in notebook.cells[3].outputs[-1].data


class Ticket(sim.Message):
    number: float


SOLD = []
PRICE = 1
LOCK = threading.Lock()


async def sell():
    SOLD.append(Ticket(sim.rng().random()))
    return {"sold": len(SOLD), "number": SOLD[-1].number, "price": PRICE}


@pytest.mark.slow
def test_any_executor_gives_the_same_rows_and_is_left_open(cluster):
    expected = sim.experiment(sell, replications=40, workers=1).to_csv()
    with (
        ThreadPoolExecutor(3) as threads,
        ProcessPoolExecutor(1, mp_context=get_context("spawn")) as processes,
        cluster.get_client() as client,
    ):
        for executor in (threads, processes, client, client.get_executor()):
            assert sim.experiment(sell, replications=40, executor=executor).to_csv() == expected
            assert executor.submit(abs, -1).result() == 1


def test_each_replication_starts_from_the_globals_as_they_are_and_leaves_them(monkeypatch):
    monkeypatch.setitem(globals(), "PRICE", 5)
    modules = dict(sys.modules)
    results = sim.experiment(sell, replications=3, workers=1)
    assert (results.estimate("sold").mean, results.estimate("price").mean) == (1, 5)
    assert SOLD == []
    assert all(sys.modules[name] is module for name, module in modules.items())


@pytest.mark.slow
def test_a_dask_worker_shows_the_lines_of_a_file_that_it_does_not_have(folder, cluster):
    folder.write("async def main():\n    return 1 / 0  # the culprit\n")
    done = folder.invoke("model.py", "--dask", cluster.scheduler_address, "--replications", 2)
    assert done.exit_code == 1
    assert "return 1 / 0  # the culprit" in done.stderr


@pytest.mark.slow
def test_on_dask_a_replication_that_crashes_kills_two_workers_at_most(folder, cluster):
    folder.write("""
        import os

        async def main(crash: bool, note: str):
            if crash:
                with open(note, "a") as deaths:
                    deaths.write("x")
                os._exit(1)
            return 1
    """)
    note = folder.path / "deaths"
    options = ["--sweep", "crash=no,yes", "--set", f"note={note}", "--replications", 1]
    folder.invoke("model.py", *options, "--dask", cluster.scheduler_address, "--out", "out.csv")
    assert [row["value"] for row in folder.rows()] == ["1", ""]
    assert note.read_text() in ("x", "xx")
    cluster.wait_for_workers(2)


def test_a_scheduler_can_unpickle_a_task_without_actorsim(folder):
    (folder.path / "task").write_bytes(cloudpickle.dumps(for_dask(sim.now)))
    load = "import sys, pickle; sys.modules['actorsim'] = None; pickle.load(open('task', 'rb'))"
    assert folder.python("-c", load).stderr == ""


def test_a_worker_with_other_versions_refuses_the_model(monkeypatch):
    monkeypatch.setattr("actorsim.experiments.workers.packed.SOFTWARE", "actorsim 0 on Python 2.7")
    with pytest.raises(sim.ModelError, match=r"this worker has actorsim 0 on Python 2\.7: install"):
        sim.experiment(sell)


def test_what_cannot_be_copied_is_refused_before_anything_runs():
    async def model():
        with LOCK:
            pass

    with pytest.raises(sim.ModelError, match=r"'LOCK' cannot be copied .*lock.*inside the model"):
        sim.experiment(model)
