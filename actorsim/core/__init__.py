"""The core's interface: all that the layers above may use of it.

What only models use, and not all of them, is left out: `actorsim` loads that on first use.
"""

# ruff: noqa: F401
from actorsim.core.actor import Actor
from actorsim.core.actors.fields import attribute, linear
from actorsim.core.actors.paused import clock_for
from actorsim.core.actors.stage import stage
from actorsim.core.actors.state import rehearsed_actor
from actorsim.core.base.checks import finite, not_negative
from actorsim.core.base.curves import Changing, Unsolvable, dismiss
from actorsim.core.base.extras import import_extra
from actorsim.core.base.files import PLOT_MARK, FileKind, check_writable, is_stream, replacing
from actorsim.core.base.names import Names
from actorsim.core.base.navigation import Navigator, NoRoute
from actorsim.core.base.progress import progress_bar
from actorsim.core.base.waiting import called
from actorsim.core.behaviour.rehearsal import Rehearsal
from actorsim.core.inputs.generators import generator_types, loaded_types, reseed_all, subclasses
from actorsim.core.log import records
from actorsim.core.log.failures import leaves
from actorsim.core.log.reading import Log, LogError, Record, engine_event, read_log
from actorsim.core.log.values import plain, text
from actorsim.core.measures.measures import Level, Tally
from actorsim.core.measures.readings import UNFAIR_TO_OMIT, BadMeasure, Readings, end_warmup, gauge
from actorsim.core.measures.selection import main_metrics, matching
from actorsim.core.measures.series import Series, sample_times
from actorsim.core.measures.tables import Columns, Table, as_frame
from actorsim.core.messaging.messages import Mail, Message
from actorsim.core.messaging.network import link_delays, links, when_actor_ends
from actorsim.core.pattern import Pattern
from actorsim.core.query.expressions import Expression, it
from actorsim.core.resources.custom import Facility
from actorsim.core.running.ending import Ending
from actorsim.core.running.logs import RunLog
from actorsim.core.running.models import (
    Model,
    ModelError,
    check_model,
    check_parameters,
    name_of,
    parameters_of,
)
from actorsim.core.running.pacing import check_pace
from actorsim.core.running.result import Run, shares_in, skewed_in
from actorsim.core.running.settings import check_settings
from actorsim.core.running.simulation import Simulation
from actorsim.core.sensing.conditions import Forecast, reason_of
from actorsim.core.sensing.milestones import Milestone, milestone
from actorsim.core.sensing.watches import Change, Watch, until_beyond, until_within
from actorsim.core.space.attachment import attached
from actorsim.core.space.geometry import as_point, displacement, distance, velocity
from actorsim.core.space.piloting import Pilot, check_flat
from actorsim.core.space.spaces import Torus

# Under its own name it would hide the package `space`.
from actorsim.core.space.spaces import space as use_space
