cimport cython
from actorsim_clock cimport kernel
from actorsim_scripts.status cimport Status

cdef object READY

@cython.final
cdef class Checkpoint(kernel.Wait):
    pass

@cython.final
cdef class Execution:
    cdef readonly kernel.Clock clock
    cdef readonly Status status
    cdef readonly object actor
    cdef object script, key, file, file_name, watch_list, task, acting
    cdef object item, attempt, outer, outer_inbox
    @cython.locals(status=Status, checkpoint=Checkpoint)
    cpdef reach(self, item)
