"""The clock's interface. mypy shows the upper layers this file in place of the implementation, so
what is not here cannot be used, and what is `Final` or a property cannot be assigned.
"""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Sequence
from contextlib import AbstractContextManager
from contextvars import Context
from enum import Enum
from inspect import Parameter
from random import Random
from typing import Any, Final, Self, TypeAlias, TypeVar

from actorsim_clock.diagnosis.gridlocks import Gridlock
from actorsim_clock.engine.hooks import Observer as Observer
from actorsim_clock.errors import Blocked

_T = TypeVar("_T")
_S = TypeVar("_S", bound=State)

Waiting: TypeAlias = Coroutine[Any, Any, _T]

# Clocks

class Clock:
    """One run, or one rehearsal."""

    loop: Final[VirtualLoop]
    seed: Final[str]
    parent: Final[Clock | None]
    """The clock that this one is a rehearsal within."""
    now: Final[float]
    active: Final[bool]
    """Whether it is the innermost clock that is running."""
    ending: Final[bool]
    """Whether its results are in, and its tasks are being ended."""
    tasks: Final[dict[int, Task]]
    """The unfinished ones, by their numbers."""
    current: Final[Task | None]
    """None in a callback, and in a stock `asyncio.Task`."""
    observer: Final[Observer | None]
    """None when nothing is logged."""
    cause: Final[int]
    """The number of the record that led to this step, or -1. What is scheduled inherits it."""

    child: Final[Clock | None]
    """The rehearsal that it is suspended for."""
    finished: Final[bool]
    """Whether its loop is closed."""
    threads: Final[object | None]
    """None until it has had work in another thread."""
    probe: Any
    """While a condition is evaluated, the `Probe` through which it reads; otherwise None."""
    sources: Final[dict[Any, Any]]
    """By state, the `Source` that `announce` tells."""

    def part(self, kind: type[_T]) -> _T:
        """This clock's one `kind()`, made on first use. A rehearsal's clock makes its own."""
    def expect_forks(self) -> None:
        """Have its rehearsals keep the turns of their steps, which `CatchingUp` needs."""
    def keeps_turns(self) -> bool: ...
    def runs_here(self) -> bool:
        """Whether it is active, and the caller is in its thread."""
    def refuse_leak(self, attempt: str) -> None:
        """Raise `RehearsalLeak`: a rehearsal tried to `attempt` of the real run."""
    def observe(self, observer: Observer | None) -> None: ...
    def set_cause(self, record: int) -> None: ...
    def schedule_at(self, when: float, entry: Entry) -> None:
        """Fire `entry` at that time, after all that is already scheduled for it."""
    def discard(self, entry: Entry) -> None:
        """Unschedule it, if it is scheduled."""
    def next_time(self) -> float:
        """When the next entry is due; infinite if there is none."""
    def is_due(self) -> bool:
        """Whether anything is yet to run in this instant."""
    def has_work(self) -> bool:
        """Whether anything is scheduled, apart from timers that nothing needs."""
    def spend(self) -> bool:
        """Count a step that does not wait. If this is false, wait, so that a livelock is seen."""
    def fail(self, error: BaseException) -> None:
        """End the run with `error`, where no behaviour can catch it."""
    def announce(self, state: object) -> None:
        """Tell the conditions that have read `state` that it has changed."""
    def is_waited_on(self, state: object) -> bool:
        """Whether a task waits for a condition that has read `state`."""
    def check_after_instants(self, check: Callable[[], object]) -> None:
        """Call `check` at the end of each instant in which something happened."""
    def run_checks(self) -> None:
        """Call them now, for a run that ends in the middle of an instant."""

class Collector:
    """Within `with collector:`, the larger the run, the less often is garbage collected."""

    def allow_for(self, kind: str, count: int) -> None:
        """The run now has so many things of this kind."""
    def __enter__(self) -> None: ...
    def __exit__(self, *failure: object) -> None: ...

class Loan:
    """Within `with loan:`, the process has the run's global generators and signal handlers."""

    def waived(self) -> AbstractContextManager[None]:
        """Borrow nothing during a block in which none of the model's code runs."""
    def __enter__(self) -> None: ...
    def __exit__(self, *failure: object) -> None: ...

