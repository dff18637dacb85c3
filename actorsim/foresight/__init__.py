"""Foresight: the whole world, tried in advance in forks of the process.

Take `await sim.choose(fleet, cost=waiting, horizon=40)`.

1. `foresight/heap.py` lists the actors, classes and generators that exist. `processes.py` forks for
   each option and sample, in the middle of the caller's step, and blocks until all have answered.
2. In a fork, `files.py` replaces every open descriptor, and `guard.py` refuses changes to files by
   name, new processes and real connections. The clock's `branching.py` reseeds the streams and
   halts the clock. `choose` returns that fork's option.
3. When the caller's step ends, `advance` does not return to whoever drove the real run. It hands
   over to `Future.drive`, which advances to the horizon and calls `waiting`.
4. `answers.py` pickles the value, with each actor as its address, which a fork keeps. The process
   writes that to its pipe, and exits with no clean-up.

The futures of `rare` (`splitting.py`) fork again at each level, one at a time, and add up their
weights in shared memory.
"""

from actorsim.foresight.asking import choose, foresee
from actorsim.foresight.futures import foreseeing
from actorsim.foresight.splitting import rare

__all__ = ["choose", "foresee", "foreseeing", "rare"]
