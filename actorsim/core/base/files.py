"""Writing an output, so that it destroys neither a user's file nor, by failing, an older output."""

from __future__ import annotations

import errno
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import Enum
from pathlib import Path

DRAFT_PREFIX = "actorsim-draft-"
# A file can be writable where it cannot be replaced: in a locked folder, or mounted by itself.
NOT_REPLACEABLE = (errno.EACCES, errno.EPERM, errno.EXDEV, errno.EBUSY)

# Users have figures and floor plans of their own, so our plots carry this in their metadata.
PLOT_MARK = "actorsim plot"
BEFORE_PLOT_MARK = [
    rb"(\x89PNG|\xff\xd8|II\*|RIFF|GIF8|....ftyp).*",
    rb"%PDF.*/Creator \(",
    rb"<\?xml.*<dc:title>",
    rb"%!PS.*%%Creator: ",
]


class FileKind(Enum):
    """What we write: its name in a message, the pattern that it begins with, and how many bytes
    that pattern may span. The content decides, since a name's ending says nothing of the author."""

    LOG = "an actorsim log", rb'(\xef\xbb\xbf)?\{"format": ?"actorsim-log"', 4096
    PAGE = "an actorsim replay", rb'<!doctype html>.*"data:,">\s*<title>actorsim</title>', 4096
    ROWS = "an experiment's CSV", rb'replication,seed,(([^"\n]|"[^"]*")*,)?error\r?\n', 2**24
    PLOT = (
        "an experiment's plot",
        b"(%b)%b" % (b"|".join(BEFORE_PLOT_MARK), PLOT_MARK.encode()),
        2**24,
    )

    def __init__(self, label: str, signature: bytes, span: int) -> None:
        self.label, self.signature, self.span = label, signature, span

    def check_replaceable(self, path: Path) -> None:
        """Raise FileExistsError if `path` holds anything but an output of this kind."""
        if is_stream(path) or not path.is_file():
            return
        with path.open("rb") as file:
            start = file.read(self.span)
        # Unlike the gzip module, this takes a part of a file.
        with suppress(zlib.error):
            start = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(start, self.span) or start
        if start and not re.match(self.signature, start, re.DOTALL):
            raise FileExistsError(
                f"{str(path)!r} exists and is not {self.label}, so it is left alone: choose "
                "another file to write, or delete this one first"
            )


def is_stream(path: Path) -> bool:
    """Whether `path` is a pipe or a device, which has no contents to lose."""
    if path.parent in (Path("/dev"), Path("/dev/fd")):
        return True
    return path.exists() and not (path.is_file() or path.is_dir())


def check_writable(path: Path) -> None:
    """Raise the OSError that writing to `path` would, and change nothing."""
    if not path.exists():
        # A link is followed first, so that the link itself is not removed.
        new = Path(os.path.realpath(path))
        new.touch(exist_ok=False)
        new.unlink()
    elif not is_stream(path):
        os.close(os.open(path, os.O_WRONLY))


@contextmanager
def replacing(file: str | os.PathLike[str], kind: FileKind) -> Iterator[Path]:
    """Give the path of a draft, which takes the place of `file` if the block succeeds.

    A symbolic link is followed, and the file keeps its permissions.
    """
    from tempfile import TemporaryDirectory

    path = Path(file)
    if is_stream(path):
        yield path
        return
    check_writable(path)
    kind.check_replaceable(path)
    target = Path(os.path.realpath(path))
    beside = target.parent if os.access(target.parent, os.W_OK) else None
    with TemporaryDirectory(prefix=DRAFT_PREFIX, dir=beside) as folder:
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
    import shutil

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
