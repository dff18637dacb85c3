"""actorsim beside other things: a user's own files, a notebook, and libraries that are absent."""

import html
import subprocess
import sys

import pytest

import actorsim as sim

MODEL = """
import actorsim as sim

async def main():
    await sim.sleep(3)
    return {"end": sim.now()}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    # The compiled suite sets it, and a user's script can import what is beside it.
    monkeypatch.delenv("PYTHONSAFEPATH", raising=False)
    return tmp_path


def python(*words):
    return subprocess.check_output([sys.executable, *words], encoding="utf-8")


def test_importing_actorsim_loads_no_heavy_library():
    loaded = set(python("-c", "import actorsim, sys; print(*sys.modules)").split())
    assert "actorsim_clock" in loaded
    assert not loaded & {"anyio", "click", "lark", "numpy", "rich", "scipy", "structlog"}
    assert not loaded & {"difflib", "shutil", "tempfile", "actorsim.core.layers.effects"}


@pytest.mark.parametrize("command", [[], ["-m", "actorsim", "run"]], ids=["python", "actorsim"])
def test_a_users_own_clock_and_scripts_modules_do_no_harm(folder, command):
    (folder / "clock.py").write_text("HOUR = 60")
    (folder / "scripts").mkdir()
    (folder / "scripts" / "__init__.py").write_text("BREAK = 'Wait 15'")
    (folder / "model.py").write_text("""
import actorsim as sim, clock, scripts

async def main():
    await sim.sleep(clock.HOUR)
    await sim.Actor().start(sim.Script([scripts.BREAK]).run)
    print("back at", sim.now())

if __name__ == "__main__":
    sim.run(main)
""")
    assert "back at 75.0" in python(*command, "model.py")


@pytest.mark.slow
def test_a_model_runs_in_a_notebook_and_a_logged_run_is_replayed_there(folder):
    import nbclient
    from nbformat import v4

    cells = [
        MODEL + "import asyncio; kernel_loop = asyncio.get_running_loop()",
        "sim.run(main)",
        "sim.run(main, log=True)",
        "await asyncio.sleep(0); asyncio.get_running_loop() is kernel_loop",
    ]
    notebook = v4.new_notebook(cells=[v4.new_code_cell(cell) for cell in cells])
    nbclient.execute(notebook, cwd=str(folder), timeout=100)
    plain, logged, after = (cell.outputs[-1].data for cell in notebook.cells[1:])
    assert "value={'end': 3.0}" in plain["text/plain"]
    assert "text/html" not in plain
    assert logged["text/html"].startswith("<iframe")
    assert "<canvas" in html.unescape(logged["text/html"])
    assert after["text/plain"] == "True"


async def brief():
    return {"end": sim.now()}


def hide(package, monkeypatch):
    for name in [package, *(name for name in sys.modules if name.startswith(f"{package}."))]:
        monkeypatch.setitem(sys.modules, name, None)


@pytest.mark.parametrize(
    ("package", "extra", "use"),
    [
        ("pandas", "frames", lambda: sim.run(brief, log=True).log.to_pandas()),
        ("pandas", "frames", lambda: sim.experiment(brief, workers=1).to_pandas()),
        ("matplotlib", "plot", lambda: sim.experiment(brief, workers=1).plot()),
        ("matplotlib", "plot", lambda: sim.run(brief).plot()),
    ],
    ids=["log", "results", "plot", "run"],
)
def test_a_missing_extra_names_what_to_install(monkeypatch, package, extra, use):
    hide(package, monkeypatch)
    with pytest.raises(ModuleNotFoundError, match=rf"needs {package}.*pip install .*\[{extra}\]"):
        use()


FIRST_USES = """
import actorsim as sim

async def fetch(actor):
    return await sim.Store(items=[7]).get()

async def main():
    rehearsed = sim.Actor().rehearse(fetch).value
    await sim.until(lambda: sim.Earth is not None and sim.now() >= 2)
    return rehearsed, sim.now()

print(sim.run(main, seed=1).value)
"""


def test_a_part_that_loads_on_first_use_may_do_so_in_a_rehearsal_or_a_condition():
    assert python("-c", FIRST_USES).strip() == "(7, 2.0)"
