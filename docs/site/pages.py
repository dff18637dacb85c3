"""Write the site's pages into a folder: the manual, the files that it links to, and the reference.

The README's table gives the order of the pages, and docs/reference.md the reference's topics.
"""

import inspect
import pkgutil
import re
import shutil
import sys
import types
from pathlib import Path

import click

from actorsim.cli import main

ROOT = Path(__file__).resolve().parents[2]
OUT = Path(sys.argv[1])
# Backticks are matched too, so that what looks like a link in code is left alone.
LINK = re.compile(r"```.*?```|`[^`]*`|(?<=\]\()(?P<path>[^)#:\s]+)(?=[)#])", re.DOTALL)


def write(name: str, *parts: str) -> str:
    (OUT / name).write_text("\n\n".join(parts) + "\n", encoding="utf-8")
    return name


def contents(pages: list[str]) -> str:
    return "\n".join(["```{toctree}", ":hidden:", *pages, "```"])


def place_of(path: Path) -> str:
    """Return a file's name in the site. Source files, and folders of them, get a page."""
    if path.suffix == ".md":
        return "index.md" if path == ROOT / "README.md" else path.name
    if path.suffix == ".png":
        return Path(shutil.copy(path, OUT)).name
    title = path.relative_to(ROOT).as_posix()
    parts = ["---\norphan: true\nnosearch: true\n---", f"# `{title}`"]
    for file in sorted(path.glob("[!.]*.*")) if path.is_dir() else [path]:
        text = file.read_text(encoding="utf-8")
        parts += [f"## `{file.name}`"] * path.is_dir() + [f"````{file.suffix[1:]}\n{text}````"]
    return write(f"source-{title.replace('/', '-')}.md", *parts)


def converted(page: Path) -> str:
    def relinked(link: re.Match[str]) -> str:
        target = (page.parent / (link["path"] or "")).resolve()
        # Sphinx reports a link that leads nowhere.
        return place_of(target) if link["path"] and target.exists() else link[0]

    text = LINK.sub(relinked, page.read_text(encoding="utf-8"))
    return re.sub(r'```(\w+) title="(.+)"', r"```{code-block} \1\n:caption: \2", text)


def parameters(cls: type) -> str:
    """Return a constructor's parameters. Autodoc would take those of an inherited `__new__`."""
    made_by = types.MethodType(cls.__init__, cls) if inspect.isfunction(cls.__init__) else cls
    text = str(inspect.signature(made_by))[1:].rpartition(")")[0]
    return re.sub(r""": (['"])(.*?)\1""", r": \2", text)


def entry(name: str) -> str:
    """Return autodoc's directives for a public name, with the members that the tests pin."""
    module, short = f"actorsim.{name}".rsplit(".", 1)
    start = f".. currentmodule:: {module}\n\n"
    value = pkgutil.resolve_name(f"{module}:{short}")
    if not inspect.isclass(value):
        return f"{start}.. autofunction:: {short}"
    listing = (ROOT / "tests/product/public_names.txt").read_text(encoding="utf-8")
    block = re.findall(rf"^class {short}\b.*\n((?: .*\n)*)", listing, re.MULTILINE)[0]
    members = re.findall(r"^ +(?:async )?(\w+)(\(?)", block, re.MULTILINE)
    prose, _, fields = (value.__doc__ or "").partition("Attributes:")
    is_made_by_users = "__init__" in block or "Args:" in prose
    text = f"{start}.. autoclass:: {short}({parameters(value) if is_made_by_users else ''})\n"
    for member, call in members:
        if call and member != "__init__":
            text += f"\n   .. automethod:: {member}"
        elif not member.startswith("_") and f" {member}:" not in fields:
            text += f"\n   .. autoproperty:: {member}"
    return text


def reference(text: str) -> str:
    """Write a page for each row of the table of topics, and link the row to it."""
    pages = []
    for topic, cell in re.findall(r"^\| (.+?) \| (`.+) \|$", text, re.MULTILINE):
        names = re.findall(r"`(.+?)`", cell)
        file = "reference-" + re.sub(r"\W+", "-", topic.lower()) + ".rst"
        pages.append(write(file, f"{topic}\n{'=' * len(topic)}", *map(entry, names)))
        links = ", ".join(f"{{py:obj}}`{name} <actorsim.{name}>`" for name in names)
        text = text.replace(f"| {topic} | {cell} |", f"| [{topic}]({file}) | {links} |")
    return f"{text}\n{contents([*pages, command_line()])}"


def command_line() -> str:
    top = click.Context(main, info_name="actorsim", **main.context_settings)
    commands = [(name, main.get_command(top, name)) for name in main.list_commands(top)]
    contexts = [top, *(click.Context(command, top, name) for name, command in commands)]
    helps = [f"## {each.command_path}\n\n```text\n{each.get_help()}\n```" for each in contexts]
    return write("reference-command.md", "# The command", *helps)


OUT.mkdir(parents=True)
for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md")]:
    text = converted(page)
    if page.name == "README.md":
        rows = "\n".join(re.findall(r"^\|.*", text.partition("## The manual")[2], re.MULTILINE))
        text += "\n" + contents(re.findall(r"\]\((.+?\.md)\)", rows))
    write(place_of(page), reference(text) if page.name == "reference.md" else text)
