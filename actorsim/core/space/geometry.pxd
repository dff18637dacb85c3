from actorsim.core.actors cimport state as states
from actorsim.core.space cimport spaces
from actorsim_clock cimport kernel

cpdef tuple as_point(value, what)
cpdef locate(place, what)
cdef space_for(clock, a, b)
cdef tuple ends_of(a, b, space, what)
