import pytest

import actorsim as sim


@pytest.fixture
def measures():
    """Run a text, and give its metrics."""
    return lambda text, **options: sim.run(sim.parse_slam(text), **options).metrics


@pytest.fixture
def faults():
    """The faults of a text that must be refused."""

    def faults(text):
        with pytest.raises(sim.SlamError) as caught:
            sim.parse_slam(text)
        return caught.value.faults

    return faults
