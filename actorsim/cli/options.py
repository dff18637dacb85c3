"""The options that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from actorsim.cli.failures import wrong_usage
from actorsim.cli.loading import load_model
from actorsim.cli.terminal import say, warn
from actorsim.core import check_settings

INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)

Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def option_group(*options: Decorator) -> Decorator:
    """One decorator that adds all of `options`, in their order."""

    def add_options(command: Callable[..., None]) -> Callable[..., None]:
        for option in reversed(options):
            command = option(command)
        return command

    return add_options


model_options = option_group(
    click.argument("spec", metavar="MODEL"),
    click.option("--until", type=float, metavar="T", help="End at this simulated time."),
    click.option("--seed", type=int, default=0, metavar="N", help="The seed; 0 by default."),
    click.option(
        "--set",
        "settings",
        multiple=True,
        metavar="NAME=VALUE",
        help="Set a parameter of the model. Repeatable.",
    ),
    click.option("--warmup", type=float, default=0, metavar="T", help="Measure from this time."),
    click.option("--every", type=float, metavar="DT", help="Sample the series this often."),
    click.option("--shuffle", is_flag=True, help="Break ties in time by the seed."),
    click.option(
        "--metric",
        "shown",
        multiple=True,
        metavar="NAME",
        help="Show only this metric or series, or those of this measure or resource. "
        "`*` is any text and `?` any character. Repeatable.",
    ),
    click.option(
        "--system",
        metavar="NAME",
        help="The SLAM system, with any arguments, as in 'crowd(100)'; the first by default.",
    ),
    click.option(
        "--json",
        "as_json",
        is_flag=True,
        help="Print JSON, with NaN and infinities as strings. The model's prints go to stderr.",
    ),
)
filter_options = option_group(
    click.option(
        "--actor", "actors", multiple=True, metavar="A", help="Only this actor. Repeatable."
    ),
    click.option("--since", type=float, metavar="T", help="From this time on."),
    click.option("--until", type=float, metavar="T", help="Up to and including this time."),
)


def prepare_model(
    spec: str,
    system: str | None,
    seed: int,
    until: float | None,
    warmup: float,
    every: float | None,
) -> Any:
    """Check the shared options, load the model, and pass on its warnings."""
    with wrong_usage(ValueError):
        check_settings(seed, until, warmup, every)
    model = load_model(spec, system)
    for warning in getattr(model, "warnings", ()):
        say(str(warning), err=True)
    if until is None and getattr(model, "timeouts_form_a_cycle", False):
        warn("this model's timeouts form a cycle, so it may never end. Pass --until.")
    return model
