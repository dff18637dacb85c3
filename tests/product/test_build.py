"""The build that the tests run is whole, is the one that was asked for, and is pinned."""

import os
import subprocess
import sys
import tomllib
from importlib.machinery import ExtensionFileLoader
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import actorsim as sim
import actorsim_clock
import actorsim_scripts


@pytest.mark.parametrize(
    "package", [sim, actorsim_clock, actorsim_scripts], ids=lambda package: package.__name__
)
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


def test_every_requirement_is_pinned_within_its_bounds():
    root = Path(__file__).parents[2]
    settings = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))
    groups = settings["project"]["optional-dependencies"] | settings["dependency-groups"]
    wanted = [settings["build-system"]["requires"], settings["project"]["dependencies"]]
    pins = [Requirement(line) for line in (root / "constraints.txt").read_text().splitlines()[1:]]
    for requirement in map(Requirement, chain(*wanted, *groups.values())):
        own = [pin for pin in pins if pin.name == canonicalize_name(requirement.name)]
        versions = [exact.version for pin in own for exact in pin.specifier]
        assert versions and all(map(requirement.specifier.contains, versions)), "run `make pins`"
