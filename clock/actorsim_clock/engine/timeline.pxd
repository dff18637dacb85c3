cimport cython

cdef double NEVER

cdef class Entry:
    cdef public long long cause, ticket
    cdef public double due_at
    cdef public bint live
    cpdef fire(self)
    cpdef resumes(self)

cdef class Timeline:
    cdef list heap
    cdef dict by_time, ties
    cdef long long tickets_issued
    cdef readonly dict timers
    cdef readonly Py_ssize_t size
    cdef public Py_ssize_t dead
    cdef readonly double next_time
    cdef public bint expects_forks
    cpdef add(self, double when, Entry entry)
    @cython.locals(entry=Entry)
    cpdef Entry pop(self)
    @cython.locals(entry=Entry)
    cpdef bint first_is_dead(self) except -1
    cdef remove(self, Entry entry)
    @cython.locals(entry=Entry)
    cpdef drop_dead(self)

cdef class PackedTimeline(Timeline):
    cdef double[::1] times
    cdef long long[::1] slots, tickets
    cdef grow(self)
    @cython.locals(hole=Py_ssize_t, parent=Py_ssize_t, slot=Py_ssize_t)
    cpdef add(self, double when, Entry entry)
    @cython.locals(entry=Entry)
    cpdef bint first_is_dead(self) except -1
    cdef bint is_older(self, Py_ssize_t one, Py_ssize_t other) noexcept
    @cython.locals(freed=Py_ssize_t, last=Py_ssize_t, hole=Py_ssize_t, least=Py_ssize_t,
                   child=Py_ssize_t, when=double, earliest=double, time=double, entry=Entry)
    cpdef Entry pop(self)
