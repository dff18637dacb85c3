"""Reading YAML so that every error can give its line.

Values are converted when they are asked for, as the C++ tools that write these files do. So a
vertex that is called `no` or `007` keeps its name, and `5e-2` is a number.
"""

from __future__ import annotations

from math import isfinite

import yaml

LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
MAX_DEPTH = 100
FLAGS = {"true": True, "yes": True, "on": True, "1": True}
FLAGS |= {"false": False, "no": False, "off": False, "0": False}


class Entry:
    """A node of a YAML document. `name` is what an error calls the node."""

    def __init__(self, node: yaml.Node, name: str) -> None:
        self.node = node
        self.name = name

    def error(self, complaint: str) -> ValueError:
        return ValueError(f"line {self.node.start_mark.line + 1}: {self.name} {complaint}")

    def is_empty(self) -> bool:
        return self.node.tag.endswith(":null")

    def fields(self) -> dict[str, Entry]:
        if self.is_empty():
            return {}
        if not isinstance(self.node, yaml.MappingNode):
            raise self.error("must be a mapping, with lines such as `key: value`")
        fields: dict[str, Entry] = {}
        for node, value in self.node.value:
            key = Entry(node, "a key").text()
            if key in fields:
                raise Entry(node, key).error("is given twice: remove one")
            fields[key] = Entry(value, key)
        return fields

    def __getitem__(self, key: str) -> Entry:
        if (found := self.fields().get(key)) is None:
            raise self.error(f"has no {key!r}")
        return found

    def items(self, at_least: int = 0) -> list[Entry]:
        nodes = [] if self.is_empty() else self.node.value
        if not (self.is_empty() or isinstance(self.node, yaml.SequenceNode)):
            raise self.error("must be a list")
        if len(nodes) < at_least:
            raise self.error(f"must have at least {at_least} items, not {len(nodes)}")
        name = self.name if self.name.startswith("an item of") else f"an item of {self.name}"
        return [Entry(node, name) for node in nodes]

    def listed(self, key: str) -> list[Entry]:
        """The items under `key`, which may be missing."""
        found = self.fields().get(key)
        return [] if found is None else found.items()

    def text(self) -> str:
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.error("must be a single value")
        return "" if self.is_empty() else str(self.node.value)

    def number(self) -> float:
        text = self.text()
        try:
            if isfinite(number := float(text)):
                return number
        except ValueError:
            pass
        raise self.error(f"must be a number, such as 0.5, not {text!r}")

    def flag(self) -> bool:
        if (text := self.text().lower()) not in FLAGS:
            raise self.error(f"must be true or false, not {self.text()!r}")
        return FLAGS[text]


def parse(text: str) -> Entry:
    try:
        # The composer recurses in C, where deep nesting would overflow the stack.
        depth = 0
        for event in yaml.parse(text, LOADER):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise ValueError(f"it is nested more than {MAX_DEPTH} deep, which no map is")
        node = yaml.compose(text, LOADER)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ValueError(f"line {line} is not valid YAML: {error.problem}") from None
    except yaml.YAMLError as error:
        raise ValueError(f"it is not valid YAML: {str(error).splitlines()[0]}") from None
    if node is None:
        raise ValueError("it is empty")
    return Entry(node, "the file")
