import pytest

import actorsim as sim


@pytest.fixture
def foresee():
    """Calls `sim.foresee` from a model that, in its futures, goes on for ever."""

    async def foresee(*args, horizon=10, **settings):
        values = await sim.foresee(*args, horizon=horizon, **settings)
        if sim.foreseeing():
            await sim.sleep(1e9)
        return values

    return foresee
