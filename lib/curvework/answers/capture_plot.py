"""Read the data and the labels out of matplotlib axes."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.contour import ContourSet
from matplotlib.figure import FigureBase
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from .plain import Answer, Contour, Panel, PlotAnswer, Unusable

MOST_VERTICES = 100_000
VERTICES_PER_MAP = 5_000  # contours are thinned to about this many


def capture_plot(artists: list[Any]) -> Answer:
    """`artists` are figures, axes, or things drawn on axes, such as what `plt.plot` returns."""
    found: dict[Axes, None] = {}
    for artist in artists:
        whole: Any = artist if isinstance(artist, FigureBase) else artist.figure
        owner = getattr(artist, "axes", None)
        found.update(dict.fromkeys([owner] if isinstance(owner, Axes) else whole.axes))
    panels = [_panel(axes) for axes in found if axes.get_label() != "<colorbar>"]
    drawn = [xy for p in panels for xy in (*p.points, *p.lines, *(contour.vertices for contour in p.contours))]
    if sum(map(len, drawn)) > MOST_VERTICES:
        return Unusable(description=f"a plot of more than {MOST_VERTICES:,} points")
    return PlotAnswer(panels=panels)


def _panel(axes: Axes) -> Panel:
    points, lines, contours = [], [], []
    for line in axes.lines:
        xy = _in_data_units(line, axes)
        if line.get_marker() not in ("None", "none", "", " ", None):
            points.append(_finite(xy))
        if line.get_linestyle() != "None":
            lines += _unbroken_stretches(xy)
    for collection in axes.collections:
        if isinstance(collection, ContourSet):
            contours += _contours(collection)
        elif isinstance(collection, PathCollection):
            points.append(_finite(np.ma.filled(np.ma.asarray(collection.get_offsets(), float), np.nan)))
        elif isinstance(collection, LineCollection):
            lines += [_finite(np.asarray(segment)) for segment in collection.get_segments()]
        elif isinstance(collection, PolyCollection) and axes.name != "3d":
            lines += [edge for path in collection.get_paths() for edge in _band_edges(np.asarray(path.vertices))]
    return Panel(
        x_label=_label(axes, "x"),
        y_label=_label(axes, "y"),
        points=[xy for xy in points if len(xy)],
        lines=[xy for xy in lines if len(xy) > 1],
        contours=contours,
        x_scale=axes.get_xscale(),
        y_scale=axes.get_yscale(),
    )


def _label(axes: Axes, side: str) -> str:
    """An axis may be labelled itself, by an axis that it shares, or for the whole figure."""
    siblings = getattr(axes, f"get_shared_{side}_axes")().get_siblings(axes)
    labels = [getattr(each, f"get_{side}label")() for each in (axes, *siblings)]
    labels.append(getattr(axes.figure, f"get_sup{side}label")())
    return next((label.strip()[:300] for label in labels if label.strip()), "")


def _in_data_units(line: Line2D, axes: Axes) -> NDArray[np.float64]:
    xy = np.asarray(line.get_xydata(), float)
    transform = line.get_transform()
    if transform is axes.transData:
        return xy
    axes.get_xlim()  # settles any pending autoscaling, on which axhline and axline depend
    return axes.transData.inverted().transform(line.get_transform().transform(xy))


def _finite(xy: NDArray[np.float64]) -> NDArray[np.float64]:
    xy = xy.reshape(-1, 2)
    return xy[np.isfinite(xy).all(axis=1)]


def _unbroken_stretches(xy: NDArray[np.float64]) -> list[NDArray[np.float64]]:
    gaps = np.flatnonzero(~np.isfinite(xy).all(axis=1))
    return [_finite(stretch) for stretch in np.split(xy, gaps)]


def _band_edges(outline: NDArray[np.float64]) -> list[NDArray[np.float64]]:
    """The lower and upper edge of a shaded band, so that it counts the same as two lines."""
    outline = _finite(outline)
    x, position = np.unique(outline[:, 0], return_inverse=True)
    low, high = np.full(len(x), np.inf), np.full(len(x), -np.inf)
    np.minimum.at(low, position, outline[:, 1])
    np.maximum.at(high, position, outline[:, 1])
    return [np.column_stack([x, low]), np.column_stack([x, high])]


def _contours(contour_set: ContourSet) -> list[Contour]:
    """A line has one level, and a filled band the two between which it lies."""
    levels = np.asarray(contour_set.levels, float)
    if contour_set.filled:  # plain data has no infinity for an open-ended band
        below = [-1e300] if contour_set.extend in ("min", "both") else []
        above = [1e300] if contour_set.extend in ("max", "both") else []
        levels = np.concatenate([below, levels, above])
    paths = contour_set.get_paths()
    found = []
    for index, path in enumerate(paths):
        vertices = _finite(np.asarray(path.vertices))
        if len(vertices):
            step = 1 + len(vertices) * len(paths) // VERTICES_PER_MAP
            found.append(Contour(levels=levels[index : index + 1 + contour_set.filled], vertices=vertices[::step]))
    return found
