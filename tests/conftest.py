import json
import signal

import pytest
from click.testing import CliRunner

from actorsim.cli import main

HEADER = {"format": "actorsim-log", "version": 1, "model": "main", "seed": 0, "params": {}}


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_is_heard():
    """A background job starts with Ctrl-C ignored, and would pass that on to its children."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "installed" in item.fixturenames:
            item.add_marker("browser")


@pytest.fixture
def write_log(tmp_path):
    """Writes records, numbered in order and at t=0 unless they say otherwise, and a `finish`."""

    def write(*records, name="run.jsonl", **header):
        end = {"t": records[-1].get("t", 0) if records else 0, "event": "finish"}
        lines = [{"t": 0, "seq": seq} | record for seq, record in enumerate([*records, end])]
        path = tmp_path / name
        path.write_text("".join(json.dumps(line) + "\n" for line in [HEADER | header, *lines]))
        return path

    return write


@pytest.fixture
def cli():
    """Runs the command in this process."""
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
