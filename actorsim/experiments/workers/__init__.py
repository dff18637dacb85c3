"""Copying a model, and running its replications in this process or in others."""
