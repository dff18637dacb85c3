"""Reading the shares and the plot's name that `actorsim experiment` takes."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from actorsim.cli.settings import split_setting
from actorsim.core import import_extra
from actorsim_scripts.conversion import NUMBER


def read_precision(settings: Iterable[str]) -> dict[str, float]:
    pairs = (split_setting(setting, "--precision") for setting in settings)
    return {metric: read_share(text, "--precision", "0.05") for metric, text in pairs}


def read_share(text: str, option: str, example: str) -> float:
    """A share is a number, or a percentage such as 5%."""
    try:
        return float(NUMBER.parse(text.removesuffix("%"))) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise ValueError(f"{option} takes a share such as {example}, not {text!r}") from None


def check_image(path: Path | None) -> None:
    """Refuse, before a long experiment, a plot that could not be drawn."""
    if path is not None:
        canvas = import_extra("matplotlib.backend_bases", "plot").FigureCanvasBase
        if path.suffix[1:].lower() not in canvas.get_supported_filetypes():
            raise ValueError(f"cannot draw {str(path)!r}: end its name in .png, .svg or .pdf")
