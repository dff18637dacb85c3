"""examples/election.py as a whole. The protocol's own test stands beside it."""

import election
import pytest

import actorsim as sim


def leaders_reported(capsys):
    return [line.count("(term ") for line in capsys.readouterr().out.splitlines()]


@pytest.mark.parametrize("seed", range(3))
def test_a_partition_makes_a_second_leader_and_healing_leaves_one(seed, capsys):
    run = sim.run(election.main, params={"loss": 0}, seed=seed)
    assert leaders_reported(capsys) == [1, 2, 1]
    assert run.value["terms"] >= 2


def test_one_node_of_two_is_no_majority(capsys):
    sim.run(election.main, params={"size": 2, "loss": 0})
    assert leaders_reported(capsys)[:2] == [1, 1]


def test_when_all_mail_is_lost_nobody_leads_and_nodes_keep_standing(capsys):
    run = sim.run(election.main, params={"loss": 1})
    assert leaders_reported(capsys) == [0, 0, 0]
    # A node stands every 5 to 10 units of time.
    assert 180 / 10 <= run.value["terms"] <= 180 / 5
