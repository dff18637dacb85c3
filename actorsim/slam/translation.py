"""Code generation for terms and patterns, as Python expressions.

No name from the model appears in the code: each thing is known by its number. Whatever can fail is
preceded by a comment with its location in the model, so the code must be put inside brackets.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from actorsim.slam import indexing
from actorsim.slam.errors import Location
from actorsim.slam.motion import Motion
from actorsim.slam.program import INT, Agent, Match, Term, Variable

LOGIC = {"&&": "and", "||": "or", "!": "not"}


def mark(at: Location) -> str:
    """The comment from which `Compiled.location_of` traces a failure back to the model."""
    return f"#{at.line}:{at.column}\n"


def name_of(variable: Variable) -> str:
    return f"v{variable.number}"


@dataclass(frozen=True)
class Translator:
    """Translates terms for code in which `now` is the time and `me` is the record of `agent`."""

    motions: Mapping[Agent, Motion]
    # What must be copied from records to actors: the attributes that indexes serve, and the agents
    # whose attributes a `from` reads. Translation adds to this set.
    exposed: set[Variable | Agent]
    agent: Agent | None = None
    # The type of agent that `it` stands for, and the code for its actor and for its record.
    other: Agent | None = None
    other_actor: str = "it"
    other_record: str = "it.record"
    # A sender is seen as it was when it sent, through the attributes that it left in `as_sent`.
    other_is_sender: bool = False
    rng: str = "(me.rng or me.open_stream())"
    # The attributes that are in local variables.
    local: Collection[Variable] = ()
    # In `on time`, a view keeps the value that it had at the agent's last event.
    views_are_held: bool = False
    # During an event, the agent's own attributes are up to date.
    is_settled: bool = False
    # Whether the code has a dict `known`, which memoises views and inner aggregates. The dict
    # lasts for one expression, during which no attribute can change.
    memoises: bool = False
    # The aggregates that are kept up to date, with their numbers in `totals`.
    totals: Mapping[Term, int] = field(default_factory=dict)
    # Whether `now` may be a future time, or a `Curve` that stands for time itself.
    is_forecast: bool = False
    uses_indexes: bool = True

    def __call__(self, term: Term) -> str:
        match term.form:
            case "literal":
                return repr(term.subject)
            case "now" | "dt":
                return term.form
            case "variable":
                return self.variable(term.subject)
            case "other":
                return self.read_other(term.subject)
            case "aggregate":
                return self.aggregate(term)
        operands = [self(operand) for operand in term.operands]
        match term.form:
            case "widen":
                return f"float({operands[0]})"
            case "call":
                return f"{mark(term.at)}call_{term.subject}({', '.join(operands)})"
            case "draw":
                return f"{mark(term.at)}draw_{term.subject}({', '.join([self.rng, *operands])})"
        return operation(term, operands)

    def variable(self, variable: Variable) -> str:
        if variable.role not in ("attribute", "view") or variable in self.local:
            return name_of(variable)
        assert self.agent is not None
        if variable.role == "view" and self.views_are_held:
            return f"me.held{variable.number}"
        if self.is_settled and variable in self.motions[self.agent].flowing:
            return f"me.{name_of(variable)}"
        return self.read(variable, self.agent, "me.actor", "me")

    def read_other(self, member: Variable) -> str:
        assert self.other is not None
        if self.other_is_sender and member not in self.motions[self.other].moving_axes:
            return f"it.as_sent[{self.other.having('attribute').index(member)}]"
        return self.read(member, self.other, self.other_actor, self.other_record)

    def read(self, member: Variable, owner: Agent, actor: str, record: str) -> str:
        motion = self.motions[owner]
        if member.role == "view":
            known = "known" if self.memoises else "{}"
            return f"{self.function_of(member)}({record}, now, {known})"
        if member in motion.moving_axes:
            return f"{actor}.position[{motion.axes.index(member)}]"
        if member in motion.flowing:
            return f"{record}.flow({record}, now)[{motion.changing.index(member)}]"
        return f"{record}.{name_of(member)}"

    def function_of(self, view: Variable) -> str:
        return f"ahead_{name_of(view)}" if self.is_forecast else name_of(view)

    def about(self, agent: Agent, is_sender: bool = False) -> Translator:
        return replace(self, other=agent, other_is_sender=is_sender)

    def aggregate(self, term: Term) -> str:
        if not self.memoises and any(map(repeats_work, term.subject[1])):
            return f"(lambda known: {replace(self, memoises=True).aggregate(term)})({{}})"
        if term in self.totals:
            # An index costs something at each assignment, and a count that is kept seldom scans.
            code = replace(self, uses_indexes=not self.is_plain_count(term)).scan(term)
            return f"totals[{self.totals[term]}].read(lambda: {code})"
        code = self.scan(term)
        if self.memoises and self.other is not None and not term.has("draw"):
            # An inner aggregate cannot see the outer `it`, so all candidates share its value.
            key = f"{term.at.line}, {term.at.column}, {'me' if self.agent else None}"
            return f"(known[{key}] if ({key}) in known else known.setdefault(({key}), {code}))"
        return code

    def is_plain_count(self, term: Term) -> bool:
        """Whether `term` only compares attributes, so an index cannot change its result."""
        return not any(
            match.value or self.split(match).rest or self.split(match).circle
            for match in term.subject[1]
        )

    def split(self, match: Match) -> indexing.Split:
        if not self.uses_indexes:
            return indexing.Split(rest=[match.condition] if match.condition else [])
        return indexing.split(match.condition, self.motions[match.agent], self.is_forecast)

    def scan(self, term: Term) -> str:
        name: str = term.subject[0]
        matches: list[Match] = term.subject[1]
        parts = []
        for match in matches:
            if name == "count" and match.condition is None:
                parts.append(
                    f"every{match.agent.number}.count() - {int(match.agent is self.agent)}"
                )
                continue
            query = self.query(match, leaves_me_out=True)
            if match.value is None:
                parts.append(f"{query}.{name}()")
            else:
                parts.append(f"*[{self.about(match.agent)(match.value)} for it in {query}]")
        if name == "exists":
            return f"({' or '.join(parts) or False})"
        if name in ("min", "max"):
            return f"call_{name}({', '.join(parts)})"
        function = "mean" if name == "mean" else "sum" if term.type == INT else "fsum"
        return f"{mark(term.at)}{function}([{', '.join(parts)}])"

    def query(self, match: Match, leaves_me_out: bool) -> str:
        """The core's pattern for `match`. `send` leaves the sender out by itself."""
        split = self.split(match)
        query = f"every{match.agent.number}"
        if split.bounds:
            self.exposed.update(bound.attribute for bound in split.bounds)
            bounds = [
                f"IT.{name_of(attribute)} {symbol} {self(value)}"
                for attribute, symbol, value in split.bounds
            ]
            query += f".where({', '.join(bounds)})"
        may_be_me = match.agent is self.agent
        if circle := split.circle:
            centre = f"({self(circle.x)}, {self(circle.y)})"
            if self.agent and indexing.is_position(circle.x, circle.y, self.motions[self.agent]):
                centre, may_be_me = "me.actor", False
            function = "inside" if circle.is_strict else "within"
            query = f"{function}({query}, {self(circle.radius)}, {centre})"
        # The other terms go last, so that their draws do not depend on which index served.
        rest = [self.about(match.agent)(term) for term in split.rest]
        if may_be_me and (rest or leaves_me_out):
            rest.insert(0, "it is not me.actor")
        return f"{query}.where(lambda it: {' and '.join(rest)})" if rest else query

    def is_everyone(self, matches: list[Match]) -> bool:
        return len(matches) == len(self.motions) and not any(each.condition for each in matches)

    def recipients(self, matches: list[Match]) -> str:
        if not self.memoises and any(map(repeats_work, matches)):
            return f"(lambda known: {replace(self, memoises=True).recipients(matches)})({{}})"
        queries = [self.query(match, leaves_me_out=False) for match in matches]
        return queries[0] if len(queries) == 1 else f"union([{', '.join(queries)}])"

    def sender_is(self, matches: list[Match]) -> str:
        """The code that tests whether `it`, the sender of `mail`, is one of `matches`."""
        tests = []
        for match in matches:
            test = f"type(it) is agent{match.agent.number}"
            if match.condition:
                self.exposed.add(match.agent)
                test += f" and {self.about(match.agent, is_sender=True)(match.condition)}"
            tests.append(test)
        return f"({' or '.join(tests) or False})"


def repeats_work(match: Match) -> bool:
    """Whether the candidates of `match` may need the same view or inner aggregate."""
    return any(
        term.has("aggregate") or any(variable.role == "view" for variable in term.variables())
        for term in filter(None, (match.condition, match.value))
    )


def operation(term: Term, operands: list[str]) -> str:
    symbol, comment = LOGIC.get(term.form, term.form), mark(term.at)
    if len(operands) == 1:
        return f"({symbol} {operands[0]})"
    if symbol == "?":
        return f"({operands[1]} if {operands[0]} else {operands[2]})"
    left, right = operands
    if symbol == "^":
        return f"{comment}power({left}, {right})"
    if symbol == "%":
        return f"{comment}remainder({left}, {right})"
    if symbol == "/" and term.type == INT:
        return f"{comment}quotient({left}, {right})"
    if symbol == "/":
        return f"({left} / {comment}divisor({right}))"
    if symbol == "*" and term.type == INT:
        return f"{comment}whole({left} * {right})"
    return f"({left} {symbol} {right})"
