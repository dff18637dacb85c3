cpdef bint is_bare(thing) except -1
cpdef dict_of(thing)
