"""Optional dependencies."""

from importlib import import_module
from typing import Any


def import_extra(module: str, extra: str) -> Any:
    """Import `module`, or say which extra of the distribution brings it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this needs {module.partition('.')[0]}, which comes with actorsim's {extra!r} extra. "
            f'In a clone of actorsim, run: pip install ".[{extra}]"',
            name=error.name,
        ) from error
