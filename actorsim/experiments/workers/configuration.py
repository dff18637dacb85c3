"""Settings of the whole process, which a model's file may have made and a worker would lack."""

from __future__ import annotations

import locale
import logging
import os
import pickle
import re
import sys
import uuid
import warnings
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from importlib import import_module
from typing import Any, NamedTuple

import cloudpickle

from actorsim.experiments.workers.packages import Place, assign, differing

# Two machines can have processes with the same id.
IMPORT_ID = uuid.uuid4()
INSTALLATION = (sys.platform, sys.prefix)
HANDLER_ATTRIBUTES = ("level", "formatter", "filters")


def this_process() -> tuple[uuid.UUID, int]:
    return IMPORT_ID, os.getpid()


class Setting(NamedTuple):
    """How to read and write one setting. Both functions take the imported `module` first."""

    module: str
    get: Callable[[Any], Any]
    set: Callable[[Any, Any], object]


def get_logging(module: Any) -> Any:
    known = [logging.root, *logging.root.manager.loggerDict.values()]
    loggers = [each for each in known if isinstance(each, logging.Logger)]
    return logging.root.manager.disable, [
        (each, each.level, each.propagate, each.disabled, Handlers(each.handlers))
        for each in loggers
    ]


def set_logging(module: Any, settings: Any) -> None:
    disabled_to, loggers = settings
    for logger, *values in loggers:
        logger.level, logger.propagate, logger.disabled, logger.handlers = values
    # This also makes every logger forget which levels it has enabled.
    logging.disable(disabled_to)


class Handlers(list[logging.Handler]):
    """A logger's handlers. Only those for a file or a standard stream reach a worker."""

    def __reduce__(self) -> tuple[Any, ...]:
        for each in self:
            if isinstance(each, logging.FileHandler):
                make_appending(each)
        described = [
            (
                target,
                {name: getattr(each, name) for name in HANDLER_ATTRIBUTES if target != os.devnull},
            )
            for each in self
            if (target := target_of(each))
        ]
        return make_handlers, (described,)


def make_appending(handler: logging.FileHandler) -> None:
    """A file that was opened with "w" would write over the lines that workers add."""
    stream, path = handler.stream, handler.baseFilename
    if stream and "a" not in handler.mode and os.path.isfile(path):
        with suppress(OSError, ValueError), open(path, "ab") as appending:
            if os.path.sameopenfile(appending.fileno(), stream.fileno()):
                os.dup2(appending.fileno(), stream.fileno(), inheritable=False)


def target_of(handler: logging.Handler) -> str | None:
    if isinstance(handler, logging.FileHandler):
        return handler.baseFilename
    if isinstance(handler, logging.NullHandler):
        return os.devnull
    stream = getattr(handler, "stream", None)
    return "stdout" if stream is sys.stdout else "stderr" if stream is sys.stderr else None


def make_handlers(described: list[tuple[str, dict[str, Any]]]) -> list[logging.Handler]:
    handlers: list[logging.Handler] = []
    for target, attributes in described:
        if target in ("stdout", "stderr"):
            handlers.append(logging.StreamHandler(getattr(sys, target)))
        elif target != os.devnull and os.access(target, os.W_OK):
            # The file is opened at once, as a future may write only to one that is open already.
            handlers.append(handler := logging.FileHandler(target, encoding="utf-8"))
            if handler.stream:
                weakref.finalize(handler, handler.stream.close)
        else:
            handlers.append(logging.NullHandler())
        vars(handlers[-1]).update(attributes)
    return handlers


def set_structlog(module: Any, settings: dict[str, Any]) -> None:
    module.reset_defaults()
    if settings:
        module.configure(**settings)


def set_locale(module: Any, name: str) -> None:
    # Another machine may not have that locale.
    with suppress(locale.Error):
        locale.setlocale(locale.LC_ALL, name)


def get_pandas(module: Any) -> dict[str, Any]:
    found, pending = {}, [(name, module.options) for name in dir(module.options)]
    # An option that is deprecated warns even when it is read.
    with warnings.catch_warnings(action="ignore"):
        for path, group in pending:
            value = getattr(group, path.rpartition(".")[2])
            if isinstance(value, type(module.options)):
                pending += [(f"{path}.{name}", value) for name in dir(value)]
            else:
                found[path] = value
    return found


def set_pandas(module: Any, options: dict[str, Any]) -> None:
    present = get_pandas(module)
    with warnings.catch_warnings(action="ignore"):
        for path in options.keys() & present.keys():
            if options[path] != present[path]:
                module.set_option(path, options[path])


