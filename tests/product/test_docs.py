"""Every example in the manual runs, and prints what the manual says.

A `python` block is a program, and a `text` block straight after it is its output. A block with
`title="NAME"` is a file for the later blocks. In a `console` block, each `$ actorsim` line is run.
It must succeed, unless `$ echo $?` follows it and shows another exit status. In any output, a line
`...` stands for any lines.
"""

import re
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(
    r'^```(?P<kind>\w+)(?: title="(?P<title>[^"]+)")?\n(?P<body>.*?)^```\n'
    r"(?:\n*```text\n(?P<output>.*?)^```\n)?",
    re.MULTILINE | re.DOTALL,
)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)(?:\$ echo \$\?\n(\d+)\n)?", re.MULTILINE)


def printed(command, folder):
    done = subprocess.run(
        [sys.executable, *command], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    return done.returncode, done.stdout.decode()


def assert_shows(output, expected):
    lines = [line.rstrip() for line in expected.strip("\n").splitlines()]
    pattern = "".join(r"(?:.*\n)*" if x.strip() == "..." else re.escape(x) + r" *\n" for x in lines)
    assert re.fullmatch(pattern + r"\s*", output), (
        f"The page has:\n{expected}\nIt prints:\n{output}"
    )


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run_and_print_what_is_shown(page, tmp_path, monkeypatch):
    # An example may import the files beside it.
    monkeypatch.delenv("PYTHONSAFEPATH", raising=False)
    shutil.copytree(
        ROOT / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("test_*")
    )
    for block in BLOCK.finditer(page.read_text(encoding="utf-8")):
        if block["title"] and (ROOT / block["title"]).parent.name == "examples":
            source = (ROOT / block["title"]).read_text(encoding="utf-8")
            assert all(piece in source for piece in block["body"].split("\n\n\n"))
        elif block["title"]:
            (tmp_path / block["title"]).write_text(block["body"], encoding="utf-8")
        elif block["kind"] == "python":
            # The recipes for these are tried only where they are installed.
            if any(name in block["body"] and not find_spec(name) for name in ("optuna", "SALib")):
                continue
            (tmp_path / "example.py").write_text(block["body"], encoding="utf-8")
            status, output = printed(["example.py"], tmp_path)
            assert status == 0, f"{block['body']}\n{output}"
            if block["output"] is not None:
                assert_shows(output, block["output"])
        elif block["kind"] == "console":
            for command, expected, shown_status in COMMAND.findall(block["body"]):
                status, output = printed(["-m", *shlex.split(command)], tmp_path)
                assert status == int(shown_status or 0), f"{command}\n{output}"
                assert_shows(output, expected if expected.strip() else "...")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([^)#:\s]*)(?:#([^)\s]+))?\)", page.read_text(encoding="utf-8"))
    for file, anchor in links:
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
