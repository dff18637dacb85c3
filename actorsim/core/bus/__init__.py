"""Finding actors by their attributes, and carrying messages to them."""
