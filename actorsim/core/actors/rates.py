"""The sum of the rates, or the velocities, that an attribute has been given."""

from __future__ import annotations

from itertools import zip_longest
from math import fsum
from typing import Any

MOST_TERMS = 16


class Rates:
    """It never changes. The exact sum of `terms` is that of the rates of the `blocks` still open.

    A rate is taken away by adding its negative, so the cost does not grow with their number.
    """

    __slots__ = ("blocks", "terms")

    def __init__(self, blocks: int, terms: list[Any]) -> None:
        self.blocks = blocks
        self.terms = terms if len(terms) <= MOST_TERMS else shortened(terms)

    def plus(self, rate: Any) -> Rates:
        return Rates(self.blocks + 1, [*self.terms, rate])

    def minus(self, rate: Any) -> Rates:
        if self.blocks == 1:
            return NO_RATES
        negative = tuple([-axis for axis in rate]) if type(rate) is tuple else -rate
        return Rates(self.blocks - 1, [*self.terms, negative])


NO_RATES = Rates(0, [])


def shortened(terms: list[Any]) -> list[Any]:
    """A few terms with exactly the same sum."""
    if type(terms[0]) is tuple:
        axes = [shortened(list(axis)) for axis in zip(*terms, strict=True)]
        return list(zip_longest(*axes, fillvalue=0.0))
    parts = [fsum(terms)]
    while rest := fsum([*terms, *[-part for part in parts]]):
        parts.append(rest)
    return parts
