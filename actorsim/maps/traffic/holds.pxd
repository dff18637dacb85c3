cimport cython
from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer

cdef double NEVER
cdef object array, bisect_left

# The pointer lasts only as long as the array does, and no index into it is checked.
cdef inline double* numbers(rows) except? NULL:
    cdef Py_buffer view
    PyObject_GetBuffer(rows, &view, PyBUF_SIMPLE)
    cdef double* cells = <double*> view.buf
    PyBuffer_Release(&view)
    return cells

@cython.locals(cells=cython.p_double, size=Py_ssize_t, at=Py_ssize_t)
cdef Py_ssize_t place_of(rows, Py_ssize_t width, double start, double end, double who) except -1
cdef row_of(start, end, who, tuple detail)
@cython.locals(cells=cython.p_double, at=Py_ssize_t, until=double, who=cython.longlong)
cdef cut_short(rows, Py_ssize_t width, dict limits)
@cython.locals(cells=cython.p_double, at=Py_ssize_t)
cdef Py_ssize_t kept_at(rows, double but_for) except -2
