cpdef list frames(coroutine)
cpdef package(frame)
cpdef location(coroutine)
