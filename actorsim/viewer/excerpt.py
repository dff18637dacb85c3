"""The part of a log that a page shows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator

from actorsim.core import Log, LogError, Record, engine_event, records

OPENERS = {"start", "line", "wait", "chase", "watch", "go", "connect"}
# For each event that ends something, the field that names the record which began it.
CLOSERS = {
    "end": "start",
    "line_end": "start",
    "grant": "wait",
    "withdraw": "wait",
    "release": "grant",
    "chase_end": "start",
    "watch_end": "watch",
    "go_end": "go",
    "disconnect": "connection",
}
# Events of which only the latest matters: for each actor, and each value of these fields.
LATEST = {
    **dict.fromkeys(("create", "motion", "state", "sample", "space", "host"), ()),
    **dict.fromkeys(("attach", "crash", "held_up"), ()),
    "attribute": ("name",),
    "measure": ("name",),
    "map": ("map",),
    "lane": ("map", "points"),
    "enter": ("actor",),
    "listen": ("protocol", "port"),
    "stall": ("connection",),
}
# For each event that undoes one of those, which one.
UNDOERS = {
    "detach": "attach",
    "restart": "crash",
    "go_end": "held_up",
    "exit": "enter",
    "unlisten": "listen",
    "resume": "stall",
    "disconnect": "stall",
}
ABOUT_THE_WORLD = {"space", "map", "lane"}
# The stage's map may be logged only as the run ends.
ABOUT_THE_RUN = {"map", "places", "finish"}


class Situation:
    """The records that still matter at some moment: who exists, where, and doing what."""

    def __init__(self) -> None:
        self.by_owner: dict[Hashable, dict[Hashable, Record]] = defaultdict(dict)
        self.shared: dict[Hashable, Record] = {}

    def update(self, record: Record) -> None:
        event, actor = engine_event(record), record.get("actor")
        if event is None:
            return
        # Who is in a watch matters only while the watch lasts.
        owner = record["watch"] if event in ("enter", "exit") else actor
        own = self.by_owner[owner]
        if event in CLOSERS:
            own.pop(record.get(CLOSERS[event]), None)
        if event in UNDOERS:
            own.pop(subject(UNDOERS[event], record), None)
        if event in OPENERS or (event == "grant" and record.get("action") == "hold"):
            own[record["seq"]] = record
        elif event in LATEST:
            (self.shared if event in ABOUT_THE_WORLD else own)[subject(event, record)] = record
        # A state ends with the behaviour whose start led to it, or else with the actor's last one.
        if event == "state" and own.get(record.get("cause"), record)["event"] == "start":
            own["first state"] = record
        elif event == "end" and (
            ("first state" in own and own["first state"]["cause"] == record.get("start"))
            or not any(other["event"] == "start" for other in own.values())
        ):
            own.pop("first state", None)
            own.pop(subject("state", record), None)
        if "resource" in record:
            self.shared[record["resource"], "capacity" in record] = record
        if event == "stop" or not own:
            del self.by_owner[owner]
        if event == "watch_end":
            self.by_owner.pop(record["watch"], None)

    def records(self) -> list[Record]:
        groups = [*self.by_owner.values(), self.shared]
        kept = {id(record): record for group in groups for record in group.values()}
        return sorted(kept.values(), key=place_in_log)


def place_in_log(record: Record) -> tuple[int, bool, float]:
    """A record that uses up no number comes before the one whose number it has."""
    return record["seq"], record["event"] not in records.ASIDES, record["t"]


def subject(event: str, record: Record) -> Hashable:
    """What a record tells of, such that a later record of the same takes its place."""
    return event, *(str(record.get(field)) for field in LATEST[event])


def excerpt(log: Log, actors: Collection[str], since: float, until: float) -> Iterator[Record]:
    """The records asked for, after those earlier ones without which they would mislead."""
    situation: Situation | None = Situation()
    now = 0.0
    for record in log:
        now = record["t"]
        event = engine_event(record)
        is_wanted = not actors or record.get("actor") in actors or event in ABOUT_THE_WORLD
        if now < since:
            if is_wanted and situation is not None:
                situation.update(record)
            continue
        if situation is not None:
            yield from situation.records()
            situation = None
        if (is_wanted and now <= until) or event in ABOUT_THE_RUN:
            yield record
    if since > now:
        raise LogError(f"the log ends at t={now:.10g}, so it has nothing since t={since:.10g}")
