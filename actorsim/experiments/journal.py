"""A file that keeps each replication as it finishes. docs/experiments.md gives its format."""

from __future__ import annotations

import hashlib
import json
import os
import sys
import time
from array import array
from contextlib import suppress
from contextvars import copy_context
from pathlib import Path
from typing import Any

from actorsim.core import is_stream
from actorsim.experiments.fingerprint import Fingerprint, library_digest
from actorsim.experiments.outcomes import Outcome, Samples
from actorsim.experiments.plan import Plan
from actorsim.experiments.workers.inputs import digest_of
from actorsim.experiments.workers.packed import PackedModel

FORMAT = "actorsim-journal"
VERSION = 1
# A line survives a crash of the process at once, and a crash of the machine after this long.
SYNC_SECONDS = 5.0
# The fields of an outcome that come back from JSON unchanged.
PLAIN_FIELDS = ("outputs", "ended", "tables", "shares", "gridlocked")


class JournalError(ValueError):
    """A file cannot be the journal of this experiment."""


def header_for(plan: Plan, software: str, fingerprint: Fingerprint) -> dict[str, Any]:
    settings = {"seed": plan.seed, **plan.settings, "sweep": plan.labels}
    settings["params"] = simple_values(plan.params)
    settings["scenarios"] = {name: simple_values(each) for name, each in plan.named.items()}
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

    def __init__(self, path: Path, plan: Plan, packed: PackedModel, provisional: bool) -> None:
        # Opening a copy of the model sets its context variables.
        self.fingerprint = copy_context().run(Fingerprint, packed)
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
                raise self.refusal(f"is of other settings: {name} was {then!r}, and is {now!r}")
        changed = self.fingerprint.changes_since(found["digests"])
        # An upgrade changes the hashes of actorsim's own objects, just as an edit would.
        is_upgraded = found.get("library") != ours["library"]
        if found["software"] != ours["software"] or (
            is_upgraded and self.fingerprint.library_names.intersection(changed)
        ):
            self.warnings.append(
                f"the journal {self.name} was begun by another release ({found['software']}), so "
                "there is no telling whether the model and its parameters have changed since"
            )
        elif changed:
            raise self.refusal(f"is of another model or other parameters: {changed[0]!r} differs")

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
            warnings=tuple((kind, text) for kind, text in data["warnings"]),
            **{name: data[name] for name in PLAIN_FIELDS},
        )

    def add(self, outcome: Outcome) -> None:
        if outcome.error or self.file.closed:
            return
        inputs = {file: digest_of(file) for file in outcome.inputs if file not in self.inputs}
        self.inputs |= inputs
        data = {name: getattr(outcome.job, name) for name in ("scenario", "replication", "seed")}
        for name in (*PLAIN_FIELDS, "series", "milestones", "warnings"):
            data[name] = getattr(outcome, name)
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


def line_of(data: dict[str, Any]) -> bytes:
    # Unlike msgspec, the json module keeps NaN and the infinities.
    return json.dumps(data, separators=(",", ":"), default=list).encode() + b"\n"
