"""SLAM, a language of agents with attributes, views, states and messages.

`parser` makes a `syntax` tree, `checker` makes that a typed `program`, and `compiler` makes that
actors, messages and Python code, which `model` offers to `run`.
"""

from actorsim.slam.errors import SlamError
from actorsim.slam.model import SlamModel, load_slam, parse_slam

__all__ = ["SlamError", "SlamModel", "load_slam", "parse_slam"]
