"""Trying a behaviour on a clone, and networks of behaviours."""
