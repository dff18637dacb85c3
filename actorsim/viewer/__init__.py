"""A page that replays a run: one HTML file, which needs no server and no network."""

from actorsim.viewer.page import inline_page, write_page

__all__ = ["inline_page", "write_page"]
