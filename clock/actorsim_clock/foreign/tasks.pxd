from actorsim_clock.engine cimport stacks
from actorsim_clock.engine.tasks cimport Task

cdef object TO_THREAD, swap_task, CoroutineType, SLEEP
cdef dict MODULES, TASK_BY_LOOP

cdef bint is_asleep(coroutine) except -1

cdef class AsyncioTask(Task):
    cdef public object _log_destroy_pending
    cdef enter(self)
    cdef bint accepts(self, signal) except -1
    cdef after_awaiting(self)
    cdef fire_nested(self, entry)
