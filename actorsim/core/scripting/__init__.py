"""Scripts, with the standard instructions that know about actors and places."""

from __future__ import annotations

from typing import Self

import actorsim_scripts
from actorsim.core.scripting import attributes, messages, places
from actorsim.core.scripting.messages import ScriptMessage
from actorsim_scripts import (
    InstructionError,
    Recovery,
    ScriptError,
    ScriptState,
    emit,
    emit_error,
    expect,
)
from actorsim_scripts.standard import check_durations

__all__ = [
    "InstructionError",
    "Instructions",
    "Recovery",
    "Script",
    "ScriptError",
    "ScriptMessage",
    "ScriptState",
    "emit",
    "emit_error",
    "expect",
]


class Instructions(actorsim_scripts.Instructions):
    """A set of instructions for scripts, with their error handlers. A new one is empty."""

    @classmethod
    def standard(cls) -> Self:
        """Return a new set of the standard instructions. Its `help()` describes each.

        `Go 7` finds the place `7` or `"7"`. `Grab` and `Drop` work on lists, in which an item that
        is not text goes by its `name`, or else its `str()`. `Set` converts by the attribute's
        annotation, and cannot reach `name`, `position` or a name that starts with `_`. The package
        `actorsim_scripts` alone has only `Wait`, `Emit`, `Expect` and `Log`.
        """
        instructions = super().standard()
        instructions.add("Go", check=places.check_destination, resumable=True)(places.go)
        instructions.add("Grab")(places.grab)
        instructions.add("Drop")(places.drop)
        instructions.add("Set")(attributes.set_attribute)
        instructions.add("Emit")(messages.emit_for)
        instructions.add("Send", check=check_durations)(messages.send)
        instructions.add("Receive", check=check_durations, resumable=True)(messages.receive)
        return instructions


class Script(actorsim_scripts.Script):
    __doc__ = actorsim_scripts.Script.__doc__

    library = Instructions
