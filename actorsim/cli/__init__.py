"""The `actorsim` command. Each subcommand is the `command` of the module of its name."""

from __future__ import annotations

import sys
import warnings
from importlib import import_module
from io import TextIOWrapper
from typing import Any

import click

from actorsim.version import VERSION

COMMANDS = ["run", "experiment", "check", "log", "diff", "view"]


def escaped(text: str) -> str:
    from actorsim.cli.terminal import printable

    return printable(text, keep="\n\t")


class Commands(click.Group):
    """Imports only the subcommand that is used."""

    def main(self, *args: Any, **options: Any) -> Any:
        # On Windows, click would turn a quoted pattern such as --metric "*" into names of files.
        options["windows_expand_args"] = False
        usual: Any = warnings.formatwarning
        # A warning may hold an actor's name, which must not control the terminal.
        warnings.formatwarning = lambda *parts, **named: escaped(usual(*parts, **named))
        try:
            return super().main(*args, **options)
        finally:
            warnings.formatwarning = usual

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"actorsim.cli.{cmd_name}").command
        return command


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="actorsim")
def main() -> None:
    """Simulate teams of agents in virtual time.

    `python -m actorsim` is the same command. It exits with 0 on success; 1 if the model, a
    replication or a check failed, or two runs differ; 2 for wrong usage or an unreadable file; and
    130 after Ctrl-C.

    An output replaces only a file that is empty or, by its contents, an earlier output of the same
    kind. Any other file is refused before the run. Links are followed, and a device or a pipe is
    simply written to. A replacement is written in a folder `actorsim-draft-*` beside its place and
    moved there when whole, so look there for the log of a run that was killed.

    Files and JSON are UTF-8. In other output, a character that the encoding lacks is escaped.
    """
    # Redirected output may be in a code page that lacks some of the user's characters.
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
