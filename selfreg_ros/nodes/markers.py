"""RViz list markers from arrays of points. Points are (n, 2) or (n, 3), in metres, y up."""

import numpy as np
from geometry_msgs.msg import Point
from numpy.typing import ArrayLike
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker

FRAME = "map"


def spheres(name: str, points: ArrayLike, size: float, colour: ArrayLike) -> Marker:
    """`colour` is one RGBA in 0..1, or one for each point."""
    return _list_marker(name, Marker.SPHERE_LIST, points, (size, size, size), colour)


def tiles(name: str, points: ArrayLike, size: float, colour: ArrayLike) -> Marker:
    return _list_marker(name, Marker.CUBE_LIST, points, (size, size, size / 50), colour)


def segments(name: str, ends: ArrayLike, width: float, colour: ArrayLike) -> Marker:
    """`ends` is (n, 2, 2) or (n, 2, 3): the two ends of each segment."""
    return _list_marker(name, Marker.LINE_LIST, ends, (width, 0.0, 0.0), colour)


def path(name: str, points: ArrayLike, width: float, colour: ArrayLike) -> Marker:
    corners = np.asarray(points, float)
    return segments(name, np.stack([corners[:-1], corners[1:]], axis=1), width, colour)


def label(
    name: str, number: int, text: str, point: ArrayLike, size: float, colour: ArrayLike
) -> Marker:
    marker = _marker(name, Marker.TEXT_VIEW_FACING, (0.0, 0.0, size), colour)
    marker.id, marker.text = number, text
    marker.pose.position = _points(np.asarray(point, float)[None])[0]
    return marker


def _marker(name: str, kind: int, scale: tuple[float, float, float], colour: ArrayLike) -> Marker:
    marker = Marker(ns=name, type=kind, action=Marker.ADD, color=_colour(colour))
    marker.header.frame_id = FRAME
    marker.pose.orientation.w = 1.0
    marker.scale.x, marker.scale.y, marker.scale.z = map(float, scale)
    return marker


def _list_marker(
    name: str, kind: int, points: ArrayLike, scale: tuple[float, float, float], colour: ArrayLike
) -> Marker:
    items, colours = np.asarray(points, float), np.asarray(colour, float)
    marker = _marker(name, kind, scale, colours if colours.ndim == 1 else (1, 1, 1, 1))
    # RViz rejects a whole marker for one NaN, and complains about an empty one.
    drawable = np.isfinite(items).all(axis=tuple(range(1, items.ndim)))
    if not drawable.any():
        marker.action = Marker.DELETE
        return marker
    marker.points = _points(items[drawable].reshape(-1, items.shape[-1]))
    if colours.ndim == 2:
        per_item = len(marker.points) // int(drawable.sum())
        marker.colors = [_colour(row) for row in colours[drawable].repeat(per_item, axis=0)]
    return marker


def _points(rows: np.ndarray) -> list[Point]:
    padded = np.pad(rows, ((0, 0), (0, 3 - rows.shape[1])))
    return [Point(x=x, y=y, z=z) for x, y, z in padded.tolist()]


def _colour(rgba: ArrayLike) -> ColorRGBA:
    r, g, b, a = np.asarray(rgba, float).tolist()
    return ColorRGBA(r=r, g=g, b=b, a=a)
