"""Many runs of one model: replications, sweeps and confidence intervals.

`workers/` makes outcomes and `results/` reads them. Neither imports the other.

1. `workers/packing.py` pickles the model by value, with what it reaches in the user's own modules.
   `classes.py`, `sets.py` and `reducers.py` cover what cloudpickle would change or refuse.
2. That code need not foresee everything, because `comparison.py` unpickles one copy and walks it
   beside the original. A difference refuses the model by name. `packages.py` lists the settings of
   installed packages, and `parameters.py` sends each job only its own scenario. `fingerprint.py`
   hashes the same walk (`object_graph.py`), so that a journal knows its model.
3. `batches.py` hands jobs to a pool. For each, `replication.py` opens a fresh copy under the
   caller's settings (`configuration.py`), runs it, and gives back an `Outcome` of plain data.
4. The calling process writes each outcome to the journal, which a later call checks by running some
   of them again. Every estimate comes from a `Record`, which sorts the outcomes, so the order in
   which they finished changes nothing.
"""

from actorsim.experiments.results.estimates import Estimate
from actorsim.experiments.results.results import Results
from actorsim.experiments.results.selection import Best
from actorsim.experiments.running import experiment

__all__ = ["Best", "Estimate", "Results", "experiment"]
