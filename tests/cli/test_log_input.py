"""What the commands that read a log have in common."""

import tracemalloc
from pathlib import Path

import pytest

SAMPLE = Path(__file__).parents[1] / "core" / "log" / "version-1.jsonl"


def tick(t=0, **fields):
    return {"t": t, "event": "tick", **fields}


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


def test_every_command_takes_the_sample_of_version_1(cli, tmp_path):
    assert cli("log", SAMPLE).exit_code == 0
    assert cli("diff", SAMPLE, SAMPLE).exit_code == 0
    assert cli("view", SAMPLE, "-o", tmp_path / "page.html").exit_code == 0


def test_memory_does_not_grow_with_the_log(write_log, cli):
    def peak(count):
        path = write_log(*({"event": "tick", "cause": max(n - 1, 0)} for n in range(count)))
        commands = [("log", path, "--event", "finish"), ("log", path, "--why", count - 1)]
        commands.append(("diff", path, path))
        tracemalloc.start()
        try:
            for command in commands:
                cli(*command)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(100)
    assert peak(10_000) < peak(1000) + 50_000
