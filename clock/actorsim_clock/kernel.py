"""The whole of what the upper layers may use of the clock. kernel.pyi declares and explains it.

It is not public: users extend actorsim through `actorsim.lowlevel`.
"""

# ruff: noqa: F401
from actorsim_clock.diagnosis.gridlocks import gridlocks
from actorsim_clock.diagnosis.outlooks import Outlook, Outlooks
from actorsim_clock.diagnosis.reports import blocked_tasks, unbegun_tasks
from actorsim_clock.engine.clock import Clock, innermost, running
from actorsim_clock.engine.driving import Stop, advance, raise_failures
from actorsim_clock.engine.hooks import Observer
from actorsim_clock.engine.ownership import acting, disown, own
from actorsim_clock.engine.signatures import all_parameters
from actorsim_clock.engine.sleeping import duration, planned
from actorsim_clock.engine.spawning import call_async, launch
from actorsim_clock.engine.tasks import Task
from actorsim_clock.engine.timeline import Entry
from actorsim_clock.engine.timers import Timer
from actorsim_clock.engine.waits import Wait, Waiting
from actorsim_clock.errors import add_note, listing, suggestion, warn
from actorsim_clock.isolation.atoms import ATOMS, is_atom
from actorsim_clock.isolation.attributes import can_store_attributes
from actorsim_clock.isolation.copies import (
    copy_for,
    expect,
    freeze,
    hand_back,
    mention_cost,
    refuse_real_waits,
    share_with,
)
from actorsim_clock.isolation.copying import deep_copy, reseed
from actorsim_clock.isolation.freezing import Freezing
from actorsim_clock.isolation.handles import (
    Handle,
    HandleBase,
    Isolated,
    isolate_attributes,
)
from actorsim_clock.isolation.kept import Kept
from actorsim_clock.isolation.likeness import lost_attribute
from actorsim_clock.isolation.ordered_sets import PLAIN_SETS, in_order
from actorsim_clock.isolation.sharing import ALWAYS_SHARED
from actorsim_clock.isolation.states import State, latest, part
from actorsim_clock.loop.branching import branch, finish_threads, start_measure
from actorsim_clock.loop.catching_up import CatchingUp
from actorsim_clock.loop.collector import Collector
from actorsim_clock.loop.crashes import call_between_steps, crash
from actorsim_clock.loop.jobs import loop_of_job
from actorsim_clock.loop.outside import provide_network
from actorsim_clock.loop.process import Loan
from actorsim_clock.loop.virtual_loop import VirtualLoop
from actorsim_clock.streams import RefusedDrawError, Stream, refuse_draws, stream_of
