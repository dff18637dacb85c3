cimport cython
from actorsim_clock.engine cimport clock as clocks
from actorsim_clock.engine.clock cimport Clock
from actorsim_clock.engine.waits cimport Wait, Waiter

cdef double NEVER
cdef object PARKED_SIGNAL, PARK
cdef bint IS_COMPILED

cdef class Sleep(Wait):
    cdef double delay, earliest
    cdef object value
    @cython.locals(when=double)
    cpdef begin(self)
    cpdef commit(self)

cdef class Planned(Sleep):
    pass

@cython.no_gc
@cython.final
@cython.freelist(4)
cdef class CompiledSleep:
    cdef Clock clock
    cdef double delay
    cdef object fallback
    cdef bint is_parking
    cpdef coroutine(self)

@cython.locals(made=CompiledSleep)
cdef CompiledSleep new_compiled_sleep(Clock clock, double delay)
cdef put_to_sleep(Clock clock, Waiter task, double delay)
@cython.locals(length=double)
cpdef double duration(value, what) except -1
cpdef planned(Clock clock, planning_time, planning_value, timeout)
