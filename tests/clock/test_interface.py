"""The clock's boundary: what it declares, and what it needs of other libraries."""

import ast
import asyncio
import inspect
import re
import subprocess
import sys
from pathlib import Path

import _pytest
import anyio
import pytest
import pytest_asyncio

from actorsim_clock import kernel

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


@pytest.mark.slow
def test_mypy_refuses_an_upper_layer_the_clocks_insides(tmp_path):
    lines = ["clock.now = 3", "clock.cause = 3", "clock.halted", "clock.timeline", "clock.now + 1"]
    header = "from actorsim_clock.kernel import running\nclock = running('')\n"
    (tmp_path / "layer.py").write_text(header + "\n".join(lines))
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", str(tmp_path / "layer.py")]
    report = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert [line.split(":")[1] for line in report.splitlines() if "error:" in line] == [*"3456"]


def test_the_engine_knows_nothing_of_the_folders_beside_it():
    """import-linter does not see what is imported for its type alone, or in a .pxd."""
    text = " ".join(path.read_text() for path in (CLOCK / "engine").glob("*.p[yx]*"))
    assert set(re.findall(r"from actorsim_clock\.?(\w*)", text)) == {"engine", "errors"}


def private_names(*modules):
    """All that their source defines or uses, whether as a global or as an attribute."""
    files = [file for module in modules for file in Path(module.__file__).parent.rglob("*.py")]
    text = " ".join(file.read_text(encoding="utf-8") for file in files)
    return set(re.findall(r"\b_[a-z]\w*[a-z]\b", text))


def test_the_only_private_names_used_are_those_of_asyncios_tasks_and_one_fixture():
    theirs = private_names(asyncio, anyio, pytest_asyncio, _pytest) | {"_function_scoped_runner"}
    used, defined = set(), set()
    for folder in "actorsim", "scripts", "clock":
        for path in (ROOT / folder).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                text = getattr(node, "attr", None) or getattr(node, "module", None)
                text = text or (node.value if isinstance(node, ast.Constant) else "")
                words = set(text.split(".")) if isinstance(text, str) else set()
                used |= {(path.parent.name == "foreign", word) for word in words & theirs}
                if isinstance(getattr(node, "ctx", None), ast.Store):
                    defined.add(getattr(node, "attr", None) or getattr(node, "id", None))
                defined.add(getattr(node, "name", None))
    documented = {"_asdict", "_replace", "_getframe", "_current_frames", "_exit"}
    assert {word for is_foreign, word in used if not is_foreign} - defined - documented == set()
    assert {word for is_foreign, word in used if is_foreign} - set(dir(asyncio.Task)) <= {
        *dir(asyncio.tasks), *dir(asyncio.events), "_function_scoped_runner",
        "_swap_current_task", "_current_tasks",
    }  # fmt: skip


WITHOUT_A_NAME = """
import asyncio
for module in asyncio, asyncio.tasks:
    vars(module).pop({name!r}, None)
import actorsim_clock as sim
from actorsim_clock import kernel
print("imported")
with sim.VirtualLoop() as clock:
    sim.spawn(sim.sleep, 1), sim.spawn(sim.sleep, 2), clock.loop.call_later(3, int)
    kernel.advance(clock)
    print("ran to", sim.now())
    asyncio.create_task(sim.sleep(0))
"""


@pytest.mark.parametrize(
    ("name", "printed", "is_refused"),
    [
        ("_set_running_loop", "imported\n", True),
        ("_register_task", "imported\nran to 3.0\n", True),
        ("_swap_current_task", "imported\nran to 3.0\n", False),
    ],
)
def test_a_name_that_python_has_moved_stops_only_what_needs_it(name, printed, is_refused):
    command = [sys.executable, "-c", WITHOUT_A_NAME.format(name=name)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.stdout, bool(done.returncode)) == (printed, is_refused)
    assert (f"UnsupportedVersion: actorsim relies on asyncio.{name}" in done.stderr) == is_refused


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
