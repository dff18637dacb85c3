from actorsim_clock cimport kernel

cdef class Network(kernel.State):
    cdef public object links
    cdef public long long addressed, received, in_flight
    cdef public dict dropped
    cdef public list sent
