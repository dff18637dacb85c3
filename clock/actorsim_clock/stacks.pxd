cpdef package(frame)
cpdef location(coroutine)
