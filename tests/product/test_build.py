"""The build that the tests run is whole, and is the one that was asked for."""

import os
import subprocess
import sys
from importlib.machinery import ExtensionFileLoader
from importlib.util import find_spec
from pathlib import Path

import pytest

import actorsim as sim
import actorsim_clock


@pytest.mark.parametrize("package", [sim, actorsim_clock], ids=lambda package: package.__name__)
def test_every_hot_module_is_compiled_or_none_is(package):
    folder = Path(package.__file__).parent
    names = [
        ".".join(pxd.relative_to(folder.parent).with_suffix("").parts)
        for pxd in folder.rglob("*.pxd")
        if pxd.stem not in ("__init__", "kernel")
    ]
    compiled = {isinstance(find_spec(name).loader, ExtensionFileLoader) for name in names}
    assert compiled == {sim.COMPILED}


def test_the_required_build_runs_here_and_in_subprocesses(tmp_path):
    if os.environ.get("ACTORSIM_REQUIRE_COMPILER"):
        assert sim.COMPILED, "the tests are running as pure Python: see what `make compile` says"
    command = [sys.executable, "-c", "import actorsim; print(actorsim.__file__)"]
    for folder in (Path.cwd(), tmp_path):
        assert subprocess.check_output(command, cwd=folder, text=True).strip() == sim.__file__
