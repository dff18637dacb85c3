from actorsim.core.varying cimport Varying
from actorsim_clock cimport isolation
from actorsim_clock.isolation cimport Isolated

cdef class Namespace(Isolated):
    cdef public dict values, borrowed
    cdef public Namespace source
    cpdef bint is_shared(self, name) except -1
    cpdef bint needs_copy(self, name, value) except -1
    cpdef borrow_from(self, Namespace source)
    cpdef raw(self, name)
    cpdef put(self, name, value)
