"""Type checking of expressions and patterns, including what their context allows them to use."""

from __future__ import annotations

import math
from collections.abc import Callable, Sized
from dataclasses import replace
from itertools import chain

from actorsim.slam import syntax
from actorsim.slam.errors import Location, SlamError
from actorsim.slam.functions import DRAWS, FUNCTIONS
from actorsim.slam.limits import MAX_INT, MAX_TERMS
from actorsim.slam.precedence import grouping_warning
from actorsim.slam.program import (
    BOOL,
    INT,
    REAL,
    UNKNOWN,
    Agent,
    Match,
    Program,
    State,
    Term,
    invalid,
    literal,
    negation,
)
from actorsim.slam.scopes import BUILT_IN, CONSTANT, DYNAMICS, INITIAL, Report, Scope

NAMED_VALUES = {"true": True, "false": False, "PI": math.pi}
ORDERINGS = ("<", "<=", ">", ">=")
WITH_ARTICLE = {INT: "an int", REAL: "a real", BOOL: "a bool"}
CONVERSIONS = {
    (REAL, INT): "Convert it with int(...), floor(...) or ceil(...).",
    (INT, BOOL): "Compare it, as in n != 0.",
    (REAL, BOOL): "Compare it, as in x > 0.",
    (BOOL, INT): "Choose a number by it, as in (b ? 1 : 0).",
    (BOOL, REAL): "Choose a number by it, as in (b ? 1 : 0).",
}
# What `it` stands for where no agent can match, so that the rest of the text is still checked.
NOBODY = Agent("", -1, [], {}, {}, State("", -1))


def widened(term: Term, wanted: str) -> Term:
    """`term`, converted from int to real if a real is `wanted`."""
    if (term.type, wanted) != (INT, REAL):
        return term
    if term.form == "literal":
        return literal(float(term.subject), term.at)
    return Term("widen", REAL, term.at, (term,))


def common_type(terms: list[Term]) -> str:
    types = {term.type for term in terms}
    return UNKNOWN if UNKNOWN in types or BOOL in types else REAL if REAL in types else INT


