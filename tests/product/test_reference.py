"""Every public name is in the reference, and has a docstring that names its parameters."""

import inspect
import pkgutil
import re
import types
from pathlib import Path

import pytest

HERE = Path(__file__).parent
REFERENCE = (HERE.parents[1] / "docs/reference.md").read_text(encoding="utf-8")
# These cannot have docstrings. The reference describes the values, and `Layer.__iter__` is None.
VALUES = ["COMPILED", "PLANNING", "it"]
SKIPPED = [*VALUES, "lowlevel", "Layer.__iter__"]


def listed_names():
    listing = (HERE / "public_names.txt").read_text(encoding="utf-8").split("# The command")[0]
    pattern = r"^(# | +|)(?:class |async )?([\w.]+)"
    for lead, name in re.findall(pattern, listing, re.MULTILINE):
        if lead == "# ":
            module = f"{name}.".removeprefix("actorsim.")
        elif not lead:
            owner = module + name
            yield owner
        else:
            yield f"{owner}.{name}"


NAMES = [name for name in listed_names() if name not in SKIPPED]


def described(docstring):
    """The names under Args and Attributes."""
    sections = re.findall(r"^(?:Args|Attributes):\n((?: .*\n)+)", docstring + "\n", re.MULTILINE)
    return set(re.findall(r"^    \**(\w+):", "".join(sections), re.MULTILINE))


def mentioned(docstring):
    """Those names, the words in backticks, and the arguments of a function that it refers to."""
    names = described(docstring)
    for span in re.findall(r"`([^`]+)`", docstring):
        names.update(re.findall(r"\w+", span))
    for other in re.findall(r"takes the arguments of `(\w+)`", docstring):
        names |= described(own_docstring(pkgutil.resolve_name(f"actorsim.{other}")))
    return names


def own_docstring(value):
    text = inspect.cleandoc(value.__doc__ or "")
    # Named tuples and dataclasses make up one of these.
    return "" if re.match(r"\w+\(.*\)$|Alias for field", text) else text


@pytest.mark.parametrize("name", NAMES)
def test_a_public_name_has_a_docstring_that_names_its_parameters(name):
    path, _, last = f"actorsim.{name}".rpartition(".")
    owner = pkgutil.resolve_name(path)
    value = getattr(owner, last, None)
    if inspect.isclass(owner) and not inspect.isroutine(value):
        is_property = inspect.isdatadescriptor(value) and own_docstring(value)
        assert is_property or last in described(own_docstring(owner))
        return
    docstring = own_docstring(owner if last == "__init__" else value)
    assert docstring
    if inspect.isroutine(value):
        # A dataclass written in C shows its fields only on the class.
        is_opaque = isinstance(value, types.WrapperDescriptorType)
        parameters = set(inspect.signature(owner if is_opaque else value).parameters)
        # An operator's `other` is never written in a call.
        assert parameters - {"self", "other"} - mentioned(docstring) == set()


def test_each_public_name_is_in_the_reference_once():
    rows = "\n".join(re.findall(r"^(?:\|.*|- `\w+`)", REFERENCE, re.MULTILINE))
    # A class brings its members with it.
    outermost = [name for name in NAMES if name.rpartition(".")[0] not in NAMES]
    assert sorted(re.findall(r"`(.+?)`", rows)) == sorted(outermost + VALUES)
