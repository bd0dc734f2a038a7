"""ROS map_server maps, read by the rules of Nav2's map loader and cut into cells."""

from __future__ import annotations

import math
import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from selfreg_ros.errors import InputError
from selfreg_ros.worlds.grid import Grid, check_size
from selfreg_ros.worlds.text import check_keys, parse_yaml

DEFAULT_CELL_SIZE = 0.3  # metres; about the width of a TurtleBot
MAX_PIXELS = 64_000_000  # 400 m square at the usual 5 cm
MODES = ("trinary", "scale", "raw")
_REQUIRED = ("image", "resolution", "negate", "occupied_thresh", "free_thresh")
_ROUNDING = 1e-6  # pixels; 0.3 / 0.05 is not quite 6


def is_map_server(text: str) -> bool:
    keys = "|".join(_REQUIRED)
    return re.search(rf"\b({keys})[\"']?[ \t]*:", text, re.IGNORECASE) is not None


def parse_map_server(text: str, path: Path, cell_size: float = DEFAULT_CELL_SIZE) -> Grid:
    """A cell is free if every pixel in it is. Cells are counted from the map's origin."""
    settings = parse_yaml(text, path)
    if not isinstance(settings, dict):
        raise InputError(f"{path}: expected lines such as 'image: map.pgm'")
    settings = {str(key).lower(): value for key, value in settings.items()}
    check_keys(settings, path, required=_REQUIRED, optional=("mode", "origin"))
    resolution = _number(settings, "resolution", path, 1e-6, 1e6)
    if not resolution <= cell_size < math.inf:
        raise InputError(f"{path}: the cell size must be at least one pixel ({resolution:g} m)")
    free = _free_pixels(settings, path)[::-1]
    pixels_per_cell = cell_size / resolution
    counts = [int(length / pixels_per_cell + _ROUNDING) for length in free.shape]
    if min(counts) > 0:
        check_size(counts[0], counts[1], f"{path} at a cell size of {cell_size:g} m")
        for count in counts:
            edges = np.round(np.arange(count + 1) * pixels_per_cell).astype(int)
            free = np.logical_and.reduceat(free[: edges[-1]], edges[:-1]).T
    if min(counts) == 0 or not free.any():
        raise InputError(f"{path}: no cell of {cell_size:g} m is wholly free; try a smaller one")
    return Grid.from_free_cells(free[::-1])


def _free_pixels(settings: dict[str, Any], path: Path) -> np.ndarray:
    """(height, width): where Nav2 would publish an occupancy of zero."""
    mode = str(settings.get("mode", "trinary")).lower()
    if mode not in MODES:
        raise InputError(f"{path}: the mode {mode!r} is none of {', '.join(MODES)}")
    negate = str(settings["negate"]).lower()
    if negate not in ("0", "1", "false", "true"):
        raise InputError(f"{path}: negate must be 0 or 1, not {negate!r}")
    free_below = _number(settings, "free_thresh", path, 0, 1)
    if free_below > _number(settings, "occupied_thresh", path, 0, 1):
        raise InputError(f"{path}: free_thresh is above occupied_thresh")

    pixels = _read_image(path.parent / str(settings["image"]), path)
    has_alpha = pixels.shape[-1] == 4
    channels = pixels if mode == "trinary" else pixels[..., :3]  # trinary averages alpha in
    total = channels.sum(axis=-1, dtype=np.uint16)
    shade = np.arange(255 * channels.shape[-1] + 1) / (255 * channels.shape[-1])
    if mode == "raw":
        return (np.round(255 * shade) == 0)[total]
    free = ((shade if negate in ("1", "true") else 1 - shade) < free_below)[total]
    return free & (pixels[..., 3] == 255) if mode == "scale" and has_alpha else free


def _read_image(image_path: Path, path: Path) -> np.ndarray:
    """(height, width, channels) bytes: grey, RGB or RGBA."""
    from PIL import Image

    too_large = f"is over the limit of {MAX_PIXELS:,} pixels"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            with Image.open(image_path, formats=("PPM", "PNG", "BMP", "JPEG")) as image:
                if image.width * image.height > MAX_PIXELS:
                    raise Image.DecompressionBombError
                if image.mode.startswith("I"):  # 16 bits
                    return (np.asarray(image) >> 8).astype(np.uint8)[..., None]
                if image.has_transparency_data:
                    return np.asarray(image.convert("RGBA"))
                return np.atleast_3d(
                    np.asarray(image.convert("L" if image.mode in "1L" else "RGB"))
                )
    except Image.DecompressionBombError as error:
        raise InputError(f"{path}: its image {image_path} {too_large}") from error
    except (OSError, ValueError, SyntaxError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: its image {image_path} cannot be read: {cause}") from error


def _number(settings: dict[str, Any], key: str, path: Path, low: float, high: float) -> float:
    try:
        if low <= (value := float(settings[key])) <= high:
            return value
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{path}: {key} must be a number from {low:g} to {high:g}")
