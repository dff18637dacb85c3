cimport cython

cpdef read(holder, name)
cpdef write(holder, name, value)
cpdef contents(holder)
cdef put_back(holder, dict saved)
@cython.locals(undone=list)
cpdef list exchange(list changes)
