"""A type checker catches a modeller's mistakes, and accepts the right forms."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
MODEL = Path(__file__).with_name("typed_model.py")


@pytest.mark.slow
def test_mypy_finds_the_marked_mistakes_and_no_others():
    lines = enumerate(MODEL.read_text(encoding="utf-8").splitlines(), start=1)
    marked = {(n, line.split("# error: ")[1]) for n, line in lines if "# error: " in line}
    # As for an installed package, only the user's own file is reported on.
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", MODEL]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    errors = re.findall(r":(\d+): error: .*\[([\w-]+)\]$", done.stdout, re.MULTILINE)
    found = {(int(n), code) for n, code in errors}
    assert dict(found).keys() == dict(marked).keys(), done.stdout + done.stderr
    assert found >= marked, done.stdout
