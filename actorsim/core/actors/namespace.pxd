cimport cython
from actorsim.core.base.varying cimport Varying
from actorsim_clock cimport kernel

cdef class Namespace(kernel.State):
    cdef public dict values
    cpdef bint is_shared(self, name) except -1
    cdef list mutable_names(self)
    @cython.locals(kept=kernel.Kept, values=dict)
    cpdef dict forked_values(self, kernel.Clock clock)
    @cython.locals(kept=kernel.Kept)
    cpdef raw(self, name)
    cpdef put(self, name, value)
    cpdef read_all(self)
