cimport cython
from actorsim.core cimport world
from actorsim.core.actors cimport state as states
from actorsim.core.actors.state cimport ActorState
from actorsim.core.bus.network cimport Network
from actorsim_clock.waits cimport Wait

cdef object MESSAGE, ANY_MESSAGE

cdef class Receive

@cython.final
cdef class Mailbox:
    cdef readonly Network network
    cdef object accepts
    cdef double capacity
    cdef dict by_type
    cdef Py_ssize_t size, arrivals
    cdef list receives

    @cython.locals(receive=Receive)
    cdef copy_from(self, Mailbox source)
    @cython.locals(receive=Receive)
    cdef Receive taker(self, tuple letter)
    cdef place(self, tuple letter, Receive taker)
    cdef keep(self, tuple letter)
    @cython.locals(oldest=tuple, letter=tuple)
    cdef tuple take_oldest(self, Receive receive)

@cython.locals(mailbox=Mailbox)
cpdef Mailbox mailbox_of(ActorState state)

cdef class Receive(Wait):
    cdef ActorState owner
    cdef Mailbox mailbox
    cdef tuple types
    cdef public tuple letter
    cdef object sender, when, failure

    cdef opened(self, tuple letter)
    cdef bint wants(self, tuple letter) except -1
    cpdef begin(self)
    cpdef commit(self)
    cpdef withdraw(self)

@cython.locals(receive=Receive)
cpdef Receive new_receive(ActorState owner, tuple types, sender, when)
