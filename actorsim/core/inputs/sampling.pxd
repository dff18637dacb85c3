cpdef generator_of(str caller, str name)
cdef str checked_name(name)
