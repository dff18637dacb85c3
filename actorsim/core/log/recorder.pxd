cimport cython
from actorsim.core.log cimport values
from actorsim_clock.core cimport Clock

cdef object encode_into, ABSENT
cdef Py_ssize_t BUFFER_BYTES

@cython.final
cdef class Recorder:
    cdef Clock clock
    cdef object file
    cdef readonly bytearray buffer
    cdef readonly long long seq

    cpdef add(self, kind, actor, tuple fields)
    @cython.locals(clock=Clock)
    cpdef aside(self, kind, actor, tuple fields)
    cdef write(self, record)
