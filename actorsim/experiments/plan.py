"""What an experiment is to run: its scenarios, its seeds and when it has done enough."""

from __future__ import annotations

import hashlib
import math
import os
from collections.abc import Iterable, Mapping, Set
from enum import Enum
from functools import cached_property
from itertools import islice, product
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple

from actorsim.core import check_model, check_parameters, check_settings, parameters_of, plain
from actorsim.experiments.design import SCENARIO, as_dict, design_rows, named_rows
from actorsim.experiments.sheets import Rows, read_scenarios
from actorsim_clock.kernel import suggestion

MAX_RUNS = 10_000_000
MAX_VALUES = 100_000
REPLICATIONS = 30
MAX_REPLICATIONS = 1000
CONFIDENCE = 0.95
CHOICES_SHOWN = 20


class Job(NamedTuple):
    """One run to be made."""

    scenario: int
    replication: int
    seed: int


class Plan:
    """An experiment's checked settings. A scenario is known by its place in `choices`.

    `rows` has the named scenarios, or the rows of a design. Their keys are then the first thing in
    `sweep`, as "scenario". If they come from a file, `row_texts` has them as they were typed.
    """

    def __init__(
        self,
        model: Any,
        *,
        params: Mapping[str, Any] | None,
        sweep: Mapping[str, Iterable[Any]] | None,
        replications: int,
        precision: Mapping[str, float] | None,
        max_replications: int | None,
        seed: int,
        until: float | None,
        warmup: float,
        every: float | None,
        scenarios: Any,
        design: Any,
        confidence: float,
        shuffle: bool,
    ) -> None:
        check_model(model)
        check_settings(seed, until, warmup, every)
        self.seed, self.warmup, self.shuffle = int(seed), float(warmup), bool(shuffle)
        self.until, self.every = (None if time is None else float(time) for time in (until, every))
        self.params = as_dict(params, "params", '{"servers": 2}')
        swept = as_dict(sweep, "sweep", '{"servers": [1, 2]}')
        self.sweep = {name: swept_values(name, values) for name, values in swept.items()}
        if both := [name for name in swept if name in self.params]:
            raise ValueError(f"{both[0]!r} is both set and swept: leave one out")
        parameters = self.signature = parameters_of(model)
        if scenarios is not None and design is not None:
            raise ValueError("give scenarios or a design, not both: each lists the scenarios")
        self.rows: Rows = {}
        self.row_texts: Rows = {}
        if isinstance(path := design if scenarios is None else scenarios, str | os.PathLike):
            self.row_texts, self.rows = read_scenarios(model, Path(path))
        elif design is not None:
            self.rows = design_rows(design, model)
        elif scenarios is not None:
            self.rows = named_rows(scenarios)
        self.is_design = 0 in self.rows
        if self.rows:
            check_not_swept(self.rows, swept)
            self.sweep = {SCENARIO: list(self.rows)} | self.sweep
        for names in dict.fromkeys(map(tuple, self.rows.values())) or [()]:
            check_parameters(model, dict.fromkeys([*self.params, *names, *swept]))
        # For each parameter that a row sets, its value in a row that does not.
        self.varied = {
            name: self.params.get(name, parameters[name].default if name in parameters else None)
            for row in self.rows.values()
            for name in row
        }
        if not is_share(confidence):
            raise ValueError(
                f"confidence is between 0 and 1, not {confidence!r}: for 99%, write 0.99"
            )
        self.confidence = float(confidence)
        self.precision = as_dict(precision, "precision", '{"wait.mean": 0.05}')
        for metric, share in self.precision.items():
            if not is_share(share):
                raise ValueError(
                    f"the precision of {metric!r} is a share of its mean, between 0 and 1, not "
                    f"{share!r}: for 5%, write 0.05"
                )
        self.replications = count_of(replications, "replications")
        self.max_replications = maximum_of(max_replications, self.replications, self.precision)
        if (runs := self.max_replications * math.prod(map(len, self.sweep.values()))) > MAX_RUNS:
            raise ValueError(
                f"that makes {runs:,} runs, and the limit is {MAX_RUNS:,}: sweep fewer values, or "
                "ask for fewer replications"
            )

    @property
    def settings(self) -> dict[str, Any]:
        """The settings that every run has in common."""
        return {name: getattr(self, name) for name in ("until", "warmup", "every", "shuffle")}

    @cached_property
    def choices(self) -> list[tuple[int, ...]]:
        """For each scenario, which value it takes of each swept parameter."""
        return list(product(*(range(len(values)) for values in self.sweep.values())))

    @cached_property
    def labels(self) -> dict[str, list[Any]]:
        """Each swept value as a number or a text."""
        return {name: labels_for(values) for name, values in self.sweep.items()}

    @property
    def scenarios(self) -> range:
        return range(len(self.choices))

    @cached_property
    def first_seed(self) -> int:
        """The seed of replication 0, hashed so that experiments 0 and 1 share no replication.

        It has ten digits at most, which a spreadsheet shows and saves in full.
        """
        return int(hashlib.sha256(f"experiment/{self.seed}".encode()).hexdigest(), 16) % 10**10

    def job(self, scenario: int, replication: int) -> Job:
        return Job(scenario, replication, self.first_seed + replication)

    def baseline_of(self, scenario: int, along: str | None) -> int:
        """The first scenario; or the first that differs from this one only in `along`."""
        if along is None:
            return 0
        if along not in self.sweep:
            raise ValueError(f"{along!r} was not swept. {suggestion(str(along), self.sweep)}")
        at = list(self.sweep).index(along)
        stride = math.prod(len(values) for values in list(self.sweep.values())[at + 1 :])
        return scenario - self.choices[scenario][at] * stride

    def parameters_of(self, scenario: int) -> dict[str, Any]:
        """What the model is given, apart from the `params` that are the same everywhere."""
        return parameters_for(self.sweep, self.rows, self.choices[scenario])

    def values_of(self, scenario: int) -> dict[str, Any]:
        """What tells a scenario from the others: its name or else its row, and the swept values."""
        if self.is_design:
            return self.varied | self.parameters_of(scenario)
        return chosen(self.sweep, self.choices[scenario])

    def arguments_of(self, scenario: int) -> dict[str, Any]:
        """The `params` with which `run` repeats a scenario."""
        usual = {name: value for name, value in self.varied.items() if name in self.signature}
        return self.params | usual | self.parameters_of(scenario)

    def name_of(self, scenario: int) -> str | None:
        return self.values_of(scenario)[SCENARIO] if self.rows and not self.is_design else None

    def described(self, scenario: int) -> dict[str, Any]:
        """As `values_of`, with the parameters of a named scenario too."""
        values = self.values_of(scenario)
        return values | self.varied | self.parameters_of(scenario) | values

    @cached_property
    def row_labels(self) -> dict[str, list[Any]]:
        """For each parameter that the rows set, its value in each as a number or a text."""
        return {
            f"param.{name}" if name == SCENARIO else name: labels_for(
                [row.get(name, usual) for row in self.rows.values()]
            )
            for name, usual in self.varied.items()
        }

    def columns_of(self, scenario: int, numbered: bool = True) -> dict[str, Any]:
        """A scenario's cells in a frame. If `numbered`, a design's begin with the row's number."""
        choice = self.choices[scenario]
        columns = chosen(self.labels, choice)
        if self.is_design and not numbered:
            del columns[SCENARIO]
        return columns | {name: labels[choice[0]] for name, labels in self.row_labels.items()}

    def labels_of(self, scenario: int) -> dict[str, Any]:
        """As `columns_of`, but a name stands for its parameters."""
        if self.is_design:
            return self.columns_of(scenario, numbered=False)
        return chosen(self.labels, self.choices[scenario])

    def title_of(self, scenario: int) -> str:
        return self.title_for(self.labels_of(scenario))

    def place_of(self, job: Job) -> str:
        return ", ".join(filter(None, [f"seed {job.seed}", self.title_of(job.scenario)]))

    def title_for(self, labels: Mapping[str, Any]) -> str:
        is_named = self.rows and not self.is_design
        return ", ".join(
            label if is_named and name == SCENARIO else f"{name}={label}"
            for name, label in labels.items()
        )

    @cached_property
    def offered(self) -> dict[str, list[Any]]:
        """For each name by which a scenario can be asked for, its value in each."""
        tables = [
            self.params | chosen(self.sweep, self.choices[each]) | self.described(each)
            for each in self.scenarios
        ]
        return {name: [table[name] for table in tables] for name in tables[0]}

    def matching(self, wanted: Mapping[str, Any]) -> list[int]:
        """The scenarios that have these values, of which there must be one or more."""
        found = list(self.scenarios)
        for name, value in wanted.items():
            if name not in self.offered:
                known = [*self.sweep, *self.varied]
                raise ValueError(f"{name!r} was not swept. {suggestion(str(name), known)}")
            values, before = self.offered[name], found
            if not (found := [each for each in before if is_equal(value, values[each])]):
                choices = list(dict.fromkeys(repr(values[each]) for each in before))
                shown = ", ".join(choices[:CHOICES_SHOWN] + ["..."] * bool(choices[CHOICES_SHOWN:]))
                raise ValueError(f"no scenario has {name}={value!r}. Choose from: [{shown}]")
        return found

    def find(self, wanted: Mapping[str, Any] | str, /, **more: Any) -> int:
        """The one scenario that has these values, or this name."""
        if self.rows and isinstance(wanted, str):
            wanted = {SCENARIO: wanted}
        if not isinstance(wanted, Mapping):
            raise TypeError(f"a scenario is a dict such as {self.values_of(0)!r}, not {wanted!r}")
        first, *others = self.matching({**more, **wanted})
        for name, value in self.values_of(first).items():
            if not all(is_equal(value, self.offered[name][each]) for each in others):
                raise ValueError(f"{name!r} was swept: say which, as in {name}={value!r}")
        return first


