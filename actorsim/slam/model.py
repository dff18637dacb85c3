"""`SlamModel`: a SLAM text, in the form that `run` and `experiment` take."""

from __future__ import annotations

import inspect
import keyword
import math
import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import actorsim_clock as clock
from actorsim import core
from actorsim.slam.checker import check, signature
from actorsim.slam.compiler import Compiled
from actorsim.slam.errors import START, Fault, SlamError, Source
from actorsim.slam.expressions import WITH_ARTICLE, counted
from actorsim.slam.limits import MAX_CHARACTERS, MAX_INT
from actorsim.slam.ordering import topological_sort
from actorsim.slam.program import BOOL, INT, REAL, State, System, Variable
from actorsim.slam.translation import name_of
from actorsim_clock.kernel import suggestion

PYTHON_TYPES = {INT: int, REAL: float, BOOL: bool}
NO_SYSTEM = "there is nothing to run. Declare a system, as in: system main = Robot() # 10;"


def load_slam(path: str | os.PathLike[str]) -> SlamModel:
    """Read, check and compile a SLAM file. `SlamError` reports all its faults."""
    # A stray byte does no harm in a comment, and anywhere else it is a syntax error.
    with open(path, encoding="utf-8", errors="replace") as file:
        return SlamModel(file.read(2 * MAX_CHARACTERS), os.fspath(path))


def parse_slam(text: str) -> SlamModel:
    """As `load_slam`, for the text of a model."""
    if not isinstance(text, str):
        raise TypeError(f"parse_slam() takes text, not {text!r}. For a file, use load_slam().")
    return SlamModel(text, "<text>")


# The cache is for workers, which are sent the same model for every replication.
@lru_cache(maxsize=8)
def compile_text(text: str, file: str) -> tuple[Compiled, list[Fault]]:
    # Imported on first use, so that importing this package does not load lark.
    from actorsim.slam.parser import parse

    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    source = Source(text, file)
    declarations, syntax_errors = parse(source)
    program, faults = check(declarations, source)
    faults += syntax_errors
    if any(fault.severity == "error" for fault in faults):
        raise SlamError(faults)
    if not program.systems:
        faults.append(source.fault(START, NO_SYSTEM, "warning"))
    return Compiled(program, source), sorted(set(faults))


class Parameter(inspect.Parameter):
    """A parameter whose name may be a keyword of Python, as `lambda` often is."""

    def __init__(self, variable: Variable, default: Any) -> None:
        name, annotation = variable.name, PYTHON_TYPES[variable.type]
        if keyword.iskeyword(name) or not name.isidentifier():
            name = name_of(variable)
        super().__init__(name, self.KEYWORD_ONLY, default=default, annotation=annotation)
        self.variable = variable

    @property
    def name(self) -> str:
        return self.variable.name


class SlamModel:
    """A model from `load_slam` or `parse_slam`. Its `param` declarations are its parameters."""

    def __init__(
        self, text: str, file: str, system: str | None = None, arguments: Sequence[Any] = ()
    ) -> None:
        self._recipe = (text, file, system, tuple(arguments))
        self._compiled, warnings = compile_text(text, file)
        self.warnings: list[Fault] = list(warnings)
        program = self._compiled.program

        self._system = next(iter(program.systems.values()), None)
        self._arguments: list[Any] | None = None
        self.__name__ = Path(file).stem
        if system is not None:
            if system not in program.systems:
                hint = suggestion(str(system), program.systems)
                raise core.ModelError(f"the model {self.__name__} has no system {system!r}. {hint}")
            self._system = program.systems[system]
            self._arguments = arguments_for(self._system, arguments)
            listed = f"({', '.join(map(str, self._arguments))})" if arguments else ""
            self.__name__ += f":{system}{listed}"

        defaults = self._compiled.instantiate({})
        parameters = [each for each in program.constants.values() if each.role == "parameter"]
        parameters.sort(key=lambda parameter: parameter.at)
        self.__signature__ = inspect.Signature(
            [Parameter(parameter, defaults[name_of(parameter)]) for parameter in parameters]
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return SlamModel, self._recipe

    def __repr__(self) -> str:
        return f"<SlamModel {self.__name__}>"

    def system(self, name: str, /, *args: float) -> SlamModel:
        """The same model, starting from the configuration `name` with these arguments."""
        return SlamModel(*self._recipe[:2], name, args)

    @property
    def timeouts_form_a_cycle(self) -> bool:
        """Whether an agent could time out for ever, so that a run needs `until`."""
        groups = self._system.groups if self._system else []
        states = [state for group in groups for state in group.agent.states.values()]
        reachable, _ = topological_sort(
            {state: successors(state) for state in states}, [group.state for group in groups]
        )
        timeouts = {state: [case.target for case in state.on_timeout] for state in reachable}
        return bool(topological_sort(timeouts)[1])

    async def __call__(self, /, **params: Any) -> None:
        compiled, system = self._compiled, self._system
        if system is None:
            raise SlamError([compiled.source.fault(START, NO_SYSTEM)])
        core.check_parameters(self, params)
        declared = compiled.program.constants
        given = {declared[name]: converted(declared[name], params[name]) for name in params}
        arguments = self._arguments or arguments_for(system, ())
        compiled.start(system, arguments, compiled.instantiate(given))
        await clock.idle()


def successors(state: State) -> list[State]:
    cases = state.on_timeout + [case for handler in state.handlers for case in handler.cases]
    return [case.target for case in cases]


def arguments_for(system: System, values: Sequence[Any]) -> list[Any]:
    if len(values) != len(system.parameters):
        names = ", ".join(parameter.name for parameter in system.parameters)
        raise core.ModelError(
            f"the system {signature(system.name, system.parameters)} takes "
            f"{counted(system.parameters)}, not {len(values)}. Write "
            f"model.system({system.name!r}{names and ', '}{names}) or "
            f"--system '{system.name}({names})'."
        )
    return list(map(converted, system.parameters, values))


def converted(parameter: Variable, given: Any) -> Any:
    """`given` as a value of the parameter's type, if that loses nothing."""
    value = given.item() if hasattr(given, "item") else given
    if isinstance(value, bool):
        fits = parameter.type == BOOL
    elif not isinstance(value, int | float) or not abs(value) <= math.inf:
        fits = False  # It is no number, or NaN.
    else:
        fits = parameter.type == REAL or (
            parameter.type == INT and value % 1 == 0 and abs(value) <= MAX_INT
        )
    if not fits:
        fix = ""
        if isinstance(value, float) and (parameter.type, parameter.role) == (INT, "parameter"):
            fix = ". To make it a real, write its default with a decimal point."
        wanted = WITH_ARTICLE[parameter.type]
        raise core.ModelError(
            f"the parameter {parameter.name!r} takes {wanted}, not {given!r}{fix}"
        )
    return PYTHON_TYPES[parameter.type](value)
