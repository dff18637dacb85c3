"""Multi-agent path finding: actors book nodes and lanes in time, so that no two collide."""
