"""What the core knows of maps, which are built above it."""

from __future__ import annotations

from collections.abc import Coroutine, Hashable, Mapping
from typing import Any

from actorsim_clock.kernel import Observer


class NoRoute(Exception):
    """No way leads to a place, even with nobody else on the map."""


class Navigator:
    """The base of maps and traffics. One that is in `stage().map` guides scripts, and is logged."""

    __slots__ = ()

    def go(self, actor: Any, place: Any, *, speed: float) -> Coroutine[Any, Any, None]:
        """Take `actor` to a place. A list is a point, even if a node has that name."""
        raise NotImplementedError

    def _named_nodes(self) -> Mapping[Hashable, tuple[float, ...]]:
        """The nodes that a script can name, with their points."""
        raise NotImplementedError

    def _floor_at(self, height: Any) -> int:
        """The number of the floor at a height, which may be a curve."""
        raise NotImplementedError

    def _walls_on(self, floor: int) -> Any:
        """The walls that block sight on a floor: one lasting object, with their `shapes`."""
        raise NotImplementedError

    def _is_on_another_floor(self, actor: Any, place: Any) -> bool:
        """Whether a named place that has the actor's point is a node where the actor is not."""
        raise NotImplementedError

    def _log_map(self, log: Observer) -> int:
        """Write the map to the log, unless it is there already, and return its number."""
        raise NotImplementedError
