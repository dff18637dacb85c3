cimport cython
from actorsim.core.actors.state cimport ActorState, ChangeListener
from actorsim.core.base.names cimport Names
from actorsim.core.query.indexes cimport Index
from actorsim_clock cimport kernel

cdef class Population

cdef class Family:
    cdef readonly object kind
    cdef list classes
    cdef readonly dict fields, members, indexes
    cdef readonly set stored
    cdef double radius
    cdef object grid, searches

cdef class Memberships(ChangeListener):
    cdef readonly list families
    cdef public object tracker
    cdef readonly dict fields, members, indexes
    @cython.locals(family=Family, index=Index)
    cpdef add(self, ActorState state)
    @cython.locals(family=Family, index=Index)
    cpdef remove(self, ActorState state)
    @cython.locals(index=Index)
    cpdef note_change(self, ActorState state, name)

cdef class RehearsedChanges(ChangeListener):
    cdef Population population
    cdef readonly dict changed
    cpdef note_change(self, ActorState state, name)

cdef class Population(kernel.State):
    cdef readonly Population parent, indexed
    cdef readonly dict by_name, memberships_by_class
    cdef readonly RehearsedChanges changes
    cdef public long long overhead
    cdef readonly object tracker
    cdef readonly long long created
    cdef dict classes_under, families, streams_by_name
    cpdef bint is_taken(self, name) except -1
    @cython.locals(names=Names)
    cpdef free_name(self, kind)
    @cython.locals(memberships=Memberships)
    cpdef add(self, ActorState state)
    cpdef remove(self, ActorState state)
    cpdef Memberships memberships_of(self, kind)
    @cython.locals(indexed=Population)
    cpdef Family family(self, kind)
    cpdef index_if_worthwhile(self)