SETTINGS = {
    "the recursion limit": Setting(
        "sys", lambda it: it.getrecursionlimit(), lambda it, limit: it.setrecursionlimit(limit)
    ),
    "the limit on an int's digits": Setting(
        "sys", lambda it: it.get_int_max_str_digits(), lambda it, n: it.set_int_max_str_digits(n)
    ),
    "the locale": Setting("locale", lambda it: it.setlocale(it.LC_ALL), set_locale),
    "decimal's context": Setting(
        "decimal", lambda it: it.getcontext(), lambda it, context: it.setcontext(context)
    ),
    "logging's configuration": Setting("logging", get_logging, set_logging),
    "structlog's configuration": Setting(
        "structlog", lambda it: it.get_config() if it.is_configured() else {}, set_structlog
    ),
    "numpy's handling of errors": Setting(
        "numpy", lambda it: it.geterr(), lambda it, modes: it.seterr(**modes)
    ),
    "numpy's way of printing": Setting(
        "numpy", lambda it: it.get_printoptions(), lambda it, style: it.set_printoptions(**style)
    ),
    "pandas' options": Setting("pandas", get_pandas, set_pandas),
}
# Not sent, so that a worker need not import a package for the sake of its defaults.
DEFAULTS: tuple[dict[str, str], ...] = (
    {},
    {"divide": "warn", "over": "warn", "under": "ignore", "invalid": "warn"},
)
# Sent only if the model uses the package, as they are never at a default that we know.
ONLY_IF_USED = ("numpy's way of printing", "pandas' options")


class Configuration:
    """A snapshot of this process's settings. `left_out` names those that cannot be pickled.

    `packages` are those that the model uses, and `in_packages` is their plain data.
    """

    def __init__(
        self, packages: set[str], in_packages: dict[Place, Any], sources: dict[str, list[str]]
    ) -> None:
        self.process = this_process()
        self.installation = INSTALLATION
        # Another installation has data of its own, so it takes only what the user's files name.
        words = {word for lines in sources.values() for word in re.findall(r"\w+", "".join(lines))}
        self.named = pickle.dumps({at: each for at, each in in_packages.items() if at[2] in words})
        self.in_packages = pickle.dumps(in_packages)
        self.pickles: dict[str, bytes] = {}
        self.left_out: list[str] = []
        for name, setting in SETTINGS.items():
            module = sys.modules.get(setting.module)
            if name in ONLY_IF_USED and setting.module not in packages:
                continue
            if module is not None and (value := setting.get(module)) not in DEFAULTS:
                try:
                    self.pickles[name] = cloudpickle.dumps(value)
                except Exception:
                    self.left_out.append(name)
        # By name, since each replication has its own copy of a category that the user defined.
        self.filters = [
            (action, text, kind.__module__, kind.__name__, module, line)
            for action, text, kinds, module, line in warnings.filters
            for kind in (kinds if isinstance(kinds, tuple) else [kinds])
        ]

    @contextmanager
    def applied(self) -> Iterator[list[str]]:
        """Apply the settings during the block, and give a warning for each that cannot be."""
        with ExitStack() as restoring:
            missing = []
            if self.process != this_process():
                data = self.in_packages if self.installation == INSTALLATION else self.named
                for place, value in pickle.loads(changes_in(data)).items():
                    assign(place, value, restoring)
                missing += self.left_out
                for name, pickled in self.pickles.items():
                    try:
                        apply(SETTINGS[name], pickle.loads(pickled), restoring)
                    except ImportError:
                        missing.append(name)
            yield [f"{name} cannot be sent to workers: set it inside the model" for name in missing]

    @contextmanager
    def catching_warnings(self) -> Iterator[list[warnings.WarningMessage]]:
        """Collect the warnings that the calling process's filters would have shown."""
        with warnings.catch_warnings(record=True) as caught:
            warnings.resetwarnings()
            filters: Any = warnings.filters
            for action, text, home, name, module, line in self.filters:
                if kind := getattr(sys.modules.get(home), name, None):
                    # Or else a worker would count it in its first replication only.
                    shown = "default" if action == "once" else action
                    filters.append((shown, text, kind, module, line))
            yield caught


# Speed trick: every batch of an experiment brings the same data.
@lru_cache(maxsize=1)
def changes_in(in_packages: bytes) -> bytes:
    return pickle.dumps(differing(pickle.loads(in_packages)))


def apply(setting: Setting, value: Any, restoring: ExitStack) -> None:
    module = import_module(setting.module)
    restoring.callback(setting.set, module, setting.get(module))
    setting.set(module, value)
