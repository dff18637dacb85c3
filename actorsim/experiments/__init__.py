"""Many runs of one model: replications, sweeps and confidence intervals."""

from actorsim.experiments.results.estimates import Estimate
from actorsim.experiments.results.results import Results
from actorsim.experiments.results.selection import Best
from actorsim.experiments.running import experiment

__all__ = ["Best", "Estimate", "Results", "experiment"]
