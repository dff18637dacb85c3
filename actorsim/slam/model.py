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
    """Read, check and compile the SLAM model in the UTF-8 file at `path`.

    A model can have 500,000 characters, 90 levels of nesting (counting each operator of a chain),
    500 branches in one `if`, 200,000 terms and 1,000,000 agents.

    Raises:
        SlamError: The model has faults. Up to 20 syntax errors are reported together. Once there
            are none, so are all the faults in names and types.
    """
    # A stray byte does no harm in a comment, and anywhere else it is a syntax error.
    with open(path, encoding="utf-8", errors="replace") as file:
        return SlamModel(file.read(2 * MAX_CHARACTERS), os.fspath(path))


def parse_slam(text: str) -> SlamModel:
    """Check and compile a SLAM model from its `text`, as `load_slam` does from a file.

    Raises:
        SlamError: The model has faults.
    """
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
    """A model from `load_slam` or `parse_slam`, to pass to `run` or `experiment`.

    Its `param` declarations are its parameters, and a default that uses other parameters follows
    them. Without `until`, it runs until nothing is scheduled.

    **Results.** Each measure's final value is a metric, and `every` samples it over time. A
    predicate is a milestone. Its time is exact between events too, if what changes with time goes
    only through arithmetic, `abs`, `min`, `max`, `floor`, `ceil`, `int`, `%`, `distance`, `sqrt`
    and aggregates. Any other predicate needs `every`, and is tried at events, samples and the end.

    **Chance.** Each agent draws from its own `rng`. Initial values and a system's arguments draw
    from a stream for each type of agent, such as `rng("slam/Robot")`.

    **The log.** Each state that is entered has a record, and a message's values are `value1`,
    `value2` and so on. The attributes `x` and `y` are the actor's position. Unless they change as
    `x = x + k * dt`, the log has it only at events.

    **Speed.** Two kinds of term in a pattern use an index, if they stand alone or are joined by
    `&&`, and their `e` uses neither `it` nor chance. Put them first.

    - `distance(it.x, it.y, e, e) < e` or `<= e`, if `x` and `y` stand still or move as
      `x = x + k * dt` in every state.
    - `it.a == e`, an ordering such as `it.a < e`, `it.flag` and `!it.flag`, if no `on time`
      assigns the attribute.

    A predicate's aggregate is updated at a constant cost for each event, if it reads only
    constants, attributes that no `on time` assigns, and views of those. Any other is worked out
    afresh after each instant with events.

    Attributes:
        warnings: Doubts about a model that can run, in the form of `SlamError.faults`.
    """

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
        """Give the same model, starting from another of its systems than the first.

        Args:
            name: The name of a `system` declaration.
            *args: Its arguments.

        Raises:
            ModelError: There is no such system, or the arguments do not fit it.
        """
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
        """Start the system's agents with these `params`, and wait until nothing is scheduled."""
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
