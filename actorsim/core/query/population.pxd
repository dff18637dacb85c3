cimport cython
from actorsim.core.actors.state cimport ActorState, ChangeListener
from actorsim.core.query.indexes cimport Index
from actorsim_clock cimport kernel

cdef class Population

cdef class Family:
    cdef Population population
    cdef readonly object kind
    cdef readonly dict members, indexes

cdef class Memberships(ChangeListener):
    cdef object kind
    cdef list families
    cdef dict indexes
    @cython.locals(index=Index)
    cpdef note_change(self, ActorState state, name)

cdef class RehearsedChanges(ChangeListener):
    cdef dict changed
    cpdef note_change(self, ActorState state, name)

cdef class Population(kernel.State):
    cdef readonly Population parent, real
    cdef readonly dict by_name, memberships_by_class
    cdef readonly RehearsedChanges changes
    cdef long long created
    cdef dict families, streams_by_name
    cpdef bint is_taken(self, name) except -1
    @cython.locals(memberships=Memberships, family=Family, index=Index)
    cpdef add(self, ActorState state)
    @cython.locals(memberships=Memberships, family=Family, index=Index)
    cpdef remove(self, ActorState state)
    @cython.locals(real=Population)
    cpdef Family family(self, kind)
