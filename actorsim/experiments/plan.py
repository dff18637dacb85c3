"""What an experiment is to run: its scenarios, its seeds and when it has done enough."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Iterable, Mapping, Set
from enum import Enum
from functools import cached_property
from itertools import islice, product
from numbers import Integral, Real
from typing import Any, NamedTuple

from actorsim.core import check_settings, plain
from actorsim_clock.kernel import suggestion

MAX_RUNS = 10_000_000
MAX_VALUES = 100_000
REPLICATIONS = 30
MAX_REPLICATIONS = 1000
CONFIDENCE = 0.95
SCENARIO = "scenario"


class Job(NamedTuple):
    """One run to be made. `choice` has the position of its value in each sweep."""

    scenario: int
    replication: int
    seed: int
    choice: tuple[int, ...]


class Plan:
    """An experiment's checked settings. A scenario is known by its place in `choices`.

    If there are `named` scenarios, their names are the first thing in `sweep`, as "scenario".
    """

    def __init__(
        self,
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
        scenarios: Mapping[str, Mapping[str, Any]] | None,
        confidence: float,
        shuffle: bool,
    ) -> None:
        check_settings(seed, until, warmup, every)
        self.seed, self.warmup, self.shuffle = int(seed), float(warmup), bool(shuffle)
        self.until, self.every = (None if time is None else float(time) for time in (until, every))
        self.params = as_dict(params, "params", '{"servers": 2}')
        swept = as_dict(sweep, "sweep", '{"servers": [1, 2]}')
        self.sweep = {name: swept_values(name, values) for name, values in swept.items()}
        if both := [name for name in swept if name in self.params]:
            raise ValueError(f"{both[0]!r} is both set and swept: leave one out")
        self.named = {} if scenarios is None else named_scenarios(scenarios, swept)
        if self.named:
            self.sweep = {SCENARIO: list(self.named)} | self.sweep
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
        return Job(scenario, replication, self.first_seed + replication, self.choices[scenario])

    def baseline_of(self, scenario: int, along: str | None) -> int:
        """The first scenario; or the first that differs from this one only in `along`."""
        if along is None:
            return 0
        if along not in self.sweep:
            raise ValueError(f"{along!r} was not swept. {suggestion(str(along), self.sweep)}")
        at = list(self.sweep).index(along)
        stride = math.prod(len(values) for values in list(self.sweep.values())[at + 1 :])
        return scenario - self.choices[scenario][at] * stride

    def values_of(self, scenario: int) -> dict[str, Any]:
        return chosen(self.sweep, self.choices[scenario])

    def labels_of(self, scenario: int) -> dict[str, Any]:
        return chosen(self.labels, self.choices[scenario])

    def title_of(self, scenario: int) -> str:
        return self.title_for(self.labels_of(scenario))

    def title_for(self, labels: Mapping[str, Any]) -> str:
        return ", ".join(
            label if self.named and name == SCENARIO else f"{name}={label}"
            for name, label in labels.items()
        )

    def find(self, wanted: Mapping[str, Any] | str, /, **more: Any) -> int:
        """The one scenario that has these values, or this name."""
        if self.named and isinstance(wanted, str):
            wanted = {SCENARIO: wanted}
        if not isinstance(wanted, Mapping):
            raise TypeError(f"a scenario is a dict such as {self.values_of(0)!r}, not {wanted!r}")
        varied = {name for params in self.named.values() for name in params}
        offered = {name: [value] for name, value in self.params.items() if name not in varied}
        offered |= self.sweep
        places = {}
        for name, value in {**more, **wanted}.items():
            if name not in offered:
                raise ValueError(f"{name!r} was not swept. {suggestion(str(name), self.sweep)}")
            matches = [at for at, other in enumerate(offered[name]) if is_equal(value, other)]
            if not matches:
                raise ValueError(
                    f"no scenario has {name}={value!r}. Choose from: {offered[name]!r}"
                )
            places[name] = matches[0]
        scenario = 0
        for name, values in self.sweep.items():
            if name not in places and len(values) > 1:
                raise ValueError(f"{name!r} was swept: say which, as in {name}={values[0]!r}")
            scenario = scenario * len(values) + places.get(name, 0)
        return scenario


def chosen(sweep: Mapping[str, list[Any]], choice: tuple[int, ...]) -> dict[str, Any]:
    return {name: values[at] for (name, values), at in zip(sweep.items(), choice, strict=True)}


def parameters_for(
    params: dict[str, Any],
    sweep: Mapping[str, list[Any]],
    named: Mapping[str, dict[str, Any]],
    choice: tuple[int, ...],
) -> dict[str, Any]:
    values = chosen(sweep, choice)
    own = named[values.pop(SCENARIO)] if named else {}
    return params | own | values


def is_equal(a: Any, b: Any) -> bool:
    try:
        return a is b or bool(a == b)
    except ValueError:  # An array has no single truth value.
        return False


def labels_for(values: list[Any]) -> list[Any]:
    labels = [label_for(value) for value in values]
    if len(set(labels)) == len(labels):
        return labels
    return [f"{label} #{number}" for number, label in enumerate(labels, 1)]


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


def named_scenarios(given: Any, swept: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    named = as_dict(given, "scenarios", '{"base": {}, "more": {"servers": 3}}')
    if not named:
        raise ValueError("scenarios is empty: name one or more, or leave it out")
    if SCENARIO in swept:
        raise ValueError(f"{SCENARIO!r} cannot be swept beside named scenarios: set it in each")
    for name in named:
        if not isinstance(name, str) or not name:
            raise TypeError(f"a scenario's name is text, such as 'base', not {name!r}")
        named[name] = as_dict(named[name], f"the scenario {name!r}", '{"servers": 3}')
        if both := [key for key in named[name] if key in swept]:
            raise ValueError(f"{both[0]!r} is both swept and set by {name!r}: leave one out")
    return named


def as_dict(given: Any, what: str, example: str) -> dict[str, Any]:
    if not isinstance(given, Mapping | None):
        raise TypeError(f"{what} takes a dict such as {example}, not {given!r}")
    return dict(given or {})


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
