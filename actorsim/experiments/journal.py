"""A file that keeps each replication as it finishes. docs/file-formats.md gives its format."""

from __future__ import annotations

import hashlib
import json
import math
import os
import sys
import time
from array import array
from collections.abc import Callable, Iterator
from contextlib import suppress
from contextvars import copy_context
from itertools import product
from numbers import Real
from pathlib import Path
from typing import Any

from actorsim.core import is_stream
from actorsim.experiments.design import SCENARIO
from actorsim.experiments.fingerprint import Fingerprint, library_digest
from actorsim.experiments.outcomes import Outcome, Samples
from actorsim.experiments.plan import Job, Plan, chosen
from actorsim.experiments.workers.inputs import digest_of
from actorsim.experiments.workers.packed import PackedModel
from actorsim.experiments.workers.parameters import Parameters, is_simple

FORMAT = "actorsim-journal"
VERSION = 1
# A line survives a crash of the process at once, and a crash of the machine after this long.
SYNC_SECONDS = 5.0
# The fields of an outcome that come back from JSON unchanged.
PLAIN_FIELDS = ("outputs", "ended", "tables", "shares", "gridlocked")
# Of each scenario's kept replications, one in so many is run again.
CHECK_ONE_IN = 10
# Scenarios that differ only in numbers are unlikely to read other data, so a sample will do.
MOST_SCENARIOS_CHECKED = 100
# Another machine may round differently.
TOLERANCE = 1e-9
MOST_SHOWN = 200


class JournalError(ValueError):
    """A file cannot be the journal of this experiment."""


def header_for(plan: Plan, software: str, fingerprint: Fingerprint) -> dict[str, Any]:
    settings = {"seed": plan.seed, **plan.settings, "sweep": plan.labels}
    settings["params"] = simple_values(plan.params)
    settings["scenarios"] = {name: simple_values(each) for name, each in plan.rows.items()}
    header = {"format": FORMAT, "version": VERSION, "software": software}
    return header | {
        "model": fingerprint.model,
        "settings": settings,
        "digests": fingerprint.digests,
    }


def simple_values(params: dict[str, Any]) -> dict[str, Any]:
    """The parameters that any version can check, as it cannot check another's digests."""
    kinds = (bool, int, float, str, type(None))
    return {name: params[name] for name in sorted(params) if type(params[name]) in kinds}


def can_be_added(value: Any) -> bool:
    """Whether a value shows in full as text. No hash covers a scenario that is added later."""
    return is_simple(value) or isinstance(value, Real)


def text_of(value: Any) -> str:
    """The same text for 1 and 1.0, since the command converts a number and Python does not."""

    def number(text: str) -> float:
        return int(found) if (found := float(text)).is_integer() else found

    return repr(json.loads(json.dumps(value, default=repr), parse_float=number))


