"""Writing a file so that a failure leaves the previous one whole."""

from __future__ import annotations

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

DRAFTS = "actorsim-draft-"
# A file can be writable where it cannot be replaced: in a locked folder, or mounted by itself.
NOT_REPLACEABLE = (errno.EACCES, errno.EPERM, errno.EXDEV, errno.EBUSY)


def is_stream(path: Path) -> bool:
    """Whether it is a pipe or a device, which has no contents to lose."""
    if path.parent in (Path("/dev"), Path("/dev/fd")):
        return True
    return path.exists() and not (path.is_file() or path.is_dir())


def check_writable(path: Path) -> None:
    """Raise the OSError that writing to `path` would, and change nothing."""
    if not path.exists():
        # Through any link, so that the link itself is not what is removed.
        new = Path(os.path.realpath(path))
        new.touch(exist_ok=False)
        new.unlink()
    elif not is_stream(path):
        os.close(os.open(path, os.O_WRONLY))


@contextmanager
def replacing(file: str | os.PathLike[str]) -> Iterator[Path]:
    """A draft to write, which takes the place of `file` if the block succeeds and leaves it there.

    A symbolic link is followed, and the file keeps its permissions.
    """
    path = Path(file)
    if is_stream(path):
        yield path
        return
    check_writable(path)
    target = Path(os.path.realpath(path))
    beside = target.parent if os.access(target.parent, os.W_OK) else None
    with TemporaryDirectory(prefix=DRAFTS, dir=beside) as folder:
        draft = Path(folder, path.name)
        try:
            yield draft
            if draft.exists():
                move_over(draft, target)
        except OSError as error:
            if error.errno and str(error.filename or draft) == str(draft):
                error.filename = str(path)
            raise


def move_over(draft: Path, target: Path) -> None:
    # A disk may only now find that it is full.
    with draft.open("ab") as written:
        os.fsync(written.fileno())
    if target.exists():
        shutil.copymode(target, draft)
    try:
        draft.replace(target)
    except OSError as error:
        if error.errno not in NOT_REPLACEABLE:
            raise
        shutil.copyfile(draft, target)
