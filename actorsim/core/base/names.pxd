from actorsim_clock cimport kernel

cdef class Names(kernel.State):
    cdef public dict counts
    cpdef generate(self, kind)
