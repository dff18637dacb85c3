cimport cython
from actorsim.core.actors.state cimport ActorState
from actorsim.core.base.varying cimport Varying
from actorsim.core.query cimport expressions as ex
from actorsim.core.sensing cimport solving
from actorsim_clock cimport kernel

cdef class Waiters

@cython.final
cdef class Until(kernel.Wait):
    cdef ActorState subject
    cdef Waiters waiters
    cdef list names
    cdef object condition, failure, in_place
    cdef readonly Py_ssize_t serial
    @cython.locals(time=double, met=bint)
    cdef plan(self)
    cdef follow_contents(self)
    cdef double first_time(self) except? -1

@cython.final
cdef class Waiters:
    cdef ActorState state
    cdef object guards
    cdef dict unguarded, names
    cdef Py_ssize_t last_serial, size
    cdef add(self, Until until)
    cdef file(self, Until until, bint is_timed)
    cdef unfile(self, Until until)
    cdef remove(self, Until until)
    @cython.locals(until=Until, concerned=dict)
    cpdef reconsider(self, name)

cdef Waiters waiters_of(ActorState state)
