"""How a script's text is split, checked and refused."""

import pickle
import unicodedata

import pytest

import actorsim as sim


def calls_of(make):
    """The arguments of each `Say` that the script carries out."""
    said = []
    instructions = sim.Instructions.standard()
    instructions.add("Say")(lambda actor, *words: said.append(words))

    async def main():
        await make(instructions=instructions).run(object())

    sim.run(main)
    return said


def said_by(lines):
    return calls_of(lambda **options: sim.Script(lines, **options))


def refusal(lines):
    with pytest.raises(sim.ScriptError) as caught:
        sim.Script(lines)
    return caught.value


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("Say a  b\tc", ("a", "b", "c")),
        ("Say\u00a0a\u00a0b", ("a", "b")),
        ("Say \"two words\" 'and more'", ("two words", "and more")),
        ("Say \"it's\" a\\ b ''", ("it's", "a b", "")),
        ("Say a # it's a comment", ("a",)),
        ('Say room#3 "#4"', ("room#3", "#4")),
        ("sAY MiXed", ("MiXed",)),
        ("Say __import__('os') $HOME *", ("__import__(os)", "$HOME", "*")),
    ],
)
def test_a_line_is_split_as_a_shell_would(line, words):
    assert said_by([line]) == [words]


CLEAN = '# rounds\nSay café "two words"\n\nRepeat 2\n  Say b\nEnd\n'


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        CLEAN.replace("Say ", "Say\t"),
        CLEAN.replace("Say ", "Say   ").replace("\n", "  \n"),
        CLEAN.replace("Say", "SAY").replace("Repeat", "repeat").replace("End", "END"),
        CLEAN.rstrip(),
        unicodedata.normalize("NFD", CLEAN),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, saved):
    path = tmp_path / "a.script"
    path.write_bytes(saved.encode())
    expected = [("café", "two words"), ("b",), ("b",)]
    assert calls_of(lambda **options: sim.Script.from_file(path, **options)) == expected
    assert said_by(saved) == said_by(saved.splitlines(keepends=True)) == expected


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_refused_with_the_fix(tmp_path, encoding):
    path = tmp_path / "a.script"
    path.write_bytes("Log café\n".encode(encoding))
    with pytest.raises(sim.ScriptError, match=r"a\.script: .*Save it with the encoding UTF-8"):
        sim.Script.from_file(path)


def test_loops_nest():
    text = "Repeat 2\nSay a\nRepeat 3\nSay b\nEnd\nRepeat 0\nSay never\nEnd\nEnd\nSay c"
    assert "".join(word for (word,) in said_by(text)) == "abbbabbbc"


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("Wait 1\n\n# note\nGrabb x", 4, "no instruction 'Grabb'. Did you mean 'Grab'?"),
        ("Repat 2", 1, "Did you mean 'Repeat'?"),
        ("rounds.script", 1, "use Script.from_file()"),
        ("Wait", 1, "time is missing. Usage: Wait time"),
        ("Wait soon", 1, "time must be a number, not 'soon'"),
        ("Wait 1,5", 1, "decimals with a point"),
        ("Wait nan", 1, "must be a number"),
        ("Wait -1", 1, "time must be zero or more"),
        ("Wait 1+1", 1, "must be a number"),
        ("Grab first aid", 1, "'aid' is one argument too many. Put quotes"),
        ("Go ward 7", 1, "x must be a number, not 'ward'"),
        ("Expect A timout=1", 1, "Did you mean 'timeout'?"),
        ("Expect A timeout=1 timeout=2", 1, "timeout is given twice"),
        ("Receive timeout=-1", 1, "timeout must be zero or more"),
        ("Log it's late", 1, "a quote is not closed"),
        ("Go \u201cward 7\u201d", 1, "typographic quote"),
        ("Wait 1\nRepeat\nWait 1", 2, "this Repeat has no End"),
        ("Wait 1\nEnd", 2, "this End has no Repeat"),
        ("Repeat 2\nWait 1\nEnd 2", 3, "End takes no arguments"),
        ("Repeat 1.5\nWait 1\nEnd", 1, "must be a whole number"),
        ("Repeat -1\nWait 1\nEnd", 1, "zero or more"),
        ("Repeat\n# nothing\nEnd", 3, "repeat nothing for ever"),
        ("Log " + "x" * 10_000, 1, "10,000 characters"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_faulty_line_is_refused_when_the_script_is_made(text, line, cause):
    error = refusal(text)
    assert [fault.line for fault in error.faults] == [error.line] == [line]
    assert str(error).startswith(f"line {line}: ")
    assert cause in str(error)


def test_every_fault_is_reported_at_once_in_order():
    error = refusal("Repeat\nWat 1\nWait 1\nGo")
    assert [fault.line for fault in error.faults] == [1, 2, 4]
    assert pickle.loads(pickle.dumps(error)).faults == error.faults


def nested(depth):
    return "Repeat 1\n" * depth + "Say deep\n" + "End\n" * depth


def test_nesting_is_refused_beyond_fifty():
    assert said_by(nested(50)) == [("deep",)]
    for depth in (51, 3000):
        error = refusal(nested(depth).replace("Say", "Log"))
        assert str(error).startswith("line 51: Repeat may be nested 50 deep")
        assert len(error.faults) == 1


def test_a_script_past_the_limit_is_refused():
    assert "100,000 lines" in str(refusal("Wait 1\n" * 100_001))


def test_what_is_not_text_is_refused_with_the_right_call(tmp_path):
    with pytest.raises(TypeError, match="from_file"):
        sim.Script(tmp_path / "a.script")
    with pytest.raises(TypeError, match="lines are text"):
        sim.Script([("Wait", 5)])
    with pytest.raises(TypeError, match="takes an Instructions"):
        sim.Script("", instructions={"Wait": print})
    with pytest.raises(TypeError, match=r"write \['Done'\]"):
        sim.Script("", watch_list="Done")
    with pytest.raises(TypeError, match="handler of Stuck must be a function"):
        sim.Script("", error_handlers={"Stuck": sim.Recovery.SKIP})
