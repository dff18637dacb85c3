"""Code generation: writing a checked program as the text of a Python module.

The generated code keeps each agent's attributes in a record, `me`. If some of them are flowing (see
`motion`), the record also has `since`, the time of the agent's last event; `flow`, the function
that computes them for a later time; and the held values of the views that `on time` uses.

A function that handles an event returns the new state and the time at which that state times out,
or None if no handler or case matched.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from math import inf

from actorsim.slam import program
from actorsim.slam.errors import Location
from actorsim.slam.program import Agent, Case, Command, Handler, Program, State, Variable
from actorsim.slam.time_dependence import TimeDependence
from actorsim.slam.translation import Translator, mark, name_of


class Module:
    """The lines of the module that is being written."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.indent = ""
        # The numbers of the lines that are kept only if an attribute or an agent is exposed.
        self.needed_by: dict[int, Variable | Agent] = {}

    def add(self, statement: str, at: Location | None = None) -> None:
        self.lines.append(f"{mark(at) if at else ''}{self.indent}{statement}")

    def add_if_exposed(self, subject: Variable | Agent, statement: str) -> None:
        """Add a statement that is dropped at the end unless a pattern has exposed `subject`."""
        self.needed_by[len(self.lines)] = subject
        self.add(statement)

    def text(self, exposed: Collection[Variable | Agent]) -> str:
        unused = {index for index, subject in self.needed_by.items() if subject not in exposed}
        return "\n".join(line for index, line in enumerate(self.lines) if index not in unused)

    @contextmanager
    def block(self, opening: str, at: Location | None = None) -> Iterator[None]:
        self.add(f"{opening}:", at)
        self.indent += " "
        size = len(self.lines)
        yield
        if len(self.lines) == size:
            self.add("pass")
        self.indent = self.indent[:-1]

    def define(self, variable: Variable, translate: Translator, form: str = "{} = ({})") -> None:
        assert variable.value is not None
        self.add(form.format(name_of(variable), translate(variable.value)), variable.at)


def generate(checked: Program, translator: Translator, time_dependence: TimeDependence) -> str:
    module = Module()
    translate = replace(translator, rng="rng")
    for constant in checked.constants.values():
        number = constant.number
        module.define(
            constant, translate, f"{{}} = given[{number}] if {number} in given else ({{}})"
        )
    for agent in checked.agents.values():
        writer = AgentWriter(module, translator, agent)
        writer.write()
        for view in agent.having("view") if time_dependence.solved else ():
            writer.view(view, is_forecast=True)
    totals = {term: number for number, term in enumerate(time_dependence.incremental_aggregates())}
    module.add("totals = []")
    for term in totals:
        code = total(term, translate, is_timed=time_dependence.changes(term))
        module.add(f"totals.append({code})", term.at)
    for measure in checked.measures.values():
        reading = replace(translate, totals=totals, is_forecast=measure in time_dependence.solved)
        module.define(measure, reading, "def {}(now): return ({})")
    for system in checked.systems.values():
        with module.block(f"def system{system.number}(now, {listed(system.parameters)})"):
            for group in system.groups:
                count = f"lambda rng: {translate(group.count)}"
                arguments = ", ".join(map(translate, group.arguments))
                create = f"lambda rng: create{group.agent.number}(now, rng, {arguments})"
                module.add(f"yield ({count}, {create}, enter{group.state.number})", group.at)
    return module.text(translator.exposed)


def total(aggregate: program.Term, translator: Translator, is_timed: bool) -> str:
    """The code that makes the `Total` of an aggregate."""
    name, matches = aggregate.subject
    contributions = conditions = ""
    for match in matches:
        translate = replace(translator, other=match.agent, other_record="it")
        contribution = translate(match.value) if match.value else "1"
        if is_timed:
            ahead = replace(translate, other_actor="it.actor", is_forecast=True)
            condition = ahead(match.condition) if match.condition else "True"
            conditions += f"record{match.agent.number}: lambda it, now: {condition}, "
        elif match.condition:
            contribution += f" if {translate(match.condition)} else None"
        # No contribution depends on the time, but reading a view needs the name `now`.
        contributions += f"record{match.agent.number}: lambda it, now=None: {contribution}, "
    arguments = f"{name!r}, {aggregate.type == program.REAL}, {{{contributions}}}"
    return f"TimedTotal({arguments}, {{{conditions}}})" if is_timed else f"Total({arguments})"


def listed(variables: Iterable[Variable], prefix: str = "") -> str:
    return "".join(f"{prefix}{name_of(variable)}, " for variable in variables)


