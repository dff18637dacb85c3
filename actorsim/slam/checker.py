"""Semantic analysis: resolving names and checking types, from declarations to a `Program`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar

from actorsim.slam import scopes, syntax
from actorsim.slam.behaviours import AgentChecker
from actorsim.slam.errors import Fault, Source
from actorsim.slam.expressions import Expressions, counted
from actorsim.slam.limits import MAX_AGENTS
from actorsim.slam.ordering import topological_sort
from actorsim.slam.program import (
    BOOL,
    INT,
    REAL,
    UNKNOWN,
    Agent,
    Group,
    Message,
    Program,
    State,
    System,
    Variable,
    literal,
)
from actorsim.slam.scopes import Report, Scope

D = TypeVar("D", bound=syntax.Declaration)

TYPES = {"int": INT, "real": REAL, "bool": BOOL, "boolean": BOOL}
TOO_MANY_AGENTS = f"a system may have {MAX_AGENTS:,} agents, and this makes more"


def check(declarations: list[syntax.Declaration], source: Source) -> tuple[Program, list[Fault]]:
    """The program and all its faults. It can be compiled only if every fault is a warning."""
    checker = Checker(declarations, source)
    checker.check()
    return checker.program, checker.report.faults


class Checker:
    def __init__(self, declarations: list[syntax.Declaration], source: Source) -> None:
        self.declarations = declarations
        self.program = Program()
        self.report = Report(source)
        self.expressions = Expressions(self.program, self.report)

    def check(self) -> None:
        program, report = self.program, self.report
        for message in self.declared(syntax.Message):
            types = [self.type_of(name) for name in message.types]
            declared = Message(message.name.text, next(report.numbers), types)
            program.messages.setdefault(declared.name, declared)
        agents = [(node, self.outline(node)) for node in self.declared(syntax.Agent)]
        measures = [(node, self.measure(node)) for node in self.declared(syntax.Measure)]
        self.constants(self.declared(syntax.Constant))

        for node, agent in agents:
            AgentChecker(self.expressions, agent).check(node)
        self.check_views()
        scope = Scope(scopes.MEASURE, program.constants)
        for written, measure in measures:
            what = f"the {measure.role} {measure.name!r}"
            measure.value = self.expressions.typed(written.value, scope, measure.type, what)
        for system in self.declared(syntax.System):
            program.systems[system.name.text] = self.system(system)

    def declared(self, kind: type[D]) -> list[D]:
        nodes = [node for node in self.declarations if isinstance(node, kind)]
        self.report.check_distinct(node.name for node in nodes)
        return nodes

    def type_of(self, name: syntax.Name) -> str:
        fix = "The types are int, real and bool."
        return self.report.look_up(name, "unknown type", TYPES, fix) or UNKNOWN

    def parameters(self, nodes: list[syntax.Parameter]) -> list[Variable]:
        self.report.check_distinct(node.name for node in nodes)
        return [self.report.variable(node.name, self.type_of(node.type), "bound") for node in nodes]

    def measure(self, node: syntax.Measure) -> Variable:
        type, role = (BOOL, "predicate") if node.is_predicate else (REAL, "measure")
        measure = self.program.measures[node.name.text] = self.report.variable(
            node.name, type, role
        )
        return measure

    def constants(self, nodes: list[syntax.Constant]) -> None:
        """Check the constants in order of dependency, since each takes its value's type."""
        written = {
            self.report.variable(
                node.name, UNKNOWN, "parameter" if node.is_parameter else "constant"
            ): node.value
            for node in nodes
        }
        by_name = {constant.name: constant for constant in written}
        uses = {
            constant: [
                by_name[part.text]
                for part in syntax.walk(value)
                if isinstance(part, syntax.Name) and part.text in by_name
            ]
            for constant, value in written.items()
        }
        scope = Scope(scopes.CONSTANT, by_name)
        for constant in self.ordered(uses):
            constant.value = self.expressions.check(written[constant], scope)
            constant.type = constant.value.type
            self.program.constants[constant.name] = constant

    def ordered(self, uses: dict[Variable, list[Variable]]) -> list[Variable]:
        """Sort variables by dependency, and report each cycle."""
        order, cycles = topological_sort(uses)
        for cycle in cycles:
            names = " -> ".join(variable.name for variable in [*cycle, cycle[0]])
            message = f"the {cycle[0].role} {cycle[0].name!r} depends on itself ({names})"
            self.report.error(cycle[0].at, f"{message}: work one of these out without the next")
        return order

    def check_views(self) -> None:
        views = [view for agent in self.program.agents.values() for view in agent.having("view")]
        self.ordered({view: view.views_read() for view in views})

    def outline(self, node: syntax.Agent) -> Agent:
        """Declare an agent's members, states and parameters, before any body is checked."""
        report = self.report
        report.check_distinct(variable.name for variable in node.variables)
        members: dict[str, Variable] = {}
        for each in node.variables:
            role = "view" if each.is_view else "attribute"
            member = report.variable(each.name, self.type_of(each.type), role)
            members.setdefault(member.name, member)

        report.check_distinct(state.name for state in node.states)
        names = [state.name.text for state in node.states] or [""]
        states = {name: State(name, next(report.numbers)) for name in names}
        marked = [state for state in node.states if state.is_initial]
        for extra in marked[1:]:
            message = f"{marked[0].name.text} is the initial state already"
            report.error(extra.at, f"{message}: keep 'init' on one of the two")
        initial = states[marked[0].name.text if marked else names[0]]

        parameters = self.parameters(node.parameters)
        agent = Agent(node.name.text, next(report.numbers), parameters, members, states, initial)
        self.program.agents.setdefault(agent.name, agent)
        return agent

    def system(self, node: syntax.System) -> System:
        parameters = self.parameters(node.parameters)
        scope = Scope(scopes.SYSTEM, self.program.constants).binding(parameters)
        groups = [group for each in node.groups if (group := self.group(each, scope))]
        return System(node.name.text, next(self.report.numbers), parameters, groups)

    def group(self, node: syntax.Group, scope: Scope) -> Group | None:
        report, expressions = self.report, self.expressions
        count = literal(1, node.at)
        if node.count:
            count = expressions.typed(node.count, scope, INT, "the number of agents")
        if count.form == "literal" and count.subject > MAX_AGENTS:
            report.error(count.at, TOO_MANY_AGENTS)

        agent = report.look_up(node.agent, "unknown agent", self.program.agents)
        if agent is None or len(node.arguments) != len(agent.parameters):
            for argument in node.arguments:
                expressions.check(argument, scope)
            if agent:
                form = signature(agent.name, agent.parameters)
                takes = counted(agent.parameters)
                report.error(node.at, f"{form} takes {takes}, not {len(node.arguments)}")
            return None
        arguments = [
            expressions.typed(argument, scope, each.type, f"{each.name!r} of {agent.name}")
            for argument, each in zip(node.arguments, agent.parameters, strict=True)
        ]
        state = None
        if node.state:
            named = {name: state for name, state in agent.states.items() if name}
            state = report.look_up(node.state, f"{agent.name} has no state", named)
        return Group(node.at, agent, state or agent.initial, arguments, count)


def signature(name: str, parameters: Iterable[Variable]) -> str:
    return f"{name}({', '.join(f'{each.type} {each.name}' for each in parameters)})"
