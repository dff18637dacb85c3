cpdef actor_name(task)
cpdef waiting_for(task)
