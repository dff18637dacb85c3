from actorsim.core cimport lifecycle, waiting
from actorsim.core.actors cimport state as states
from actorsim.core.messaging cimport mailbox, sending
