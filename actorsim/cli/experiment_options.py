"""Reading the options that only `actorsim experiment` takes."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from actorsim.cli.settings import convert, split_setting, split_values
from actorsim.core import import_extra


def read_sweeps(
    model: Any, sweeps: Iterable[str]
) -> tuple[dict[str, list[str]], dict[str, list[Any]]]:
    """The values of each `--sweep name=a,b,c`: as they were typed, and converted."""
    texts: dict[str, list[str]] = {}
    for sweep in sweeps:
        name, listed = split_setting(sweep, "--sweep")
        if name in texts:
            raise ValueError(f"{name!r} is swept twice: list all its values in one --sweep")
        texts[name] = split_values(listed)
        if "" in texts[name]:
            raise ValueError(f"--sweep {sweep} has an empty value: write {name}=a,b,c")
    return texts, {name: [convert(model, name, text) for text in texts[name]] for name in texts}


def read_precision(settings: Iterable[str]) -> dict[str, float]:
    pairs = (split_setting(setting, "--precision") for setting in settings)
    return {metric: read_share(text, "--precision", "0.05") for metric, text in pairs}


def read_share(text: str, option: str, example: str) -> float:
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        raise ValueError(f"{option} takes a share such as {example}, not {text!r}") from None


def check_image(path: Path | None) -> None:
    """Refuse, before a long experiment, a plot that could not be drawn."""
    if path is not None:
        canvas = import_extra("matplotlib.backend_bases", "plot").FigureCanvasBase
        if path.suffix[1:].lower() not in canvas.get_supported_filetypes():
            raise ValueError(f"cannot draw {str(path)!r}: end its name in .png, .svg or .pdf")
