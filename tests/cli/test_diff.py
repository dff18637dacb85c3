"""`actorsim diff`."""

import pytest


def tick(t=0, **fields):
    return {"t": t, "event": "tick", **fields}


def test_diff_shows_where_runs_part_and_what_came_before(write_log, cli):
    a = write_log(tick(0), tick(1), tick(2, x=0.3), tick(3), name="a", seed=1)
    b = write_log(tick(0), tick(1), tick(2, x=0.1 + 0.2), tick(4), name="b", seed=2)
    result = cli("diff", a, b, "--context", 1)
    assert result.exit_code == 1
    assert result.stdout.splitlines() == [
        "The settings differ:",
        "  seed: 1 -> 2",
        "The runs part at record 2, t=2:",
        "  seq  t  actor  event  details",
        "    1  1  -      tick",
        "-   2  2  -      tick   x=0.3",
        "+   2  2  -      tick   x=0.3",
        "In these fields:",
        "  x: 0.3 -> 0.30000000000000004",
    ]


@pytest.mark.parametrize(
    ("header", "status", "line"),
    [
        ({}, 0, "All 2 records are the same."),
        ({"versions": {"python": "3.14.0"}}, 0, "The versions differ, which does not count:"),
        ({"params": {"beds": 3}}, 1, "  params.beds: (absent) -> 3"),
    ],
)
def test_settings_make_runs_differ_and_versions_do_not(write_log, cli, header, status, line):
    result = cli("diff", write_log(tick(), name="a"), write_log(tick(), name="b", **header))
    assert result.exit_code == status
    assert line in result.stdout.splitlines()


@pytest.mark.parametrize(
    ("a", "b", "status"),
    [(1, 1.0, 0), ({"p": 1, "q": 2}, {"q": 2, "p": 1}, 0), ([1], [True], 1), ({"p": None}, {}, 1)],
)
def test_diff_compares_values_and_not_their_spelling(write_log, cli, a, b, status):
    paths = write_log(tick(x=a), name="a"), write_log(tick(x=b), name="b")
    assert cli("diff", *paths).exit_code == status


def test_diff_tells_of_a_log_that_ends_early(write_log, cli):
    whole, cut = write_log(tick(), name="a"), write_log(tick(), name="b")
    cut.write_bytes(cut.read_bytes()[:-5])
    result = cli("diff", whole, cut)
    assert result.exit_code == 1
    assert f"+ ({cut} ends here)" in result.stdout
    assert "cut off" in result.stderr
