cimport cython
from actorsim_clock.engine.timeline cimport Entry, Timeline

cdef object NUMBERS

cdef class TurnTimeline(Timeline):
    cdef list due
    cdef Py_ssize_t noted
    cdef readonly dict turns
    cdef readonly tuple began
    cdef public tuple turn
    cpdef tuple next_turn(self, when)
    cpdef add(self, double when, Entry entry)
    cpdef drop_dead(self)
    cpdef note_due(self)
    @cython.locals(turn=tuple)
    cdef fire(self, Entry entry, double now)
