"""Sphinx's settings for `make docs`."""

import inspect
import pkgutil
import re

from sphinx.domains.python import PyFunction, PyMethod
from sphinx.util.logging import getLogger

project = html_title = "actorsim"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
html_show_copyright = html_copy_source = False
myst_heading_anchors = 4
# Pygments knows no scripts, SLAM or CSV, and shows them as plain text.
suppress_warnings = ["misc.highlighting_failure"]
autodoc_preserve_defaults = True
autodoc_type_aliases = {"ArrayLike": "ArrayLike", "Array": "NDArray"}
python_use_unqualified_type_names = True
maximum_signature_line_length = 100
toc_object_entries_show_parents = "hide"

PACKS = {"*": "args", "**": "kwargs"}


def read_backticks(app, what, name, value, options, lines):
    """Turn Markdown's code spans into those of reStructuredText, which autodoc reads."""
    lines[:] = re.sub(r"`([^`]+)`(\w?)", literal, "\n".join(lines)).split("\n")


def literal(span):
    # A letter may follow a literal only after an escaped space.
    return f"``{span[1]}``" + (span[2] and rf"\ {span[2]}")


def protect_colons(app, what, name, value, options, lines):
    """Napoleon takes what precedes a colon in a property's first line for its type."""
    if what == "property":
        lines[:0] = ["..", ""]


def shorten_types(app, what, name, value, options, lines):
    lines[:] = [tidy(line) if line.lstrip().startswith(":type:") else line for line in lines]


def tidy(text):
    """Write types as the source does, where autodoc cannot."""
    text = re.sub(r"(\*\*?)(\w+): \S*~P\b", lambda m: f"{m[1]}{m[2]}: P.{PACKS[m[1]]}", text)
    text = re.sub(
        r"~?\b(?:actorsim\w*|collections|dataclasses|typed|typing)\.(?:[a-z_]+\.)*", "", text
    )
    text = re.sub(r"Callable\[\[(~P|\.\.\.|Concatenate\[.*?\])\]", r"Callable[\1", text)
    text = re.sub(r"TypeAliasForwardRef\('(\w+)'\)", r"\1", text)
    return re.sub(r"InitVar\[(.*)\]", r"\1", text).replace("~P", "P")


class Tidied:
    """A function or a method whose signatures, overloads included, can be read."""

    def get_signatures(self):
        signatures = super().get_signatures()
        name = f"{self.options['module']}:{signatures[0].partition('(')[0]}"
        known = inspect.unwrap(pkgutil.resolve_name(name)).__globals__

        def default(match):
            return repr(value) if type(value := known.get(match[0])) in (int, float) else match[0]

        return [re.sub(r"(?<== )[A-Z_]+\b", default, tidy(each)) for each in signatures]


def check_parameters(app, what, name, value, options, lines):
    if inspect.isclass(value) and inspect.isfunction(value.__init__):
        value = value.__init__
    for parameter in re.findall(r"^:param [\\*]*(.+?):", "\n".join(lines), re.MULTILINE):
        if parameter not in inspect.signature(value).parameters:
            getLogger(__name__).warning(f"{name} has no parameter {parameter!r}")


def check_page(app, page, name):
    if name.startswith("reference-"):
        for found in re.findall(r"~\w\S*|InitVar|ForwardRef|\[\[\.\.\.\]|``", page.astext()):
            getLogger(__name__).warning(f"{name} is garbled: it shows {found!r}")


def setup(app):
    for name, base in ("function", PyFunction), ("method", PyMethod):
        app.add_directive_to_domain("py", name, type(name, (Tidied, base), {}), override=True)
    # Napoleon, which reads Google's style, has a priority of 500.
    app.connect("autodoc-process-docstring", protect_colons, priority=400)
    app.connect("autodoc-process-docstring", read_backticks, priority=400)
    app.connect("autodoc-process-docstring", check_parameters, priority=600)
    app.connect("autodoc-process-docstring", shorten_types, priority=600)
    app.connect("doctree-resolved", check_page)
