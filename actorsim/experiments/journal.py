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
from pathlib import Path
from typing import Any

from actorsim.core import is_stream
from actorsim.experiments.fingerprint import Fingerprint, library_digest
from actorsim.experiments.outcomes import Outcome, Samples
from actorsim.experiments.plan import Job, Plan
from actorsim.experiments.workers.inputs import digest_of
from actorsim.experiments.workers.packed import PackedModel
from actorsim.experiments.workers.parameters import Parameters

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


class Journal:
    """An open journal. `outcomes` are the runs that it already had; a failed run is never kept.

    A `provisional` journal is one that the user did not ask for, so its faults stop no experiment.
    Its name is `path` with a hash of the header, so that another experiment's is left alone.
    """

    def __init__(
        self, path: Path, parameters: Parameters, packed: PackedModel, provisional: bool
    ) -> None:
        plan = parameters.plan
        # Opening a copy of the model sets its context variables.
        self.fingerprint = copy_context().run(Fingerprint, packed, parameters)
        self.header = header_for(plan, packed.packed_by, self.fingerprint)
        if provisional:
            mark = hashlib.sha256(line_of(self.header)).hexdigest()[:8]
            path = path.with_name(f"{path.name}.{mark}.journal")
        self.header["library"] = library_digest()
        self.name = repr(str(path))
        self.path = path.absolute()
        self.plan = plan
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
        for name, now in ours["settings"].items():
            then = found["settings"][name]
            # As text, since the order of a sweep numbers the scenarios.
            if repr(then) != repr(now):
                change = f"was {then!r}, and is {now!r}"
                change = change if len(change) < MOST_SHOWN else "has changed"
                raise self.refusal(f"is of other settings: {name} {change}")
        changed = self.fingerprint.changes_since(found["digests"])
        # An upgrade changes hashes just as an edit would, so then `verify` alone must tell.
        self.is_upgraded = found.get("library") != ours["library"]
        is_comparable = found["software"] == ours["software"] and not (
            self.is_upgraded and self.fingerprint.library_names.intersection(changed)
        )
        if changed and is_comparable:
            raise self.refusal(f"is of another model or other parameters: {changed[0]!r} differs")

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
            self.plan.job(data["scenario"], data["replication"]),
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
        data = {name: getattr(outcome.job, name) for name in ("scenario", "replication", "seed")}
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
