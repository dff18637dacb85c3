"""Building the replay page: the scripts, the styles and a compressed log in one HTML file."""

from __future__ import annotations

import base64
import gzip
import hashlib
import html
import math
import os
import re
from collections.abc import Collection
from importlib.resources import files
from pathlib import Path
from string import Template

from msgspec.json import encode

from actorsim.core import FileKind, Log, LogError, replacing, text
from actorsim.viewer.excerpt import Categories, excerpt, explanations, is_failure

MAX_RECORDS = 500_000
# A notebook keeps the page in its own file, once for each cell that shows one.
MAX_INLINE_RECORDS = 100_000
BYTES_PER_RECORD = 400
INLINE_HEIGHT = 720

IMPORT = re.compile(r'^import \{[^}]*\} from "\./(.+)";\n', re.MULTILINE)


class TooLarge(LogError):
    """A log holds more than a browser can replay well."""


def write_page(
    log: Log,
    path: str | os.PathLike[str],
    *,
    actors: Collection[str] = (),
    since: float | None = None,
    until: float | None = None,
) -> None:
    """Write one HTML file that replays a log in a browser, with no server or network.

    Args:
        log: The log, from `Run.log` or `read_log`.
        path: Where to write the page.
        actors: The names of the only actors to show. The charts of resources and levels are then
            left out, as they depend on the other actors too.
        since: The first time to show. The page keeps the earlier records that say where each actor
            is and what it is doing.
        until: The last time to show.

    Raises:
        LogError: The part to show has more than 500,000 records, or 200 MB of them.
        FileExistsError: The file holds something other than a replay page.
    """
    first = -math.inf if since is None else since
    last = math.inf if until is None else until
    names = [actors] if isinstance(actors, str) else list(actors)
    file = Path(path)
    data = pack(log, MAX_RECORDS, file.stem, names, first, last)
    with replacing(file, FileKind.PAGE) as draft:
        draft.write_bytes(page(data).encode())


def inline_page(log: Log) -> str:
    """Give the HTML that replays `log` in a notebook, as a logged `Run` does by itself.

    The page is in a frame, where its scripts and styles cannot reach the notebook's own. A log of
    more than 100,000 records or 40 MB, or one that cannot be read, gives a note instead.
    """
    try:
        content = page(pack(log, MAX_INLINE_RECORDS, "Run", [], -math.inf, math.inf))
    except TooLarge:
        return (
            "<p>This run's log is too large to replay in a notebook. Write a page with "
            "<code>actorsim.viewer.write_page(run.log, 'run.html')</code>, which also takes "
            "<code>since=</code>, <code>until=</code> and <code>actors=</code>.</p>"
        )
    except (LogError, OSError) as error:
        return f"<p>This run cannot be replayed: {html.escape(str(error))}</p>"
    return (
        f'<iframe title="Replay of the run" sandbox="allow-scripts" style="width:100%;'
        f'height:{INLINE_HEIGHT}px;border:0" srcdoc="{html.escape(content)}"></iframe>'
    )


def pack(log: Log, limit: int, title: str, actors: list[str], since: float, until: float) -> str:
    """The excerpt as JSON Lines, compressed. In base 64, no text of the user's can be markup."""
    header = log.header
    # Most models are called main, which tells a reader nothing.
    header["title"] = text(title) if header.get("model", "main") == "main" else header["model"]
    # An infinite time is written as null.
    header["part"] = [actors, since, until]
    lines, failures, is_empty = bytearray(), [], bool(actors)
    categories: Categories = {}
    for count, record in enumerate(excerpt(log, set(actors), since, until, categories), 1):
        lines += b"\n" + encode(record)
        if is_empty and record.get("actor") in actors:
            # An actor that is long gone may have left a record about a resource.
            is_empty = record["t"] < since and record["event"] != "create"
        if is_failure(record):
            failures.append(record)
        if count > limit or len(lines) > limit * BYTES_PER_RECORD:
            raise TooLarge(
                f"a page holds at most {limit:,} records or {limit * BYTES_PER_RECORD // 10**6} "
                f"MB, and this log passes that at t={record['t']:.10g}. Keep the log in a file, "
                "and show a part: `actorsim view FILE` takes --since T, --until T and --actor A."
            )
    if is_empty:
        raise LogError(
            f"the page would be empty, as the log has nothing of {' or '.join(actors)} at those "
            "times. `actorsim log FILE --actor A` lists an actor's records."
        )
    if actors or since > -math.inf or until < math.inf:
        # These are kept apart from the records, or the page would replay them.
        header["explanations"] = explanations(log, failures)
    header["categories"] = list(categories.items())
    lines[:0] = encode(header)
    return base64.b64encode(gzip.compress(lines, compresslevel=4, mtime=0)).decode()


def page(data: str) -> str:
    script = "\n".join(modules("main.js", {}).values())
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    style = asset("page.css") + asset("map.css")
    parts = {"style": style, "script": script, "digest": digest, "data": data}
    return Template(asset("page.html")).substitute(parts)


def modules(name: str, found: dict[str, str]) -> dict[str, str]:
    """The source of a script and of all that it imports, each after its own imports.

    The imports are stripped, since the page joins the scripts into one scope.
    """
    if name not in found:
        source = asset(name)
        for imported in IMPORT.findall(source):
            modules(imported, found)
        found[name] = IMPORT.sub("", source)
    return found


def asset(name: str) -> str:
    return (files("actorsim.viewer") / "assets" / name).read_text(encoding="utf-8")
