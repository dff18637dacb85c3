"""No output destroys an input or, by failing, the output before it."""

import os
import py_compile
import resource
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from click.testing import CliRunner

import actorsim as sim
from actorsim.cli import main
from actorsim.viewer import write_page

MODEL = """
import sqlite3
from pathlib import Path
import actorsim as sim

Path("loaded.svg").read_text()

async def main(data: list[Path] = [], table="default.svg", reads="", fails=False, lines=1):
    print("running Łódź")
    for _ in range(lines):
        sim.Actor().log.info("λ")
    if reads == "file":
        assert Path("data.svg").read_text() == "precious"
    elif reads == "module":
        __import__("late_module")
    elif reads == "database":
        sqlite3.connect("data.db").close()
    assert not fails
    return {"λ": 1}
"""
EXPERIMENT = "experiment model.py --replications 2 --workers 1"
WRITERS = [
    "run model.py --log",
    "run model.py --view",
    f"{EXPERIMENT} --out",
    f"{EXPERIMENT} --plot",
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("model.py").write_text(MODEL, encoding="utf-8")
    for name in ("data.svg", "loaded.svg", "default.svg", "old.svg"):
        Path(name).write_text("precious")
    yield
    sys.modules.pop("late_module", None)


def actorsim(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def in_a_process(line, **environment):
    command = [sys.executable, "-m", "actorsim", *line.split()]
    return subprocess.run(command, capture_output=True, env=os.environ | environment)


def contents():
    return {path.name: path.is_file() and path.read_bytes() for path in Path().iterdir()}


@contextmanager
def disk_full_after(size):
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@pytest.mark.slow
@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize(
    "file", ["data.svg", "sub/../data.svg", "soft.svg", "hard.svg", "loaded.svg", "default.svg"]
)
def test_a_known_input_is_refused_before_the_run(writer, file):
    Path("sub").mkdir()
    Path("soft.svg").symlink_to("data.svg")
    Path("hard.svg").hardlink_to("data.svg")
    before = contents()
    done = actorsim(f"{writer} {file} --set data=other,data.svg")
    assert (done.exit_code, done.stdout, contents()) == (2, "", before)
    assert "is an input of the model" in done.stderr


def test_a_swept_file_is_an_input():
    assert actorsim(f"{EXPERIMENT} --sweep table=a,data.svg --out data.svg").exit_code == 2
    assert Path("data.svg").read_text() == "precious"


@pytest.mark.slow
@pytest.mark.parametrize("writer", WRITERS)
def test_a_file_that_the_run_opens_is_kept_and_so_is_the_output(writer):
    Path("data-1.svg").write_text("taken")
    before = contents()
    done = actorsim(f"{writer} data.svg --set reads=file")
    after = contents()
    assert (done.exit_code, "goes to 'data-2.svg'" in done.stderr) == (2, True)
    assert after.pop("data-2.svg")
    assert after == before


def test_a_failed_run_keeps_its_input_too():
    assert actorsim("run model.py --log data.svg --set reads=file --set fails=yes").exit_code == 1
    assert Path("data.svg").read_text() == "precious"
    assert list(sim.read_log("data-1.svg"))[-1]["outcome"] == "failed"


def test_a_late_import_from_bytecode_and_a_database_are_inputs():
    Path("late_module.py").write_text("X = 1")
    py_compile.compile("late_module.py")
    with closing(sqlite3.connect("data.db")) as database:
        database.execute("create table t (x)")
    before = contents()
    assert actorsim("run model.py --log late_module.py --set reads=module").exit_code == 2
    assert actorsim("run model.py --log data.db --set reads=database").exit_code == 2
    assert before.items() <= contents().items()


@pytest.mark.slow
def test_what_a_worker_opens_is_an_input_and_what_it_prints_fits_any_code_page():
    line = "experiment model.py --replications 2 --workers 2 --set reads=file --out data.svg"
    done = in_a_process(line, PYTHONIOENCODING="cp1252")
    assert (done.returncode, Path("data.svg").read_text()) == (2, "precious")
    assert done.stdout.count(b"running \\u0141\xf3d\\u017a") == 2
    assert b"\\u03bb" in done.stdout
    assert "λ" in Path("data-1.svg").read_text(encoding="utf-8")


def test_a_page_never_replaces_its_log():
    actorsim("run model.py --log run.html")
    Path("hard").hardlink_to("run.html")
    before = contents()
    assert actorsim("view run.html").exit_code == actorsim("view run.html -o hard").exit_code == 2
    with pytest.raises(ValueError, match="is the log itself"):
        write_page(sim.read_log("run.html"), "hard")
    assert contents() == before


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("file", ["x" * 300 + ".svg", "dangling.svg", "loop.svg"])
def test_a_file_that_cannot_be_written_is_refused_before_the_run(writer, file):
    Path("dangling.svg").symlink_to("nowhere/file")
    Path("loop.svg").symlink_to("loop.svg")
    done = actorsim(f"{writer} {file}")
    assert (done.exit_code, done.stdout, "cannot be written" in done.stderr) == (2, "", True)


@pytest.mark.slow
@pytest.mark.parametrize("writer", WRITERS)
def test_an_old_output_is_replaced_through_its_link_with_its_permissions(writer):
    Path("link.svg").symlink_to("old.svg")
    Path("old.svg").chmod(0o640)
    before = contents()
    assert actorsim(f"{writer} link.svg").exit_code == 0
    assert contents().keys() == before.keys()
    assert Path("old.svg").read_bytes() not in (b"", b"precious")
    assert Path("old.svg").stat().st_mode & 0o777 == 0o640


@pytest.mark.slow
@pytest.mark.parametrize(("writer", "room"), list(zip(WRITERS, (30, 9000, 50, 9000), strict=True)))
def test_a_write_that_fails_leaves_the_old_file_whole(writer, room):
    actorsim(f"{writer} old.svg")
    before = contents()
    with disk_full_after(room):
        done = actorsim(f"{writer} old.svg --seed 1")
    assert (done.exit_code, contents()) == (1, before)
    assert "File too large: 'old.svg'" in done.stderr.replace(f"{Path.cwd()}/", "")


@pytest.mark.slow
def test_rows_can_go_down_a_pipe():
    assert b"replication,seed" in in_a_process(f"{EXPERIMENT} --out /dev/stdout").stdout
