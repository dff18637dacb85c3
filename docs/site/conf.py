"""Sphinx's settings for `make docs`."""

import inspect
import re

from sphinx.util.logging import getLogger

project = html_title = "actorsim"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
html_show_copyright = html_copy_source = False
myst_heading_anchors = 4
# Pygments knows no scripts, SLAM or CSV, and shows them as plain text.
suppress_warnings = ["misc.highlighting_failure"]
autodoc_preserve_defaults = True
python_use_unqualified_type_names = True
maximum_signature_line_length = 100
toc_object_entries_show_parents = "hide"


def read_backticks(app, what, name, value, options, lines):
    """Turn Markdown's code spans into those of reStructuredText, which autodoc reads."""
    lines[:] = re.sub(r"`([^`]+)`(\w?)", literal, "\n".join(lines)).split("\n")


def literal(span):
    # A letter may follow a literal only after an escaped space.
    return f"``{span[1]}``" + (span[2] and rf"\ {span[2]}")


def check_parameters(app, what, name, value, options, lines):
    if inspect.isclass(value) and inspect.isfunction(value.__init__):
        value = value.__init__
    for parameter in re.findall(r"^:param [\\*]*(.+?):", "\n".join(lines), re.MULTILINE):
        if parameter not in inspect.signature(value).parameters:
            getLogger(__name__).warning(f"{name} has no parameter {parameter!r}")


def setup(app):
    # Napoleon, which reads Google's style, runs between these two.
    app.connect("autodoc-process-docstring", read_backticks, priority=400)
    app.connect("autodoc-process-docstring", check_parameters, priority=600)
