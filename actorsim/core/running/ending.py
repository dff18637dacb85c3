"""The tasks whose end stops a run. A forked future needs them, as it has no `Simulation`."""

from actorsim_clock import kernel


class Ending(kernel.State):
    task: kernel.Task | None = None
    """The model's own task, unless `until` makes the run outlast it."""
    call: kernel.Task | None = None
    """The task that `Simulation.call` waits for. Its result is a value and an error."""
