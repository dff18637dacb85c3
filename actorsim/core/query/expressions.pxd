from actorsim_clock cimport kernel

cpdef operand(value)
cpdef bint is_key(value) except -1
