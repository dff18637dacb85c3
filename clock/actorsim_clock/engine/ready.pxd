cimport cython
from actorsim_clock.engine.timeline cimport Entry

cdef class Cancellations(Entry):
    cdef Py_ssize_t head
    cdef list entries
    @cython.locals(entry=Entry)
    cpdef fire(self)

@cython.final
cdef class ReadyQueue:
    cdef list entries
    cdef readonly Py_ssize_t head
    cdef Py_ssize_t shuffled
    cdef public object shuffler
    cdef Cancellations cancellations

    @cython.locals(entries=list)
    cdef Entry take(self)
    cdef reset(self, list entries)
    cpdef put_first(self, Entry entry)
    @cython.locals(batch=Cancellations)
    cdef Cancellations batch_cancelled(self, long long number, Entry entry)