class Journal:
    """An open journal. `outcomes` are the runs that it already had; a failed run is never kept.

    A `provisional` journal is one that the user did not ask for, so its faults stop no experiment.
    Its name is `path` with a hash of the header, so that another experiment's is left alone.
    """

    def __init__(
        self, path: Path, parameters: Parameters, packed: PackedModel, provisional: bool
    ) -> None:
        plan = parameters.plan
        self.packed, self.parameters = packed, parameters
        self.fingerprint = self.fingerprint_of()
        self.header = header_for(plan, packed.packed_by, self.fingerprint)
        if provisional:
            mark = hashlib.sha256(line_of(self.header)).hexdigest()[:8]
            path = path.with_name(f"{path.name}.{mark}.journal")
        self.header["library"] = library_digest()
        self.name = repr(str(path))
        self.path = path.absolute()
        self.plan = plan
        # What the file calls each of the plan's scenarios, and the reverse.
        self.keys: list[int | str] = list(plan.scenarios)
        self.scenarios = {key: at for at, key in enumerate(self.keys)}
        self.provisional = provisional
        self.outcomes: list[Outcome] = []
        self.written = 0
        self.inputs: dict[str, str | None] = {}
        self.is_upgraded = False
        self.warnings: list[str] = []
        self.synced = time.monotonic()
        if is_stream(path):
            raise JournalError(
                f"a journal is read again, so {self.name} cannot be one: name a file"
            )
        self.file = path.open("a+b", buffering=0)
        try:
            self.lock()
            self.read()
        except BaseException:
            self.file.close()
            raise

    def fingerprint_of(self, settings: Any = None, is_portable: bool = True) -> Fingerprint:
        # Opening a copy of the model sets its context variables.
        return copy_context().run(Fingerprint, self.packed, self.parameters, settings, is_portable)

    def lock(self) -> None:
        if sys.platform != "win32":
            import fcntl

            # Some network disks have no locks.
            with suppress(OSError):
                try:
                    fcntl.flock(self.file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    raise JournalError(
                        f"another experiment is writing {self.name}: wait for it, or end it"
                    ) from None

    def read(self) -> None:
        whole = 0  # The length of the complete lines.
        with self.path.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                # A last line that was cut short is written again.
                if line.endswith(b"\n"):
                    self.read_line(line, number)
                    whole += len(line)
                elif number == 1 and not line_of(self.header).startswith(line):
                    raise self.refusal("is not a journal")
        if changed := [file for file, digest in self.inputs.items() if digest_of(file) != digest]:
            if not self.provisional:
                raise self.refusal(f"is of other data: {changed[0]!r} has changed")
            self.outcomes, self.inputs, whole = [], {}, 0
        self.file.truncate(whole)
        if not whole:
            self.write(self.header)

    def read_line(self, line: bytes, number: int) -> None:
        try:
            data = json.loads(line)
            if number == 1:
                self.check_header(data)
            else:
                if data["scenario"] in self.scenarios:
                    self.outcomes.append(self.outcome_of(data))
                self.inputs |= data["inputs"]
        except JournalError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError):
            damage = f"is damaged at line {number}, which you can delete to keep the rest"
            raise self.refusal("is not a journal" if number == 1 else damage) from None

    def check_header(self, found: dict[str, Any]) -> None:
        ours = json.loads(line_of(self.header))
        if found["format"] != FORMAT:
            raise self.refusal("is not a journal")
        if found["version"] > VERSION:
            raise self.refusal(f"is of version {found['version']}, and needs a later actorsim")
        if found["model"] != ours["model"]:
            raise self.refusal(f"is of another model, {found['model']!r}")
        settings = found["settings"]
        self.check_settings(settings, ours["settings"])
        fingerprint = self.fingerprint
        if repr(settings) != repr(ours["settings"]):
            self.match_scenarios(settings["sweep"])
            fingerprint = self.fingerprint_of(settings)
        changed = fingerprint.changes_since(found["digests"])
        # A stored journal with a hash of `__name__` may have hashed its module under that name.
        if changed and "__name__" in found["digests"]:
            older = self.fingerprint_of(settings, is_portable=False)
            changed = min(changed, older.changes_since(found["digests"]), key=len)
        # An upgrade changes hashes just as an edit would, so then `verify` alone must tell.
        self.is_upgraded = found.get("library") != ours["library"]
        is_comparable = found["software"] == ours["software"] and not (
            self.is_upgraded and fingerprint.library_names.intersection(changed)
        )
        if changed and is_comparable:
            raise self.refusal(f"is of another model or other parameters: {changed[0]!r} differs")

    def check_settings(self, found: dict[str, Any], ours: dict[str, Any]) -> None:
        pairs = {name: (found[name], ours[name]) for name in ours if name != "scenarios"}
        pairs["sweep"] = sorted(found["sweep"]), sorted(ours["sweep"])
        # Rows may be added, but the header's hashes need all of its own.
        for name, row in found["scenarios"].items():
            pairs[f"scenario {name!r}"] = row, ours["scenarios"].get(name, "left out")
        for name, (then, now) in pairs.items():
            if text_of(then) != text_of(now):
                change = f"was {then!r}, and is {now!r}"
                if len(change) > MOST_SHOWN and isinstance(now, dict):
                    keys = (
                        k
                        for k in then | now
                        if text_of(then.get(k, ...)) != text_of(now.get(k, ...))
                    )
                    change = f"has changed in {next(keys)!r}"
                raise self.refusal(f"is of other settings: {name} {change}")

    def match_scenarios(self, sweep: dict[str, list[Any]]) -> None:
        """A scenario of the header's `sweep` has its number there, and any other has a text."""
        plan = self.plan
        for name, labels in plan.labels.items():
            listed = set(sweep[name])
            for label, value in zip(labels, plan.sweep[name], strict=True):
                values = plan.rows[value].values() if plan.rows and name == SCENARIO else [value]
                if label not in listed and not all(map(can_be_added, values)):
                    raise self.refusal(
                        f"lacks {name}={label}, and only scenarios of numbers and text can be added"
                    )
        listed_labels = (zip(sweep, each, strict=True) for each in product(*sweep.values()))
        numbers = {text_of(sorted(each)): at for at, each in enumerate(listed_labels)}
        for at, choice in enumerate(plan.choices):
            choices = sorted(chosen(plan.labels, choice).items())
            row = plan.rows[plan.sweep[SCENARIO][choice[0]]] if plan.rows else {}
            # The header's hashes cover the objects in its own rows.
            simple = sorted(each for each in row.items() if can_be_added(each[1]))
            self.keys[at] = numbers.get(text_of(choices), text_of(choices + simple))
        self.scenarios = {key: at for at, key in enumerate(self.keys)}

    def verify(self, run: Callable[[list[Job]], dict[Job, Outcome]]) -> None:
        """Run some kept replications again, to notice a change that no file's digest shows."""
        kept = list(sample_of(self.outcomes, self.plan))
        fresh = run([each.job for each in kept])
        for outcome in kept:
            job = outcome.job
            where = self.plan.place_of(job)
            if error := fresh[job].error:
                raise self.refusal(f"cannot be checked, as its run of {where} now fails: {error}")
            then, now = figures_of(outcome), figures_of(fresh[job])
            # A later release may measure more.
            changed = [n for n in changes(then, now) if n in then or not self.is_upgraded]
            if changed:
                # What differs in every run, as a wall-clock time does, says nothing of the data.
                unsteady = changes(now, figures_of(run([job])[job]))
                if outcome.outputs.keys() - unsteady:
                    changed = [name for name in changed if name not in unsteady]
            if changed and self.provisional:
                self.outcomes, self.inputs = [], {}
                self.file.truncate(0)
                self.write(self.header)
                return
            if changed:
                raise self.refusal(
                    f"is out of date: its run of {where} now gives another {changed[0]!r}. "
                    "The model or something that it reads has changed, or its luck ignores the seed"
                )

    def refusal(self, problem: str) -> JournalError:
        return JournalError(f"{self.name} {problem}. To start afresh, name another journal.")

    def outcome_of(self, data: dict[str, Any]) -> Outcome:
        return Outcome(
            self.plan.job(self.scenarios[data["scenario"]], data["replication"]),
            series={
                name: Samples(array("d", times), values)
                for name, (times, values) in data["series"].items()
            },
            milestones=tuple(data["milestones"]),
            skewed=tuple(data.get("skewed", ())),
            warnings=tuple((kind, text) for kind, text in data["warnings"]),
            **{name: data[name] for name in PLAIN_FIELDS},
        )

    def add(self, outcome: Outcome) -> None:
        if outcome.error or self.file.closed:
            return
        data = outcome.job._asdict() | {"scenario": self.keys[outcome.job.scenario]}
        for name in (*PLAIN_FIELDS, "series", "milestones", "skewed", "warnings"):
            data[name] = getattr(outcome, name)
        inputs = {file: digest_of(file) for file in outcome.inputs if file not in self.inputs}
        self.inputs |= inputs
        self.write(data | {"inputs": inputs})
        self.written += not self.file.closed

    def write(self, data: dict[str, Any]) -> None:
        line = line_of(data)
        try:
            while line:
                line = line[self.file.write(line) :]
            if time.monotonic() > self.synced + SYNC_SECONDS:
                os.fsync(self.file.fileno())
                self.synced = time.monotonic()
        except OSError as error:
            self.file.close()
            error.filename = str(self.path)
            if not self.provisional:
                raise
            self.warnings.append(f"finished replications are no longer kept on disk: {error}")

    def close(self, needed: bool = True) -> int:
        """Give the number of runs left on disk. A provisional journal stays only if `needed`."""
        self.file.close()
        runs = len(self.outcomes) + self.written
        if self.provisional and not (needed and runs):
            self.path.unlink(missing_ok=True)
            return 0
        return runs


