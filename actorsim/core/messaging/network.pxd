cimport cython
from actorsim_clock cimport kernel

cdef class Network(kernel.State):
    cdef public object links, on_end
    cdef public bint per_message
    cdef public long long addressed, received, in_flight
    cdef public dict dropped
    cdef public list sent

@cython.locals(network=Network)
cpdef list link_delays(kernel.Clock clock, sender, recipient, message)
