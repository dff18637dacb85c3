"""Limits on steps: a clock that does not advance, and a rehearsal that does not end."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from actorsim_clock.engine.descriptions import describe_step
from actorsim_clock.errors import EndlessRehearsal, Livelock, listing

if TYPE_CHECKING:
    from actorsim_clock.engine.timeline import Entry

STEPS_PER_INSTANT = 2_000_000
STEPS_PER_TASK = 100
MOST_STEPS = 2**62  # The compiled clock counts in 64 bits.
WATCHED_STEPS = 100


class Progress:
    """Allows `limit` steps in each instant, and watches the last few to name the culprits."""

    def __init__(self, limit: int | None) -> None:
        if limit is not None and not limit >= 1:
            raise ValueError(f"a limit on steps must be 1 or more, not {limit!r}")
        self.grows = limit is None
        self.base = self.limit = STEPS_PER_INSTANT if limit is None else int(min(limit, MOST_STEPS))
        self.per_instant = True
        # The steps that are left before the watched ones, out of the `allowance`.
        self.budget = self.allowance = max(0, self.base - WATCHED_STEPS)
        self.instant: float | None = None
        self.culprits: list[str] = []

    def extend(self, now: float, tasks: int) -> bool:
        """The budget has run out. Add to it once in an instant, and say whether any is left."""
        if self.per_instant and self.instant != now:
            self.instant = now
            self.culprits.clear()
            extra = STEPS_PER_TASK * tasks if self.grows else 0
            self.limit = self.base + extra
            self.budget += extra
        return self.budget >= 0

    def overrun(self, now: float, entry: Entry) -> None:
        self.culprits.append(describe_step(entry))
        if len(self.culprits) > self.base - self.allowance:
            culprits = listing([who for who, _ in Counter(self.culprits).most_common()])
            self.instant = None
            raise self.error(now, culprits)

    def error(self, now: float, culprits: str) -> Exception:
        advice = "Make each loop wait for some time, or raise livelock_limit= if the work is real."
        if "the callback CancelScope." in culprits:
            advice = (
                "An anyio cancel scope keeps cancelling a task that is waiting for time to pass, "
                "and anyio retries without letting it pass. Let the cancellation through, or "
                "shield the clean-up with anyio.CancelScope(shield=True)."
            )
        return Livelock(
            f"the clock is stuck at t={now:.10g} after {self.limit:,} steps. Still running:\n"
            f"{culprits}\n{advice}"
        )


class TotalProgress(Progress):
    """Allows `limit` steps in all."""

    def __init__(self, limit: int) -> None:
        Progress.__init__(self, limit)
        self.per_instant = False

    def error(self, now: float, culprits: str) -> Exception:
        return EndlessRehearsal(
            f"the rehearsal had not ended at t={now:.10g}, after max_steps={self.limit:,}. "
            f"Still running:\n{culprits}\n"
            "Give an endless behaviour a horizon=, or raise max_steps=."
        )
