"""`it`, and the expression trees built from it, such as `it.fuel > 10`, to try on any actor."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from types import FunctionType
from typing import Any, NoReturn

from actorsim.core.actors.state import ActorState
from actorsim.core.base.curves import Changing
from actorsim.core.query import bounds
from actorsim.core.query.bounds import ORDERINGS, Bound
from actorsim_clock import kernel

# Deeper trees are evaluated without recursion, because compiled code could overflow the C stack.
SHALLOW = 40
ATOMS = kernel.ATOMS

COMPARISONS = {"==": operator.eq, "!=": operator.ne, **ORDERINGS}
ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
}


class Expression:
    """A value or a condition to work out for an actor later, such as `it.battery > 20`.

    Build one from `it`, which stands for the actor, with its attributes and properties,
    comparisons, arithmetic, `abs`, indexing and `is_in`. An ordering such as `<` is false when
    either side is None.

    Python cannot overload `and`, `or`, `not`, `in`, `is` or a chain such as `1 < it.a < 2`. Write
    `(1 < it.a) & (it.a < 2)`, `|`, `~`, `is_in` and `== None`. For an attribute of an attribute,
    such as `owner.name`, use a function of the actor in place of an expression.
    """

    operands: tuple[Expression, ...] = ()
    nesting = 0
    # Set if an index can serve this expression.
    as_bound: Bound | None = None
    # Makes numpy's scalars leave `scalar < it.x` to us.
    __array_ufunc__ = None

    def evaluate(self, state: ActorState) -> Any:
        raise NotImplementedError

    def __deepcopy__(self, memo: object) -> Expression:
        # An expression is immutable, and holds the user's values through `Kept`.
        return self

    def walk(self) -> list[Expression]:
        """This expression and all its parts."""
        nodes = [self]
        for node in nodes:
            nodes += node.operands
        return nodes

    def is_in(self, *choices: Any) -> Expression:
        """Return the condition that the value is among `choices`, or in one collection."""
        only = choices[0] if len(choices) == 1 else None
        is_collection = isinstance(only, Iterable) and not isinstance(only, str | bytes)
        return Membership(self, tuple(choices[0]) if is_collection else choices)

    def __eq__(self, other: Any) -> Expression:  # type: ignore[override]
        return comparison("==", self, other)

    def __ne__(self, other: Any) -> Expression:  # type: ignore[override]
        return comparison("!=", self, other)

    def __lt__(self, other: Any) -> Expression:
        return comparison("<", self, other)

    def __le__(self, other: Any) -> Expression:
        return comparison("<=", self, other)

    def __gt__(self, other: Any) -> Expression:
        return comparison(">", self, other)

    def __ge__(self, other: Any) -> Expression:
        return comparison(">=", self, other)

    def __add__(self, other: Any) -> Expression:
        return Arithmetic("+", self, other)

    def __radd__(self, other: Any) -> Expression:
        return Arithmetic("+", other, self)

    def __sub__(self, other: Any) -> Expression:
        return Arithmetic("-", self, other)

    def __rsub__(self, other: Any) -> Expression:
        return Arithmetic("-", other, self)

    def __mul__(self, other: Any) -> Expression:
        return Arithmetic("*", self, other)

    def __rmul__(self, other: Any) -> Expression:
        return Arithmetic("*", other, self)

    def __truediv__(self, other: Any) -> Expression:
        return Arithmetic("/", self, other)

    def __rtruediv__(self, other: Any) -> Expression:
        return Arithmetic("/", other, self)

    def __floordiv__(self, other: Any) -> Expression:
        return Arithmetic("//", self, other)

    def __rfloordiv__(self, other: Any) -> Expression:
        return Arithmetic("//", other, self)

    def __mod__(self, other: Any) -> Expression:
        return Arithmetic("%", self, other)

    def __rmod__(self, other: Any) -> Expression:
        return Arithmetic("%", other, self)

    def __pow__(self, other: Any) -> Expression:
        return Arithmetic("**", self, other)

    def __rpow__(self, other: Any) -> Expression:
        return Arithmetic("**", other, self)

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
        return Both(self, checked_condition(other, "&"))

    def __rand__(self, other: Expression) -> Expression:
        return Both(checked_condition(other, "&"), self)

    def __or__(self, other: Expression) -> Expression:
        return Either(self, checked_condition(other, "|"))

    def __ror__(self, other: Expression) -> Expression:
        return Either(checked_condition(other, "|"), self)

    def __bool__(self) -> NoReturn:
        raise TypeError(
            f"{self!r} is neither true nor false until it is tried on an actor. Write "
            "(a) & (b) for `a and b`, (a) | (b) for `a or b`, ~(a) for `not a`, "
            "(1 < it.x) & (it.x < 2) for `1 < it.x < 2`, and it.x.is_in(xs) for `it.x in xs`."
        )

    def __contains__(self, item: object) -> NoReturn:
        raise no_looking_inside(self)

    def __iter__(self) -> NoReturn:
        raise no_looking_inside(self)


def no_looking_inside(expression: Expression) -> TypeError:
    return TypeError(f"to look inside {expression!r}, use a function: where(lambda actor: ...)")


def checked_condition(value: Any, symbol: str) -> Expression:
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
    if not bounds.is_key(value):
        return MutableConstant(value)
    # Speed trick: once compiled, this costs less than a call of the class.
    constant = Constant.__new__(Constant)
    constant.value = value
    return constant


class Constant(Expression):
    """An immutable value. Made by `operand`."""

    value: Any

    def __reduce__(self) -> tuple[Any, ...]:
        return operand, (self.value,)

    def evaluate(self, state: ActorState) -> Any:
        return self.value

    def __repr__(self) -> str:
        return repr(self.value)


class MutableConstant(Expression):
    """A value that may change in place, so a rehearsal reads a copy of it."""

    def __init__(self, value: Any) -> None:
        self.kept = kernel.Kept(value, "a value in a condition")

    def evaluate(self, state: ActorState) -> Any:
        return self.kept.get()

    def __repr__(self) -> str:
        return repr(self.kept.value)


class Attribute(Expression):
    """`it.x`. The field is not called `name`, or `it.owner.name` would quietly be "owner"."""

    def __init__(self, attribute: str) -> None:
        self.attribute = attribute

    def __reduce__(self) -> tuple[Any, ...]:
        return Attribute, (self.attribute,)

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


class Compound(Expression):
    """An expression whose value follows from those of its operands."""

    def __init__(self, *operands: Expression) -> None:
        self.operands = operands
        self.nesting = 1 + max([each.nesting for each in operands])

    def apply(self, values: list[Any]) -> Any:
        raise NotImplementedError

    def is_decided_by(self, value: Any) -> bool:
        """Whether an operand of this value makes the later ones needless."""
        return False

    def evaluate(self, state: ActorState) -> Any:
        if self.nesting > SHALLOW:
            return evaluate_deep(self, state)
        return self.apply([value_for(each, state) for each in self.operands])

    def spelling(self) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        return "<a long expression>" if self.nesting > SHALLOW else self.spelling()


def evaluate_deep(root: Compound, state: ActorState) -> Any:
    stack: list[tuple[Any, list[Any]]] = [(root, [])]
    while True:
        node, values = stack[-1]
        if len(values) == len(node.operands) or (values and node.is_decided_by(values[-1])):
            stack.pop()
            if not stack:
                return node.apply(values)
            stack[-1][1].append(node.apply(values))
        elif (side := node.operands[len(values)]).nesting > SHALLOW:
            stack.append((side, []))
        else:
            values.append(side.evaluate(state))


class Applied(Compound):
    """`abs(argument)`, or `argument[key]`."""

    def __init__(self, fn: Callable[[Any], Any], argument: Expression, template: str) -> None:
        Compound.__init__(self, argument)
        self.fn = fn
        self.template = template

    def apply(self, values: list[Any]) -> Any:
        return self.fn(values[0])

    def spelling(self) -> str:
        return self.template.format(self.operands[0])


class Binary(Compound):
    def __init__(self, symbol: str, left: Any, right: Any) -> None:
        left, right = self.operands = (operand(left), operand(right))
        self.symbol = symbol
        self.nesting = 1 + max(left.nesting, right.nesting)

    def spelling(self) -> str:
        sides = (
            f"({side!r})" if isinstance(side, Binary) else repr(side) for side in self.operands
        )
        return f" {self.symbol} ".join(sides)


class Arithmetic(Binary):
    def apply(self, values: list[Any]) -> Any:
        return ARITHMETIC[self.symbol](values[0], values[1])


class Comparison(Binary):
    """Made by `comparison`."""

    def __reduce__(self) -> tuple[Any, ...]:
        return comparison, (self.symbol, *self.operands)

    def apply(self, values: list[Any]) -> Any:
        a, b = values
        if (a is None or b is None) and self.symbol in ORDERINGS:
            return False
        return COMPARISONS[self.symbol](a, b)


def comparison(symbol: str, left: Any, other: Any) -> Comparison:
    """Speed trick: once compiled, this costs less than a call of the class."""
    made = Comparison.__new__(Comparison)
    right: Any = operand(other)
    made.symbol, made.operands = symbol, (left, right)
    # Python turns `3 < it.x` into `it.x > 3`, so a constant is always on the right.
    if type(left) is Attribute and type(right) is Constant:
        attribute: Attribute = left
        constant: Constant = right
        made.nesting = 1
        made.as_bound = bounds.comparing(attribute.attribute, symbol, constant.value)
    else:
        made.nesting = 1 + max(left.nesting, right.nesting)
    return made


class Membership(Compound):
    def __init__(self, member: Expression, choices: tuple[Any, ...]) -> None:
        Compound.__init__(self, member)
        self.choices = kernel.Kept(choices, "a value in a condition")
        are_keys = [bounds.is_key(choice) for choice in choices]
        self.keys = frozenset(choices) if all(are_keys) else None
        if type(member) is Attribute and self.keys is not None:
            self.as_bound = bounds.new_bound(member.attribute, "in", self.keys, None)

    def apply(self, values: list[Any]) -> Any:
        is_fixed = not isinstance(values[0], Changing)
        if self.keys is not None and is_fixed and bounds.is_key(values[0]):
            return values[0] in self.keys
        return values[0] in self.choices.get()

    def spelling(self) -> str:
        return f"{self.operands[0]!r}.is_in({list(self.choices.value)!r})"


class Junction(Binary):
    """Conditions joined by `&` or `|`, which short-circuit."""

    def __init__(self, *sides: Expression) -> None:
        self.sides = sides
        self.links: tuple[Expression, ...] | None = sides
        self.nesting = 0
        for side in sides:
            if is_like := self.is_like(side):
                self.links = None
            self.nesting = max(self.nesting, side.nesting + (not is_like))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.operands

    def is_like(self, side: Expression) -> bool:
        return isinstance(side, Junction) and side.symbol == self.symbol

    @property
    def operands(self) -> tuple[Expression, ...]:  # type: ignore[override]
        """The sides, flattened, so that a chain built in a loop is no deeper than one link."""
        if self.links is None:
            links = []
            pending: list[Any] = [self]
            while pending:
                side = pending.pop()
                if self.is_like(side):
                    pending += side.sides[::-1]
                else:
                    links.append(side)
            self.links = tuple(links)
        return self.links

    def apply(self, values: list[Any]) -> Any:
        return bool(values[-1])

    def evaluate(self, state: ActorState) -> Any:
        if self.nesting > SHALLOW:
            return evaluate_deep(self, state)
        decisive = self.symbol == "|"
        for side in self.operands:
            if bool(value_for(side, state)) is decisive:
                return decisive
        return not decisive


class Both(Junction):
    symbol = "&"

    def is_decided_by(self, value: Any) -> bool:
        return not value


class Either(Junction):
    symbol = "|"

    def is_decided_by(self, value: Any) -> bool:
        return bool(value)


class Not(Compound):
    def apply(self, values: list[Any]) -> Any:
        return not values[0]

    def spelling(self) -> str:
        return f"~({self.operands[0]!r})"


def conjuncts(condition: Expression) -> tuple[Expression, ...]:
    return condition.operands if type(condition) is Both else (condition,)


class It:
    """The actor in question: `it.fuel > 10` is a condition to try on actors later."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        # Kept, so that the next look finds it without coming here.
        attribute = self.__dict__[name] = Attribute(name)
        return attribute

    def __eq__(self, other: object) -> NoReturn:
        raise TypeError("compare an attribute of `it`, as in it.name != actor.name")

    def __repr__(self) -> str:
        return "it"


