from actorsim_clock cimport sleeping
from actorsim_clock.waits cimport Wait

cpdef waiting(Wait wait, timeout, planning_time, planning_value)
