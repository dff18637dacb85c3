"""An output replaces only its own kind of file, and only once it is whole."""

import gzip
import os
import resource
import shutil
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from matplotlib import image
from matplotlib.figure import Figure
from PIL import Image

import actorsim as sim
from actorsim.viewer import write_page

MODEL = """
import os
import actorsim as sim

async def main(fails=False, moves=False, writes="", size=1):
    print("running Łódź")
    sim.Actor().log.info("λ")
    if moves:
        os.chdir("sub")
    if writes:
        with open(writes, "w") as file:
            file.write("precious")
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
USERS_FILES = [
    MODEL.encode(),
    b"hour,rate\n0,4\n",
    b"scenario,size\nbase,1\n",
    b"replication,seed,state\n0,7,error\n",
    b"replication,seed,wait,error,my note\r\n0,7,1,,good\r\n",
    b'{"format": "depots", "note": "actorsim-log"}',
    b'{"t":0,"seq":0,"event":"arrival"}\n',
    b'{"format":"actorsim-journal","version":1}\n',
    b"<!doctype html>\n<html><head><title>actorsim</title></head>My notes</html>",
    b'<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg"/>',
    b"%PDF-1.5\nA report, with a figure: /Creator (Matplotlib v3.10) actorsim plot",
    gzip.compress(b"hour,rate\n0,4\n"),
    b"\x1f\x8b",
    b"\n",
]


@pytest.fixture(autouse=True)
def model(write):
    write(MODEL)


@pytest.fixture
def actorsim(cli):
    return lambda line: cli(*line.split())


async def brief():
    return {'a "b",\nc': 1}


@pytest.fixture(scope="module")
def results():
    return sim.experiment(brief, replications=2, workers=1)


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


@pytest.mark.parametrize("writer", WRITERS)
def test_a_users_file_is_refused_before_the_run_under_any_name(actorsim, writer):
    Path("data.svg").touch()
    Path("soft.svg").symlink_to("data.svg")
    Path("hard.svg").hardlink_to("data.svg")
    for content in USERS_FILES:
        Path("data.svg").write_bytes(content)
        before = contents()
        for file in "data.svg", "soft.svg", "hard.svg":
            done = actorsim(f"{writer} {file}")
            assert (done.exit_code, done.stdout, contents()) == (2, "", before), content
            assert f"'{file}' exists and is not" in done.stderr
            assert "choose another file to write, or delete this one" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("first", WRITERS)
def test_an_output_replaces_an_empty_file_and_its_own_kind_and_no_other(actorsim, first):
    old = Path("old.svg")
    old.touch()
    assert actorsim(f"{first} old.svg").exit_code == 0
    whole = old.read_bytes()
    for content in whole, gzip.compress(whole), whole[: len(whole) * 3 // 4]:
        for second in WRITERS:
            old.write_bytes(content)
            done = actorsim(f"{second} old.svg --seed 1")
            expected = (0, False) if second == first else (2, True)
            assert (done.exit_code, old.read_bytes() == content) == expected


def test_python_follows_the_same_rule(results):
    log = sim.run(brief, log=True).log
    writers = {
        "run.jsonl": lambda path: sim.run(brief, log=path),
        "run.html": lambda path: write_page(log, path),
        "out.csv": results.to_csv,
        "plot.png": results.plot().savefig,
    }
    for name, writer in writers.items():
        writer(name)
        writer(name)
        Path(name).write_text("precious")
        with pytest.raises(FileExistsError, match=f"{name}' exists and is not"):
            writer(name)
        assert Path(name).read_text() == "precious"


def test_the_log_of_the_first_release_is_replaced(actorsim):
    shutil.copy(Path(__file__).parents[1] / "core" / "log" / "version-1.jsonl", "old")
    assert actorsim("run model.py --log old").exit_code == 0
    assert sim.read_log("old").header["model"] == "main"


@pytest.mark.slow
@pytest.mark.parametrize(
    "ending", ["png", "JPG", "tiff", "webp", "pdf", "svg", "svgz", "eps", "ps"]
)
def test_a_plot_of_any_format_can_be_saved_again(results, ending):
    plot, path = results.plot(), Path(f"plot.{ending}")
    plot.savefig(path, dpi=50)
    plot.savefig(path, dpi=50)
    assert path.stat().st_size


@pytest.mark.slow
def test_an_image_is_replaced_only_if_it_is_our_plot(results):
    plot = results.plot()
    Image.new("L", (4, 4)).save("floor.png")
    Image.new("L", (4, 4)).save("photo.jpg")
    image.imsave("drawn.png", [[0, 1]])
    figures = [f"figure.{ending}" for ending in ("png", "pdf", "svg", "eps")]
    for name in figures:
        Figure().savefig(name, dpi=120)
    for name in "floor.png", "photo.jpg", "drawn.png", *figures:
        with pytest.raises(FileExistsError):
            plot.savefig(name)


def test_a_file_that_appears_during_the_run_is_kept_and_so_are_the_runs(actorsim):
    done = actorsim(f"{EXPERIMENT} --set writes=out.csv --out out.csv")
    assert (done.exit_code, Path("out.csv").read_text()) == (1, "precious")
    assert "has 2 finished runs" in done.stderr and "exists and is not" in done.stderr


def test_the_log_and_the_replay_of_a_failed_run_replace_the_old_ones(actorsim):
    line = "run model.py --log run.jsonl --view run.html"
    actorsim(line)
    before = contents()
    assert actorsim(f"{line} --set fails=yes").exit_code == 1
    assert list(sim.read_log("run.jsonl"))[-1]["outcome"] == "failed"
    assert Path("run.html").read_bytes() != before["run.html"]


def test_two_outputs_cannot_share_a_file(actorsim):
    Path("link").symlink_to("new")
    for line in "run model.py --log new --view link", f"{EXPERIMENT} --out new --journal new":
        assert "is given twice" in actorsim(line).stderr


def test_outputs_stay_where_they_were_named_if_the_model_changes_the_folder(actorsim, tmp_path):
    Path("sub").mkdir()
    done = actorsim("run model.py --set moves=yes --log run.jsonl --view run.html")
    assert done.stdout.endswith("Log: run.jsonl\nReplay: run.html\n")
    assert (tmp_path / "run.html").exists() and not os.listdir(tmp_path / "sub")


@pytest.mark.slow
def test_what_a_worker_prints_fits_any_code_page(spawn):
    line = "experiment model.py --replications 2 --workers 2 --out out.csv"
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    out, _ = spawn(*line.split(), env=environment, encoding=None).communicate()
    assert out.count(b"running \\u0141\xf3d\\u017a") == 2
    assert b"\\u03bb" in out
    assert "λ" in Path("out.csv").read_text(encoding="utf-8")


def test_a_page_never_replaces_its_log(actorsim):
    actorsim("run model.py --log run.html")
    Path("hard").hardlink_to("run.html")
    before = contents()
    assert actorsim("view run.html").exit_code == actorsim("view run.html -o hard").exit_code == 2
    with pytest.raises(FileExistsError, match="is not an actorsim replay"):
        write_page(sim.read_log("run.html"), "hard")
    assert contents() == before


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("file", ["x" * 300 + ".svg", "dangling.svg", "loop.svg"])
def test_a_file_that_cannot_be_written_is_refused_before_the_run(actorsim, writer, file):
    Path("dangling.svg").symlink_to("nowhere/file")
    Path("loop.svg").symlink_to("loop.svg")
    done = actorsim(f"{writer} {file}")
    assert (done.exit_code, done.stdout, "cannot be written" in done.stderr) == (2, "", True)


@pytest.mark.slow
@pytest.mark.parametrize("writer", WRITERS)
def test_an_old_output_is_replaced_through_its_link_with_its_permissions(actorsim, writer):
    actorsim(f"{writer} old.svg")
    Path("link.svg").symlink_to("old.svg")
    Path("old.svg").chmod(0o640)
    before = contents()
    assert actorsim(f"{writer} link.svg --seed 1").exit_code == 0
    assert contents().keys() == before.keys()
    assert Path("old.svg").read_bytes() not in (b"", before["old.svg"])
    assert Path("old.svg").stat().st_mode & 0o777 == 0o640


@pytest.mark.slow
@pytest.mark.parametrize(("writer", "room"), list(zip(WRITERS, (30, 9000, 50, 9000), strict=True)))
def test_a_write_that_fails_leaves_the_old_file_whole(actorsim, writer, room):
    actorsim(f"{writer} old.svg")
    before = contents()
    with disk_full_after(room):
        done = actorsim(f"{writer} old.svg --seed 1")
    assert (done.exit_code, contents()) == (1, before)
    assert "File too large: 'old.svg'" in done.stderr.replace(f"{Path.cwd()}/", "")


@pytest.mark.slow
def test_rows_can_go_down_a_pipe(spawn):
    assert "replication,seed" in spawn(*EXPERIMENT.split(), "--out", "/dev/stdout").communicate()[0]


def test_a_device_and_a_named_pipe_are_written_without_being_read(actorsim):
    for writer in WRITERS[:3]:
        assert actorsim(f"{writer} {os.devnull}").exit_code == 0
    os.mkfifo("pipe")
    received = []
    reader = threading.Thread(
        target=lambda: received.append(Path("pipe").read_bytes()), daemon=True
    )
    reader.start()
    assert actorsim("run model.py --log pipe").exit_code == 0
    reader.join()
    assert b'"event":"finish"' in received[0]


def test_a_replay_cannot_be_made_from_a_log_that_is_not_kept(actorsim):
    done = actorsim(f"run model.py --log {os.devnull} --view run.html")
    assert (done.exit_code, done.stdout, "name a file" in done.stderr) == (2, "", True)


@pytest.mark.slow
@pytest.mark.parametrize(
    "words",
    [
        "run model.py --view kept.html",
        "experiment model.py --replications 2 --workers 1 --out rows.csv --plot kept.svg",
    ],
)
def test_a_closed_pipe_loses_no_file(words, write, spawn):
    write("async def main(): return {'x': 1}")
    process = spawn(*words.split())
    process.stdout.close()
    process.wait()
    assert Path(words.split()[-1]).stat().st_size
