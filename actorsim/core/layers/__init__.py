"""Layers: values over a grid, which may evolve by themselves. Only `stepping` loads no numpy."""
