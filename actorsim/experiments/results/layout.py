"""Tables and notes, set out as text or as HTML."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple


class Table(NamedTuple):
    """The first `labels` columns are set left, and the rest right."""

    title: str
    headings: list[str]
    rows: list[list[str]]
    labels: int


def visible(text: str) -> str:
    return text if text.isprintable() else repr(text)[1:-1]


def as_text(parts: Sequence[Table | str]) -> str:
    blocks = ["\n".join(table_lines(part)) for part in parts if isinstance(part, Table)]
    blocks.append("\n".join(visible(part) for part in parts if isinstance(part, str)))
    return "\n\n".join(filter(None, blocks))


def table_lines(table: Table) -> Iterator[str]:
    from rich.cells import cell_len

    rows = [list(map(visible, row)) for row in (table.headings, *table.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    yield visible(table.title)
    for row in rows:
        gaps = [" " * (width - cell_len(text)) for text, width in zip(row, widths, strict=True)]
        padded = [
            text + gaps[at] if at < table.labels else gaps[at] + text for at, text in enumerate(row)
        ]
        yield "  ".join(padded).rstrip()


def as_html(parts: Sequence[Table | str]) -> str:
    # The classes keep a notebook from reading text between dollar signs as mathematics.
    body = "".join(
        table_html(part) if isinstance(part, Table) else f"<p>{escape(part)}</p>" for part in parts
    )
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def table_html(table: Table) -> str:
    def row(tag: str, texts: list[str]) -> str:
        sides = ["left" if at < table.labels else "right" for at in range(len(texts))]
        items = (
            f'<{tag} style="text-align:{side}">{escape(text)}</{tag}>'
            for side, text in zip(sides, texts, strict=True)
        )
        return f"<tr>{''.join(items)}</tr>"

    body = "".join(row("td", texts) for texts in table.rows)
    head = row("th", table.headings)
    return f"<p>{escape(table.title)}</p><table><thead>{head}</thead><tbody>{body}</tbody></table>"
