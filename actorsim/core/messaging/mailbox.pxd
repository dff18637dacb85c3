cimport cython
from actorsim.core.actors cimport state as states
from actorsim.core.actors.state cimport ActorState
from actorsim.core.messaging.network cimport Network
from actorsim_clock cimport kernel

cdef object MESSAGE, ANY_MESSAGE

cdef Py_ssize_t FEW_LETTERS

cdef class Receive

@cython.final
cdef class Letter(kernel.Kept):
    cdef readonly long long arrival, record

@cython.final
cdef class Mailbox:
    cdef readonly Network network
    cdef object accepts, crowd
    cdef double capacity
    cdef dict by_type
    cdef Py_ssize_t size, arrivals
    cdef tuple receives

    cdef join(self, Receive receive)
    cdef leave(self, Receive receive)
    cdef tuple all_receives(self)
    @cython.locals(letter=Letter)
    cdef Letter new_letter(self, mail, kernel.Clock clock)
    @cython.locals(receive=Receive)
    cpdef Py_ssize_t unread(self) except -1
    @cython.locals(receive=Receive)
    cdef copy_from(self, Mailbox source)
    @cython.locals(receive=Receive)
    cdef Receive taker(self, Letter letter)
    cdef place(self, Letter letter, Receive taker)
    @cython.locals(last=Letter)
    cdef store(self, Letter letter)
    @cython.locals(oldest=Letter, letter=Letter)
    cdef Letter take_oldest(self, Receive receive)

@cython.locals(mailbox=Mailbox)
cpdef Mailbox mailbox_of(ActorState state)

cdef class Receive(kernel.Wait):
    cdef ActorState owner
    cdef Mailbox mailbox
    cdef tuple types
    cdef public Letter letter
    cdef object sender, when, failure

    cdef bint takes(self, Letter letter) except -1
    cdef bint wants(self, Letter letter) except -1
    cpdef begin(self)
    cpdef commit(self)
    cpdef withdraw(self)

@cython.locals(receive=Receive)
cpdef Receive new_receive(ActorState owner, tuple types, sender, when)