def sample_of(outcomes: list[Outcome], plan: Plan) -> Iterator[Outcome]:
    """The kept replications to run again, spread over the scenarios and over their results."""
    groups: dict[str, dict[int, list[Outcome]]] = {}
    for outcome in sorted(outcomes, key=lambda each: each.job):
        values = plan.parameters_of(outcome.job.scenario).values()
        kind = repr([value for value in values if not isinstance(value, int | float)])
        groups.setdefault(kind, {}).setdefault(outcome.job.scenario, []).append(outcome)
    for group in groups.values():
        for kept in list(group.values())[:: math.ceil(len(group) / MOST_SCENARIOS_CHECKED)]:
            # Results that differ from each other come first, as the usual one may hide a change.
            distinct = {repr(each.outputs): each for each in reversed(kept)}
            varied = {each.job: each for each in [*distinct.values(), *kept]}
            yield from list(varied.values())[: math.ceil(len(kept) / CHECK_ONE_IN)]


def figures_of(outcome: Outcome) -> Any:
    """All that a replication found, by name, as it would come back from a journal."""
    found = {f"series {name}": each for name, each in outcome.series.items()}
    tables = {
        f"{t}.{name}": each for t in outcome.tables for name, each in outcome.tables[t].items()
    }
    return json.loads(line_of(tables | found | {"end of the run": outcome.ended} | outcome.outputs))


def changes(a: dict[str, Any], b: dict[str, Any]) -> list[str]:
    return [name for name in a | b if not (name in a and name in b and is_same(a[name], b[name]))]


def is_same(a: Any, b: Any) -> bool:
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(is_same, a, b))
    if isinstance(a, float) and isinstance(b, float):
        return math.isclose(a, b, rel_tol=TOLERANCE) or (math.isnan(a) and math.isnan(b))
    return bool(a == b)


def line_of(data: dict[str, Any]) -> bytes:
    # Unlike msgspec, the json module keeps NaN and the infinities.
    return json.dumps(data, separators=(",", ":"), default=list).encode() + b"\n"
