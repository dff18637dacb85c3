"""Semantic analysis of an agent's body: its attributes, views, states, commands and dynamics."""

from __future__ import annotations

from collections import ChainMap
from dataclasses import replace

from actorsim.slam import program, scopes, syntax
from actorsim.slam.expressions import Expressions, counted
from actorsim.slam.limits import MAX_BRANCHES
from actorsim.slam.motion import rate_of
from actorsim.slam.program import BOOL, REAL, UNKNOWN, Agent, Message, State, Term, Variable
from actorsim.slam.scopes import Scope

UNASSIGNABLE = {
    "view": "a view, which is worked out whenever it is read",
    "constant": "a constant",
    "parameter": "a parameter of the model",
    "bound": "bound by 'let' or by a message",
}


def may_change(term: Term, changing: set[Variable]) -> bool:
    """Whether `term` reads other agents, the time or one of `changing`, even through views."""
    terms, seen = [term], set()
    for each in terms:
        if each.has("aggregate") or each.has("now") or not changing.isdisjoint(each.variables()):
            return True
        for variable in each.variables():
            if variable.role == "view" and variable.value and variable not in seen:
                seen.add(variable)
                terms.append(variable.value)
    return False


class AgentChecker:
    def __init__(self, expressions: Expressions, agent: Agent) -> None:
        self.expressions = expressions
        self.report = expressions.report
        self.program = expressions.program
        self.agent = agent
        self.scope = Scope(scopes.BEHAVIOUR, ChainMap(agent.members, self.program.constants), agent)

    def check(self, node: syntax.Agent) -> None:
        self.variables(node.variables)
        self.agent.dynamics = self.dynamics(node.dynamics)
        for state in node.states:
            self.state(state, self.agent.states[state.name.text])

    def variables(self, nodes: list[syntax.Variable]) -> None:
        so_far = {parameter.name: parameter for parameter in self.agent.parameters}
        initial = Scope(scopes.INITIAL, ChainMap(so_far, self.program.constants), self.agent)
        for node in nodes:
            member = self.agent.members[node.name.text]
            if member.at != node.name.at:
                continue
            scope = replace(self.scope, context=scopes.VIEW) if node.is_view else initial
            member.value = self.expressions.typed(node.value, scope, member.type, repr(member.name))
            if not node.is_view:
                so_far[member.name] = member

    def dynamics(self, blocks: list[syntax.Dynamics]) -> list[program.Assignment]:
        for extra in blocks[1:]:
            self.report.error(extra.at, "there is an 'on time' here already: join the two")
        scope = replace(self.scope, context=scopes.DYNAMICS)
        assignments: dict[Variable, program.Assignment] = {}
        for node in (node for block in blocks for node in block.assignments):
            assignment = self.assignment(node, scope)
            target, value = assignment.variable, assignment.value
            if assignments.setdefault(target, assignment) is not assignment:
                message = f"{target.name!r} is assigned twice, and these happen at once"
                self.report.error(node.at, f"{message}: join the two")
            if target not in value.variables() and rate_of(value, ()):
                self.report.warn(
                    node.at,
                    f"this starts {target.name} again from 0 at each event. "
                    f"Did you mean {target.name} = {target.name} + ...?",
                )
        return list(assignments.values())

    def state(self, node: syntax.State, state: State) -> None:
        state.handlers = [self.handler(handler) for handler in node.handlers]
        state.dynamics = self.dynamics(node.dynamics)
        for extra in node.timeouts[1:]:
            self.report.error(extra.at, "a state has one 'after': to branch, use 'select' in it")
        for timeout in node.timeouts:
            state.delay = self.expressions.typed(timeout.delay, self.scope, REAL, "a timeout")
            state.on_timeout = self.cases(timeout.cases, self.scope)
            self.check_rates(state.delay, [*self.agent.dynamics, *state.dynamics])

    def check_rates(self, delay: Term, dynamics: list[program.Assignment]) -> None:
        """Warn of a rate that can change during the wait, which a modeller expects to count."""
        changing = {assignment.variable for assignment in dynamics}
        for draw in delay.walk():
            if draw.form == "draw" and draw.subject == "Exp" and may_change(draw, changing):
                self.report.warn(
                    draw.at,
                    "this rate is read once, as the state is entered, though it reads a view or a "
                    "value that can change during the wait. To follow it, time out at a constant "
                    "rate that is never lower, and 'select' between going on and staying.",
                )

    def message(self, tag: syntax.Name, given: int) -> Message:
        """The message type that `tag` names. After an error, a placeholder with `given` values."""
        fix = f"Declare it: message {tag.text}{' of ...' if given else ''};"
        message = self.report.look_up(tag, "unknown message", self.program.messages, fix)
        if message and len(message.types) == given:
            return message
        if message:
            form = f"{message.name}[{', '.join(message.types)}]".removesuffix("[]")
            self.report.error(tag.at, f"{form} carries {counted(message.types)}, not {given}")
        return Message(tag.text, -1, [UNKNOWN] * given)

    def handler(self, node: syntax.Handler) -> program.Handler:
        message = self.message(node.tag, len(node.binders))
        self.report.check_distinct(filter(None, node.binders))
        binders = [
            self.report.variable(name, type, "bound") if name else None
            for name, type in zip(node.binders, message.types, strict=True)
        ]
        scope = self.scope.binding(filter(None, binders))
        sender = None
        if node.sender:
            sender = self.expressions.pattern(node.sender, replace(scope, other_is_sender=True))
        guard = self.optional(node.guard, scope, BOOL, "the condition after 'when'")
        return program.Handler(message, binders, sender, guard, self.cases(node.cases, scope))

    def optional(
        self, node: syntax.Expression | None, scope: Scope, type: str, what: str
    ) -> Term | None:
        return self.expressions.typed(node, scope, type, what) if node else None

    def cases(self, nodes: list[syntax.Case], scope: Scope) -> list[program.Case]:
        missing, states = f"{self.agent.name} has no state", self.agent.states
        return [
            program.Case(
                self.report.look_up(node.target, missing, states) or self.agent.initial,
                self.commands(node.commands, scope),
                self.optional(node.weight, scope, REAL, "a weight"),
                self.optional(node.guard, scope, BOOL, "the condition after 'when'"),
            )
            for node in nodes
        ]

    def commands(self, nodes: list[syntax.Command], scope: Scope) -> list[program.Command]:
        commands: list[program.Command] = []
        for node in nodes:
            match node:
                case syntax.Assignment():
                    commands.append(self.assignment(node, scope))
                case syntax.Conditional():
                    commands.append(self.conditional(node, scope))
                case syntax.Send():
                    commands.append(self.send(node, scope))
                case syntax.Let():
                    self.report.check_distinct([node.name])
                    value = self.expressions.check(node.value, scope)
                    variable = self.report.variable(node.name, value.type, "bound")
                    commands.append(program.Assignment(variable, value))
                    commands += self.commands(node.body, scope.binding([variable]))
        return commands

    def assignment(self, node: syntax.Assignment, scope: Scope) -> program.Assignment:
        name = node.name
        target = scope.find(name.text)
        if target is None:
            attributes = (m.name for m in self.agent.members.values() if m.role == "attribute")
            fix = "Declare it under 'attributes:'."
            self.report.unknown(name, f"{self.agent.name} has no attribute", attributes, fix)
        elif target.role != "attribute":
            message = f"{name.text!r} is {UNASSIGNABLE[target.role]}"
            self.report.error(name.at, f"{message}. Only an attribute can be assigned.")
        if target is None or target.role != "attribute":
            target = self.report.variable(name, UNKNOWN, "attribute")
        value = self.expressions.typed(node.value, scope, target.type, repr(name.text))
        return program.Assignment(target, value)

    def conditional(self, node: syntax.Conditional, scope: Scope) -> program.Conditional:
        if len(node.branches) > MAX_BRANCHES:
            message = f"an 'if' may have {MAX_BRANCHES} branches"
            self.report.error(node.at, f"{message}: split this one into several")
        what = "the condition after 'if'"
        branches = [
            (self.expressions.typed(condition, scope, BOOL, what), self.commands(body, scope))
            for condition, body in node.branches
        ]
        return program.Conditional(branches, self.commands(node.otherwise, scope))

    def send(self, node: syntax.Send, scope: Scope) -> program.Send:
        message = self.message(node.tag, len(node.values))
        values = [
            self.expressions.typed(value, scope, type, f"value {number} of {message.name}")
            for number, (value, type) in enumerate(zip(node.values, message.types, strict=True), 1)
        ]
        to = self.expressions.pattern(node.to, scope) if node.to else None
        delay = self.optional(node.delay, scope, REAL, "a delay")
        return program.Send(node.at, message, values, to, delay)
