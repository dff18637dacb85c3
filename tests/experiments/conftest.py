import csv
import subprocess
import sys
import textwrap

import pytest
from click.testing import CliRunner

from actorsim.cli import main


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    # The compiled suite sets it, and a user's script can import what is beside it.
    monkeypatch.delenv("PYTHONSAFEPATH", raising=False)
    return Folder(tmp_path)


class Folder:
    """Where a test writes a model, and runs commands on it."""

    def __init__(self, path):
        self.path = path

    def write(self, text, name="model.py"):
        (self.path / name).write_text(textwrap.dedent(text), encoding="utf-8")

    def python(self, *words):
        command = [sys.executable, *map(str, words)]
        return subprocess.run(command, cwd=self.path, capture_output=True, encoding="utf-8")

    def experiment(self, *words):
        return self.python("-m", "actorsim", "experiment", *words)

    def invoke(self, *words):
        """As `experiment`, and quicker: the command runs in this process."""
        return CliRunner().invoke(main, ["experiment", *map(str, words)], catch_exceptions=False)

    def rows(self, name="out.csv"):
        with (self.path / name).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))
