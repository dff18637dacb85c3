cimport cython
from actorsim_clock.engine cimport clock as clocks
from actorsim_clock.engine.clock cimport Clock
from actorsim_clock.isolation cimport attributes, states
from actorsim_clock.isolation.states cimport State

cdef class HandleBase:
    cdef public object _state

@cython.locals(clock=Clock)
cpdef touch(thing)
