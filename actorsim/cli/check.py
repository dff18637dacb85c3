"""`actorsim check`."""

from __future__ import annotations

import os
import sys
from glob import glob
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import click

import actorsim as sim
from actorsim.cli.failures import reporting
from actorsim.cli.loading import existing_file, load_module
from actorsim.cli.options import INPUT
from actorsim.cli.terminal import printable, say
from actorsim_clock.kernel import suggestion
from actorsim_scripts import Instructions


def expand_wildcards(
    context: click.Context, option: click.Parameter, names: tuple[str, ...]
) -> list[Any]:
    """The shells of Windows leave wildcards to the program."""
    matches = [[name] if os.path.exists(name) else glob(name, recursive=True) for name in names]
    return [
        INPUT.convert(match, option, context)
        for name, found in zip(names, matches, strict=True)
        for match in sorted(found) or [name]
    ]


@click.command("check")
@click.argument("files", nargs=-1, callback=expand_wildcards)
@click.option(
    "--instructions",
    "-i",
    "modules",
    multiple=True,
    metavar="MODULE",
    help="Add the instructions of file.py or package.module; end with :name to choose one set.",
)
@click.option("--list", "listing", is_flag=True, help="List the instructions, with their help.")
def command(files: list[Path], modules: tuple[str, ...], listing: bool) -> None:
    """Check scripts and SLAM models without running them.

    It reports every fault, and exits with 1 if there is any. A file that ends in `.slam` is a SLAM
    model, and any other is a script. Wildcards are expanded if the shell has not done so. A
    script's places, items, actors and attributes exist only in a run, so they are not checked.
    """
    if not files and not listing:
        raise click.UsageError("give a script or a SLAM model to check, or --list")
    for path in files:
        if path.suffix.lower() == ".py":
            raise click.UsageError(
                f"{str(path)!r} is Python, not a script or a SLAM model. If it defines "
                "instructions, give it with --instructions."
            )
    with reporting():
        instructions = sim.Instructions.standard()
        for spec in modules:
            for added in instruction_sets(spec):
                instructions |= added
        if listing:
            say(instructions.help())
        sound = [check_file(path, instructions) for path in files]
    if not all(sound):
        sys.exit(1)


def check_file(path: Path, instructions: Instructions) -> bool:
    """Print every fault and warning of the file, and say whether it is sound."""
    if path.suffix.lower() == ".slam":
        try:
            warnings = sim.load_slam(path).warnings
        except sim.SlamError as error:
            say(str(error))
            return False
        for warning in warnings:
            say(str(warning))
    else:
        try:
            sim.Script.from_file(path, instructions=instructions)
        except sim.ScriptError as error:
            for fault in error.faults:
                say(printable(str(fault)))
            return False
    say(f"{printable(str(path))}: no faults")
    return True


def instruction_sets(spec: str) -> list[Instructions]:
    """The sets of instructions that `module` or `module:name` stands for, in order."""
    source, colon, name = spec.rpartition(":")
    if not (colon and name.isidentifier()):
        source, name = spec, ""
    names = vars(module_of(source))
    found = {key: value for key, value in names.items() if isinstance(value, Instructions)}
    if not found:
        raise sim.ModelError(
            f"{source} has no instructions. Put `instructions = sim.Instructions()` at its top "
            "level, and add to that."
        )
    if name and name not in found:
        raise sim.ModelError(f"{source} has no instructions {name!r}. {suggestion(name, found)}")
    return [found[name]] if name else list(found.values())


def module_of(source: str) -> ModuleType:
    if source.lower().endswith(".py") or not all(map(str.isidentifier, source.split("."))):
        return load_module(existing_file(source))
    # A module in the working folder is found, as with `python -m`.
    sys.path.insert(0, str(Path.cwd()))
    try:
        return import_module(source)
    except ModuleNotFoundError as error:
        if not f"{source}.".startswith(f"{error.name}."):
            raise
        raise sim.ModelError(
            f"there is no module {source}. Give file.py, or a module that Python can import."
        ) from None