class VirtualLoop(asyncio.BaseEventLoop):
    """Its clock can advance, and its objects can be changed, only inside `with loop:`."""

    clock: Final[Clock]
    collector: Final[Collector]
    """`with loop:` enters it too. The loop of a rehearsal has none."""
    loan: Final[Loan]
    """`with loop:` enters it too."""
    awaited: asyncio.Future[Any] | None
    """What `run_until_complete` stops for. Set it to None, and the clock runs on after that."""

    def __init__(
        self, *, seed: int | None = None, shuffle: bool = False, livelock_limit: int | None = None
    ) -> None: ...
    def __enter__(self) -> Clock: ...
    def __exit__(self, *failure: object) -> None: ...
    def child(self, seed: str, max_steps: int) -> VirtualLoop:
        """The loop of a rehearsal, which starts at this one's time."""
    def callback_for(self, actor: Any, context: Context, fn: Any, *args: Any) -> Entry:
        """An entry that calls `fn` on behalf of `actor`, each time that it is fired."""
    def record_from_job(self, event: str, actor: Any, fields: dict[str, Any]) -> None:
        """Log an entry in the calling job's turn, unless that job is cancelled first."""
    def shut_down(self) -> None:
        """From inside `with loop:`, end every task and generator, and close the loop."""

def provide_network(network_of: Callable[[Clock], object]) -> None:
    """Have every loop pass `create_connection` and its kin to `network_of(clock)`."""

def running(what: str) -> Clock:
    """The clock in progress. Outside a run, an error says that `what` needs one."""

def innermost() -> Clock | None: ...

class Stop(Enum):
    GOAL = ...
    TIME = ...
    IDLE = ...
    HALTED = ...

def advance(
    clock: Clock, until: float = ..., goal: Task | None = None, stop_if_idle: bool = False
) -> Stop:
    """Run to the time `until`, or to the step in which `goal` ends, and raise any failure."""

def raise_failures(clock: Clock, run_is_over: bool) -> None:
    """With `run_is_over`, even those that a task might still have retrieved."""

def blocked_tasks(clock: Clock) -> list[Blocked]: ...
def gridlocks(clock: Clock, preemptible: Iterable[Any]) -> list[Gridlock]:
    """The tasks that are `preemptible` may yet be interrupted, and so are in none."""

def unbegun_tasks(clock: Clock) -> list[str]: ...

# Futures. branching.py explains the mechanism.

def loop_of_job() -> VirtualLoop | None:
    """In a thread that is at work for a run, the loop of that run."""

def finish_threads(clock: Clock, seconds: float) -> bool:
    """Before a fork, wait for the run's work in other threads. False if it cannot end yet."""

def branch(
    clock: Clock,
    task: object,
    driver: Callable[[BaseException | None], object],
    seed: str | None,
) -> None:
    """In a fork: stop logging, and with a `seed`, reseed every stream.

    `task` is what `asyncio.current_task()` gave before the fork. When its step ends, `driver` is
    called with whatever escaped from that, and must not return.
    """

def start_measure(clock: Clock, coroutine: Coroutine[Any, Any, None]) -> None:
    """Start a task at once, without changing the order in which the others run."""

# Tasks and waits

class Entry:
    """Something that the clock fires at a time."""

    live: Final[bool]
    """Whether it is due in this instant."""

    def __init__(self) -> None: ...
    def fire(self) -> None: ...
    def lane(self) -> int | None:
        """For what arrives from somewhere: a shuffle may swap it with an entry of another lane."""

class Timer:
    """Calls `action` once. It keeps the run from being idle only while `is_needed()`."""

    goes_first: bool
    """Whether it fires before everything else in its instant."""

    def __init__(
        self, clock: Clock, action: Callable[[], object], is_needed: Callable[[], object]
    ) -> None: ...
    def start(self, time: float) -> None: ...
    def cancel(self) -> None: ...
    def fire(self) -> None: ...

class Task(asyncio.Task[Any]):
    actor: Any
    """For whom it works, if anyone."""
    doing: object
    """Unless it is None, shown in reports, after what it waits for: a script's line, say."""
    daemon: bool
    number: Final[int]
    from_behaviour: bool
    """Whether it is an actor's behaviour, or descends from one by any way but `spawn`."""
    wait: Final[Wait | None]
    held: Any
    """The innermost of its holds. The clock only notes it in the timers that the task sets."""
    record: Final[int]
    """The number of its `start` record."""
    value: Final[Any]
    error: Final[BaseException | None]

    def inject(self, error: BaseException) -> None:
        """Raise `error` where the task waits."""
    def retract(self, error: BaseException) -> None:
        """From within the task: take back an injected error that has not been raised."""

def launch(clock: Clock, coroutine: Any, actor: Any, name: str | None) -> Task:
    """Start a task that is logged, and whose failure cannot go unnoticed."""

def call_async(
    fn: Any, args: tuple[Any, ...], caller: str, keywords: dict[str, Any] | None = None
) -> Waiting[Any]:
    """The coroutine `fn(*args, **keywords)`, or an error that shows how `caller` is used."""

def acting(clock: Clock) -> Any:
    """The actor for which the running task or callback works, if any."""

def own(clock: Clock, thing: object, actor: object) -> None:
    """Until `disown`, have a crash of `actor` call `thing.take_back()`."""

