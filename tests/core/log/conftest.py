import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from actorsim.cli import main

HEADER = {"format": "actorsim-log", "version": 1, "model": "main", "seed": 0, "params": {}}


@pytest.fixture
def sample():
    """Written by the first release. It must never change."""
    return Path(__file__).with_name("version-1.jsonl")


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
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
