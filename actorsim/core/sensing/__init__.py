"""Noticing when a condition comes to hold: watches, `until`, milestones and invariants."""
