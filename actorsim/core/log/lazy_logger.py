"""What `actor.log` gives. structlog is slow to load and to call, so it is left until needed."""

from __future__ import annotations

from typing import Any

from actorsim_clock.kernel import innermost


def level(name: str) -> Any:
    def method(self: LazyLogger, event: Any, *args: Any, **fields: Any) -> None:
        # With no log, arguments are still formatted, so that a mistake in them shows in every run.
        if args or (clock := innermost()) is None or clock.observer is not None:
            getattr(real_logger(self), name)(event, *args, **fields)

    method.__name__ = method.__qualname__ = name
    return method


class LazyLogger:
    """Stands for an actor's structlog logger, and makes none for an entry that nothing records."""

    __slots__ = ("_actor", "_made")

    def __init__(self, actor: Any) -> None:
        self._actor = actor
        self._made: Any = None

    debug, info, warning, error, critical = map(
        level, ("debug", "info", "warning", "error", "critical")
    )

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(real_logger(self), name)


def real_logger(lazy: LazyLogger) -> Any:
    if lazy._made is None:
        import actorsim.core.log.logger as logger

        lazy._made = logger.logger_for(lazy._actor)
    return lazy._made
