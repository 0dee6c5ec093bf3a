"""A plot, read out of matplotlib's axes. `plot_target.py` has the geometry that judges it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..kind import Expected, Form, Kind
from ..plain import Answer, Contour, Panel, PlotAnswer, Unusable, is_container
from ..plot_target import PlotTarget, Surface

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.contour import ContourSet
    from matplotlib.lines import Line2D

MOST_VERTICES = 100_000
VERTICES_PER_MAP = 5_000  # contours are thinned to about this many


class PlotForm(Form):
    kind: Literal["plot"] = "plot"
    x_words: tuple[str, ...] = ()
    y_words: tuple[str, ...] = ()

    @staticmethod
    def recognise(value: Any) -> Answer | None:
        if not is_container(value):
            return _capture([value]) if hasattr(value, "figure") or hasattr(value, "axes") else None
        artists = np.ravel(value)
        return _capture(list(artists)) if artists.size and hasattr(artists[0], "figure") else None

    def describe(self) -> str:
        return "the axes of a plot, with both axes labelled"

    def accepts(self, answer: Answer) -> bool:
        return isinstance(answer, PlotAnswer)

    def problem(self, name: str, answer: Answer) -> str | None:
        if not isinstance(answer, PlotAnswer):
            return super().problem(name, answer)
        drawn = [panel for panel in answer.panels if panel.points or panel.lines or panel.contours]
        if not drawn:
            return (
                f"The axes in `{name}` have no points, lines or contours. If you can see your plot, it is on other "
                f"axes than these. In one cell, start with `fig, {name} = plt.subplots()`, and draw on `{name}` "
                f"itself: write `{name}.scatter(...)`, or give a plotting function `ax={name}`."
            )
        for side, words in (("x", self.x_words), ("y", self.y_words)):
            labels = [label for panel in drawn if (label := getattr(panel, f"{side}_label").casefold())]
            if not labels:
                return (
                    f"The {side} axis of `{name}` has no label. Start with `fig, {name} = plt.subplots()`, and label "
                    f'both axes with `{name}.set(xlabel="...", ylabel="...")`.'
                )
            if words and not any(word.casefold() in label for word in words for label in labels):
                return f'The {side} label of `{name}` should say what that axis shows: use the word "{words[0]}".'
        return None


@dataclass(frozen=True)
class Drawing:
    """What a plot must show. Each curve is a fine grid of x with its y; a band is two curves."""

    points: tuple[ArrayLike, ArrayLike] | None = None
    curves: Sequence[tuple[ArrayLike, ArrayLike]] = ()
    contours: tuple[ArrayLike, ArrayLike, ArrayLike] | None = None
    lines: Sequence[tuple[ArrayLike, ArrayLike]] = ()  # as curves, but a curve that runs close by does not pass for one


class Plot(Expected):
    kind = "plot"
    form: PlotForm

    def target(self, value: Drawing) -> PlotTarget:
        if not isinstance(value, Drawing):
            raise TypeError(f"a Plot takes a Drawing(...), not a {type(value).__name__}")
        grid = value.contours and Surface.model_validate(dict(zip(("x", "y", "heights"), value.contours, strict=True)))
        return PlotTarget(
            points=None if value.points is None else np.column_stack(value.points),
            curves=[_left_to_right(curve) for curve in value.curves],
            lines=[_left_to_right(line) for line in value.lines],
            surface=grid,
        )

    def as_answer(self, value: Drawing) -> Answer:
        panel = Panel(
            x_label=" ".join(("x", *self.form.x_words)),
            y_label=" ".join(("y", *self.form.y_words)),
            points=[np.column_stack(value.points)] if value.points else [],
            lines=[np.column_stack(curve) for curve in (*value.curves, *value.lines)],
            contours=_contours_of_surface(*map(np.asarray, value.contours)) if value.contours else [],
        )
        return PlotAnswer(panels=[panel])


def _left_to_right(curve: tuple[ArrayLike, ArrayLike]) -> NDArray[np.float64]:
    xy = np.column_stack(curve).astype(float)
    return xy[np.argsort(xy[:, 0], kind="stable")]


def _contours_of_surface(x: NDArray[Any], y: NDArray[Any], heights: NDArray[Any]) -> list[Contour]:
    from contourpy import contour_generator

    generator: Any = contour_generator(x, y, heights)
    levels = np.linspace(heights.min(), heights.max(), 8)[1:-1]
    return [Contour(levels=np.array([level]), vertices=np.vstack(generator.lines(level))) for level in levels]


def _capture(artists: list[Any]) -> Answer:
    """`artists` are figures, axes, or things drawn on axes, such as what `plt.plot` returns."""
    from matplotlib.axes import Axes  # matplotlib is loaded only by those who drew something
    from matplotlib.figure import FigureBase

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


def _panel(axes: "Axes") -> Panel:
    from matplotlib.collections import LineCollection, PathCollection, PolyCollection
    from matplotlib.contour import ContourSet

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


def _label(axes: "Axes", side: str) -> str:
    """An axis may be labelled itself, by an axis that it shares, or for the whole figure."""
    siblings = getattr(axes, f"get_shared_{side}_axes")().get_siblings(axes)
    labels = [getattr(each, f"get_{side}label")() for each in (axes, *siblings)]
    labels.append(getattr(axes.figure, f"get_sup{side}label")())
    return next((label.strip()[:300] for label in labels if label.strip()), "")


def _in_data_units(line: "Line2D", axes: "Axes") -> NDArray[np.float64]:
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


def _contours(contour_set: "ContourSet") -> list[Contour]:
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


KIND = Kind(PlotForm, (PlotAnswer,), (PlotTarget,), for_keys=(Plot, Drawing))
