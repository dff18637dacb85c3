from actorsim_clock.core cimport Clock

cpdef part(Clock clock, kind)
cpdef private(value, Clock owner, name)
