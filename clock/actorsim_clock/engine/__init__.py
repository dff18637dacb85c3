"""The clock and its tasks. It imports none of the folders beside it: they register with it."""
