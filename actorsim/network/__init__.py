"""TCP and UDP between actors, in memory, behind the methods of the event loop."""

from actorsim.network.calls import network_of
from actorsim.network.invariants import always

__all__ = ["always", "network_of"]
