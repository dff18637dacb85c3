"""All of geometry and motion."""
