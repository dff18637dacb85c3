"""An interpreter of scripts: instructions, one to a line, that any object can follow."""

from actorsim_scripts.errors import InstructionError, ScriptError
from actorsim_scripts.instructions import Instructions
from actorsim_scripts.script import Script
from actorsim_scripts.states import Recovery, ScriptState
from actorsim_scripts.tags import emit, emit_error, expect

__all__ = [
    "InstructionError",
    "Instructions",
    "Recovery",
    "Script",
    "ScriptError",
    "ScriptState",
    "emit",
    "emit_error",
    "expect",
]
