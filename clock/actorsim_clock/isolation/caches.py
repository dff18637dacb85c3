"""The copy of a function under `functools.cache` or `lru_cache`.

It has a cache of its own, and gives a copy of what the original has cached. So a cached function
that hands out a singleton still does, and nothing costly is worked out again.
"""

from __future__ import annotations

import gc
from collections.abc import Callable
from functools import lru_cache, update_wrapper
from itertools import pairwise
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from actorsim_clock.isolation.copying import Memo

CACHE: type = type(lru_cache(len))
MISSING = object()


def copy_cache(cached: Any, memo: Memo) -> Any:
    if memo.adopt is None:
        return cached
    options = cached.cache_parameters()
    recall = Recall(cached, memo.adopt, options["typed"])
    copy = memo[id(cached)] = update_wrapper(lru_cache(**options)(recall), cached)
    vars(copy)["<recall>"] = recall
    recall.function = copy.__wrapped__ = memo.copy_of(cached.__wrapped__)
    return copy


class Recall:
    """What the copy calls when its own cache has no answer."""

    function: Callable[..., Any]

    def __init__(self, cached: Any, adopt: Callable[[Any, str], Any], typed: bool) -> None:
        self.cached = cached
        self.adopt = adopt
        self.probe = lru_cache(None, typed)(lambda *args, **options: None)
        self.entries: dict[Any, Any] | None = None

    def __call__(self, *args: Any, **options: Any) -> Any:
        # An empty cache shows the key that `functools` makes of these arguments.
        self.probe.cache_clear()
        self.probe(*args, **options)
        for key in entries_of(self.probe):
            if (found := self.find(key)) is not MISSING:
                return found
        return self.function(*args, **options)

    def find(self, key: Any) -> Any:
        if self.entries is None:
            self.entries = entries_of(self.cached)
        found = self.entries.get(key, MISSING)
        if found is MISSING and "<recall>" in vars(self.cached):
            found = vars(self.cached)["<recall>"].find(key)
        label = f"a result of {getattr(self.cached, '__name__', 'a cached function')}()"
        return found if found is MISSING else self.adopt(found, label)


def entries_of(cached: Any) -> dict[Any, Any]:
    """Only the collector can list them without a call, which would count as a hit."""
    parts = gc.get_referents(cached)
    tables = [part for part in parts if type(part) is dict and part is not vars(cached)]
    table: dict[Any, Any] = tables[-1] if tables else {}
    if cached.cache_parameters()["maxsize"] is None:
        return table
    # A bounded cache keeps links in its table. It lists each link's key, result and type.
    link = type(next(iter(table.values()), None))
    pairs = pairwise(pairwise(parts))
    return {key: result for (key, result), (_, last) in pairs if last is link}
