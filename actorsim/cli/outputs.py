"""The files that a command writes, which are checked before anything runs."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

import click

from actorsim.core import FileKind, check_writable, is_stream

OUTPUT = click.Path(dir_okay=False, readable=False, path_type=Path)


class Output(NamedTuple):
    """`name` is as the user gave it. `path` is absolute, since a model may change the folder."""

    name: str
    path: Path


def checked_outputs(*given: tuple[Path | None, FileKind | None]) -> list[Output | None]:
    """Refuse a file that could not be written, is of another kind, or is given twice.

    An option that was left out has no path. A journal has no kind, as it is never replaced.
    """
    taken = set()
    for path, kind in given:
        if path is not None:
            check_output(path, kind)
            real = os.path.normcase(os.path.realpath(path))
            if real in taken and not is_stream(path):
                raise click.UsageError(
                    f"{str(path)!r} is given twice: choose another file to write"
                )
            taken.add(real)
    return [Output(str(path), path.absolute()) if path else None for path, _ in given]


def check_output(path: Path, kind: FileKind | None) -> None:
    if not os.path.isdir(path.parent):
        raise click.UsageError(f"there is no folder {str(path.parent)!r}: create it first")
    try:
        check_writable(path)
        if kind is not None:
            kind.check_replaceable(path)
    except OSError as error:
        failure = (
            f"{str(path)!r} cannot be written ({error.strerror}): choose another file to write"
        )
        raise click.UsageError(failure if error.errno else str(error)) from None
