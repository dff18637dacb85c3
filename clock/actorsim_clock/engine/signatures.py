"""The parameters of a user's function, whatever its annotations name."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from typing import Any


def all_parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """From Python 3.14, a plain `signature` fails on a name that only type checkers know."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        signature = inspect.signature(function, annotation_format=Format.FORWARDREF)
    else:
        signature = inspect.signature(function)
    return list(signature.parameters.values())
