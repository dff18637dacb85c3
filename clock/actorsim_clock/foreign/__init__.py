"""All that leans on private names of asyncio, anyio and pytest-asyncio.

Nothing outside this folder may use such a name. Each module checks what it relies on, so that a
new version which moves something gives `UnsupportedVersion`, and never a run that is wrong.
"""

from functools import reduce
from typing import Any


class UnsupportedVersion(ImportError):
    def __init__(self, library: str, missing: str) -> None:
        super().__init__(
            f"actorsim relies on {missing}, which this version of {library} does not have. "
            f"Upgrade actorsim, or use an earlier {library}."
        )


def require(module: Any, path: str) -> Any:
    """What a dotted `path` names in a module, or in one of a library's objects."""
    try:
        return reduce(getattr, path.split("."), module)
    except AttributeError:
        name = getattr(module, "__name__", type(module).__module__)
        raise UnsupportedVersion(name.partition(".")[0], f"{name}.{path}") from None
