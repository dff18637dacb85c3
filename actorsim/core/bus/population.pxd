cimport cython
from actorsim.core.actors.state cimport ActorState, Roster
from actorsim.core.bus.indexes cimport Index
from actorsim_clock.isolation cimport Isolated

cdef class Population

cdef class Family:
    cdef Population population
    cdef readonly object kind
    cdef readonly dict members, indexes

cdef class Lineage(Roster):
    cdef object kind
    cdef list families
    cdef dict indexes
    @cython.locals(index=Index)
    cpdef note_change(self, ActorState state, name)

cdef class Overlay(Roster):
    cdef dict changed
    cpdef note_change(self, ActorState state, name)

cdef class Population(Isolated):
    cdef readonly Population parent, real
    cdef readonly dict by_name, lineages
    cdef readonly Overlay overlay
    cdef long long created
    cdef dict families, streams_by_name
    cpdef bint is_taken(self, name) except -1
    @cython.locals(lineage=Lineage, family=Family, index=Index)
    cpdef add(self, ActorState state)
    @cython.locals(lineage=Lineage, family=Family, index=Index)
    cpdef remove(self, ActorState state)
    @cython.locals(real=Population)
    cpdef Family family(self, kind)
