"""A checked program as the text of a Python module.

An agent's record holds its attributes and, if some of them flow: `since`, the time of its last
event; `flow`, the function that brings them up to a later time; and the views that `on time` uses.
A function that takes an event returns what `enter` does, or None if nothing matched.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from actorsim.slam import program
from actorsim.slam.errors import Spot
from actorsim.slam.program import Agent, Case, Command, Handler, Program, State, Variable
from actorsim.slam.steadiness import Steadiness
from actorsim.slam.translation import Translator, mark, name_of


class Module:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.indent = ""
        self.needed_by: dict[int, Variable | Agent] = {}

    def add(self, statement: str, at: Spot | None = None) -> None:
        self.lines.append(f"{mark(at) if at else ''}{self.indent}{statement}")

    def add_if_exposed(self, subject: Variable | Agent, statement: str) -> None:
        """What patterns look at is known only when the whole module has been written."""
        self.needed_by[len(self.lines)] = subject
        self.add(statement)

    def text(self, exposed: Collection[Variable | Agent]) -> str:
        idle = {place for place, subject in self.needed_by.items() if subject not in exposed}
        return "\n".join(line for place, line in enumerate(self.lines) if place not in idle)

    @contextmanager
    def block(self, opening: str, at: Spot | None = None) -> Iterator[None]:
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


def generate(checked: Program, translator: Translator, steadiness: Steadiness) -> str:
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
        for view in agent.having("view") if steadiness.solved else ():
            writer.view(view, is_ahead=True)
    totals = {term: number for number, term in enumerate(steadiness.worth_keeping())}
    module.add("totals = []")
    for term in totals:
        module.add(f"totals.append({total(term, translate, steadiness.changes(term))})", term.at)
    for measure in checked.measures.values():
        reading = replace(translate, totals=totals, is_ahead=measure in steadiness.solved)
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
    name, matches = aggregate.subject
    shares = conditions = ""
    for match in matches:
        translate = replace(translator, other=match.agent, their_record="it")
        share = translate(match.value) if match.value else "1"
        if is_timed:
            ahead = replace(translate, their_actor="it.actor", is_ahead=True)
            condition = ahead(match.condition) if match.condition else "True"
            conditions += f"record{match.agent.number}: lambda it, now: {condition}, "
        elif match.condition:
            share += f" if {translate(match.condition)} else None"
        # No share depends on the time.
        shares += f"record{match.agent.number}: lambda it, now=None: {share}, "
    arguments = f"{name!r}, {aggregate.type == program.REAL}, {{{shares}}}"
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

    def view(self, view: Variable, is_ahead: bool = False) -> None:
        assert view.value is not None
        translate = replace(self.between_events, remembers=True, is_ahead=is_ahead)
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
                self.show_to_indexes(attribute)
            if self.motion.flowing:
                self.add(f"me.since, me.flow = now, flow{agent.initial.number}")
            self.add("return actor")

    def show_to_indexes(self, attribute: Variable) -> None:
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
        """At the start of an event, the attributes catch up with the time."""
        motion = self.motion
        with self.block(f"def settle{self.agent.number}(me, now)"):
            self.add(f"{listed(motion.changing, 'me.')} = me.flow(me, now)")
            self.add("me.since = now")
            for axis in motion.gliding:
                self.add(f"me.{name_of(axis)} = {self.in_event.variable(axis)}")
            if motion.axes and not motion.is_exact:
                self.add(f"me.actor.position = {listed(motion.axes, 'me.')}", motion.axes[0].at)

    def entry(self, state: State) -> None:
        """`enter` gives the state, and the time at which it times out."""
        motion = self.motion
        with self.block(f"def enter{state.number}(me, now, may_turn)"):
            if motion.flowing:
                self.add(f"me.flow = flow{state.number}")
            for view in motion.views_held_in(state):
                self.add(f"me.held{view.number} = {self.in_event.variable(view)}")
            if motion.gliding:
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
        for place, binder in enumerate(handler.binders, 1):
            if binder:
                self.add(f"{name_of(binder)} = mail.message.value{place}")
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
                weight = f"{mark(case.weight.at)}weight({translate(case.weight)})"
            weights.append(f"{weight} if {translate(case.guard)} else 0" if case.guard else weight)
        self.add(f"chosen = choose(me, [{', '.join(weights)}])")
        for place, case in enumerate(cases):
            with self.block(f"if chosen == {place}"):
                self.transition(case, state)

    def transition(self, case: Case, state: State) -> None:
        if self.motion.flowing:
            self.add(f"settle{self.agent.number}(me, now)")
        self.commands(case.commands)
        self.add(f"return enter{case.target.number}(me, now, {self.may_turn(case, state)})")

    def may_turn(self, case: Case, state: State) -> bool:
        """Speed trick: most messages leave the velocity alone, and it is not worked out again."""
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
                    for place, (condition, body) in enumerate(command.branches):
                        keyword = "elif" if place else "if"
                        with self.block(f"{keyword} ({self.in_event(condition)})", condition.at):
                            self.commands(body)
                    with self.block("else"):
                        self.commands(command.otherwise)

    def assignment(self, assignment: program.Assignment) -> None:
        target, at = assignment.variable, assignment.value.at
        name = f"{'me.' if target.role == 'attribute' else ''}{name_of(target)}"
        self.add(f"{name} = ({self.in_event(assignment.value)})", at)
        self.show_to_indexes(target)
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
