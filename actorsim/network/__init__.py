"""TCP and UDP between actors, in memory, behind the methods of the event loop."""

from actorsim.network.calls import network_of

__all__ = ["network_of"]
