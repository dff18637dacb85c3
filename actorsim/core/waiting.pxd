from actorsim_clock cimport sleeping
from actorsim_clock.isolation cimport Isolated
from actorsim_clock.waits cimport Wait

cpdef state_for(Isolated state, planning_time)
cpdef waiting(Wait wait, timeout, planning_time, planning_value)
