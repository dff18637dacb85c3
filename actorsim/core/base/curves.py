"""Event location: finding the times at which a condition on changing values changes its answer.

The condition is evaluated as it is written, but on `Curve`s in place of the numbers that change
with time. Each comparison gives its answer for one `Moment`, and notes there when that answer could
next be different. `changes` steps from each such time to the next.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise, zip_longest
from math import copysign, floor, inf, isfinite, sqrt, ulp
from numbers import Real
from typing import Any, NoReturn

from actorsim_clock import kernel

# The relative error that a few steps of rounding may cause.
ROUNDING = 4 * ulp(1.0)
# How far past a computed root, in doublings of the last place, rounding may move a crossing.
DOUBLINGS = 80
MAX_DEGREE = 16
NEVER = inf
# The functions to which numpy's scalars hand their operators.
UFUNCS: dict[str, Callable[..., Any]] = {
    "add": operator.add, "subtract": operator.sub, "multiply": operator.mul,
    "divide": operator.truediv, "floor_divide": operator.floordiv, "remainder": operator.mod,
    "less": operator.lt, "less_equal": operator.le, "greater": operator.gt,
    "greater_equal": operator.ge, "equal": operator.eq, "not_equal": operator.ne,
}  # fmt: skip


class Unsolvable(TypeError):
    """The times cannot be solved for, as something in the condition is not algebraic.

    It is noted on the moment being tried, since the condition may catch it and take another path.
    """

    def __init__(self, reason: str) -> None:
        TypeError.__init__(self, reason)
        clock = kernel.innermost()
        if clock is not None and clock.probe is not None:
            clock.probe.moment.refusal = clock.probe.moment.refusal or self


def dismiss(error: Exception) -> None:
    """Take back the note of `error`, as the caller will work out the same value in another way."""
    clock = kernel.innermost()
    if clock is not None and clock.probe is not None and clock.probe.moment.refusal is error:
        clock.probe.moment.refusal = None


class Moment:
    """The `time` at which a condition is tried. With an `origin`, values are curves about that.

    Two sides that differ by no more than rounding are a tie. They count as equal, unless the
    moment `is_after` its time: then they count as they are about to be.
    """

    __slots__ = ("corner", "is_after", "is_tie", "next", "origin", "refusal", "time")

    def __init__(self, time: float, origin: float | None = None, is_after: bool = False) -> None:
        self.time = time
        self.origin = origin
        self.is_after = is_after
        self.is_tie = False
        self.refusal: Unsolvable | None = None
        self.next = self.corner = NEVER

    def note(self, time: float) -> None:
        """Note that the condition's answer may change at `time`."""
        if time <= self.time:
            time = self.time + ulp(self.time)
        self.next = min(self.next, time)

    def note_corner(self, time: float) -> None:
        """Note that a value follows another polynomial from `time` on."""
        self.corner = min(self.corner, time)
        self.note(time)

    def tie(self, sign_after: float) -> float:
        """Note a tie, and give its sign: zero, or `sign_after` if the moment `is_after`."""
        self.is_tie = True
        return sign_after if self.is_after else 0.0

    def line(self, value: float, rate: float) -> Any:
        """The curve that has `value` at the origin, and changes at `rate`."""
        if not rate:
            return value
        return new_curve(self, [value, rate], ROUNDING * (abs(value) + abs(rate * self.time)))