def disown(clock: Clock, thing: object) -> None: ...
def crash(clock: Clock, actor: Any) -> None:
    """Set aside the tasks of `actor`, drop its callbacks, and take back what it owns."""

def call_between_steps(clock: Clock, actor: Any, action: Callable[[], object]) -> Awaitable[None]:
    """Call `action`, which crashes `actor`, as soon as none of that actor's code is running."""

class Wait(Entry):
    """One wait by one task. `begin` is followed by exactly one of `commit` and `withdraw`.

    Scheduling it on the clock wakes it at that time.
    """

    clock: Final[Clock]
    task: Task | None
    expiry: Final[Entry | None]
    """Its timeout."""

    def __init__(self, clock: Clock) -> None: ...
    def prepare(self, clock: Clock) -> None:
        """The initialiser, under a name that compiled subclasses can call cheaply."""
    async def wait(self, timeout: float | None = None) -> Any: ...
    def wake(self) -> None: ...
    def unwake(self) -> None:
        """Take back a `wake` whose task has not resumed yet."""
    def begin(self) -> None:
        """Join the queue. Call `wake` here or later, when the wait can end."""
    def commit(self) -> Any:
        """Take what was reserved, in the step in which the task resumes, and give the result."""
    def withdraw(self) -> None:
        """Leave the queue, and free anything reserved."""
    def describe(self) -> str:
        """What is waited for, to follow the words "waits for"."""
    def is_blocked(self, known: Any) -> bool:
        """Whether no time is set at which it will end."""
    def time_out(self) -> BaseException:
        """Called after `withdraw` when the timeout has passed; gives the error to raise."""
    def held_by(self) -> Iterable[Any] | None:
        """If it waits for something that others hold: the holders.

        Each holds the amount `wanted`, and has the `task` that would let go, or else an `owner`,
        any of whose tasks might. Waits for the same thing should give the same object, which is
        then read only once.
        """
    def shortfall(self) -> int:
        """How much those holders must let go. With zero, it waits for something else."""
    def held_up_since(self) -> float:
        """When it came to wait for those holders, if that was after it began."""
    def has_way_round(self, can_go_on: Callable[[Any], bool]) -> bool:
        """Whether it could end without them, given which other holders can still let go."""

def duration(value: Any, what: str) -> float:
    """`value` as a length of time, or an error that calls it `what`."""

def planned(
    clock: Clock, planning_time: float, planning_value: Any, timeout: float | None
) -> Waiting[Any] | None:
    """What to await in place of a wait that has a planning time; None in a real run."""

# What the tasks of a rehearsal's parent are about to do

class Outlook:
    """What is set to end the present wait of a task."""

    how: Final[str]
    """"race", "join" (for a task, in a race), "await" (a task), "wait_for", "sleep" or "other"."""
    awaited: Final[list[Task]]
    needed: Final[int]
    """How many of the `awaited` must end."""
    wake_up: Final[Entry | None]
    """What will resume it."""
    timeout: Final[Entry | None]
    alarm: Final[Entry | None]
    """The timer of `asyncio.sleep` or `wait_for`, which resumes it one step later."""
    deadlines: Final[list[Any]]
    """The timers that will cancel it, each with the `task` that set it and what that `held`."""
    is_cancelled: Final[bool]
    is_interrupted: Final[bool]

class Outlooks:
    """Reads the tasks of a clock that stands still."""

    def __init__(self, clock: Clock) -> None: ...
    def of(self, task: Task) -> Outlook: ...
    def waiters_of(self, task: Task) -> list[Task]: ...
    def may_give_up(self, task: Task) -> bool:
        """Whether it, or a task that waits for it, is in a `first` or has a deadline."""
    def ends_after_wait(self, task: Task, apart_from: str) -> tuple[bool, bool]:
        """Whether its code awaits nothing more if its wait returns, and if that raises.

        A call into the package `apart_from` counts as one wait.
        """
    def is_in_behaviour(self, task: Task) -> bool:
        """Whether it is a behaviour or the running task, or a part of one that is not a job."""

class CatchingUp:
    """Starts the timers of one rehearsal's forks, each in the turn that it would really have."""

    def __init__(self, clock: Clock) -> None: ...
    def time_of(self, entry: Any) -> float:
        """When one of the parent's entries fires."""
    def start(self, timer: Timer, time: float, like: Any) -> None:
        """If the parent's entry `like` is due at that time too, `timer` takes its turn."""
    def replay(self, take_over: Callable[[], object]) -> None:
        """Call `take_over` as of the rehearsal's start, and fire what that leads to until now."""

# Chance

class Stream(Random):
    def __init__(self, clock: Clock, name: str) -> None: ...
    def derived(self, make: Callable[[Stream], _T]) -> _T:
        """The stream's one `make(stream)`, made anew in a rehearsal and in a reseeded future."""

