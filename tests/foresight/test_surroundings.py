"""Foresight in a notebook's kernel and in workers, which have threads and sockets of their own."""

import inspect
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import pairwise
from multiprocessing import get_context

import pytest

import actorsim as sim


async def main():
    class Van(sim.Actor):
        pass

    vans = [Van(position=(x, 0)) for x in (9, 2, 5)]
    van = await sim.choose(vans, cost=sim.now, horizon=99, samples=2)
    print("sent", van.name)
    await van.move((0, 0), speed=1)
    [(same, draw)] = await sim.foresee(lambda: (van, sim.rng().random()), horizon=0) or [(0, 0)]
    return {"arrived": sim.now(), "same": same is van, "draw": draw}


@pytest.mark.slow
def test_a_notebook_shows_nothing_of_its_futures_and_goes_on(tmp_path):
    import nbclient
    from nbformat import v4

    showing = """
import warnings
def show():
    display("future")
    warnings.warn("future")
    return 7
async def look():
    return await sim.foresee(show, horizon=0, samples=2)
sim.run(look).value
"""
    cells = [f"import actorsim as sim\n{inspect.getsource(main)}", "sim.run(main).value", showing]
    notebook = v4.new_notebook(cells=[v4.new_code_cell(cell) for cell in cells])
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=100)
    *printed, result = notebook.cells[1].outputs
    assert "".join(output.text for output in printed) == "sent Van-2\n"
    assert result.data["text/plain"] == repr(sim.run(main).value)
    assert [output.get("data") for output in notebook.cells[2].outputs] == [
        {"text/plain": "[7, 7]"}
    ]


@pytest.fixture
def client():
    import distributed

    address = {"dashboard_address": "127.0.0.1:0"}
    with distributed.Client(
        n_workers=1, host="127.0.0.1", dashboard_address=None, scheduler_kwargs=address
    ) as client:
        yield client


@pytest.mark.slow
def test_local_workers_and_dask_give_the_same_rows(client):
    here = sim.experiment(main, replications=3, workers=1)
    assert (here.estimate("arrived").mean, here.estimate("same").mean) == (2, 1)
    for place in ({"workers": 2}, {"executor": client}):
        assert sim.experiment(main, replications=3, **place).to_csv() == here.to_csv()


async def overlaps():
    def span():
        began = time.monotonic()
        time.sleep(0.2)
        return began, time.monotonic()

    spans = await sim.foresee(span, horizon=0, samples=2)
    return sum(one[1] > other[0] for one, other in pairwise(spans))


@pytest.mark.slow
def test_in_a_worker_one_future_runs_at_a_time():
    with ThreadPoolExecutor(1) as threads, ProcessPoolExecutor(1, get_context("spawn")) as others:
        for executor in (threads, others):
            results = sim.experiment(overlaps, replications=2, executor=executor)
            assert results.estimate("value").mean == 0
