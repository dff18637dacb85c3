cdef class Failures:
    cdef readonly list errors, just_failed
    cdef readonly dict unretrieved
