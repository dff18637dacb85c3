cimport cython
from actorsim.core.base.curves cimport Moment
from actorsim.core.sensing.readers cimport Reader
from actorsim_clock cimport kernel

cdef object NO_CHANGE

cdef class Condition(Reader):
    cdef public object label, roots, every, held, probe, change, known_change
    cdef Py_ssize_t most_sources, vain_steps
    cdef public bint is_sampled
    @cython.locals(clock=kernel.Clock)
    cpdef at(self, Moment moment)
    @cython.locals(now=double)
    cpdef holds_now(self)
    cpdef look(self)
    @cython.locals(last=double, horizon=double, step=double, time=double)
    cpdef double search(self, truth) except? -1
