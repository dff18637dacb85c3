"""Reports of who waits for what."""
