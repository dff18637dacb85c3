"""The occupancy maps of ROS's map_server: a YAML file that describes an image."""

from __future__ import annotations

import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from actorsim.maps.building import grids
from actorsim.maps.building.grids import GROUND, WALL, CellWalls, Frame
from actorsim.maps.checks import positive, zero_or_more
from actorsim.maps.formats.documents import Entry
from actorsim.maps.graph import Mask
from actorsim.maps.layout import Layout

# The shade in which map_saver draws unknown space.
UNKNOWN_GREY = 205


def read(
    document: Entry,
    folder: Path,
    *,
    cell: float | None = None,
    clearance: float = 0,
    diagonal: bool = False,
) -> Layout:
    resolution = document["resolution"].number()
    if resolution <= 0:
        raise document["resolution"].error("must be above zero")
    x, y, angle = (entry.number() for entry in document["origin"].items(3)[:3])
    cell = resolution if cell is None else positive(cell, "cell")
    clearance = zero_or_more(clearance, "clearance")
    # The origin is the outer corner of the image's bottom left pixel.
    blocked = ~free_pixels(document, folder)[::-1]

    def frame(size: float) -> Frame:
        centre = Frame(size, (x, y), angle).place(np.array(0.5), np.array(0.5))
        return Frame(size, tuple(centre.tolist()), angle)

    kinds = np.where(coarsened(blocked, cell / resolution), WALL, GROUND)
    if not kinds.any():
        raise ValueError(
            f"no cell of {cell:g} m is wholly free. Check cell, negate and free_thresh."
        )
    walls = CellWalls(blocked, frame(resolution))
    return grids.grid_layout(kinds, frame(cell), diagonal, walls, clearance, is_upright=True)


def free_pixels(document: Entry, folder: Path) -> Mask:
    """The pixels that nav2's map_server would publish as free. Unknown space counts as a wall."""
    fields = document.fields()
    mode = fields["mode"].text().lower() if "mode" in fields else "trinary"
    if mode not in ("trinary", "scale", "raw"):
        raise fields["mode"].error(f"must be trinary, scale or raw, not {mode!r}")
    free, occupied = document["free_thresh"].number(), document["occupied_thresh"].number()
    if not 0 <= free <= occupied <= 1:
        raise document["free_thresh"].error("must be from 0 to occupied_thresh, which is at most 1")
    shade, is_opaque = read_image(document["image"], folder)
    if mode == "raw":
        return np.equal(shade, 0)
    # nav2 works in single precision, which decides a shade that is just at the threshold.
    negate, brightness = document["negate"].flag(), np.arange(256, dtype=np.float32) / 255
    occupancy = brightness if negate else 1 - brightness
    is_free_shade = occupancy <= np.float32(free)
    if mode == "scale":
        # Between the thresholds, the occupancy is rounded to a whole percentage.
        is_free_shade |= occupancy - free < 0.005 * (occupied - free)
    is_free: Mask = is_free_shade[shade] & is_opaque
    if mode == "trinary" and not negate and (is_free & (shade == UNKNOWN_GREY)).any():
        warnings.warn(
            f"in {document['image'].text()!r}, the grey that ROS saves for unknown space counts as "
            "free, as it would in ROS, so routes can lead through it. To make it a wall, set "
            "free_thresh to 0.196.",
            RuntimeWarning,
            stacklevel=5,
        )
    return is_free


def read_image(entry: Entry, folder: Path) -> tuple[NDArray[np.uint8], Mask | bool]:
    """Each pixel's luma (Rec. 601), from 0 to 255, and whether it is wholly opaque."""
    path = folder / entry.text()
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as image:
            grids.check_cells(*image.size)
            if image.mode.startswith("I"):
                return (np.asarray(image) / 257).round().clip(0, 255).astype(np.uint8), True
            if not image.has_transparency_data:
                return np.asarray(image.convert("L")), True
            pixels = np.asarray(image.convert("RGBA").convert("LA"))
            return pixels[..., 0], pixels[..., 1] == 255
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        why = getattr(error, "strerror", None) or error
        raise entry.error(f"{str(path)!r} cannot be read: {why}") from None


def coarsened(blocked: Mask, pixels: float) -> Mask:
    """For cells that are `pixels` wide: whether any pixel that each overlaps is blocked."""
    height, width = (int(size / pixels + 1e-6) for size in blocked.shape)
    grids.check_cells(width, height, "Use a larger cell.")
    for count in (height, width):
        edges = np.arange(count + 1) * pixels
        starts = np.floor(edges[:-1] + 1e-6).astype(int)
        stops = np.minimum(np.ceil(edges[1:] - 1e-6).astype(int), len(blocked))
        totals = np.pad(blocked.cumsum(axis=0, dtype=np.int32), ((1, 0), (0, 0)))
        blocked = (totals[stops] > totals[starts]).T
    return blocked
