import importlib
import json
import shutil
import sqlite3
import sys
from pathlib import Path

import pytest

import actorsim as sim
from actorsim.cli.loading import load_model

STORED = Path(__file__).with_name("version-1.journal")
MODEL = """
    import os, time
    import actorsim as sim
    RATE = 2

    def cost(size):
        return size * 10

    async def main(size: int = 1, spare=(1, 2)):
        with open("calls", "a") as calls:
            calls.write("x")
        while "PAUSE" in os.environ and os.path.getsize("calls") > 3:
            time.sleep(0.01)
        if os.path.exists("fail"):
            raise ValueError("no")
        sim.Level("depth", size, record=True)
        sim.Table("rows").add(size=size, gap=float("nan"), word="é")
        with open("data.txt") as data:
            base = int(data.read())
        u = sim.rng().random()
        return {"u": u * RATE, "low": u < 0.5, "cost": cost(size) + base, "none": None}
"""
OPTIONS = {"sweep": {"size": [1, 2]}, "until": 2, "every": 1, "workers": 1, "replications": 2}


@pytest.fixture
def study(folder):
    """Gives the results, and how many replications were really run."""

    def study(text=MODEL, **options):
        folder.write(text)
        Path("calls").write_text("")
        options = OPTIONS | {"journal": "runs.journal"} | options
        return sim.experiment(load_model("model.py", None), **options), len(
            Path("calls").read_text()
        )

    folder.write(MODEL)
    folder.write("5", "data.txt")
    return study


def everything(results):
    return (
        results.to_csv(),
        results.summary(),
        repr(results.series("depth", size=2)),
        results.table("rows").to_csv(),
    )


def test_only_what_is_missing_is_run_and_the_results_are_those_of_one_go(study):
    # Each resumption also checks one kept replication of each of the two scenarios.
    assert [study(replications=count)[1] for count in (2, 2, 5)] == [4, 2, 2 + 6]
    for count in 5, 3:
        resumed, calls = study(replications=count)
        assert calls == 2
        assert everything(resumed) == everything(study(replications=count, journal=None)[0])


def test_swept_values_may_be_reordered_added_and_left_out(study):
    study(sweep={"size": [1, 2], "spare": [0, 7]})
    # A kept scenario costs one check, and a new one two replications.
    for sizes, calls in ([2, 1], 4), ([3, 1, 2], 4 + 2 * 2), ([3], 2), ([1.0, 2, 3], 6):
        results, made = study(sweep={"spare": [7, 0], "size": sizes})
        assert made == calls
        assert [results.estimate("cost", size=n, spare=0).mean for n in sizes] == [
            10 * n + 5 for n in sizes
        ]


def test_a_row_may_be_added_and_is_run_again_if_it_is_edited(study):
    rows = {"small": {"size": 1, "spare": [0]}}
    study(sweep=None, scenarios=rows)
    for size, calls in (4, 1 + 2), (5, 1 + 2), (4, 1 + 1):
        results, made = study(sweep=None, scenarios={"big": {"size": size}} | rows)
        assert (results.estimate("cost", scenario="big").mean, made) == (10 * size + 5, calls)
    with pytest.raises(ValueError, match="'scenarios' differs"):
        study(sweep=None, scenarios={"big": {"size": 4}, "small": {"size": 1, "spare": [1]}})
    with pytest.raises(ValueError, match=r"scenario 'small' was .* and is 'left out'"):
        study(sweep=None, scenarios={"big": {"size": 4}})


