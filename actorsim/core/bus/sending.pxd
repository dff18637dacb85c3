cimport cython
from actorsim.core cimport world
from actorsim.core.actors cimport state as states
from actorsim.core.actors.state cimport ActorState
from actorsim.core.bus cimport mailbox as mailboxes
from actorsim.core.bus cimport patterns
from actorsim.core.bus.mailbox cimport Mailbox, Receive
from actorsim.core.bus.network cimport Network
from actorsim.core.log cimport values
from actorsim.core.log.recorder cimport Recorder
from actorsim_clock cimport sleeping
from actorsim_clock.core cimport Clock
from actorsim_clock.timeline cimport Entry

cdef object MAIL, MESSAGE

cdef class Delivery(Entry):
    cdef Network network
    cdef object mail
    cdef list recipients
    cdef long long record

    @cython.locals(clock=Clock)
    cdef dispatch(self, double delay)
    @cython.locals(recipient=ActorState)
    cdef fire(self)
    @cython.locals(clock=Clock, mailbox=Mailbox, taker=Receive, letter=tuple, log=Recorder)
    cdef deliver(self, ActorState recipient)
    @cython.locals(sender=ActorState)
    cdef tuple identity(self)
    @cython.locals(network=Network)
    cdef drop(self, ActorState recipient, reason)

@cython.locals(delivery=Delivery)
cdef Delivery new_delivery(Network network, mail, list recipients, long long record)
@cython.locals(clock=Clock, network=Network, recipients=list, delivery=Delivery, log=Recorder)
cpdef send(ActorState sender, message, to, delay, loss)
cdef list recipients_of(ActorState sender, to)
cdef dispatch_each(Delivery delivery, fates)
