from actorsim.core cimport lifecycle, waiting
from actorsim.core.actors cimport state as states
from actorsim.core.messaging cimport mailbox, sending
from actorsim.core.query cimport patterns
from actorsim.core.space cimport geometry
from actorsim_clock cimport kernel
