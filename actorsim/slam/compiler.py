"""From a checked program to actor classes, message classes and Python code, once per model."""

from __future__ import annotations

import re
import traceback
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import msgspec

import actorsim_clock as clock
from actorsim import core
from actorsim.slam import runtime, solving
from actorsim.slam.checker import TOO_MANY_AGENTS
from actorsim.slam.errors import SlamError, Source, Spot
from actorsim.slam.generation import generate
from actorsim.slam.limits import MAX_AGENTS
from actorsim.slam.motion import Motion
from actorsim.slam.program import Agent, Message, Program, System, Variable
from actorsim.slam.steadiness import Steadiness
from actorsim.slam.translation import Translator, name_of
from actorsim_clock import kernel

FILE = "<SLAM>"
START = Spot(1, 1)


class Compiled:
    def __init__(self, program: Program, source: Source) -> None:
        self.program = program
        self.source = source
        motions = {agent: Motion(agent) for agent in program.agents.values()}
        self.exposed: set[Variable | Agent] = set()
        steadiness = Steadiness(program, motions)
        self.solved = steadiness.solved
        self.text = generate(program, Translator(motions, self.exposed), steadiness)
        try:
            self.code = compile(self.text, FILE, "exec")
        except (SyntaxError, RecursionError, MemoryError) as error:
            at = self.spot_of(getattr(error, "lineno", None))
            message = "this is too long a chain to compile: split it into smaller parts"
            raise SlamError([source.fault(at, message)]) from error
        self.namespace = runtime.NAMESPACE | (solving.NAMESPACE if self.solved else {})
        for message_type in program.messages.values():
            self.namespace[f"message{message_type.number}"] = message_class(message_type)
        for agent in program.agents.values():
            kind = self.namespace[f"agent{agent.number}"] = self.actor_class(agent)
            self.namespace[f"record{agent.number}"] = record_class(agent)
            self.namespace[f"every{agent.number}"] = kind.where()
            self.namespace |= {f"name{each.number}": each.name for each in agent.states.values()}

    def actor_class(self, agent: Agent) -> Any:
        states = agent.states.values()
        attributes = agent.having("attribute")
        fields = [name_of(attribute) for attribute in attributes if attribute in self.exposed]
        if agent in self.exposed:
            fields.append("as_sent")
        body: dict[str, Any] = {name: core.attribute(default=0) for name in fields}
        handled = dict.fromkeys(each.message for state in states for each in state.handlers)
        body["accepts"] = tuple(self.namespace[f"message{each.number}"] for each in handled)
        return type(agent.name, (runtime.Agent,), body)

    def instantiate(self, given: Mapping[Variable, Any]) -> dict[str, Any]:
        """The generated module, with the `given` parameters. Each run has its own."""
        module = self.namespace | {"given": {each.number: given[each] for each in given}}
        with self.explaining(None):
            exec(self.code, module)
        return module

    def start(self, system: System, arguments: Sequence[Any], module: dict[str, Any]) -> None:
        """Create the agents and the measures in the run that is in progress."""
        session = runtime.Session(self.explaining, clock.now())
        parts = module[f"system{system.number}"](clock.now(), *arguments)
        planned, total = [], 0
        for group, (count_of, create, enter) in zip(system.groups, parts, strict=True):
            # A stream for each type, so that adding agents of one moves none of another.
            rng = clock.rng(f"slam/{group.agent.name}")
            with self.explaining(f"the system {system.name}"):
                count = count_of(rng)
            total += count
            if count < 0 or total > MAX_AGENTS:
                message = f"there cannot be {count} agents" if count < 0 else TOO_MANY_AGENTS
                raise SlamError([self.source.fault(group.count.at, message)])
            planned.append((group, count, partial(create, rng), enter))
        counted_in = defaultdict(list)
        for kept in module["totals"]:
            for kind in kept.shares:
                counted_in[kind].append(kept)
        for group, count, create, enter in planned:
            totals = counted_in[module[f"record{group.agent.number}"]]
            with self.explaining(f"a new {group.agent.name}"):
                for _ in range(count):
                    actor = create()
                    for kept in totals:
                        kept.stale[actor.record] = None
                    if group.state.name or group.agent.dynamics:
                        # To rest until mail comes is no hang.
                        actor.start(actor.behaviour, enter, session, totals).daemon = True
        for measure in self.program.measures.values():
            self.measure(measure, module[name_of(measure)], session)

    def measure(self, measure: Variable, function: Any, session: runtime.Session) -> None:
        explaining = partial(self.explaining, f"the {measure.role} {measure.name}")

        running = kernel.running("a SLAM model")

        def read() -> Any:
            try:
                return function(running.now)
            except Exception:
                # Only now, as entering the block would cost more than most readings do.
                with explaining():
                    raise

        if measure.role == "measure":
            core.gauge(measure.name, read)
        elif measure in self.solved:
            core.SolvedMilestone(measure.name, function, explaining)
        else:
            # To the core, the arrival of mail that matches nothing is an event too.
            core.milestone(measure.name, lambda: session.last_event == running.now and read())

    @contextmanager
    def explaining(self, who: str | None) -> Iterator[None]:
        """Turn a failure of generated code into a fault at its place. None is outside a run."""
        try:
            yield
        except (ArithmeticError, ValueError, RecursionError) as error:
            line = None
            for frame, number in traceback.walk_tb(error.__traceback__):
                if frame.f_code.co_filename == FILE:
                    # One agent may be reading a view of another.
                    me = frame.f_locals.get("me")
                    line, who = number, who if me is None else me.actor.name
            message = str(error)
            if isinstance(error, RecursionError):
                message = "too long a chain of views uses one another"
            if who is not None:
                message = f"{who}, at t={clock.now():.10g}: {message}"
            raise SlamError([self.source.fault(self.spot_of(line), message)]) from None

    def spot_of(self, line: int | None) -> Spot:
        """The place in the model that a line of generated code comes from."""
        before = self.text.split("\n")[: (line or 1) - 1]
        marks = re.findall(r"#(\d+):(\d+)", "\n".join(before))
        return Spot(*map(int, marks[-1])) if marks else START


def record_class(agent: Agent) -> type:
    held = [f"held{view.number}" for view in agent.having("view")]
    slots = [*map(name_of, agent.having("attribute")), "since", "flow", *held]
    return type(agent.name, (runtime.Record,), {"__slots__": slots})


def message_class(message: Message) -> type:
    fields = [f"value{place}" for place, _ in enumerate(message.types, 1)]
    return msgspec.defstruct(message.name, fields, bases=(core.Message,))
