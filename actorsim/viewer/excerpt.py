"""Cutting a log down to some actors or times, keeping the earlier records that explain them."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator
from contextlib import suppress
from itertools import islice

from actorsim.core import Log, LogError, Record, engine_event, records

# Events that begin something which lasts.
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
    **dict.fromkeys(("attach", "crash", "held_up", "booked"), ()),
    "attribute": ("name",),
    "measure": ("name",),
    "map": ("map",),
    "lane": ("map", "points"),
    "lift": ("map", "traffic", "lift"),
    "layer": ("layer",),
    "walls": ("seq",),
    "enter": ("actor",),
    "accept": (),
    "listen": ("protocol", "port"),
    "stall": ("connection",),
}
# For each event that cancels an event of `LATEST`, the event that it cancels.
UNDOERS = {
    "detach": "attach",
    "restart": "crash",
    "go_end": "held_up",
    "exit": "enter",
    "unlisten": "listen",
    "resume": "stall",
    "disconnect": "stall",
}
# Events that matter only while their watch or connection lasts, and the field that names that.
BELONGS_TO = {"enter": "watch", "exit": "watch", "accept": "connection"}
# Events that belong to no actor.
ABOUT_THE_WORLD = {"space", "map", "lane", "lift", "layer", "cells", "walls"}
# Events that are kept whatever their time. The stage's map may be logged only as the run ends.
ABOUT_THE_RUN = {"map", "places", "finish"}
# How far back a part of a run explains a failure, and how many failures it explains.
CAUSES_KEPT, FAILURES_EXPLAINED = 200, 20
# The events whose values are coloured, with the field that has the value; and how many colours.
CATEGORY_FIELDS, COLOURS = {"attribute": "value", "state": "state"}, 10

# The first values of each text attribute, by its name. Those of states are under None.
Categories = dict[str | None, list[str | bool]]


class Situation:
    """The records still in force at a moment: which actors exist, where, and doing what."""

    def __init__(self) -> None:
        self.by_owner: dict[Hashable, dict[Hashable, Record]] = defaultdict(dict)
        self.shared: dict[Hashable, Record] = {}
        # For each cell of each layer, the record that last set it.
        self.cells: dict[str, list[Record]] = {}

    def update(self, record: Record) -> None:
        if (event := engine_event(record)) is None:
            return
        owner = record.get(BELONGS_TO.get(event, "actor"))
        own = self.by_owner[owner]
        if event == "line_end" and record["outcome"] == "failed":
            # The line's error is logged later, and refers to the line only by its record's number.
            own["failure", record["start"]] = record
        elif event == "line_error":
            own.pop(("failure", record["start"]), None)
            own.pop(record["start"], None)
        elif event in CLOSERS:
            began = record.get(CLOSERS[event])
            # A server's end of a connection may close before the client's, which began it.
            if own.pop(began, None) or event == "watch_end":
                self.by_owner.pop(began, None)
        if event in UNDOERS:
            own.pop(subject(UNDOERS[event], record), None)
        if event in OPENERS or (event == "grant" and record.get("action") == "hold"):
            own[record["seq"]] = record
        elif event in ("attribute", "state"):
            self.assign(own, subject(event, record), record)
        elif event in LATEST:
            (self.shared if event in ABOUT_THE_WORLD else own)[subject(event, record)] = record
        if event in ("layer", "cells"):
            self.paint(record)
        elif event == "motion" and ("path" in record or "velocity" in record):
            # The cone of an actor that stands still points the way that it last went.
            own["heading"] = record
        # A state ends with the behaviour whose start led to it, or else with the actor's last one.
        if event == "state" and own.get(record.get("cause"), record)["event"] == "start":
            own["first state"] = record
        elif event == "end" and (
            ("first state" in own and own["first state"]["cause"] == record.get("start"))
            or not any(other["event"] == "start" for other in own.values())
        ):
            own.pop("first state", None)
            own.pop("state before", None)
            own.pop(subject("state", record), None)
        if "resource" in record:
            self.shared[record["resource"], "capacity" in record] = record
        if event == "stop" or not own:
            del self.by_owner[owner]

    def assign(self, own: dict[Hashable, Record], key: Hashable, record: Record) -> None:
        """Keep the record at which the value began, and not one that only repeats the value."""
        earlier = own.get(key)
        if earlier is None or "rate" in record or value_in(earlier) != value_in(record):
            own[key] = record
            if earlier is not None and record["event"] == "state":
                # Otherwise a return to the first state would look like one unbroken stay.
                own["state before"] = earlier

    def paint(self, record: Record) -> None:
        if "shape" in record:
            self.cells[record["layer"]] = [record] * math.prod(record["shape"])
        cells, runs, end = self.cells[record["layer"]], record.get("runs", []), 0
        for skip, count in zip(runs[::3], runs[1::3], strict=True):
            end += skip + count
            cells[end - count : end] = [record] * count

    def records(self) -> list[Record]:
        groups = [group.values() for group in (*self.by_owner.values(), self.shared)]
        kept = {id(record): record for group in (*groups, *self.cells.values()) for record in group}
        return sorted(kept.values(), key=place_in_log)


def value_in(record: Record) -> str:
    return repr([record.get(field) for field in ("value", "rate", "state")])


def place_in_log(record: Record) -> tuple[int, bool, float]:
    """The sort key. A record with no number of its own precedes the one whose number it has."""
    return record["seq"], record["event"] not in records.ASIDES, record["t"]


def subject(event: str, record: Record) -> Hashable:
    """A key for what a record describes. A later record with the same key replaces it."""
    return event, *(str(record.get(field)) for field in LATEST[event])


def selection(log: Log, actors: Collection[str]) -> Callable[[Record], bool]:
    """A test for the records of `actors`, and for the records of others that explain those."""
    if not actors:
        return lambda record: True
    # The watches that the actors keep or are the centre of, and those that they match.
    own, matched = set(), set()
    for record in filter(engine_event, log.where(event=["watch", "enter"])):
        if record["event"] == "enter":
            if record["actor"] in actors:
                matched.add(record["watch"])
        elif any(name in actors for name in observers(record)):
            own.add(record["seq"])
    watches = own | matched

    def is_wanted(record: Record) -> bool:
        event = engine_event(record)
        return (
            record.get("actor") in actors
            or event in ABOUT_THE_WORLD
            or (event == "watch" and record["seq"] in watches)
            or (event == "watch_end" and record["watch"] in watches)
            or (event in ("enter", "exit") and record["watch"] in own)
            or (event == "accept" and record["peer"] in actors)
        )

    return is_wanted


def observers(watch: Record) -> list[str | None]:
    views = [*watch.get("areas", ()), *watch.get("sight", ())]
    return [watch.get("actor"), *(view.get("of") for view in views)]


def note_category(record: Record, categories: Categories) -> None:
    event = engine_event(record)
    value = record[CATEGORY_FIELDS[event]] if event in CATEGORY_FIELDS else None
    if isinstance(value, str | bool) and value not in ("nan", "inf", "-inf"):
        values = categories.setdefault(record.get("name"), [])
        if len(values) < COLOURS and value not in values:
            values.append(value)


def excerpt(
    log: Log, actors: Collection[str], since: float, until: float, categories: Categories
) -> Iterator[Record]:
    """The records asked for, preceded by the earlier records that are still in force at `since`.

    `categories` is filled from the whole log, so that a value has one colour in every part.
    """
    situation: Situation | None = Situation()
    now, is_wanted = 0.0, selection(log, actors)
    for record in log:
        now = record["t"]
        if record["event"] in CATEGORY_FIELDS:
            note_category(record, categories)
        if now < since:
            if is_wanted(record) and situation is not None:
                situation.update(record)
            continue
        if situation is not None:
            yield from situation.records()
            situation = None
        if (is_wanted(record) and now <= until) or engine_event(record) in ABOUT_THE_RUN:
            yield record
    if since > now:
        raise LogError(f"the log ends at t={now:.10g}, so it has nothing since t={since:.10g}")


def is_failure(record: Record) -> bool:
    event = engine_event(record)
    return event == "violation" or (event in ("end", "finish") and "error" in record)


def explanations(log: Log, failures: list[Record]) -> list[Record]:
    """The records that led to the last `failures`, of whichever actors and times."""
    seqs = []
    for failure in failures[-FAILURES_EXPLAINED:]:
        ends = [error["end"] for error in failure.get("errors", ()) if "end" in error]
        seqs += [failure["seq"], *ends[:FAILURES_EXPLAINED]]
        if failure["event"] == "finish":
            # A broken `always` ends no behaviour, and has a record of its own.
            seqs += [one["seq"] for one in log.where(event="violation", since=failure["t"])]
    found: dict[int, Record] = {}
    for seq in seqs:
        # If the log lacks a cause, the page says that it does.
        with suppress(LogError):
            for record in islice(log.why(seq), CAUSES_KEPT):
                if record["seq"] in found:
                    break
                found[record["seq"]] = record
    return [found[seq] for seq in sorted(found)]
