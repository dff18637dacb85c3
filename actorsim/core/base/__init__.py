"""What the rest of the core builds on: checks, names, handles, varying values and curves."""
