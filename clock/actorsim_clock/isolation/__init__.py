"""The copies that keep a rehearsal apart from the real run."""
