"""SLAM, a language of agents with attributes, views, states and messages."""

from actorsim.slam.errors import SlamError

__all__ = ["SlamError"]
