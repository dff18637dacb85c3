"""Building a map's graph from lanes, a grid, walls, or a networkx graph."""
