"""Topological sorting, with detection of cycles."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TypeVar

T = TypeVar("T")


def topological_sort(
    edges: Mapping[T, Iterable[T]], starts: Iterable[T] | None = None
) -> tuple[list[T], list[list[T]]]:
    """The nodes reachable from `starts`, each after its successors; and the cycles found.

    Unlike graphlib, the sort goes on past a cycle, and keeps the given order where it is free to.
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
