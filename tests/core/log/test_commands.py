import json
import subprocess
import sys

import pytest

HOSTILE = "[bold]\x1b[2J\x9b\u202e\n\x07"


def tick(t=0, **fields):
    return {"t": t, "event": "tick", **fields}


def test_log_aligns_its_columns(write_log, cli):
    path = write_log(
        tick(0.25, actor="ann", note="two words"),
        tick(100, actor="看護師", cause=0, at=[1.0, 1 / 3], many=list(range(100))),
    )
    assert cli("log", path, "--event", "tick").stdout.splitlines() == [
        "seq    t     actor   event  details",
        '  0    0.25  ann     tick   note="two words"',
        "  1  100     看護師  tick   at=[1, 0.333333] "
        "many=[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, ...] cause=0",
    ]


def test_log_filters_and_prints_json_lines(write_log, cli):
    path = write_log(*(tick(t, actor="abc"[t % 3], third=t / 3) for t in range(9)))
    filters = ["--actor", "a", "--actor", "c", "--since", 2, "--until", 6]
    records = map(json.loads, cli("log", path, *filters, "--json").stdout.splitlines())
    assert [record["third"] for record in records] == [2 / 3, 1, 5 / 3, 2]


def test_log_suggests_the_name_that_was_meant(sample, cli):
    result = cli("log", sample, "--actor", "Ann", "--event", "delivery")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "Did you mean 'ann'?" in result.stderr
    assert "Did you mean 'deliver'?" in result.stderr
    assert cli("log", sample, "--actor", "ann", "--since", 99).stderr == "No record matches.\n"


def test_log_ends_quietly_when_its_pipe_closes(write_log):
    command = [sys.executable, "-m", "actorsim", "log", write_log(*[tick()] * 20_000)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert b"seq" in process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_why_goes_back_as_far_as_its_depth(write_log, cli):
    path = write_log(tick(), tick(), *(tick(cause=seq) for seq in range(6)))

    def chain(depth):
        result = cli("log", path, "--why", 7, "--depth", depth, "--json")
        return [json.loads(line)["seq"] for line in result.stdout.splitlines()], result.stderr

    assert chain(3) == ([7, 5, 3, 1], "")
    assert chain(1) == ([7, 5], "It goes further back: use --why 3, or a larger --depth.\n")


def test_control_characters_and_markup_stay_text(write_log, cli):
    record = {"event": HOSTILE, "actor": HOSTILE, HOSTILE: {HOSTILE: [HOSTILE]}}
    a = write_log(record, name="a", params={HOSTILE: HOSTILE})
    b = write_log(record | {HOSTILE: 1}, name="b")
    for words in (["log", a], ["log", a, "--json"], ["log", a, "--actor", "x"], ["diff", a, b]):
        output = cli(*words).output
        assert "[bold]" in output
        assert output.replace("\n", "").isprintable()
    assert len(cli("log", a).stdout.splitlines()) == 3
    assert json.loads(cli("log", a, "--json").stdout.splitlines()[0])["actor"] == HOSTILE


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


@pytest.fixture(params=["log", "diff", "view"])
def read(request, cli):
    return lambda path: cli(request.param, *[path] * (2 if request.param == "diff" else 1))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("print('hello')", "not an actorsim log"),
        ('{"format": "actorsim-log", "version": 2}', "upgrade actorsim"),
        ('{"format": "actorsim-log", "version": 1}\n?\n?', "is damaged"),
    ],
)
def test_a_bad_file_gets_one_line_and_status_2(tmp_path, read, content, message):
    path = tmp_path / "bad.jsonl"
    path.write_text(content)
    result = read(path)
    [line] = result.stderr.splitlines()
    assert message in line
    assert result.exit_code == 2
    assert list(tmp_path.iterdir()) == [path]


def test_a_cut_off_log_gets_one_warning_and_is_used(write_log, read):
    path = write_log(tick())
    path.write_bytes(path.read_bytes()[:-5])
    result = read(path)
    [line] = result.stderr.splitlines()
    assert line.startswith(f"Warning: {path} is cut off in line 3")
    assert result.exit_code == 0
    assert result.stdout


def test_log_prints_what_comes_before_a_damaged_line(write_log, cli):
    path = write_log(tick(note="first"), tick(note="second"))
    path.write_text(path.read_text().replace('"second"', "?"))
    assert "note=first" in cli("log", path).stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["log", "--since", 5, "--until", 1], "swap them"),
        (["log", "--until", "nan"], "take a time"),
        (["log", "--why", 1, "--since", 0], "drop the filters"),
        (["log", "--why", 9], "no record 9"),
        (["view", "--actor", "anne"], "Did you mean 'ann'?"),
        (["view", "--since", 8], "ends at t=7"),
        (["view", "-o", "no/such/page.html"], "create it first"),
    ],
)
def test_wrong_usage_says_what_to_do(write_log, cli, words, message):
    result = cli(*words, write_log(tick(7, actor="ann")))
    assert result.exit_code == 2
    assert message in result.stderr


def test_view_writes_beside_the_log_and_never_over_it(write_log, cli):
    path = write_log(tick())
    assert cli("view", path).stdout == f"Replay: {path.with_suffix('.html')}\n"
    assert path.with_suffix(".html").read_text(encoding="utf-8").startswith("<!doctype html>")
    misnamed = write_log(tick(), name="log.html")
    before = misnamed.read_bytes()
    assert cli("view", misnamed).exit_code == 2
    assert misnamed.read_bytes() == before
