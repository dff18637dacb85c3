cimport cython
from actorsim.core.actors cimport state as states
from actorsim.core.base.varying cimport Varying
from actorsim.core.query cimport bounds
from actorsim.core.sensing.readers cimport Reader
from actorsim_clock cimport kernel

cpdef bint is_plain(value) except -1
cpdef bint is_mutable(value) except -1
cdef bint is_ours(thing) except -1

@cython.final
cdef class Reach:
    cdef Reader reader
    cdef object held
    cdef set codes
    cdef readonly dict noted
    cdef dict names
    cdef list holders
    cpdef note(self, value)
    cpdef note_all(self, values)
    cpdef note_names(self, names)
    cdef explore(self, value)
    cdef note_function(self, function)
    cdef note_class(self, kind)
    cdef add_holder(self, holder)
    cdef look_up(self, holder, name)