class Changing:
    """A number that changes with time. Subclasses give `+`, `*`, `value` and `sign`."""

    __slots__ = ()

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """It passes `isinstance` as a float does, so that a condition takes the same path."""
        return float

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        is_scalar = not any(getattr(each, "ndim", 0) for each in inputs)
        if options or method != "__call__" or ufunc.__name__ not in UFUNCS or not is_scalar:
            self.refuse()
        sides = [each.item() if hasattr(each, "item") else each for each in inputs]
        return UFUNCS[ufunc.__name__](*sides)

    def __add__(self, other: Any) -> Any:
        raise NotImplementedError

    def __mul__(self, other: Any) -> Any:
        raise NotImplementedError

    def value(self) -> float:
        """The number at the moment."""
        raise NotImplementedError

    def sign(self, once_passed: bool = False) -> float:
        """A number with this one's sign. The next time at which that may change is noted.

        No float time need make a number zero, so zero is given `once_passed`.
        """
        raise NotImplementedError

    def compare(self, other: Any, once_passed: bool = False) -> float:
        """A number with the sign of `self - other`."""
        gap = self - other
        return gap.sign(once_passed) if isinstance(gap, Changing) else gap

    def __radd__(self, other: Any) -> Any:
        return self.__add__(other)

    def __rmul__(self, other: Any) -> Any:
        return self.__mul__(other)

    def __neg__(self) -> Any:
        return self * -1.0

    def __pos__(self) -> Any:
        return self

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __truediv__(self, other: Any) -> Any:
        return self * (1 / other)

    def __rtruediv__(self, other: Any) -> Any:
        return Ratio(other, self)

    def __floordiv__(self, other: Any) -> float:
        return float(floor(self / other))

    def __rfloordiv__(self, other: Any) -> float:
        return float(floor(other / self))

    def __mod__(self, other: Any) -> Any:
        return self - (self // other) * other

    def __rmod__(self, other: Any) -> Any:
        return other - (other // self) * self

    def __divmod__(self, other: Any) -> Any:
        return self // other, self % other

    def __rpow__(self, other: Any) -> Any:
        raise Unsolvable("it has a changing value as an exponent")

    def __pow__(self, exponent: Any) -> Any:
        if isinstance(exponent, Changing) or abs(exponent) not in range(MAX_DEGREE + 1):
            raise Unsolvable("it has a changing value to a power that is not small and whole")
        power: Any = 1.0
        for _ in range(int(abs(exponent))):
            power = power * self
        return 1 / power if exponent < 0 else power

    def __abs__(self) -> Any:
        return -self if self < 0 else self

    def __floor__(self) -> int:
        whole = round(self.value())
        whole -= self < whole
        # These note the times at which the floor changes.
        self.compare(whole)
        self.compare(whole + 1)
        return whole

    def __ceil__(self) -> int:
        below: int = floor(-self)
        return -below

    def __int__(self) -> int:
        return -floor(-self) if self < 0 else floor(self)

    def __trunc__(self) -> int:
        return self.__int__()

    def __round__(self, digits: int | None = None) -> Any:
        scaled = self if digits is None else self * 10.0**digits
        whole = floor(scaled + 0.5)
        whole -= bool(whole % 2 and scaled == whole - 0.5)
        return whole if digits is None else round(whole / 10.0**digits, digits)

    def refuse(self, *others: Any, **options: Any) -> NoReturn:
        raise Unsolvable("it has a function of a changing value")

    __float__ = __hash__ = __format__ = as_integer_ratio = is_integer = hex = conjugate = refuse
    real = imag = property(refuse)

    def __str__(self) -> str:
        raise Unsolvable("it has a changing value as text")

    def __bool__(self) -> bool:
        return self.compare(0) != 0

    def __lt__(self, other: Any) -> bool:
        return self.compare(other) < 0 if is_number(other) else NotImplemented

    def __le__(self, other: Any) -> bool:
        return self.compare(other) <= 0 if is_number(other) else NotImplemented

    def __gt__(self, other: Any) -> bool:
        return self.compare(other) > 0 if is_number(other) else NotImplemented

    def __ge__(self, other: Any) -> bool:
        return self.compare(other) >= 0 if is_number(other) else NotImplemented

    def __eq__(self, other: object) -> bool:
        return self.compare(other, True) == 0 if is_number(other) else NotImplemented


class Polynomial:
    """A polynomial in the time since the origin. At the moment, rounding is within `error`.

    Speed trick: this is the part of `Curve` that has C types. Cython's operators are not Python's.
    """

    __slots__ = ("error", "moment", "terms")

    moment: Moment
    terms: list[float]
    error: float

    def elapsed(self) -> float:
        assert self.moment.origin is not None
        origin = self.moment.origin
        return self.moment.time - origin

    def size(self) -> float:
        size, elapsed = 0.0, self.elapsed()
        for term in reversed(self.terms):
            size = size * elapsed + abs(term)
        return size

    def like(self, terms: list[float], error: float) -> Any:
        """A curve with these coefficients at the same moment; a plain number if it is constant."""
        while len(terms) > 1 and not terms[-1]:
            terms.pop()
        constant = terms[0]
        if len(terms) == 1 or not -NEVER < constant < NEVER:
            return constant
        if len(terms) > MAX_DEGREE + 1:
            raise Unsolvable(f"its degree in time is above {MAX_DEGREE}")
        curve = new_curve(self.moment, terms, error)
        curve.error += ROUNDING / 4 * curve.size()
        return curve

    def plus(self, number: float) -> Any:
        terms = list(self.terms)
        terms[0] += number
        return self.like(terms, self.error)

    def value(self) -> float:
        return value_of(self.terms, self.elapsed())

    def sign(self, once_passed: bool = False) -> float:
        moment, terms, elapsed = self.moment, self.terms, self.elapsed()
        assert moment.origin is not None
        origin = moment.origin
        sign = value_of(terms, elapsed)
        marks = [mark for mark in roots_and_turns(terms) if origin + mark > moment.time]
        if abs(sign) <= self.error:
            while marks and abs(value_of(terms, (elapsed + marks[0]) / 2)) <= 2 * self.error:
                del marks[0]
            sign = moment.tie(value_of(terms, (elapsed + marks[0]) / 2) if marks else terms[-1])
        if marks:
            time = origin + marks[0]
            if once_passed and len(terms) == 2:
                time = earliest(partial(has_passed, terms, origin), time, inf)
            moment.note(time)
        return sign


class Curve(Polynomial, Changing):
    """A polynomial as a number. Made by `new_curve`."""

    __slots__ = ()

    def __add__(self, other: Any) -> Any:
        if isinstance(other, Curve):
            terms = [a + b for a, b in zip_longest(self.terms, other.terms, fillvalue=0.0)]
            return self.like(terms, self.error + other.error)
        if not is_fixed(other):
            return NotImplemented
        return self.plus(float(other))

    def __mul__(self, other: Any) -> Any:
        if isinstance(other, Curve):
            terms = [0.0] * (len(self.terms) + len(other.terms) - 1)
            for i, a in enumerate(self.terms):
                for j, b in enumerate(other.terms):
                    terms[i + j] += a * b
            return self.like(terms, self.error * other.size() + other.error * self.size())
        if not is_fixed(other):
            return NotImplemented
        factor = float(other)
        return self.like([term * factor for term in self.terms], self.error * abs(factor))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Any:
        return new_curve(self.moment, [-term for term in self.terms], self.error)

    def __sub__(self, other: Any) -> Any:
        return self.plus(float(-other)) if is_fixed(other) else self + -other

    def __truediv__(self, other: Any) -> Any:
        if isinstance(other, Changing):
            return self * (1 / other)
        divisor = float(other)
        return self.like([term / divisor for term in self.terms], self.error / abs(divisor))

    def __pow__(self, exponent: Any) -> Any:
        if isinstance(exponent, Changing) or exponent != 0.5:
            return Changing.__pow__(self, exponent)
        if self < 0:
            raise ValueError("the square root of a negative number is not defined")
        return Surd(0.0, 1.0, self)


def new_curve(moment: Moment, terms: list[float], error: float) -> Polynomial:
    curve: Polynomial = Polynomial.__new__(Curve)
    curve.moment, curve.terms, curve.error = moment, terms, error
    return curve


def has_passed(line: list[float], origin: float, time: float) -> bool:
    return value_of(line, time - origin) * line[1] >= 0


class Surd(Changing):
    """`plain + factor * sqrt(square)`, such as a distance.

    `plain` and `factor` may be surds too, whose squares come earlier in the order of their terms.
    """

    __slots__ = ("factor", "plain", "square")

    def __init__(self, plain: Any, factor: Any, square: Curve) -> None:
        self.plain, self.factor, self.square = plain, factor, square

    def like(self, plain: Any, factor: Any) -> Any:
        return Surd(plain, factor, self.square) if isinstance(factor, Changing) or factor else plain

    def rank(self, other: Any) -> int:
        """1 if `other` has a later square than this, 0 if it has the same, and otherwise -1."""
        if not isinstance(other, Surd):
            return -1
        return (other.square.terms > self.square.terms) - (other.square.terms < self.square.terms)

    def __add__(self, other: Any) -> Any:
        if isinstance(other, Ratio) or self.rank(other) > 0:
            return other.__add__(self)
        if self.rank(other) == 0:
            return self.like(self.plain + other.plain, self.factor + other.factor)
        return self.like(self.plain + other, self.factor)

    def __mul__(self, other: Any) -> Any:
        if isinstance(other, Ratio) or self.rank(other) > 0:
            return other.__mul__(self)
        if self.rank(other) == 0:
            plain = self.plain * other.plain + self.factor * other.factor * self.square
            return self.like(plain, self.plain * other.factor + self.factor * other.plain)
        return self.like(self.plain * other, self.factor * other)

    def value(self) -> float:
        return estimate(self.plain) + estimate(self.factor) * sqrt(max(0.0, self.square.value()))

    def sign(self, once_passed: bool = False) -> float:
        plain, factor = sign_of(self.plain), sign_of(self.factor)
        if not plain:
            return factor * sign_of(self.square)
        if plain * factor >= 0:
            return plain
        return plain * sign_of(self.plain * self.plain - self.factor * self.factor * self.square)


class Ratio(Changing):
    """A quotient whose divisor changes."""

    __slots__ = ("above", "below")

    def __init__(self, above: Any, below: Any) -> None:
        self.above, self.below = above, below

    def __add__(self, other: Any) -> Any:
        if isinstance(other, Ratio):
            above = self.above * other.below + other.above * self.below
            return Ratio(above, self.below * other.below)
        return Ratio(self.above + other * self.below, self.below)

    def __mul__(self, other: Any) -> Any:
        if isinstance(other, Ratio):
            return Ratio(self.above * other.above, self.below * other.below)
        return Ratio(self.above * other, self.below)

    def __rtruediv__(self, other: Any) -> Any:
        return Ratio(self.below, self.above) * other

    def value(self) -> float:
        return estimate(self.above) / estimate(self.below)

    def compare(self, other: Any, once_passed: bool = False) -> float:
        if not isinstance(other, Changing) and not isfinite(other):
            return -float(other)
        return Changing.compare(self, other, once_passed)

    def sign(self, once_passed: bool = False) -> float:
        # A divisor that passes through zero is an error only at a float that makes it zero.
        return sign_of(self.above) * (sign_of(self.below) or 1.0)


def is_number(value: object) -> bool:
    return isinstance(value, (float, int, Changing, Real))


def is_fixed(value: object) -> bool:
    # Speed trick: an abstract class is slow to ask.
    is_plain = type(value) is float or type(value) is int
    return is_plain or (not isinstance(value, Changing) and isinstance(value, Real))


def estimate(number: Any) -> float:
    return number.value() if isinstance(number, Changing) else float(number)


def sign_of(number: Any) -> float:
    sign = number.sign() if isinstance(number, Changing) else number
    return copysign(1.0, sign) if sign else 0.0


def value_of(terms: list[float], x: float) -> float:
    """A polynomial at `x`, by Horner's rule. The constant term comes first."""
    value = 0.0
    for term in reversed(terms):
        value = value * x + term
    return value


def roots_and_turns(terms: list[float]) -> list[float]:
    """In order, a polynomial's roots, and the turning points at which it might touch zero."""
    if len(terms) == 2:
        return [-terms[0] / terms[1]]
    if len(terms) == 3:
        c, b, a = terms
        if (discriminant := b * b - 4 * a * c) <= 0:
            return [-b / (2 * a)]
        far = -(b + copysign(sqrt(discriminant), b)) / 2
        return sorted([far / a, c / far])
    turns = roots_and_turns([power * term for power, term in enumerate(terms)][1:])
    beyond = 1 + max(map(abs, terms)) / abs(terms[-1])
    marks = list(turns)
    for low, high in pairwise([-beyond, *turns, beyond]):
        sign = copysign(1, value_of(terms, high))
        if sign * value_of(terms, low) < 0:
            marks.append(boundary(partial(has_sign, terms, sign), low, high))
    return sorted(marks)


def has_sign(terms: list[float], sign: float, x: float) -> bool:
    return sign * value_of(terms, x) >= 0


def boundary(test: Callable[[float], bool], low: float, high: float) -> float:
    """Bisect for the first float that passes `test`. `low` fails it, and `high` passes."""
    while low < (middle := low + (high - low) / 2) < high:
        low, high = (low, middle) if test(middle) else (middle, high)
    return high


def earliest(test: Callable[[float], bool], root: float, limit: float) -> float:
    """`root`, or the first float after it that passes `test`, as rounding can delay a crossing.

    The result is infinite if there is none up to `limit`.
    """
    low, high, step = root, root, ulp(max(root, 1.0))
    for _ in range(DOUBLINGS):
        if test(high):
            return boundary(test, low, high)
        if high >= limit:
            break
        low, high, step = high, min(root + step, limit), 2 * step
    return inf


def agreeing(holds: Callable[[Moment], object], wanted: bool, root: float, limit: float) -> float:
    return earliest(lambda time: bool(holds(Moment(time))) is wanted, root, limit)


def changes(
    holds: Callable[[Moment], object], start: float, truth: bool
) -> Iterator[tuple[float, bool]]:
    """Times in order, each with whether `holds` from then on. At `start`, that is `truth`.

    Every change is among them, at a time when plain floats agree with it. The exception is one
    that is undone at once, as when a falling level equals a number. The others only say how far
    the search has come, which may have no end.
    """
    time = origin = last = start
    while True:
        after = Moment(time, origin, True)
        lasting = bool(holds(after))
        passing = after.is_tie and lasting is truth and time > start
        if passing and bool(holds(Moment(time, origin))) is not truth:
            truth = not truth
            found = agreeing(holds, truth, last, last + (after.next - last) / 2)
            last = last if found == inf else found
            yield last, truth
        if lasting is not truth and (found := agreeing(holds, lasting, last, after.next)) < inf:
            last, truth = found, lasting
            yield last, truth
        time = after.next
        if time == inf:
            return
        if time == after.corner:
            origin = time
        last = max(last, time)
        yield last, truth
