"""What ends a run. A forked future needs to know, as it has no `Simulation`."""

from actorsim_clock import kernel


class Ending(kernel.State):
    task: kernel.Task | None = None
    """The model's own task, unless `until` makes the run outlast it."""
    call: kernel.Task | None = None
    """The task that `Simulation.call` waits for. Its result is a value and an error."""
    until: float | None = None
    """The time at which the run ends at the latest. None if no `Simulation` drives it."""
    is_over = False
    """Whether its results are being taken."""
    is_steered = False
    """Whether a call from outside has changed the run, or where it ends."""
