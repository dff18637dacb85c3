"""`actorsim diff`."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import click
from msgspec.json import encode

import actorsim as sim
from actorsim.cli.log_input import reading
from actorsim.cli.log_lines import Columns, exact
from actorsim.cli.options import INPUT
from actorsim.cli.terminal import printable, say
from actorsim.core import Record

ABSENT = object()


@click.command("diff")
@click.argument("first", type=INPUT, metavar="FILE")
@click.argument("second", type=INPUT, metavar="FILE")
@click.option(
    "--context",
    type=click.IntRange(0, sys.maxsize),
    default=5,
    metavar="N",
    help="How many earlier records to show; 5 by default.",
)
def command(first: Path, second: Path, context: int) -> None:
    """Show the first record at which two logs differ.

    The line marked `-` is from the first file, and `+` from the second. Numbers are compared
    exactly. The command exits with 1 if a record or a setting differs. A difference in the
    versions of actorsim or Python is shown, and does not count.
    """
    with reading():
        logs = sim.read_log(first), sim.read_log(second)
        settings_differ = compare_headers(logs[0].header, logs[1].header)
        before: deque[Record] = deque(maxlen=context)
        count = 0
        for a, b in zip_longest(*logs):
            # Speed trick: equal bytes are equal records.
            if encode(a) != encode(b) and any(differences(a, b)):
                print_divergence(before, (first, second), a, b)
                sys.exit(1)
            before.append(a)
            count += 1
        say(f"{'But all' if settings_differ else 'All'} {count:,} records are the same.")
        sys.exit(int(settings_differ))


def compare_headers(a: Mapping[str, Any], b: Mapping[str, Any]) -> bool:
    """Print how two headers differ, and say whether the runs' settings do."""
    versions: list[str] = []
    settings: list[str] = []
    for path, line in differences(a, b):
        (versions if path[0] in ("version", "versions") else settings).append(f"  {line}")
    if versions:
        say("\n".join(["The versions differ, which does not count:", *versions]))
    if settings:
        say("\n".join(["The settings differ:", *settings]))
    return bool(settings)


def print_divergence(
    before: Sequence[Record], files: tuple[Path, Path], a: Record | None, b: Record | None
) -> None:
    differing = [record for record in (a, b) if record is not None]
    earliest = min(differing, key=lambda record: record["t"])
    say(f"The runs part at record {earliest['seq']}, t={earliest['t']:.10g}:")
    columns = Columns()
    lines = columns.lines([*before, *differing])
    say("\n".join(f"  {line}" for line in [columns.heading(), *lines[: len(before)]]))
    own = iter(lines[len(before) :])
    for mark, colour, file, record in zip("-+", ("red", "green"), files, (a, b), strict=True):
        line = printable(f"({file} ends here)") if record is None else next(own)
        click.secho(f"{mark} {line}", fg=colour)
    if a is not None and b is not None and a["event"] == b["event"]:
        say("\n".join(["In these fields:", *(f"  {line}" for _, line in differences(a, b))]))


def differences(a: Any, b: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[Sequence[str], str]]:
    """Where two JSON values differ, and a line that says how. 1 is 1.0, but it is not true."""
    if isinstance(a, dict) and isinstance(b, dict):
        for key in a | b:
            yield from differences(a.get(key, ABSENT), b.get(key, ABSENT), (*path, key))
    elif isinstance(a, list) and isinstance(b, list) and len(a) == len(b):
        for index, pair in enumerate(zip(a, b, strict=True)):
            yield from differences(pair[0], pair[1], (*path, str(index)))
    elif a != b or isinstance(a, bool) != isinstance(b, bool):
        old, new = ("(absent)" if value is ABSENT else exact(value) for value in (a, b))
        yield path, printable(f"{'.'.join(path)}: {old} -> {new}")
