"""Geometry and motion: the plane, the torus and the Earth, polygons, and the courses of actors."""