def refuse_draws(refuses: bool) -> bool:
    """Set whether a condition's draw from a stream is refused, and give the setting before."""

class RefusedDrawError(RuntimeError):
    """The error for a random draw in a condition."""

def stream_of(clock: Clock, name: str) -> Stream:
    """The stream that `clock` keeps under this name."""

def reseed(copy: object, seed: str) -> None:
    """Give a `Random` or a numpy bit generator a state that follows from its own and `seed`."""

# Isolation. isolation.py explains the mechanism.

class Kept:
    """A value or callable of the user's, of which each rehearsal reads a private copy."""

    value: Final[Any]
    """The original."""
    label: Final[str]

    def __init__(self, value: Any, label: str) -> None: ...
    def keep(self, value: Any, label: str, clock: Clock | None) -> None:
        """The initialiser, for a value that belongs to `clock`."""
    def get(self) -> Any: ...
    def belongs_to(self, clock: Clock) -> bool: ...
    def value_in(self, clock: Clock | None) -> Any: ...

class State:
    """The data of one object in one run. A rehearsal works on a fork, made on first touch."""

    clock: Clock
    handle: Any

    def __init__(self, clock: Clock) -> None: ...
    def for_read(self) -> Self: ...
    def for_write(self) -> Self: ...
    def fork(self, clock: Clock) -> Self:
        """By default, with a private copy of every attribute."""
    def catch_up(self, original: Any) -> None:
        """Called on a new fork, once it stands for `original`."""
    def frozen(self, freezing: Freezing) -> Self:
        """A copy for a rehearsal's result."""
    def describe(self) -> str: ...

class HandleBase:
    """The part of `Handle` that compiled code can name as a type."""

    _state: Any

class Handle(HandleBase):
    """What the user holds of a `State`. The attributes of a subclass are isolated too."""

    def __init__(self, state: State) -> None: ...

class Isolated:
    """A plain object that may outlive a run, and whose attributes are isolated."""

class Freezing(dict[Any, Any]):
    def as_rehearsed(self, value: _T) -> _T: ...
    def copy_later(self, values: dict[Any, Any], names: Iterable[Any]) -> None:
        """Replace these values by their copies, before the result is handed over."""

def part(clock: Clock, kind: type[_S]) -> _S:
    """The one `kind` that a run has, made on first use."""

def latest(state: _S) -> _S:
    """The newest fork of `state` that exists, without making one. Do not change it."""

def copy_for(clock: Clock, value: _T, label: str) -> _T:
    """The copy that the rehearsal on `clock` has of a value of its parent's."""

def share_with(clock: Clock, value: _T) -> _T:
    """What the rehearsal on `clock` has in a shared attribute that holds `value`."""

def expect(clock: Clock, behaviour: object, kinds: Iterable[type]) -> None:
    """Say what the rehearsal will run, and the classes whose objects it may come by unnamed."""

def hand_back(clock: Clock, value: _T) -> _T:
    """`value`, with the real object for each that the rehearsal named and left unchanged."""

def refuse_real_waits(clock: Clock) -> None:
    """Raise if the rehearsal is waiting for its copy of a real queue or lock."""

def mention_cost(clock: Clock) -> None:
    """Warn, once in a run, of a name whose copying takes most of the time of its rehearsals."""

def freeze(clock: Clock, handle: _T) -> _T:
    """A copy in which each handle that `clock` has touched shows its rehearsed state."""

def deep_copy(value: _T, memo: dict[Any, Any]) -> _T:
    """In a `__deepcopy__` method, call this in place of `copy.deepcopy`."""

def lost_attribute(original: Any, copy: Any) -> str | None:
    """A public attribute that `copy` lacks or has changed."""

def isolate_attributes(kind: type) -> None: ...
def can_store_attributes(kind: type) -> bool: ...
def in_order(kind: type, members: Iterable[Any]) -> Any:
    """A set or frozenset that gives `members` in this order."""

def is_atom(value: Any) -> bool:
    """Whether `value` is plainly immutable: one of `ATOMS`, or a tuple of those."""

ATOMS: Final[frozenset[type]]
PLAIN_SETS: Final[dict[type, type]]
"""For each type that `in_order` gives, `set` or `frozenset`."""
ALWAYS_SHARED: Final[dict[int, object]]
"""What `shared` was given outside any run, by id."""

# Wording

def warn(message: str) -> None:
    """Give a `RuntimeWarning` at the nearest line of the user's own."""

def add_note(error: BaseException, note: str) -> None:
    """As `error.add_note`, which an exception that is a frozen dataclass refuses."""

def listing(items: Sequence[object]) -> str: ...
def suggestion(name: str, known: Iterable[str]) -> str: ...
def all_parameters(function: Callable[..., Any]) -> list[Parameter]: ...