it = It()


def bound_of(term: Any) -> Bound | None:
    """Speed trick: `term.as_bound`, which compiled code reads from a comparison at once."""
    if type(term) is Comparison:
        compared: Comparison = term
        return compared.as_bound
    if type(term) is Attribute:
        return None
    return term.as_bound  # type: ignore[no-any-return]


def value_for(term: Any, state: Any) -> Any:
    """Speed trick: `term.evaluate(state)`, with no call for a constant or a declared attribute."""
    # The solver passes a view of an actor.
    if type(term) is Attribute and type(state) is ActorState:
        attribute: Attribute = term
        own: ActorState = state
        value = own.values.get(attribute.attribute, own)
        if own.clock.probe is None and type(value) in ATOMS:
            return value
        if value is not own:
            return own.read(attribute.attribute)
    elif type(term) is Constant:
        constant: Constant = term
        return constant.value
    return term.evaluate(state)


def only_name_in(expression: Expression) -> str | None:
    """The attribute of `it.x` or of a bound, which are the commonest terms; otherwise None."""
    if type(expression) is Attribute:
        attribute: Attribute = expression
        return attribute.attribute
    bound = bound_of(expression)
    return None if bound is None else bound.name


def names_in(expression: Expression) -> list[str]:
    """The attributes that `expression` reads."""
    name = only_name_in(expression)
    if name is not None:
        return [name]
    return [node.attribute for node in expression.walk() if type(node) is Attribute]


def check_names(expression: Expression, kinds: tuple[type, ...]) -> None:
    """Refuse an attribute that one of `kinds` lacks."""
    name = only_name_in(expression)
    if name is None:
        for each in names_in(expression):
            check_name(each, kinds)
    else:
        check_name(name, kinds)


def check_name(name: str, kinds: tuple[type, ...]) -> None:
    for kind in kinds:
        if not hasattr(kind, name):
            known = [each for each in dir(kind) if hasattr(getattr(kind, each), "__set__")]
            hint = kernel.suggestion(name, [each for each in known if each[0] != "_"])
            raise AttributeError(f"{kind.__name__} has no attribute {name!r}. {hint}")
