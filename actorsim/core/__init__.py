"""Actors, resources, the bus, rehearsal and the log."""
