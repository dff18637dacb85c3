cpdef list frames(coroutine, bint with_waits=*)
cpdef list frames_from(coroutine, module)
cpdef location(coroutine)
