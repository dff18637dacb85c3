cimport cython
from actorsim_clock cimport kernel

cdef double NEVER

@cython.final
cdef class Machine:
    cdef readonly object me
    cdef readonly kernel.Clock clock
    cdef object session, task, timer, state
    cdef list totals
    cdef double deadline
    @cython.locals(clock=kernel.Clock, due=double)
    cpdef go_to(self, entered)
    cpdef take(self, mail)
    cpdef time_out(self)

@cython.locals(total=double, drawn=double, enabled=Py_ssize_t, last=Py_ssize_t, place=Py_ssize_t)
cpdef choose(agent, list weights)