def chosen(sweep: Mapping[str, list[Any]], choice: tuple[int, ...]) -> dict[str, Any]:
    return {name: values[at] for (name, values), at in zip(sweep.items(), choice, strict=True)}


def parameters_for(
    sweep: Mapping[str, list[Any]], rows: Rows, choice: tuple[int, ...]
) -> dict[str, Any]:
    values = chosen(sweep, choice)
    return (rows[values.pop(SCENARIO)] if rows else {}) | values


def is_equal(a: Any, b: Any) -> bool:
    try:
        return a is b or bool(a == b)
    except ValueError:  # An array has no single truth value.
        return False


def labels_for(values: list[Any]) -> list[Any]:
    """If different values look the same, each label gets the place where its value first is."""
    labels = [label_for(value) for value in values]
    alike: dict[Any, list[int]] = {}
    places = []
    for at, (label, value) in enumerate(zip(labels, values, strict=True)):
        earlier = alike.setdefault(label, [])
        places.append(next((each for each in earlier if is_equal(values[each], value)), at))
        if places[-1] == at:
            earlier.append(at)
    if len(alike) == len(set(places)):
        return labels
    return [f"{label} #{at + 1}" for label, at in zip(labels, places, strict=True)]


def label_for(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.value if isinstance(value.value, str) else str(value.name)
    if isinstance(value, float):
        return float(value)
    label = plain(getattr(value, "__name__", value))
    return label if isinstance(label, int | float) else str(label)


def is_share(value: object) -> bool:
    return isinstance(value, Real) and 0 < float(value) < 1


def maximum_of(given: int | None, first: int, precision: Mapping[str, float]) -> int:
    if given is None:
        return max(first, MAX_REPLICATIONS) if precision else first
    most = count_of(given, "the maximum of replications")
    if not precision:
        raise ValueError("a maximum of replications needs a precision to aim for: give one")
    if most < first:
        raise ValueError(
            f"the experiment begins with {first} replications, more than the maximum of {most}: "
            "begin with fewer"
        )
    return most


def check_not_swept(rows: Rows, swept: Mapping[str, Any]) -> None:
    if SCENARIO in swept:
        raise ValueError(f"{SCENARIO!r} cannot be swept beside listed scenarios: set it in each")
    for name, row in rows.items():
        if both := [key for key in row if key in swept]:
            setter = repr(name) if isinstance(name, str) else "the design"
            raise ValueError(f"{both[0]!r} is both swept and set by {setter}: leave one out")


def count_of(given: Any, what: str) -> int:
    if not isinstance(given, Integral) or int(given) < 1:
        raise ValueError(f"{what} must be a whole number above 0, not {given!r}")
    return int(given)


def swept_values(name: str, given: Any) -> list[Any]:
    # A set has no order to repeat.
    if isinstance(given, str | bytes | Set | Mapping) or not isinstance(given, Iterable):
        raise TypeError(f"the sweep of {name!r} takes a list of values, not {given!r}")
    values = list(islice(given, MAX_VALUES + 1))
    if len(values) > MAX_VALUES:
        raise ValueError(f"the sweep of {name!r} has too many values: the limit is {MAX_VALUES:,}")
    if not values:
        raise ValueError(f"the sweep of {name!r} has no values: give it one or more")
    alike: dict[Any, list[Any]] = {}
    for value in values:
        earlier = alike.setdefault(label_for(value), [])
        if any(is_equal(value, other) for other in earlier):
            raise ValueError(f"the sweep of {name!r} has {value!r} twice: leave one out")
        earlier.append(value)
    return values