@pytest.mark.parametrize("order", [1, -1])
def test_a_journal_passes_between_the_command_and_python(folder, monkeypatch, order):
    folder.write("RATE = 3\ndef rate(): return RATE", "helper.py")
    folder.write("""
        import dataclasses, enum, logging, typing
        from helper import rate
        RATE, log = 2, logging.getLogger(__name__)
        class Pair(typing.NamedTuple):
            a: int
        Kind = enum.Enum("Kind", "A")
        @dataclasses.dataclass
        class Job:
            size: float
        async def main(size: float = 1, more: float = 0):
            log.debug("%s", (Pair(1), Kind.A))
            return Job(size).size * RATE * rate() + more
    """)
    monkeypatch.syspath_prepend(folder.path)

    def from_python():
        model = importlib.import_module("model").main
        options = {"params": {"more": 1}, "sweep": {"size": [1, 2]}, "replications": 2}
        results = sim.experiment(model, **options, workers=1, journal="runs.journal")
        assert results.estimate("value", size=2).mean == 2 * 2 * 3 + 1

    def from_command():
        options = "--set more=1 --sweep size=1,2 --replications 2 --journal runs.journal"
        done = folder.invoke("model.py", *options.split(), "--workers", 1)
        assert done.exit_code == 0, done.output

    try:
        for step in [from_python, from_command][::order]:
            step()
            assert len(Path("runs.journal").read_text().splitlines()) == 1 + 4
    finally:
        for name in "model", "helper":
            sys.modules.pop(name, None)


def test_a_precision_goes_on_from_a_journal_to_the_same_end(study):
    study(replications=7)
    options = {"replications": 4, "precision": {"u": 0.3}}
    assert study(**options)[0].to_csv() == study(**options, journal=None)[0].to_csv()


def stock(*amounts):
    with sqlite3.connect("stock.db") as database:
        database.execute("CREATE TABLE IF NOT EXISTS stock (amount)")
        database.executemany("INSERT INTO stock VALUES (?)", [(each,) for each in amounts])
    database.close()


READERS = {
    "folder": ("len(list(Path().glob('*.day')))", lambda n: Path(f"{n}.day").touch()),
    "database": ("query('SELECT sum(amount) FROM stock')", stock),
    "one scenario's": ("size == 2 and Path('2.day').exists()", lambda n: Path(f"{n}.day").touch()),
}


@pytest.mark.parametrize(("reading", "write"), READERS.values(), ids=READERS)
def test_a_change_in_anything_that_the_model_reads_is_noticed(study, reading, write):
    text = f"""
        import contextlib, sqlite3
        from pathlib import Path
        def query(text):
            with contextlib.closing(sqlite3.connect("stock.db")) as database:
                return database.execute(text).fetchone()[0]
        async def main(size): return {{"found": {reading}}}
    """
    write(1)
    for _ in range(2):
        assert study(text)[0].failures == []
    write(2)
    before = Path("runs.journal").read_bytes()
    with pytest.raises(ValueError, match=r"out of date: .* size=\d now gives another 'found'"):
        study(text)
    assert Path("runs.journal").read_bytes() == before


def test_a_figure_that_differs_in_every_run_neither_spoils_a_journal_nor_hides_a_change(study):
    text = MODEL.replace('"none": None', '"took": time.perf_counter_ns() % 10**12')
    text = text.replace("+ base", '+ os.path.exists("extra")')
    assert study(text)[0].to_csv() == study(text)[0].to_csv()
    Path("extra").touch()
    with pytest.raises(ValueError, match="another 'cost'"):
        study(text)


def test_a_journal_that_can_no_longer_be_checked_is_refused(study):
    study()
    Path("fail").touch()
    with pytest.raises(ValueError, match="now fails: ValueError"):
        study()


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", ["data.txt", "rule.py"])
def test_an_edited_file_is_noticed_even_if_no_run_would_show_it(study, name, workers):
    text = MODEL.replace("+ base", "+ min(base, 5)").replace("data.txt", name)
    Path(name).write_text("5")
    study(text, workers=workers)
    Path(name).write_text("6")
    before = Path("runs.journal").read_bytes()
    with pytest.raises(ValueError, match=f"other data: '{name}' has changed"):
        study(text)
    assert Path("runs.journal").read_bytes() == before
    Path(name).write_text("5")
    assert study(text)[1] == 2


def test_the_files_in_a_stored_journal_are_checked(study):
    shutil.copy(STORED, "runs.journal")
    Path("data.txt").write_text("5\n")
    with pytest.raises(ValueError, match=r"other data: 'data\.txt' has changed"):
        study()


