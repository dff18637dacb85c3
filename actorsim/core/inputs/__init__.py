"""A model's random inputs: arrivals, and draws from numpy and scipy."""
