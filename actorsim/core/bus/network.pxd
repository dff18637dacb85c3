from actorsim_clock.isolation cimport Isolated

cdef class Network(Isolated):
    cdef public object links
    cdef public long long addressed, received, in_flight
    cdef public dict dropped
    cdef public list sent
