from actorsim_clock.engine.clock cimport Clock, innermost, running
from actorsim_clock.isolation.atoms cimport is_atom
from actorsim_clock.isolation.handles cimport HandleBase
from actorsim_clock.isolation.kept cimport Kept
from actorsim_clock.isolation.states cimport State, latest, part
from actorsim_clock.engine.sleeping cimport duration, planned
from actorsim_clock.engine.spawning cimport call_async, launch
from actorsim_clock.engine.ownership cimport acting, disown, own
from actorsim_clock.streams cimport stream_of
from actorsim_clock.engine.tasks cimport Task
from actorsim_clock.engine.timeline cimport Entry
from actorsim_clock.engine.waits cimport Wait
