from actorsim.core.behaviour cimport lifecycle
from actorsim.core.base cimport waiting
from actorsim.core.actors cimport state as states
from actorsim.core.messaging cimport mailbox, sending
from actorsim.core cimport pattern
from actorsim.core.space cimport geometry
from actorsim_clock cimport kernel
