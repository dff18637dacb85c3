"""`actorsim log`."""

import json
from pathlib import Path

SAMPLE = Path(__file__).parents[1] / "core" / "log" / "version-1.jsonl"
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


def test_log_suggests_the_name_that_was_meant(cli):
    result = cli("log", SAMPLE, "--actor", "Ann", "--event", "delivery")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "Did you mean 'ann'?" in result.stderr
    assert "Did you mean 'deliver'?" in result.stderr
    assert cli("log", SAMPLE, "--actor", "ann", "--since", 99).stderr == "No record matches.\n"


def test_log_ends_quietly_when_its_pipe_closes(write_log, spawn):
    process = spawn("log", write_log(*[tick()] * 20_000))
    assert "seq" in process.stdout.readline()
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 0)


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


def test_log_prints_what_comes_before_a_damaged_line(write_log, cli):
    path = write_log(tick(note="first"), tick(note="second"))
    path.write_text(path.read_text().replace('"second"', "?"))
    assert "note=first" in cli("log", path).stdout
