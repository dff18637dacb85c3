"""An experiment as one row for each replication."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from io import StringIO
from math import isnan, nan
from typing import Any

from actorsim.core import Columns
from actorsim.experiments.results.record import Record

FORMULA_STARTS = ("=", "+", "-", "@")
# What a terminal would obey, or that reorders text. Tabs and line feeds are safe in a cell.
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def headings(record: Record) -> list[str]:
    """The names of the columns. A name that is already taken gets a prefix."""
    names = dict.fromkeys(["replication", "seed"])
    for prefix, group in (("param.", record.plan.columns_of(0)), ("output.", record.metrics)):
        for name in group:
            # A metric keeps its name from a parameter that only a row of scenarios sets.
            if prefix == "param." and name not in record.plan.sweep and name in record.metrics:
                name = prefix + name
            while name in names or name == "error":
                name = prefix + name
            names[name] = None
    return [*names, "error"]


def rows(record: Record) -> Iterator[list[Any]]:
    for outcome in record.outcomes:
        job = outcome.job
        labels = record.plan.columns_of(job.scenario).values()
        outputs = [float(outcome.outputs.get(metric, nan)) for metric in record.metrics]
        yield [job.replication, job.seed, *labels, *outputs, outcome.error]


def joined_table(record: Record, name: str) -> Columns:
    """The rows of every run's table, each after its scenario and replication."""
    parts = [(each.job, each.tables[name]) for each in record.outcomes if name in each.tables]
    names = dict.fromkeys(column for _, table in parts for column in table)
    taken = {"replication", *names}
    keys: Columns = {}
    for swept in record.plan.columns_of(0):
        heading = swept
        while heading in taken or heading in keys:
            heading = f"param.{heading}"
        keys[heading] = []
    keys["replication"] = []
    columns: Columns = {column: [] for column in names}
    for job, table in parts:
        count = len(table["t"])
        labels = [*record.plan.columns_of(job.scenario).values(), job.replication]
        for values, label in zip(keys.values(), labels, strict=True):
            values += [label] * count
        for column, values in columns.items():
            values += table.get(column, [None] * count)
    return keys | {f"output.{c}" if c in keys else c: values for c, values in columns.items()}


def as_csv(record: Record) -> str:
    text = StringIO()
    writer = csv.writer(text)
    writer.writerow(map(cell, headings(record)))
    writer.writerows(map(cell, row) for row in rows(record))
    return text.getvalue()


def cell(value: Any) -> Any:
    if isinstance(value, str):
        text = CONTROLS.sub(lambda control: ascii(control[0])[1:-1], value)
        # A spreadsheet would run it as a formula.
        return f"'{text}" if value.lstrip().startswith(FORMULA_STARTS) else text
    if isinstance(value, float):
        return "" if isnan(value) else repr(value).removesuffix(".0")
    return value
