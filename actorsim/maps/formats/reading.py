"""Detecting the format of a map file, and checking the options for its reader."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Any

from actorsim.maps.formats import movingai
from actorsim.maps.layout import Layout
from actorsim_clock.kernel import suggestion

MAX_BYTES = {".map": 32_000_000, ".yaml": 8_000_000, ".yml": 8_000_000}
FORMATS = (
    "read_map() reads a MovingAI .map, the .yaml of a ROS map (not its image), "
    "and an Open-RMF .building.yaml"
)


def read_layout(path: Path, options: dict[str, Any]) -> Layout:
    try:
        kind, read = reader_of(path)
        known = list(signature(read).parameters)
        for option in options:
            if option not in known:
                raise TypeError(
                    f"{path} is {kind}, which has no option {option!r}. {suggestion(option, known)}"
                )
        return read(**options)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def reader_of(path: Path) -> tuple[str, Callable[..., Layout]]:
    """The name of the file's format, and a function that reads the file, given the options."""
    size, suffix = path.stat().st_size, path.suffix.lower()
    if suffix not in MAX_BYTES:
        raise ValueError(f"its name does not end in .map or .yaml. {FORMATS}.")
    if size > MAX_BYTES[suffix]:
        raise ValueError(f"it has {size:,} bytes, and the limit is {MAX_BYTES[suffix]:,}")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line} is not UTF-8 text. Save the file as UTF-8.") from None
    if suffix == ".map":
        return "a MovingAI map", partial(movingai.read, text)
    # These load YAML and Pillow, which take as long as a large grid does to read.
    from actorsim.maps.formats import documents, rmf, ros

    document = documents.parse(text)
    if "levels" in document.fields():
        return "an Open-RMF building", partial(rmf.read, document)
    if "image" in document.fields():
        return "a ROS map", partial(ros.read, document, path.parent)
    raise ValueError(f"it has neither 'image' nor 'levels'. {FORMATS}.")
