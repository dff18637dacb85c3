"""What stands for the world outside the model, and is left alone: a copy would be no use."""

from __future__ import annotations

import asyncio
from threading import Lock, RLock

from actorsim_clock.errors import OWN_PACKAGES
from actorsim_clock.isolation.authorship import is_users_class, package_of

# By name, so that no library has to be imported.
PACKAGES = {
    *("logging", "loguru", "structlog", "rich", "tqdm", "alive_progress", "progressbar"),
    *("threading", "multiprocessing", "concurrent", "subprocess", "tempfile", "mmap"),
    *("socket", "ssl", "http", "urllib3", "requests", "httpx", "aiohttp", "websockets", "zmq"),
    *("sqlite3", "shelve", "sqlalchemy", "redis", "pymongo", "h5py", "zipfile", "tarfile"),
    *("matplotlib", "tkinter", "pygame", "IPython", "ipykernel", "ipywidgets"),
    *("pytest", "pluggy", "pytest_mock", "unittest", "hypothesis"),
}
CLASSES = {
    ("csv", "writer"),
    ("random", "SystemRandom"),
    ("pandas", "ExcelWriter"),
    *(("asyncio", name) for name in ("AbstractEventLoop", "AbstractServer", "BaseTransport")),
    *(("asyncio", name) for name in ("Handle", "StreamWriter", "TaskGroup", "Timeout")),
    *(("anyio", name) for name in ("CancelScope", "TaskGroup", "BlockingPortal")),
}
TYPES = (asyncio.Task, type(Lock()), type(RLock()))
# These have a finaliser, and are the model's own data all the same.
DATA = {"StringIO", "BytesIO", "Future", "MemoryObjectReceiveStream", "MemoryObjectSendStream"}


def is_outside(kind: type) -> bool:
    """Whether a library's class says so: by its name, or as its objects own a file or the like."""
    bases = [base for base in kind.__mro__ if not is_users_class(base)]
    for base in bases:
        # pytest, for one, keeps its classes in a package whose name begins with an underscore.
        package = package_of(base).lstrip("_")
        if package in PACKAGES or (package, base.__name__) in CLASSES or base in TYPES:
            return True
    if any(base.__name__ in DATA for base in bases):
        return False
    if hasattr(kind, "__deepcopy__") and any(package_of(base) in OWN_PACKAGES for base in bases):
        return False
    members = {name for base in bases if package_of(base) != "builtins" for name in vars(base)}
    is_database = members >= {"cursor", "commit"} or members >= {"execute", "fetchone"}
    return is_database or "__del__" in members or "fileno" in members
