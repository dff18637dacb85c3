"""What is exported is kept. After adding to it, run this file to bring the listing up to date."""

import asyncio
import enum
import inspect
from pathlib import Path

import click

import actorsim as sim
import actorsim.viewer
from actorsim.cli import main

LISTING = Path(__file__).with_name("public_names.txt")

# The rest of these classes is asyncio's interface, or the engine's business.
ONLY = {
    sim.Earth: ["__init__"],
    sim.Expression: ["is_in"],
    sim.Torus: ["__init__", "height", "width"],
    sim.Task: ["daemon", "interrupt"],
    sim.VirtualLoop: [],
}
MADE_BY_USERS = {
    sim.Container, sim.Event, sim.InstructionError, sim.Instructions, sim.Level, sim.Resource,
    sim.Script, sim.Simulation, sim.Step, sim.Store, sim.Tally, sim.TaskNetwork,
    sim.lowlevel.Facility, sim.Lane, sim.Map, sim.Traffic, sim.Earth, sim.Torus, sim.Table,
    sim.Layer, sim.Lift,
}  # fmt: skip
OPERATORS = ["__and__", "__call__", "__invert__", "__iter__", "__len__", "__or__"]


class Shown(str):
    __repr__ = str.__str__


def signature(function):
    """Without annotations, which read differently in each Python and each build."""
    parameters = []
    for parameter in inspect.signature(function).parameters.values():
        default = parameter.default
        if default is not parameter.empty and " at 0x" in repr(default):
            default = Shown("...")
        parameters.append(parameter.replace(annotation=parameter.empty, default=default))
    return str(inspect.Signature(parameters))


def entry(name, value):
    if not inspect.isroutine(value):
        return name
    return f"{'async ' * inspect.iscoroutinefunction(value)}{name}{signature(value)}"


def members(cls):
    if issubclass(cls, enum.Enum):
        return list(cls.__members__)
    own = [base for base in cls.__mro__ if base.__module__.startswith("actorsim")]
    names = {name for base in own for name in [*vars(base), *inspect.get_annotations(base)]}
    public = {name for name in names if not name.startswith("_") or name in OPERATORS}
    if "__init__" in names and cls in MADE_BY_USERS:
        public.add("__init__")
    public &= set(ONLY.get(cls, public))
    return [entry(name, getattr(cls, name, None)) for name in sorted(public)]


def module_lines(module):
    yield f"# {module.__name__}"
    for name in sorted(module.__all__):
        value = getattr(module, name)
        if not inspect.isclass(value):
            yield entry(name, value)
            continue
        builtin = next(base for base in value.__mro__ if base.__module__ == "builtins")
        yield f"class {name}" + ("" if builtin is object else f"({builtin.__name__})")
        yield from (f"    {member}" for member in members(value))


def command_lines():
    yield "# The command line"
    context = click.Context(main)
    commands = {
        f"actorsim {name}": main.get_command(context, name) for name in main.list_commands(context)
    }
    for name, command in {"actorsim": main, **commands}.items():
        yield name
        for parameter in command.params:
            if isinstance(parameter, click.Argument):
                words = parameter.metavar or parameter.name.upper()
            else:
                words = ", ".join(parameter.opts) + ("" if parameter.is_flag else " VALUE")
            yield f"    {words}" + " (repeats)" * (parameter.multiple or parameter.nargs < 0)


def listing():
    modules = (sim, sim.lowlevel, actorsim.viewer)
    return [*(line for module in modules for line in [*module_lines(module), ""]), *command_lines()]


def test_the_names_signatures_and_flags_are_those_listed():
    assert listing() == LISTING.read_text(encoding="utf-8").splitlines()


def test_a_task_has_the_methods_of_an_asyncio_task():
    methods = {name for name in dir(asyncio.Task) if not name.startswith("_")}
    # On asyncio's tasks, these two only raise.
    assert methods - set(dir(sim.Task)) <= {"set_exception", "set_result"}


if __name__ == "__main__":
    LISTING.write_text("\n".join(listing()) + "\n", encoding="utf-8")
