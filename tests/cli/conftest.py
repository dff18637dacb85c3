import csv
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test works in a folder of its own, which loading a model adds to `sys.path`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    # The compiled suite sets this, and a user's script can import what is beside it.
    monkeypatch.delenv("PYTHONSAFEPATH", raising=False)


@pytest.fixture
def write(folder):
    return lambda text, name="model.py": Path(name).write_text(textwrap.dedent(text), "utf-8")


@pytest.fixture
def spawn():
    """Starts the command in a process of its own, which does not outlive the test."""
    started = []

    def spawn(*words, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        command = [sys.executable, "-m", "actorsim", *map(str, words)]
        started.append(subprocess.Popen(command, **pipes | options))
        return started[-1]

    yield spawn
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def rows():
    """Reads the rows that `--out out.csv` wrote."""

    def rows():
        with open("out.csv", encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    return rows
