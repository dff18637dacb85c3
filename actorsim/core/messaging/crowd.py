"""An index of the receives on one mailbox, for when there are many at once."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Iterator
from heapq import merge
from itertools import groupby
from typing import Any


class Crowd:
    """Files each receive that has no letter yet under the types and the sender that it names."""

    def __init__(self) -> None:
        # Every receive, with its place in the order that they began.
        self.places: dict[Any, int] = {}
        self.joined = 0
        # Unlike a dict, an OrderedDict finds its first key at once after many deletions.
        self.waiting: dict[tuple[type, int], OrderedDict[Any, None]] = {}

    def add(self, receive: Any) -> None:
        self.joined += 1
        self.places[receive] = self.joined
        if receive.letter is None:
            self.file(receive)

    def remove(self, receive: Any) -> None:
        del self.places[receive]
        self.unfile(receive)

    def file(self, receive: Any) -> None:
        for key in receive.index_keys():
            self.waiting.setdefault(key, OrderedDict())[receive] = None

    def unfile(self, receive: Any) -> None:
        for key in receive.index_keys():
            if (line := self.waiting.get(key)) is not None:
                line.pop(receive, None)
                if not line:
                    del self.waiting[key]

    def refile(self) -> None:
        self.waiting = {}
        for receive in self.places:
            self.file(receive)

    def candidates(self, kind: type, sender: object) -> Iterator[Any]:
        """Those that may want a message of this type from this actor, oldest first."""
        keys = [(base, id(who)) for base in kind.__mro__ for who in (sender, None)]
        lines = [self.waiting[key] for key in keys if key in self.waiting]
        return (receive for receive, _ in groupby(merge(*lines, key=self.places.__getitem__)))
