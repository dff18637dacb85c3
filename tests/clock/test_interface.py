"""The clock's boundary: what it declares, and what it needs of other libraries."""

import ast
import asyncio
import inspect
import subprocess
import sys
from pathlib import Path

import anyio
import pytest

import actorsim_clock as sim
from actorsim_clock import kernel
from actorsim_clock.foreign import UnsupportedVersion

ROOT = Path(__file__).parents[2]
CLOCK = ROOT / "clock" / "actorsim_clock"
DECLARED = ast.parse((CLOCK / "kernel.pyi").read_text()).body


def name_of(node):
    return getattr(node, "name", None) or getattr(getattr(node, "target", None), "id", None)


def parameters(node):
    return [one.arg for one in [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]]


def test_the_kernel_has_exactly_what_its_stub_declares():
    declared = {name_of(node) for node in DECLARED} - {None} | {"Observer"}
    assert declared == {name for name in vars(kernel) if not name.startswith("_")}


@pytest.mark.parametrize("node", [node for node in DECLARED if name_of(node)], ids=name_of)
def test_each_declaration_matches_the_code(node):
    real = getattr(kernel, name_of(node))
    if real is kernel.VirtualLoop:
        real = real()
    members = node.body if isinstance(node, ast.ClassDef) else [node]
    for member in filter(name_of, members):
        found = real if member is node else getattr(real, name_of(member))
        if isinstance(member, ast.FunctionDef) and inspect.isfunction(
            found := getattr(found, "__func__", found)
        ):
            named = inspect.signature(found).parameters.values()
            assert [p.name for p in named if p.kind != p.VAR_POSITIONAL] == parameters(member)


def test_mypy_refuses_an_upper_layer_the_clocks_insides(tmp_path):
    lines = ["clock.now = 3", "clock.cause = 3", "clock.halted", "clock.timeline", "clock.now + 1"]
    header = "from actorsim_clock.kernel import running\nclock = running('')\n"
    (tmp_path / "layer.py").write_text(header + "\n".join(lines))
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", str(tmp_path / "layer.py")]
    report = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert [line.split(":")[1] for line in report.splitlines() if "error:" in line] == [*"3456"]


def test_no_private_name_of_another_library_is_used_outside_one_folder():
    import pytest_asyncio.plugin

    theirs = {*dir(asyncio), *dir(asyncio.tasks), *dir(asyncio.Task), *dir(pytest_asyncio.plugin)}
    # We have a `_state`, a `_log` and so on of our own.
    ours = {"_state", "_loop", "_log", "_exception", "_result"}
    private = {name for name in theirs if name.startswith("_") and not name.endswith("__")} - ours
    for folder in "actorsim", "scripts", "clock":
        for path in (ROOT / folder).rglob("*.py"):
            nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
            used = {getattr(node, "attr", None) or getattr(node, "value", "") for node in nodes}
            assert path.parent.name == "foreign" or not private & used, path


@pytest.mark.parametrize("name", ["_enter_task", "_leave_task", "_register_task"])
def test_a_python_that_has_moved_a_name_is_refused_on_import(name):
    program = f"import asyncio; del asyncio.{name}; import actorsim_clock"
    error = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert f"UnsupportedVersion: actorsim relies on asyncio.{name}" in error


def test_so_is_an_anyio_that_has(run, monkeypatch):
    run(lambda: anyio.sleep(1))
    monkeypatch.setattr(sys.modules["anyio._backends._asyncio"], "CancelScope", object)
    with pytest.raises(UnsupportedVersion, match="use an earlier anyio"):
        run(lambda: sim.sleep(1))


async def test_an_override_of_fire_is_honoured_in_both_builds():
    class Counted(kernel.Wait):
        firings = 0

        def begin(self):
            self.clock.schedule_at(1, self)

        def fire(self):
            self.firings += 1
            super().fire()

    wait = Counted(kernel.running("a test"))
    await wait.wait()
    assert wait.firings == 1
