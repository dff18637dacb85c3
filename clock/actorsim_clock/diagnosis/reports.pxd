from actorsim_clock.engine.tasks cimport Task

cpdef bint is_blocked(Task task, known) except -1
cpdef list awaited_tasks(Task task)
cdef bint blocked_given(Task task, known) except -1
