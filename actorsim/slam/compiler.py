"""Compiling a checked program into actor classes, message classes and code, and starting it."""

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
from actorsim.slam.errors import START, Location, SlamError, Source
from actorsim.slam.generation import generate
from actorsim.slam.limits import MAX_AGENTS
from actorsim.slam.motion import Motion
from actorsim.slam.program import Agent, Message, Program, System, Variable
from actorsim.slam.time_dependence import TimeDependence
from actorsim.slam.translation import Translator, name_of
from actorsim_clock import kernel

# The file name of generated code, by which its frames are found in a traceback.
FILE = "<SLAM>"


class Predicate(core.Milestone):
    """A predicate that can come to hold between events. Its errors point into the model's text."""

    def __init__(self, name: str, holds: Any, reporting_failures: Any, refuse: Any) -> None:
        every = kernel.part(kernel.running("a predicate"), core.Readings).every
        super().__init__(name, holds, every=every)
        # Agents' records tell nobody of their changes, so it is solved after each instant.
        self.roots = []
        self.reporting_failures, self.refuse = reporting_failures, refuse

    def on_time(self) -> None:
        """In SLAM a predicate is judged after the events of its instant."""

    def refusal(self, error: Exception) -> Exception:
        return self.refuse(error)  # type: ignore[no-any-return]

    def fail(self, error: Exception) -> None:
        with self.reporting_failures():
            super().fail(error)


class EventPredicate(core.Milestone):
    """A predicate that can come to hold only at an event."""

    def __init__(
        self, name: str, holds: Any, reporting_failures: Any, shared: runtime.SharedState
    ) -> None:
        super().__init__(name, holds)
        self.roots = []
        self.holds, self.reporting_failures, self.shared = holds, reporting_failures, shared

    def test(self) -> bool:
        now = self.clock.now
        try:
            # The core also asks after mail that matched no handler, which is no event in SLAM.
            self.is_reached = self.shared.last_event == now and self.holds(now)
        except Exception:
            with self.reporting_failures():
                raise
        return self.is_reached


class Compiled:
    """A compiled model, which all its runs share. `text` is the generated Python source."""

    def __init__(self, program: Program, source: Source) -> None:
        self.program = program
        self.source = source
        motions = {agent: Motion(agent) for agent in program.agents.values()}
        # The translator fills this in as it goes: see `Translator.exposed`.
        self.exposed: set[Variable | Agent] = set()
        time_dependence = TimeDependence(program, motions)
        self.solved = time_dependence.solved
        self.text = generate(program, Translator(motions, self.exposed), time_dependence)
        try:
            self.code = compile(self.text, FILE, "exec")
        except (SyntaxError, RecursionError, MemoryError) as error:
            at = self.location_of(getattr(error, "lineno", None))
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
        """Execute the generated module with the `given` parameters. Each run has its own copy."""
        module = self.namespace | {"given": {each.number: given[each] for each in given}}
        with self.reporting_failures(None):
            exec(self.code, module)
        return module

    def start(self, system: System, arguments: Sequence[Any], module: dict[str, Any]) -> None:
        """Create the agents and the measures in the run that is in progress."""
        shared = runtime.SharedState(self.reporting_failures, clock.now())
        parts = module[f"system{system.number}"](clock.now(), *arguments)
        planned, population = [], 0
        for group, (count_of, create, enter) in zip(system.groups, parts, strict=True):
            # Each type has its own stream, so that more agents of one type change no other's draws.
            rng = clock.rng(f"slam/{group.agent.name}")
            with self.reporting_failures(f"the system {system.name}"):
                count = count_of(rng)
            population += count
            if count < 0 or population > MAX_AGENTS:
                message = f"there cannot be {count} agents" if count < 0 else TOO_MANY_AGENTS
                raise SlamError([self.source.fault(group.count.at, message)])
            planned.append((group, count, partial(create, rng), enter))
        totals_of = defaultdict(list)
        for total in module["totals"]:
            for kind in total.contributions:
                totals_of[kind].append(total)
        for group, count, create, enter in planned:
            totals = totals_of[module[f"record{group.agent.number}"]]
            with self.reporting_failures(f"a new {group.agent.name}"):
                for _ in range(count):
                    actor = create()
                    for total in totals:
                        total.stale[actor.record] = None
                    if group.state.name or group.agent.dynamics:
                        # As a daemon, an agent that waits for mail is not reported as blocked.
                        actor.start(actor.behaviour, enter, shared, totals).daemon = True
        for measure in self.program.measures.values():
            self.measure(measure, module[name_of(measure)], shared)

    def measure(self, measure: Variable, function: Any, shared: runtime.SharedState) -> None:
        reporting_failures = partial(self.reporting_failures, f"the {measure.role} {measure.name}")
        running = kernel.running("a SLAM model")

        def read() -> Any:
            try:
                return function(running.now)
            except Exception:
                # Speed trick: entering this block every time would cost more than most readings.
                with reporting_failures():
                    raise

        if measure.role == "measure":
            core.gauge(measure.name, read)
        elif measure in self.solved:
            refuse = partial(self.unsolvable, measure)
            Predicate(measure.name, lambda: function(clock.now()), reporting_failures, refuse)
        else:
            EventPredicate(measure.name, function, reporting_failures, shared)

    def unsolvable(self, predicate: Variable, error: Exception) -> SlamError:
        message = (
            f"the predicate {predicate.name} cannot be solved for at t={clock.now():.10g}, as "
            f"{core.reason_of(error)}. Give the run every=, or --every, a step at which to look"
        )
        return SlamError([self.source.fault(predicate.at, message)])

    @contextmanager
    def reporting_failures(self, who: str | None) -> Iterator[None]:
        """Turn a failure of generated code into a `SlamError` at its location in the model.

        `who` says what was running, and is None outside a run.
        """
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
            raise SlamError([self.source.fault(self.location_of(line), message)]) from None

    def location_of(self, line: int | None) -> Location:
        """The location in the model from which a line of generated code comes."""
        before = self.text.split("\n")[: (line or 1) - 1]
        marks = re.findall(r"#(\d+):(\d+)", "\n".join(before))
        return Location(*map(int, marks[-1])) if marks else START


def record_class(agent: Agent) -> type:
    held = [f"held{view.number}" for view in agent.having("view")]
    slots = [*map(name_of, agent.having("attribute")), "since", "flow", *held]
    return type(agent.name, (runtime.Record,), {"__slots__": slots})


def message_class(message: Message) -> type:
    fields = [f"value{index}" for index, _ in enumerate(message.types, 1)]
    return msgspec.defstruct(message.name, fields, bases=(core.Message,))
