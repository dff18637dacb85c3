cimport cython

cpdef finite(value, what)
@cython.locals(number=double)
cpdef bint is_plainly_finite(value) except -1
cpdef not_negative(value, what)
