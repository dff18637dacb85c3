cimport cython

cdef frozenset KINDS

cpdef bint is_atom(value) except -1
@cython.locals(pending=list, seen=set)
cdef bint holds_only_atoms(value) except -1
