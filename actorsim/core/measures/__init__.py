"""Statistics and series that a run keeps about itself."""
