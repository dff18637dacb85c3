"""The kit from which to build a new kind of wait or resource."""

from actorsim.core import Facility

__all__ = ["Facility"]
