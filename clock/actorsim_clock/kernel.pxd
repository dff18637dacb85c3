from actorsim_clock.core cimport Clock, innermost, running
from actorsim_clock.isolation cimport HandleBase, Kept, State, is_atom, latest, part
from actorsim_clock.sleeping cimport duration, planned
from actorsim_clock.spawning cimport acting, call_async, launch
from actorsim_clock.streams cimport stream_of
from actorsim_clock.tasks cimport Task
from actorsim_clock.timeline cimport Entry
from actorsim_clock.waits cimport Wait
