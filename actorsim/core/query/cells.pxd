cimport cython
from actorsim.core.actors.state cimport ActorState
from actorsim.core.space.courses cimport Drift

cdef long long KEYS

cpdef long long key_of(long long column, long long row, long long layer) noexcept

@cython.final
cdef class CellEntry:
    cdef ActorState state
    cdef double x, y, vx, vy, since
    cdef bint is_straight
    cdef long long key
    cdef Py_ssize_t place
    @cython.locals(drift=Drift)
    cdef follow(self, position)

@cython.final
cdef class Cell:
    cdef list entries
    @cython.locals(entry=CellEntry)
    cpdef list values(self)

@cython.final
cdef class Cells:
    cdef list table
    cdef dict entries
    cdef Py_ssize_t occupied
    cdef Cell get(self, long long key)
    @cython.locals(entry=CellEntry)
    cdef put(self, ActorState state, position, long long key)
    cdef discard(self, number)
    @cython.locals(cell=Cell)
    cdef join(self, CellEntry entry)
    @cython.locals(cell=Cell, last=CellEntry)
    cdef leave(self, CellEntry entry)
    cdef grow(self)
