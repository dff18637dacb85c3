cimport cython

cdef frozenset KINDS

@cython.locals(pending=list, seen=set)
cpdef bint is_atom(value) except -1