class Expressions:
    def __init__(self, program: Program, report: Report) -> None:
        self.program = program
        self.report = report
        self.checked = 0
        # The type of each operand checked so far, by the `id` of its syntax node.
        self.operand_types: dict[int, str] = {}

    def fault(self, at: Location, message: str) -> Term:
        self.report.error(at, message)
        return invalid(at)

    def typed(self, node: syntax.Expression, scope: Scope, wanted: str, what: str) -> Term:
        """Check `node`, and convert it to the type `wanted`. An error calls the node `what`."""
        return widened(self.require_type(self.check(node, scope), wanted, what), wanted)

    def require_type(self, term: Term, wanted: str, what: str) -> Term:
        """`term` if it can serve as the type `wanted`; otherwise report an error."""
        if fix := CONVERSIONS.get((term.type, wanted)):
            needed = "a number" if wanted == REAL else WITH_ARTICLE[wanted]
            message = f"{what} must be {needed}, and this is {WITH_ARTICLE[term.type]}. {fix}"
            return self.fault(term.at, message)
        return term

    def count_terms(self, at: Location, terms: int) -> None:
        """Count `terms` towards `MAX_TERMS`, and stop the check if the model passes that limit."""
        self.checked += terms
        if self.checked > MAX_TERMS:
            message = (
                f"with its patterns written out for each type of agent, the model has more than "
                f"{MAX_TERMS:,} terms. Name the type in each pattern, as in Robot[...]."
            )
            raise SlamError([*self.report.faults, self.report.source.fault(at, message)])

    def check(self, node: syntax.Expression, scope: Scope) -> Term:
        self.count_terms(node.at, 1)
        match node:
            case syntax.Number():
                return self.number(node)
            case syntax.Name():
                return self.name(node, scope)
            case syntax.Member():
                return self.member(node, scope)
            case syntax.Operation():
                operands = [self.check(each, scope) for each in node.operands]
                for each, term in zip(node.operands, operands, strict=True):
                    self.operand_types[id(each)] = term.type
                self.check_grouping(node, lambda operand: self.operand_types[id(operand)])
                return self.operation(node, operands)
            case syntax.Call():
                return self.call(node, scope)
            case syntax.Aggregate():
                return self.aggregate(node, scope)

    def check_grouping(
        self, node: syntax.Operation | syntax.Combination, type_of: Callable[[syntax.Node], str]
    ) -> None:
        if not node.is_bare and (warning := grouping_warning(node, type_of)):
            self.report.warn(node.at, warning)

    def number(self, node: syntax.Number) -> Term:
        value = float(node.text)
        if value == math.inf:
            return self.fault(node.at, "this number is too large: a real goes up to 1.7e308")
        if not node.text.isdigit():
            return literal(value, node.at)
        if (exact := int(node.text.lstrip("0") or "0")) > MAX_INT:
            return self.fault(node.at, "this number does not fit in an int: add .0 to it")
        return literal(exact, node.at)

    def name(self, node: syntax.Name, scope: Scope) -> Term:
        text, context = node.text, scope.context
        if text in NAMED_VALUES:
            return literal(NAMED_VALUES[text], node.at)
        if text == "rnd":
            return self.call(syntax.Draw(node.at, node, []), scope)
        if text == "now" and not context.now:
            return self.fault(node.at, f"'now' has no value in {context.name}: use a view")
        if text == "dt" and not context.dt:
            return self.fault(node.at, "'dt' has a value only in 'on time'. The time is 'now'.")
        if text in ("now", "dt"):
            return Term(text, REAL, node.at)
        if variable := scope.find(text):
            return Term("variable", variable.type, node.at, subject=variable)
        if reason := self.why_out_of_reach(text, scope):
            return self.fault(node.at, reason)
        fix = "Declare it as a const, a param or an attribute."
        self.report.unknown(node, "unknown name", chain(scope.bound, scope.names, BUILT_IN), fix)
        return invalid(node.at)

    def why_out_of_reach(self, name: str, scope: Scope) -> str | None:
        """If `name` is declared but cannot be used in `scope`, the reason and the fix."""
        if scope.other and name in scope.other.members:
            return f"{name!r} belongs to the other agent: write it.{name}"
        if scope.agent and scope.context is INITIAL and name in scope.agent.members:
            return f"{name!r} has no value yet: an initial value may use only earlier attributes"
        for parameter in scope.agent.parameters if scope.agent else ():
            if parameter.name == name:
                return (
                    f"the parameter {name!r} is only for initial values. Keep it in an "
                    f"attribute: {parameter.type} {name} = {name};"
                )
        if name in self.program.measures:
            return f"{name!r} is a result of the run, and cannot be read: repeat its expression"
        return None

    def member(self, node: syntax.Member, scope: Scope) -> Term:
        name = node.name.text
        if node.owner.text != "it":
            fix = f"write {name} for the agent's own, or it.{name} in a pattern"
            return self.fault(node.at, f"only 'it' can stand before a dot: {fix}")
        if scope.other is None:
            fix = f"For the agent's own, write {name}."
            return self.fault(node.at, f"'it' has a meaning only in a pattern. {fix}")
        if scope.other is NOBODY:
            return invalid(node.at)
        missing = f"{scope.other.name} has no attribute or view"
        member = self.report.look_up(node.name, missing, scope.other.members)
        if member is None:
            return invalid(node.at)
        if member.role == "view" and scope.other_is_sender:
            message = f"'from' sees only the sender's attributes, and {name!r} is a view"
            return self.fault(node.at, f"{message}. Send its value in the message.")
        return Term("other", member.type, node.at, subject=member)

    def operation(self, node: syntax.Operation, operands: list[Term]) -> Term:
        symbol, what = node.symbol, f"an operand of {node.symbol!r}"
        if symbol == "?":
            condition = self.require_type(operands[0], BOOL, "the condition before '?'")
            type, branches = self.unify(operands[1:], "the value after ':'")
            return Term("?", type, node.at, (condition, *(widened(b, type) for b in branches)))
        if symbol in ("==", "!="):
            return Term(symbol, BOOL, node.at, tuple(self.unify(operands, what)[1]))
        if symbol in ("&&", "||", "!"):
            conditions = [self.require_type(operand, BOOL, what) for operand in operands]
            return Term(symbol, BOOL, node.at, tuple(conditions))
        if symbol in ORDERINGS and operands[0].form in ORDERINGS:
            return self.fault(node.at, "comparisons do not chain: write a < b && b < c")
        numbers = [self.require_type(operand, REAL, what) for operand in operands]
        type = BOOL if symbol in ORDERINGS else REAL if symbol == "^" else common_type(numbers)
        return Term(symbol, type, node.at, tuple(numbers))

    def unify(self, pair: list[Term], what: str) -> tuple[str, list[Term]]:
        """Require two bools or two numbers. Return their common type, and the two terms."""
        first, second = pair
        if first.type == UNKNOWN:
            return UNKNOWN, pair
        pair = [first, self.require_type(second, BOOL if first.type == BOOL else REAL, what)]
        return BOOL if first.type == BOOL else common_type(pair), pair

    def call(self, node: syntax.Call, scope: Scope) -> Term:
        name, is_draw = node.name.text, isinstance(node, syntax.Draw)
        what = f"an argument of {name}"
        arguments = [
            self.require_type(self.check(each, scope), REAL, what) for each in node.operands
        ]
        if not is_draw and name in DRAWS:
            right = "rnd alone" if name == "rnd" else f"{name}[...], with square brackets"
            return self.fault(node.at, f"write {right}")
        function = self.report.look_up(
            node.name, "unknown function", DRAWS if is_draw else FUNCTIONS
        )
        if function is None:
            return invalid(node.at)
        if len(arguments) != len(function.parameters):
            form = ("{}[{}]" if is_draw else "{}({})").format(name, ", ".join(function.parameters))
            message = f"{form} takes {counted(function.parameters)}, not {len(arguments)}"
            return self.fault(node.at, message)
        if is_draw and not scope.context.chance:
            reason = "which is fixed before the run"
            if scope.context is not CONSTANT:
                reason = "since reading it must not change the run"
            message = f"chance cannot be used in {scope.context.name}, {reason}"
            return self.fault(node.at, f"{message}. Draw the value into an attribute.")
        type = function.type or common_type(arguments)
        operands = tuple(widened(argument, function.type or type) for argument in arguments)
        return Term("draw" if is_draw else "call", type, node.at, operands, name)

    def aggregate(self, node: syntax.Aggregate, scope: Scope) -> Term:
        name, pattern = node.name, node.pattern
        if not scope.context.aggregates:
            fix = "use it here" if scope.context is DYNAMICS else "read it once the run has begun"
            message = f"{name}{{...}} cannot be used in {scope.context.name}"
            return self.fault(node.at, f"{message}. Declare it as a view, and {fix}.")
        scope = replace(scope, other_is_sender=False)
        matches = self.pattern(pattern, scope)
        if name == "forall":
            if not (isinstance(pattern, syntax.Filter) and pattern.agent and pattern.condition):
                return self.fault(pattern.at, "forall takes one form: forall{ Name[condition] }")
            failing = [Match(m.agent, negation(m.condition)) for m in matches if m.condition]
            return negation(Term("aggregate", BOOL, node.at, subject=("exists", failing)))
        if node.value is None:
            type = INT if name == "count" else BOOL
            return Term("aggregate", type, node.at, subject=(name, matches))
        if not matches:
            self.check(node.value, replace(scope, other=NOBODY))
        values = [self.check(node.value, replace(scope, other=match.agent)) for match in matches]
        values = [self.require_type(value, REAL, f"the value of {name}{{...}}") for value in values]
        type = common_type(values) if name == "sum" else REAL
        for match, value in zip(matches, values, strict=True):
            match.value = widened(value, type)
        return Term("aggregate", type, node.at, subject=(name, matches))

    def pattern(self, node: syntax.Pattern, scope: Scope) -> list[Match]:
        return [Match(*each) for each in self.conditions(node, scope).items()]

    def conditions(self, node: syntax.Pattern, scope: Scope) -> dict[Agent, Term | None]:
        """For each type of agent that can match, the condition that it must meet, if any."""
        if isinstance(node, syntax.Filter):
            agents = self.agents_of(node)
            self.count_terms(node.at, len(agents))
            if (condition := node.condition) is None:
                return dict.fromkeys(agents)
            what = "the condition of a pattern"
            if not agents:
                self.typed(condition, replace(scope, other=NOBODY), BOOL, what)
            return {a: self.typed(condition, replace(scope, other=a), BOOL, what) for a in agents}
        self.check_grouping(node, lambda _: BOOL)
        everyone = self.program.agents.values()
        self.count_terms(node.at, len(everyone))
        sides = [self.conditions(part, scope) for part in node.operands]
        combined: dict[Agent, Term | None] = {}
        for agent in everyone:
            found = [side[agent] for side in sides if agent in side]
            terms = [term for term in found if term]
            if node.symbol == "!":
                if terms or not found:
                    combined[agent] = negation(terms[0]) if terms else None
            elif node.symbol == "||" and None in found:
                combined[agent] = None
            elif len(terms) == 2:
                combined[agent] = Term(node.symbol, BOOL, node.at, tuple(terms))
            elif len(found) == 2 or (found and node.symbol == "||"):
                combined[agent] = terms[0] if terms else None
        return combined

    def agents_of(self, node: syntax.Filter) -> list[Agent]:
        """The type that a filter names, or else all types with the members that it reads."""
        agents = self.program.agents
        if node.agent:
            fix = f"Declare it: agent {node.agent.text} ... end"
            agent = self.report.look_up(node.agent, "unknown agent", agents, fix)
            return [agent] if agent else []
        parts = syntax.walk(node.condition) if node.condition else ()
        read = {part.name.text: part.name for part in parts if isinstance(part, syntax.Member)}
        able = [agent for agent in agents.values() if read.keys() <= agent.members.keys()]
        if read and not able:
            known = dict.fromkeys(name for agent in agents.values() for name in agent.members)
            for name in read.values():
                self.report.look_up(name, "no agent has an attribute or view", known)
            if read.keys() <= known.keys():
                message = f"no one type of agent has all of {', '.join(read)}"
                self.report.error(node.at, f"{message}: write a pattern for each, joined by '|'")
        return able


def counted(items: Sized) -> str:
    return "1 value" if len(items) == 1 else f"{len(items) or 'no'} values"
