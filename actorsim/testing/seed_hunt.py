"""The marker's `seeds=`: one test that looks for a seed with which it fails."""

from __future__ import annotations

import os
import re
import shlex
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from zlib import crc32

import pytest

from actorsim.core import RunLog
from actorsim_clock.kernel import VirtualLoop


class Hunt:
    """Tries the seeds with no reports, and logs the one run that pytest then makes itself."""

    def __init__(self, test: pytest.Function) -> None:
        self.test = test
        self.seed = 0
        self.is_searching = True
        # Whether the search met a failure that no report has shown yet.
        self.has_unreported_failure = False
        self.log: RunLog | None = None
        self.path: Path | None = None
        self.error: BaseException | None = None

    def search(self, seeds: Sequence[int]) -> None:
        """Stop at the first seed that fails, or else at the last, which is left untried."""
        for self.seed in seeds:
            if self.seed != seeds[-1] and not try_unreported(self.test):
                self.has_unreported_failure = True
                break
        self.is_searching = False

    def start_log(self, loop: VirtualLoop, shuffle: bool) -> None:
        if not self.is_searching:
            self.path = self.new_path()
            header = {"model": self.test.name, "seed": self.seed, "params": {}, "until": None}
            self.log = RunLog(loop.clock, self.path, header | {"warmup": 0.0, "shuffle": shuffle})

    def new_path(self) -> Path:
        cache = getattr(self.test.config, "cache", None)
        folder = cache.mkdir("actorsim") if cache else Path(tempfile.mkdtemp(prefix="actorsim-"))
        name = re.sub(r"\W+", "-", self.test.name, flags=re.ASCII)[:80].strip("-")
        return folder / f"{name}-{crc32(self.test.nodeid.encode()):08x}-seed-{self.seed}.jsonl"

    def end_log(self) -> None:
        if self.log is not None:
            self.log.close("returned" if self.error is None else "failed", self.error)
            self.log = None

    def amend_report(self, report: pytest.TestReport, call: pytest.CallInfo[None]) -> None:
        """Say in the report of a failure which seed it was."""
        if self.is_searching:
            return
        if report.when == "teardown" and report.passed and self.has_unreported_failure:
            report.outcome = "failed"
            report.longrepr = (
                f"Seed {self.seed} failed, and passed when it was run again. The test depends on "
                "more than its seed: on a global or the wall clock, say."
            )
        elif report.failed and call.excinfo is not None:
            self.error = self.error or call.excinfo.value
            self.advise(report)
        elif report.when == "teardown" and self.error is None and self.path is not None:
            self.path.unlink()
            if not hasattr(self.test.config, "cache"):
                self.path.parent.rmdir()
        self.has_unreported_failure &= report.passed

    def advise(self, report: pytest.TestReport) -> None:
        test = shlex.quote(
            "::".join([os.path.relpath(self.test.path), *self.test.nodeid.split("::")[1:]])
        )
        text = f"Seed {self.seed} fails. To repeat it: pytest {test} --actorsim-seed={self.seed}"
        if self.path is not None:
            text += f"\nIts log: {self.path}"
        # Unlike the report's own sections, this shows whatever --show-capture says.
        if add_section := getattr(report.longrepr, "addsection", None):
            add_section("actorsim", text)
        else:
            report.sections.append(("actorsim", text))


class Unreported:
    """Stands in for a test's hooks, and keeps its reports from every plugin."""

    def __init__(self, hooks: object) -> None:
        self.hooks = hooks
        self.reports: list[pytest.TestReport] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self.hooks, name)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.reports.append(report)

    def ignore(self, *args: object, **keywords: object) -> None:
        pass

    pytest_runtest_logstart = pytest_runtest_logfinish = pytest_exception_interact = ignore


def try_unreported(test: pytest.Function) -> bool:
    """Set a test up, run it and tear it down, with no report. True if nothing went wrong."""
    plugins, hooks = test.config.pluginmanager, Unreported(test.ihook)
    others = plugins.get_plugins() - {plugins.get_plugin("runner")}
    protocol = plugins.subset_hook_caller("pytest_runtest_protocol", others)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(type(test), "ihook", hooks)
        patch.setitem(vars(test), "add_report_section", hooks.ignore)
        # With its parent as the next test, the fixtures of wider scopes stay.
        protocol(item=test, nextitem=test.parent)
    test.user_properties.clear()
    # A method's `self` is then as good as new, since pytest takes no class with an `__init__`.
    getattr(test.instance, "__dict__", {}).clear()
    return bool(hooks.reports) and not any(map(went_wrong, hooks.reports))


def went_wrong(report: pytest.TestReport) -> bool:
    if report.skipped:
        return hasattr(report, "wasxfail")
    # A strict xfail that passes is reported as a failure, with this text.
    return not (report.passed or str(report.longrepr).startswith("[XPASS(strict)]"))
