"""A protocol test to copy: each case is one run, with its own seed and its own order of ties."""

import pytest
from election import LEADERS, start_cluster

import actorsim as sim

RUNS = [pytest.param(n, marks=pytest.mark.actorsim(seed=n, shuffle=True)) for n in range(10)]


@pytest.mark.parametrize("seed", RUNS)
async def test_a_cut_off_leader_is_replaced_and_steps_down_on_return(seed: int) -> None:
    nodes = start_cluster(size=5, loss=0.1)
    await sim.sleep(60)
    [old] = LEADERS

    old.side = 1
    await sim.sleep(60)
    [new] = LEADERS.where(sim.it.side == 0)
    assert new.term > old.term

    old.side = 0
    await sim.sleep(60)
    assert LEADERS.count() == 1
    assert old.term >= new.term

    terms_led = [term for node in nodes for term in node.knowledge.get("terms led", [])]
    assert len(terms_led) == len(set(terms_led)), "two nodes led the same term"
