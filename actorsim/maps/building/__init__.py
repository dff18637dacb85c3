"""The ways to make a graph: from lanes, a grid, walls, or networkx."""
