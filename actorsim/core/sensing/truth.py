"""The answer of a user's function, as a truth value."""

from collections.abc import Iterator
from inspect import isawaitable, iscoroutine, isroutine


def truth_of(answer: object, kind: str, name: str) -> bool:
    """Refuse what is true by mistake. `kind` and `name` say whose function gave the answer."""
    if type(answer) is bool:
        return answer
    if isawaitable(answer):
        if iscoroutine(answer):
            answer.close()
        fix = "Give a plain function, which does not wait."
    elif isinstance(answer, Iterator):
        fix = "Put it in any(...) or all(...)."
    elif isroutine(answer):
        fix = "Call it, as in pattern.exists()."
    else:
        return bool(answer)
    raise TypeError(
        f"the function of the {kind} {name!r} gave a {type(answer).__name__}, which is always "
        f"true. {fix}"
    )
