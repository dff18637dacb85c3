"""The whole of what the upper layers may use of the clock. kernel.pyi declares and explains it.

It is not public: users extend actorsim through `actorsim.lowlevel`.
"""

# ruff: noqa: F401
from actorsim_clock.attributes import can_store_attributes
from actorsim_clock.branching import branch, finish_threads, look_on
from actorsim_clock.collector import Collector
from actorsim_clock.copying import ALWAYS_SHARED, ATOMS, deep_copy
from actorsim_clock.core import Clock, innermost, running
from actorsim_clock.crashes import crash, undone_after_clean_up
from actorsim_clock.driving import Stop, advance, raise_failures
from actorsim_clock.errors import add_note, listing, suggestion, warn
from actorsim_clock.freezing import Freezing
from actorsim_clock.gridlocks import gridlocks
from actorsim_clock.isolation import (
    Handle,
    HandleBase,
    Isolated,
    Kept,
    State,
    copy_for,
    freeze,
    is_atom,
    isolate_attributes,
    isolate_caches,
    latest,
    part,
)
from actorsim_clock.jobs import loop_of_job
from actorsim_clock.loop import VirtualLoop
from actorsim_clock.observing import Observer
from actorsim_clock.outside import provide_network
from actorsim_clock.reports import blocked_tasks, unbegun_tasks
from actorsim_clock.signatures import all_parameters
from actorsim_clock.sleeping import duration, planned
from actorsim_clock.spawning import acting, call_async, launch
from actorsim_clock.stacks import LIBRARIES
from actorsim_clock.streams import Stream, stream_of
from actorsim_clock.tasks import Task
from actorsim_clock.timeline import Entry
from actorsim_clock.timers import Timer
from actorsim_clock.waits import Wait, Waiting
