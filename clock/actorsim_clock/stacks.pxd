cpdef list frames(coroutine, bint with_waits=*)
cpdef package(frame)
cpdef location(coroutine)
