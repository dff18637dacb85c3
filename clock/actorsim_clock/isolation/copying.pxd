cdef class Memo(dict):
    cdef public object loop, adopt, label
    cdef public long long depth, work
    cdef public list originals, met, unfinished, unchecked, primitives
    cdef readonly dict shared
    cdef readonly set kinds
    cpdef bint is_shared(self, value) except -1
    cpdef meet_instance_of(self, kind)
    cpdef meet_code(self, code)
    cpdef copy_of(self, value)
    cpdef list copies_of(self, values)
