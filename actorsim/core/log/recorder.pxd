cimport cython
from actorsim.core.log cimport values
from actorsim_clock cimport kernel

cdef object encode_into, ABSENT
cdef Py_ssize_t BUFFER_BYTES

@cython.final
cdef class Recorder:
    cdef kernel.Clock clock
    cdef object file, token
    cdef readonly bytearray buffer
    cdef public long long seq
    cdef public object rehearsals

    @cython.locals(clock=kernel.Clock)
    cpdef add(self, kind, actor, tuple fields)
    cdef write(self, record)
