cimport cython

cdef double NEVER

cdef class Moment:
    cdef readonly double time, next, corner
    cdef readonly object origin
    cdef public object refusal
    cdef readonly bint is_after, is_tie
    cpdef note(self, double time)
    cpdef note_corner(self, double time)
    cpdef double tie(self, double sign_after)
    cpdef line(self, double value, double rate)

cdef class Polynomial:
    cdef readonly Moment moment
    cdef readonly list terms
    cdef readonly double error
    @cython.locals(origin=double)
    cdef double elapsed(self) except? -1
    @cython.locals(size=double, elapsed=double, term=double)
    cpdef double size(self) except? -1
    @cython.locals(curve=Polynomial, constant=double)
    cpdef like(self, list terms, double error)
    cpdef plus(self, double number)
    @cython.locals(moment=Moment, terms=list, marks=list, elapsed=double, origin=double,
                   sign=double, mark=double, time=double)
    cpdef double sign(self, bint once_passed=*) except? -1

@cython.locals(curve=Polynomial)
cdef Polynomial new_curve(Moment moment, list terms, double error)
cpdef bint is_number(value) except -1
cpdef bint is_fixed(value) except -1
@cython.locals(value=double, term=double)
cdef double value_of(list terms, double x) except? -1
cpdef list roots_and_turns(list terms)
@cython.locals(middle=double)
cpdef double boundary(test, double low, double high) except? -1
@cython.locals(low=double, high=double, step=double)
cpdef double earliest(test, double root, double limit) except? -1
