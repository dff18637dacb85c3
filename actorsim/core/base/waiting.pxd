cimport cython
from actorsim_clock cimport kernel

@cython.locals(own=kernel.State)
cpdef state_for(state, planning_time)
cpdef waiting(kernel.Wait wait, timeout, planning_time, planning_value)
cpdef called(name, coroutine)
