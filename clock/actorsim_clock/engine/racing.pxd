cimport cython
from actorsim_clock.engine cimport clock as clocks
from actorsim_clock.engine cimport sleeping, tasks
from actorsim_clock.engine.clock cimport Clock
from actorsim_clock.engine.sleeping cimport CompiledSleep
from actorsim_clock.engine.tasks cimport Task
from actorsim_clock.engine.waits cimport Wait

cdef int MOST_NESTED_STEPS, MOST_NESTED_IN_AN_INSTANT
cdef object WAIT_CODE, SLEEP_CODE, OWN_COROUTINE

cdef class Join(Wait):
    cdef object target
    cpdef begin(self)
    cpdef commit(self)

@cython.final
cdef class Nesting:
    cdef int steps
    cdef list decided

cdef class Race(Wait):
    cdef Nesting nesting
    cdef tuple arguments
    cdef list branches
    cdef Task decider
    cdef readonly Py_ssize_t needed
    cdef readonly bint has_losers
    cdef bint closed
    cdef double began
    cdef int depth

    @cython.locals(outer=Race)
    cdef set_up(self, Clock clock, tuple arguments, Py_ssize_t needed)
    @cython.locals(caller=Task, branch=Task, from_behaviour=bint)
    cpdef begin(self)
    cdef step(self, Task branch)
    @cython.locals(sleep=CompiledSleep)
    cdef coroutine(self, argument)
    cdef hear_of_end(self, Task branch)
    @cython.locals(nesting=Nesting, race=Race)
    cdef resume_caller(self)
    @cython.locals(branch=Task)
    cpdef withdraw(self)
    @cython.locals(branch=Task)
    cdef unwind(self)
    @cython.locals(branch=Task)
    cdef list results(self)

cpdef Race race_of(Task branch)
cdef bint is_usual(argument)
cdef close_all(tuple arguments)
@cython.locals(race=Race)
cdef Race new_race(caller, tuple arguments, Py_ssize_t needed)
