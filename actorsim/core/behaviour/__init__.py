"""What actors do: their creation, crashes and end, rehearsals, and task networks."""
