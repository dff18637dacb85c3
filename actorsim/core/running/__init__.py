"""Loading a model, running it, and its result."""
