from actorsim_clock.engine cimport clock as clocks
from actorsim_clock.engine.clock cimport Clock

cdef class Kept:
    cdef readonly object value, label
    cdef Clock made_in
    cpdef keep(self, value, label, Clock clock)
    cpdef get(self)
    cpdef bint belongs_to(self, Clock clock) except -1
    cpdef value_in(self, Clock clock)
