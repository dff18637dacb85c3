from pathlib import Path

import pytest


@pytest.fixture
def sample():
    """Written by the first release. It must never change."""
    return Path(__file__).with_name("version-1.jsonl")
