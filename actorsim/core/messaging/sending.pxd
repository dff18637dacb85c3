cimport cython
from actorsim.core.actors cimport state as states
from actorsim.core.actors.state cimport ActorState
from actorsim.core.messaging cimport mailbox as mailboxes
from actorsim.core.messaging cimport network as networks
from actorsim.core.query cimport patterns
from actorsim.core.messaging.mailbox cimport Letter, Mailbox, Receive
from actorsim.core.messaging.network cimport Network
from actorsim.core.log cimport values
from actorsim.core.log.recorder cimport Recorder
from actorsim_clock cimport kernel

cdef object MAIL, MESSAGE, ABSENT
cdef Py_ssize_t MOST_NAMED

cdef class Delivery(kernel.Entry):
    cdef Network network
    cdef object mail
    cdef list recipients
    cdef long long record

    @cython.locals(clock=kernel.Clock)
    cdef dispatch(self, double delay)
    @cython.locals(recipient=ActorState)
    cpdef fire(self)
    @cython.locals(clock=kernel.Clock, mailbox=Mailbox, taker=Receive, letter=Letter, log=Recorder)
    cdef deliver(self, ActorState recipient)
    @cython.locals(sender=ActorState)
    cdef tuple identity(self)
    @cython.locals(network=Network)
    cdef drop(self, ActorState recipient, reason)

@cython.locals(delivery=Delivery)
cdef Delivery new_delivery(Network network, mail, list recipients, long long record)
@cython.locals(clock=kernel.Clock, network=Network, recipients=list, delivery=Delivery, log=Recorder, one=ActorState)
cpdef send(ActorState sender, message, to, delay, loss)
cdef list recipients_of(ActorState sender, to)
@cython.locals(clock=kernel.Clock)
cdef fate_of(ActorState sender, ActorState recipient, message, delay, loss)
@cython.locals(network=Network)
cpdef cut_off(ActorState state, reason)
cdef dispatch_each(Delivery delivery, fates)
