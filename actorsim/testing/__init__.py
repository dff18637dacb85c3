"""The pytest plugin and its search for a failing seed."""
