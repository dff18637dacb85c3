"""The part of a log that a page shows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator

from actorsim.core import Log, LogError, Record, engine_event

OPENERS = {"start", "line", "wait"}
# For each event that ends something, the field that names the record which began it.
CLOSERS = {
    "end": "start",
    "line_end": "start",
    "grant": "wait",
    "withdraw": "wait",
    "release": "grant",
}
# Events of which only the latest matters: for each actor, or each actor and name.
LATEST = {"create", "motion", "state", "attribute", "measure"}
ABOUT_THE_RUN = {"places", "finish"}


class Situation:
    """The records that still matter at some moment: who exists, where, and doing what."""

    def __init__(self) -> None:
        self.by_actor: dict[str | None, dict[Hashable, Record]] = defaultdict(dict)
        self.resources: dict[Hashable, Record] = {}

    def update(self, record: Record) -> None:
        event, actor = engine_event(record), record.get("actor")
        if event is None:
            return
        own = self.by_actor[actor]
        if event in CLOSERS:
            own.pop(record.get(CLOSERS[event]), None)
        if event in OPENERS or (event == "grant" and record.get("action") == "hold"):
            own[record["seq"]] = record
        elif event in LATEST:
            own[event, record.get("name")] = record
        # A state ends with the behaviour whose start led to it, or else with the actor's last one.
        if event == "state" and own.get(record.get("cause"), record)["event"] == "start":
            own["first state"] = record
        elif event == "end" and (
            ("first state" in own and own["first state"]["cause"] == record.get("start"))
            or not any(other["event"] == "start" for other in own.values())
        ):
            own.pop("first state", None)
            own.pop(("state", None), None)
        if "resource" in record:
            self.resources[record["resource"]] = record
        if event == "stop" or not own:
            del self.by_actor[actor]

    def records(self) -> list[Record]:
        groups = [*self.by_actor.values(), self.resources]
        by_seq = {record["seq"]: record for group in groups for record in group.values()}
        return [by_seq[seq] for seq in sorted(by_seq)]


def excerpt(log: Log, actors: Collection[str], since: float, until: float) -> Iterator[Record]:
    """The records asked for, after those earlier ones without which they would mislead."""
    situation: Situation | None = Situation()
    now = 0.0
    for record in log:
        now = record["t"]
        is_wanted = not actors or record.get("actor") in actors
        if now < since:
            if is_wanted and situation is not None:
                situation.update(record)
            continue
        if situation is not None:
            yield from situation.records()
            situation = None
        if (is_wanted and now <= until) or engine_event(record) in ABOUT_THE_RUN:
            yield record
    if since > now:
        raise LogError(f"the log ends at t={now:.10g}, so it has nothing since t={since:.10g}")
