"""Readers of the map files that other tools write."""