def test_comments_and_the_confidence_may_change(study):
    study()
    assert study("\n    # A note.\n" + MODEL, confidence=0.9)[1] == 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"text": MODEL.replace("RATE = 2", "RATE = 3")}, "'RATE' differs"),
        ({"text": MODEL.replace("size * 10", "size * 11")}, "'cost' differs"),
        ({"text": MODEL.replace("(1, 2)", "(1, 3)")}, "'main' differs"),
        ({"params": {"spare": [3]}}, "'spare' differs"),
        ({"params": {"spare": 3}}, "params was {}, and is {'spare': 3}"),
        ({"sweep": {"size": [1, 2], "spare": [0]}}, r"sweep was \['size'\], and is .*'spare'"),
        ({"sweep": {"size": [1, 2, [3]]}}, r"lacks size=\[3\], and only .* can be added"),
        ({"sweep": {"size": [3]}, "text": MODEL.replace("= 2", "= 3")}, "'RATE' differs"),
        ({"params": {"spare": "x" * 300}}, "params has changed in 'spare'"),
        ({"seed": 1}, "seed was 0, and is 1"),
        ({"warmup": 1}, "warmup was"),
        ({"shuffle": True}, "shuffle was"),
    ],
)
def test_a_journal_of_anything_else_is_refused_and_left_alone(study, change, message):
    study()
    before = Path("runs.journal").read_bytes()
    with pytest.raises(ValueError, match=message):
        study(**change)
    assert Path("runs.journal").read_bytes() == before


@pytest.mark.parametrize("text", ["a,b\n1,2\n", "notes", '{"event": "run"}\n'])
def test_another_file_is_not_taken_for_a_journal(study, text):
    Path("runs.journal").write_text(text)
    with pytest.raises(ValueError, match="is not a journal"):
        study()
    assert Path("runs.journal").read_text() == text


def test_a_line_that_was_cut_short_is_run_again_and_a_damaged_one_is_named(study):
    whole = study()[0].to_csv()
    journal = Path("runs.journal")
    journal.write_bytes(journal.read_bytes()[:-20])
    results, calls = study()
    assert (results.to_csv(), calls) == (whole, 2 + 1)
    journal.write_bytes(journal.read_bytes() + b"{}\n")
    with pytest.raises(ValueError, match="damaged at line 6"):
        study()


def test_failures_are_tried_again(study):
    Path("fail").touch()
    assert len(study()[0].failures) == 4
    Path("fail").unlink()
    assert study()[0].failures == []


def test_a_stored_journal_of_version_1_is_read_and_a_later_version_is_refused(study):
    shutil.copy(STORED, "runs.journal")
    results, calls = study()
    assert calls == 2
    assert results.estimate("cost", size=2).mean == 25
    assert everything(results)[::2] == everything(study(journal=None)[0])[::2]
    assert list(results.table("rows").word) == ["é"] * 4
    Path("runs.journal").write_text(json.dumps({"format": "actorsim-journal", "version": 2}) + "\n")
    with pytest.raises(ValueError, match="needs a later actorsim"):
        study()


@pytest.mark.slow
def test_another_process_resumes_a_model_with_a_generic_class(folder):
    folder.write("""
        import typing
        T = typing.TypeVar("T")
        class Box(typing.Generic[T]): ...
        async def main(): return bool(Box())
    """)
    for _ in range(2):
        done = folder.experiment("model.py", "--workers", 1, "--journal", "runs.journal")
    assert (done.returncode, "has 30 finished" in done.stderr) == (0, True)


def test_after_an_upgrade_only_the_hashes_of_actorsims_own_objects_may_differ(study, monkeypatch):
    text = MODEL.replace("RATE = 2", "RATE = 2; LOW = sim.it.x < 1")
    text = text.replace("None}", "LOW is None}")
    study(text)
    with pytest.raises(ValueError, match="'LOW' differs"):
        study(text.replace("x < 1", "x < 2"))
    monkeypatch.setattr("actorsim.experiments.journal.library_digest", lambda: "later")
    assert study(text)[1] == 2
    with pytest.raises(ValueError, match="'RATE' differs"):
        study(text.replace("RATE = 2", "RATE = 3"))
    assert study(text.replace("x < 1", "x < 2"))[1] == 2
    # With no hashes to go by, the runs themselves show an edit that matters.
    with pytest.raises(ValueError, match="another 'u'"):
        study(text.replace("x < 1", "x < 2").replace("RATE = 2", "RATE = 3"))
