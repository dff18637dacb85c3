from actorsim.core cimport lifecycle, waiting
from actorsim.core.actors cimport state as states
from actorsim.core.bus cimport mailbox, sending
from actorsim_clock cimport spawning
