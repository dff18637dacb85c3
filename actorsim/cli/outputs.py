"""The files that a command writes, none of which may take the place of one that it reads."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import click

from actorsim.cli.terminal import say
from actorsim.core import check_writable, identity, is_stream, parameters_of, watching

OUTPUT = click.Path(dir_okay=False, readable=False, path_type=Path)


def check_outputs(inputs: Iterable[str | Path], *outputs: Path | None) -> None:
    """Refuse, before a long run, a file that could not be written or that would destroy one."""
    taken: set[object] = set(map(identity, inputs))
    for path in filter(None, outputs):
        key = identity(path) or os.path.normcase(os.path.realpath(path))
        if key in taken:
            raise click.UsageError(f"{str(path)!r} is given twice: choose another file to write")
        if not os.path.isdir(path.parent):
            raise click.UsageError(f"there is no folder {str(path.parent)!r}: create it first")
        try:
            check_writable(path)
        except OSError as error:
            problem = f"{str(path)!r} cannot be written ({error.strerror})"
            raise click.UsageError(f"{problem}: choose another file to write") from None
        taken.add(key)


class Outputs:
    """Those of a command that runs a model, which may open any file at any time.

    `existing` has the files that would be overwritten, and `opened` those that the model opened.
    """

    def __init__(
        self, spec: str, *paths: Path | None, read: Path | None = None, extended: Path | None = None
    ) -> None:
        """The command itself reads the file `read`, and adds to the file `extended`."""
        check_outputs([spec, spec.rpartition(":")[0], read or spec], *paths, extended)
        # The model may change the working folder.
        self.absolute = {path: path.absolute() for path in filter(None, paths)}
        self.existing = tuple(
            str(path) for path in self.absolute.values() if path.exists() and not is_stream(path)
        )
        self.opened: set[str] = set()
        self.diverted = False

    @contextmanager
    def watching(self) -> Iterator[None]:
        """For a block in which the model's code runs."""
        with watching(self.existing) as opened:
            try:
                yield
            finally:
                self.opened |= opened

    def refuse_inputs(self, model: Any, params: Mapping[str, Any], *more: object) -> None:
        """Before the run: what was opened so far, the modules, and what `params` or `more` name."""
        if not self.existing:
            return
        defaults = {name: each.default for name, each in parameters_of(model).items()}
        modules = [
            getattr(each, "__dict__", {}).get("__file__") for each in [*sys.modules.values()]
        ]
        inputs = set(
            map(identity, paths_in([defaults | dict(params), more, modules, self.opened], set()))
        )
        for path, absolute in self.absolute.items():
            if str(absolute) in self.existing and identity(absolute) in inputs:
                raise click.UsageError(
                    f"{str(path)!r} is an input of the model: choose another file to write"
                )

    def destination(self, path: Path) -> Path:
        """After the run: `path`, or a free name beside it if it proved to be an input."""
        absolute = self.absolute[path]
        if str(absolute) in self.opened:
            names = (absolute.with_stem(f"{path.stem}-{number}") for number in count(1))
            free = next(name for name in names if not os.path.lexists(name))
            self.diverted = True
            say(
                f"Error: the model opened {str(path)!r}, so it is left alone, and the output "
                f"goes to {free.name!r} beside it. Choose another file to write.",
                err=True,
            )
            return free
        return path if path.absolute() == absolute else absolute


def paths_in(value: Any, seen: set[int]) -> Iterator[str | os.PathLike[str]]:
    if isinstance(value, str | os.PathLike):
        yield value
    elif isinstance(value, dict | list | tuple | set | frozenset) and id(value) not in seen:
        seen.add(id(value))
        for item in value.values() if isinstance(value, dict) else value:
            yield from paths_in(item, seen)
