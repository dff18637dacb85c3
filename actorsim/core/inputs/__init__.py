"""The chance that drives a model: arrivals, and draws from numpy and scipy."""