def assigned_by(commands: list[Command]) -> Iterator[Variable]:
    for command in commands:
        if isinstance(command, program.Assignment):
            yield command.variable
        elif isinstance(command, program.Conditional):
            for body in [*(body for _, body in command.branches), command.otherwise]:
                yield from assigned_by(body)


class AgentWriter:
    """Writes the functions of one type of agent."""

    def __init__(self, module: Module, translator: Translator, agent: Agent) -> None:
        self.module = module
        self.add, self.block = module.add, module.block
        self.agent = agent
        self.motion = translator.motions[agent]
        self.between_events = replace(translator, agent=agent)
        self.in_event = replace(self.between_events, is_settled=True)

    def write(self) -> None:
        self.creation()
        for view in self.agent.having("view"):
            self.view(view)
        if self.motion.flowing:
            self.settling()
        for state in self.agent.states.values():
            if self.motion.flowing:
                self.flow(state)
            self.entry(state)
            self.reactions(state)

    def view(self, view: Variable, is_forecast: bool = False) -> None:
        assert view.value is not None
        translate = replace(self.between_events, memoises=True, is_forecast=is_forecast)
        value = translate(view.value)
        with self.block(f"def {translate.function_of(view)}(me, now, known)"):
            self.add(f"key = {view.number}, me")
            self.add(f"if key not in known: known[key] = ({value})", view.at)
            self.add("return known[key]")

    def creation(self) -> None:
        agent, attributes = self.agent, self.agent.having("attribute")
        translate = replace(self.between_events, rng="rng", local=set(attributes))
        axes = self.motion.axes
        with self.block(f"def create{agent.number}(now, rng, {listed(agent.parameters)})"):
            for attribute in attributes:
                self.module.define(attribute, translate)
            position = f"position=({listed(axes)})" if axes else ""
            self.add(f"actor = agent{agent.number}({position})", axes[0].at if axes else None)
            self.add(f"me = actor.record = record{agent.number}(actor)")
            for attribute in attributes:
                self.add(f"me.{name_of(attribute)} = {name_of(attribute)}")
                self.copy_to_actor(attribute)
            if self.motion.flowing:
                self.add(f"me.since, me.flow = now, flow{agent.initial.number}")
            self.add("return actor")

    def copy_to_actor(self, attribute: Variable) -> None:
        name = name_of(attribute)
        self.module.add_if_exposed(attribute, f"me.actor.{name} = me.{name}")

    def flow(self, state: State) -> None:
        changing = self.motion.changing
        translate = replace(self.between_events, local=set(changing), views_are_held=True)
        with self.block(f"def flow{state.number}(me, now)"):
            self.add(f"{listed(changing)} = {listed(changing, 'me.')}")
            with self.block("if dt := now - me.since"):
                for block in filter(None, (self.agent.dynamics, state.dynamics)):
                    values = "".join(f"{mark(e.value.at)}{translate(e.value)}, " for e in block)
                    self.add(f"{listed(each.variable for each in block)} = ({values})")
            self.add(f"return {listed(changing)}")

    def settling(self) -> None:
        """Write the function that brings the attributes up to date at the start of an event."""
        motion = self.motion
        with self.block(f"def settle{self.agent.number}(me, now)"):
            self.add(f"{listed(motion.changing, 'me.')} = me.flow(me, now)")
            self.add("me.since = now")
            for axis in motion.moving_axes:
                self.add(f"me.{name_of(axis)} = {self.in_event.variable(axis)}")
            if motion.axes and not motion.is_linear:
                self.add(f"me.actor.position = {listed(motion.axes, 'me.')}", motion.axes[0].at)

    def entry(self, state: State) -> None:
        """Write the function that enters `state`, and returns it with the time of its timeout."""
        motion = self.motion
        with self.block(f"def enter{state.number}(me, now, may_turn)"):
            if motion.flowing:
                self.add(f"me.flow = flow{state.number}")
            for view in motion.views_held_in(state):
                self.add(f"me.held{view.number} = {self.in_event.variable(view)}")
            if motion.moving_axes:
                self.steering(motion.velocities[state])
            if (delay := state.delay) is None:
                self.add(f"return state{state.number}, inf")
                return
            # `after t - now` means the time t itself, which adding `now` back could miss.
            if delay.form == "-" and [term.form for term in delay.operands[1:]] == ["now"]:
                self.add(f"due = ({self.in_event(delay.operands[0])})", delay.at)
            else:
                self.add(f"due = (now + {self.in_event(delay)})", delay.at)
            self.add("if not due >= now: duration(due - now)", delay.at)
            self.add(f"return state{state.number}, due")

    def steering(self, velocity: list[list[program.Term]]) -> None:
        translate = replace(self.in_event, views_are_held=True)
        speeds = [" + ".join(map(translate, terms)) or "0.0" for terms in velocity]
        at = next((term.at for terms in velocity for term in terms), None)
        self.add(f"if may_turn: me.steer(({', '.join(speeds)}))", at)

    def reactions(self, state: State) -> None:
        by_message: dict[int, list[Handler]] = {}
        for handler in state.handlers:
            by_message.setdefault(handler.message.number, []).append(handler)
        for message, handlers in by_message.items():
            with self.block(f"def receive{state.number}_{message}(me, now, mail)"):
                for handler in handlers:
                    self.handler(handler, state)
        with self.block(f"def time_out{state.number}(me, now)"):
            if state.on_timeout:
                self.action(state.on_timeout, state)
        table = ", ".join(f"message{n}: receive{state.number}_{n}" for n in by_message)
        parts = f"name{state.number}, {{{table}}}, time_out{state.number}"
        self.add(f"state{state.number} = State({parts})")

    def handler(self, handler: Handler, state: State) -> None:
        translate = self.between_events
        for index, binder in enumerate(handler.binders, 1):
            if binder:
                self.add(f"{name_of(binder)} = mail.message.value{index}")
        tests = []
        if handler.sender is not None and not translate.is_everyone(handler.sender):
            self.add("it = mail.sender")
            tests.append(translate.sender_is(handler.sender))
        if handler.guard:
            tests.append(mark(handler.guard.at) + translate(handler.guard))
        with self.block(f"if ({' and '.join(tests) or True})"):
            self.action(handler.cases, state)

    def action(self, cases: list[Case], state: State) -> None:
        if len(cases) == 1 and not (cases[0].weight or cases[0].guard):
            self.transition(cases[0], state)
            return
        translate, weights = self.between_events, []
        for case in cases:
            weight = "1.0"
            if case.weight:
                weight = translate(case.weight)
                if case.weight.form != "literal" or not 0 <= case.weight.subject < inf:
                    weight = f"{mark(case.weight.at)}weight({weight})"
            weights.append(f"{weight} if {translate(case.guard)} else 0" if case.guard else weight)
        self.add(f"chosen = choose(me, [{', '.join(weights)}])")
        for index, case in enumerate(cases):
            with self.block(f"if chosen == {index}"):
                self.transition(case, state)

    def transition(self, case: Case, state: State) -> None:
        if self.motion.flowing:
            self.add(f"settle{self.agent.number}(me, now)")
        self.commands(case.commands)
        self.add(f"return enter{case.target.number}(me, now, {self.may_turn(case, state)})")

    def may_turn(self, case: Case, state: State) -> bool:
        """Speed trick: whether `case` can change the velocity. Most cannot, and skip steering."""
        if case.target is not state:
            return True
        assigned = set(assigned_by(case.commands))
        rates = [rate for rates in self.motion.velocities.get(state, ()) for rate in rates]
        return any(v in assigned or v.role == "view" for rate in rates for v in rate.variables())

    def commands(self, commands: list[Command]) -> None:
        for command in commands:
            match command:
                case program.Assignment():
                    self.assignment(command)
                case program.Send():
                    self.send(command)
                case program.Conditional():
                    for index, (condition, body) in enumerate(command.branches):
                        keyword = "elif" if index else "if"
                        with self.block(f"{keyword} ({self.in_event(condition)})", condition.at):
                            self.commands(body)
                    with self.block("else"):
                        self.commands(command.otherwise)

    def assignment(self, assignment: program.Assignment) -> None:
        target, at = assignment.variable, assignment.value.at
        name = f"{'me.' if target.role == 'attribute' else ''}{name_of(target)}"
        self.add(f"{name} = ({self.in_event(assignment.value)})", at)
        self.copy_to_actor(target)
        if target in (axes := self.motion.axes):
            point = [name if axis is target else self.in_event.variable(axis) for axis in axes]
            self.add(f"me.actor.position = {', '.join(point)}", at)

    def send(self, send: program.Send) -> None:
        translate = self.in_event
        arguments = [f"message{send.message.number}({', '.join(map(translate, send.values))})"]
        if send.to is not None and not translate.is_everyone(send.to):
            arguments.append(f"to={translate.recipients(send.to)}")
        if delay := send.delay:
            for_each = "lambda _: " if delay.has("draw") else ""
            arguments.append(f"delay={for_each}{mark(delay.at)}duration({translate(delay)})")
        attributes = listed(self.agent.having("attribute"), "me.")
        self.module.add_if_exposed(self.agent, f"me.actor.as_sent = ({attributes})")
        self.add(f"me.actor.send({', '.join(arguments)})", send.at)
