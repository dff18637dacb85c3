cimport cython
from actorsim.core.actors.fields cimport LinearField
from actorsim.core.actors.state cimport ActorState
from actorsim.core.log.recorder cimport Recorder
from actorsim.core.base.varying cimport Varying
from actorsim_clock cimport kernel

@cython.locals(parent=kernel.Clock, clock=kernel.Clock, recorder=Recorder, task=kernel.Task)
cpdef rehearse(ActorState real, fn, tuple args, knowledge, horizon, seed, max_steps)
cdef check_depth(kernel.Clock clock)
@cython.locals(clone=ActorState)
cdef kernel.Task begin(kernel.Clock clock, ActorState real, fn, tuple args, knowledge)
cdef drop_rates(ActorState clone)
cdef conclude(kernel.Clock clock, ActorState real, kernel.Task task, stop)
