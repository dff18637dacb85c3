"""`pace=`: keeping a run in step with the wall clock. Nothing here can change a result."""

from __future__ import annotations

import time

from actorsim.core.base.checks import finite
from actorsim_clock.kernel import warn

# In seconds. A smaller delay is made up for; after a larger one, the run does not race to catch up.
TOLERANCE = 0.25


def check_pace(pace: float | None) -> None:
    if pace is not None and finite(pace, "pace") <= 0:
        raise ValueError(
            f"pace is simulated time per second: it must be above 0, not {pace}. "
            "To run as fast as possible, leave it out."
        )


class Pacer:
    def __init__(self, pace: float) -> None:
        self.pace = pace
        # What the wall clock showed, or should have shown, at t=0.
        self.origin: float | None = None
        self.has_warned = False

    def wait(self, now: float, simulated: float) -> None:
        """Sleep until the clock may move from `now` to `simulated`."""
        wall = time.monotonic()
        if self.origin is None:
            self.origin = wall - now / self.pace
        ahead = 0 if simulated == now else self.origin + simulated / self.pace - wall
        if ahead > 0:
            time.sleep(ahead)
        elif ahead < -TOLERANCE:
            self.origin -= ahead
            if not self.has_warned:
                self.has_warned = True
                warn(
                    f"at t={simulated:.10g} the run is {-ahead:.2g} s behind pace={self.pace:g}, "
                    "and goes on from there. Its results are the same. To keep up, lower the pace."
                )
