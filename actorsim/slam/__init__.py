"""The compiler of SLAM, a language of agents with attributes, views, states and messages.

`parser` turns text into a `syntax` tree. `checker` turns that tree into a typed `program`.
`generation` writes the program as Python code, which runs on `runtime`. `compiler` makes the actor
and message classes, and `model` offers the result to `run`.
"""

from actorsim.slam.errors import SlamError
from actorsim.slam.model import SlamModel, load_slam, parse_slam

__all__ = ["SlamError", "SlamModel", "load_slam", "parse_slam"]
