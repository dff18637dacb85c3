cpdef actor_name(task)
cpdef waiting_for(task)
cpdef bint is_blocked(task, dict known) except -1
cpdef list awaited_tasks(task)
cdef bint blocked_given(task, dict known) except -1
