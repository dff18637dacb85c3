"""Things that tasks queue for."""
