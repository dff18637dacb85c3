"""Order and cycles among things that depend on one another."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TypeVar

T = TypeVar("T")


def in_order(
    edges: Mapping[T, Iterable[T]], starts: Iterable[T] | None = None
) -> tuple[list[T], list[list[T]]]:
    """What `starts` lead to, each after those that it leads to; and the cycles on the way.

    Unlike graphlib, it goes on past a cycle, and keeps the given order where it is free to.
    """
    done: dict[T, None] = {}
    cycles: dict[T, list[T]] = {}
    for start in edges if starts is None else starts:
        path = {} if start in done else {start: iter(edges[start])}
        while path:
            node = next(reversed(path))
            for following in path[node]:
                if following in path:
                    if following not in cycles:
                        nodes = list(path)
                        cycles[following] = nodes[nodes.index(following) :]
                elif following not in done:
                    path[following] = iter(edges.get(following, ()))
                    break
            else:
                done[path.popitem()[0]] = None
    return list(done), list(cycles.values())
