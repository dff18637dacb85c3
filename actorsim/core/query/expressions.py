"""`it`: expressions over the attributes of an actor that is yet to be chosen."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from enum import Enum
from numbers import Integral
from types import FunctionType
from typing import Any, NoReturn

from actorsim.core.actors.state import ActorState
from actorsim_clock import kernel

ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
COMPARISONS = {"==": operator.eq, "!=": operator.ne, **ORDERINGS}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
}


def comparing(symbol: str) -> Callable[[Expression, Any], Expression]:
    return lambda left, right: Comparison(symbol, left, right)


def combining(symbol: str) -> Callable[[Expression, Any], Expression]:
    return lambda left, right: Arithmetic(symbol, left, right)


def combining_reversed(symbol: str) -> Callable[[Expression, Any], Expression]:
    return lambda right, left: Arithmetic(symbol, left, right)


class Expression:
    """A value or a condition, to be worked out for an actor. Build one from `it`."""

    operands: tuple[Expression, ...] = ()
    # Makes numpy's scalars leave `scalar < it.x` to us.
    __array_ufunc__ = None

    def evaluate(self, state: ActorState) -> Any:
        raise NotImplementedError

    def walk(self) -> list[Expression]:
        """This expression and all its parts."""
        nodes = [self]
        for node in nodes:
            nodes += node.operands
        return nodes

    def is_in(self, *choices: Any) -> Expression:
        """Whether the value is one of `choices`: several arguments, or one collection."""
        only = choices[0] if len(choices) == 1 else None
        is_collection = isinstance(only, Iterable) and not isinstance(only, str | bytes)
        return Membership(self, tuple(choices[0]) if is_collection else choices)

    __eq__ = comparing("==")  # type: ignore[assignment]
    __ne__ = comparing("!=")  # type: ignore[assignment]
    __lt__, __le__ = comparing("<"), comparing("<=")
    __gt__, __ge__ = comparing(">"), comparing(">=")
    __add__, __radd__ = combining("+"), combining_reversed("+")
    __sub__, __rsub__ = combining("-"), combining_reversed("-")
    __mul__, __rmul__ = combining("*"), combining_reversed("*")
    __truediv__, __rtruediv__ = combining("/"), combining_reversed("/")
    __floordiv__, __rfloordiv__ = combining("//"), combining_reversed("//")
    __mod__, __rmod__ = combining("%"), combining_reversed("%")
    __pow__, __rpow__ = combining("**"), combining_reversed("**")

    def __neg__(self) -> Expression:
        return Arithmetic("*", -1, self)

    def __abs__(self) -> Expression:
        return Applied(operator.abs, self, "abs({!r})")

    def __getitem__(self, key: Any) -> Expression:
        spelt = repr(key).replace("{", "{{").replace("}", "}}")
        return Applied(operator.itemgetter(key), self, f"{{!r}}[{spelt}]")

    def __invert__(self) -> Expression:
        return Not(self)

    def __and__(self, other: Expression) -> Expression:
        return Both(self, junct(other, "&"))

    def __rand__(self, other: Expression) -> Expression:
        return Both(junct(other, "&"), self)

    def __or__(self, other: Expression) -> Expression:
        return Either(self, junct(other, "|"))

    def __ror__(self, other: Expression) -> Expression:
        return Either(junct(other, "|"), self)

    def __bool__(self) -> NoReturn:
        raise TypeError(
            f"{self!r} is neither true nor false until it is tried on an actor. Write "
            "(a) & (b) for `a and b`, (a) | (b) for `a or b`, ~(a) for `not a`, "
            "(1 < it.x) & (it.x < 2) for `1 < it.x < 2`, and it.x.is_in(xs) for `it.x in xs`."
        )

    def __contains__(self, item: object = None) -> NoReturn:
        raise TypeError(f"to look inside {self!r}, use a function: where(lambda actor: ...)")

    __iter__ = __contains__


def junct(value: Any, symbol: str) -> Expression:
    if isinstance(value, bool):
        raise TypeError(
            f"{symbol} joins conditions on `it`, and one side is plain {value}. In place of "
            "`it.x is None`, write `it.x == None`."
        )
    if not isinstance(value, Expression):
        raise TypeError(
            f"{symbol} joins conditions, and {value!r} is not one. It binds tighter than a "
            f"comparison, so put each in brackets: (it.a > 1) {symbol} (it.b < 2)."
        )
    return value


def operand(value: Any) -> Expression:
    if isinstance(value, Expression):
        return value
    return Constant(value) if is_key(value) else MutableConstant(value)


class Constant(Expression):
    def __init__(self, value: Any) -> None:
        self.value = value

    def evaluate(self, state: ActorState) -> Any:
        return self.value

    def __repr__(self) -> str:
        return repr(self.value)


class MutableConstant(Expression):
    def __init__(self, value: Any) -> None:
        self.kept = kernel.Kept(value, "a value in a condition")

    def evaluate(self, state: ActorState) -> Any:
        return self.kept.get()

    def __repr__(self) -> str:
        return repr(self.kept.value)


class Attribute(Expression):
    """Its own field is not called `name`, or `it.owner.name` would quietly be "owner"."""

    def __init__(self, attribute: str) -> None:
        self.attribute = attribute

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(
            f"an expression cannot look inside an attribute, for {name!r}: use a function, "
            "as in where(lambda actor: ...)"
        )

    def evaluate(self, state: ActorState) -> Any:
        name = self.attribute
        return state.read(name) if name in state.values else getattr(state.handle, name)

    def __repr__(self) -> str:
        return f"it.{self.attribute}"


class Function(Expression):
    """A plain callable, given the actor."""

    def __init__(self, fn: Callable[[Any], Any]) -> None:
        self.fn = kernel.Kept(fn, "a condition")

    def evaluate(self, state: ActorState) -> Any:
        kept: kernel.Kept = self.fn
        fn = kept.value
        # Speed trick: a plain function is its own copy.
        if type(fn) is not FunctionType:
            fn = kept.get()
        return fn(state.handle)

    def __repr__(self) -> str:
        return f"{getattr(self.fn.value, '__name__', type(self.fn.value).__name__)}(it)"


class Applied(Expression):
    def __init__(self, fn: Callable[[Any], Any], argument: Expression, template: str) -> None:
        self.fn = fn
        self.operands = (argument,)
        self.template = template

    def evaluate(self, state: ActorState) -> Any:
        return self.fn(self.operands[0].evaluate(state))

    def __repr__(self) -> str:
        return self.template.format(self.operands[0])


class Binary(Expression):
    symbol: str

    def __repr__(self) -> str:
        sides = (
            f"({side!r})" if isinstance(side, Binary) else repr(side) for side in self.operands
        )
        return f" {self.symbol} ".join(sides)


class Arithmetic(Binary):
    def __init__(self, symbol: str, left: Any, right: Any) -> None:
        self.symbol = symbol
        self.operands = (operand(left), operand(right))

    def evaluate(self, state: ActorState) -> Any:
        left, right = self.operands
        return ARITHMETIC[self.symbol](left.evaluate(state), right.evaluate(state))


class Comparison(Binary):
    def __init__(self, symbol: str, left: Any, right: Any) -> None:
        self.symbol = symbol
        self.operands = (operand(left), operand(right))
        self.compare = COMPARISONS[symbol]

    def evaluate(self, state: ActorState) -> Any:
        left, right = self.operands
        a = left.evaluate(state)
        b = right.value if type(right) is Constant else right.evaluate(state)
        if (a is None or b is None) and self.symbol in ORDERINGS:
            return False
        return self.compare(a, b)


class Membership(Expression):
    def __init__(self, member: Expression, choices: tuple[Any, ...]) -> None:
        self.operands = (member,)
        self.choices = kernel.Kept(choices, "a value in a condition")
        self.keys = frozenset(choices) if all(map(is_key, choices)) else None

    def evaluate(self, state: ActorState) -> Any:
        value = self.operands[0].evaluate(state)
        if self.keys is not None and is_key(value):
            return value in self.keys
        return value in self.choices.get()

    def __repr__(self) -> str:
        return f"{self.operands[0]!r}.is_in({list(self.choices.value)!r})"


class Junction(Binary):
    def __init__(self, *sides: Expression) -> None:
        # Flat, so that a chain built in a loop is no deeper than one link.
        self.operands = tuple(
            link
            for side in sides
            for link in (side.operands if type(side) is type(self) else [side])
        )


class Both(Junction):
    symbol = "&"

    def evaluate(self, state: ActorState) -> Any:
        return all(side.evaluate(state) for side in self.operands)


class Either(Junction):
    symbol = "|"

    def evaluate(self, state: ActorState) -> Any:
        return any(side.evaluate(state) for side in self.operands)


class Not(Expression):
    def __init__(self, condition: Expression) -> None:
        self.operands = (condition,)

    def evaluate(self, state: ActorState) -> Any:
        return not self.operands[0].evaluate(state)

    def __repr__(self) -> str:
        return f"~({self.operands[0]!r})"


class It:
    """The actor in question: `it.fuel > 10` is a condition to try on actors later."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return Attribute(name)

    def __eq__(self, other: object) -> NoReturn:
        raise TypeError("compare an attribute of `it`, as in it.name != actor.name")

    def __repr__(self) -> str:
        return "it"


it = It()


def is_key(value: Any) -> bool:
    """Whether `value` keeps its hash for ever, and equals only values with the same hash."""
    if type(value) in kernel.ATOMS:
        return True
    if isinstance(value, str | float | Integral | Enum | kernel.Handle):
        return type(value).__hash__ is not None
    return isinstance(value, (tuple, frozenset)) and all(map(is_key, value))


def check_names(expression: Expression, kinds: tuple[type, ...]) -> None:
    """Refuse an attribute that one of `kinds` lacks."""
    for node in expression.walk():
        if isinstance(node, Attribute):
            for kind in kinds:
                if not hasattr(kind, node.attribute):
                    known = [name for name in dir(kind) if hasattr(getattr(kind, name), "__set__")]
                    hint = kernel.suggestion(
                        node.attribute, [name for name in known if name[0] != "_"]
                    )
                    raise AttributeError(
                        f"{kind.__name__} has no attribute {node.attribute!r}. {hint}"
                    )
