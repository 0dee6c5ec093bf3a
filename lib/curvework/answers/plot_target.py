"""Judge a plot by the data in its axes. Colours, styles and anything extra are the student's choice."""

from itertools import combinations, groupby
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from .bands import bands_among
from .kind import Form, Target
from .plain import Coordinates, Matrix, Panel, Plain, PlotAnswer, Vector

# Shares of the plot's height.
ON_THE_CURVE = 0.002
BETWEEN_VERTICES = 0.06  # a curve drawn through the observed x values alone cuts corners
ON_THE_CONTOUR = 0.01
STRAIGHT = 0.0003

LEAST_COVERAGE = 0.6  # of a curve's x range; a sparse tail may be left out
JITTER = 0.03  # of the points' x range
MOST_POINT_SETS = 10

Array = NDArray[np.float64]


class Surface(Plain):
    x: Vector
    y: Vector
    heights: Matrix  # a row for each y, as plt.contour takes them


class PlotTarget(Target):
    kind: Literal["plot"] = "plot"
    points: Coordinates | None = None
    curves: list[Coordinates]
    lines: list[Coordinates] = Field(default_factory=list)  # only a straight line counts for one of these
    surface: Surface | None = None

    def matches(self, answer: PlotAnswer, form: Form) -> bool:
        return self.shortfall(answer) is None

    def clue(self, answer: PlotAnswer, form: Form) -> str | None:
        return self.shortfall(answer)

    def shortfall(self, answer: PlotAnswer) -> str | None:
        """The first thing that the plot lacks, or None."""
        views = [*answer.panels, _overlay(answer.panels)] if len(answer.panels) > 1 else answer.panels
        if self.points is not None and not any(_has_points(view.points, self.points) for view in views):
            return "The points in your plot are not the ones asked for. Check what is on each axis."
        missing = {n for n, curve in enumerate(self.curves) if not _has_curve(answer.panels, curve, self._height())}
        if missing and missing - self._resampled_edges(answer):
            if any(not _runs_one_way(line) for panel in answer.panels for line in panel.lines):
                return "A line in your plot doubles back on itself. Sort the x values before you draw it."
            return "A curve that was asked for is missing from your plot, is misplaced, or covers too little of x."
        if self.lines:
            straight = [_straight_lines_of(panel, self._height()) for panel in answer.panels]
            if not all(_has_curve(straight, line, self._height()) for line in self.lines):
                return "A straight line that was asked for is missing from your plot, is misplaced, or is too short."
        if self.surface and not any(_has_contours(view, self.surface) for view in views):
            return (
                "The contours in your plot are not those of the surface asked for. Check what is on each axis, "
                "predict on a fine grid, and draw several levels."
            )
        return None

    def _resampled_edges(self, answer: PlotAnswer) -> set[int]:
        """The curves that are the edges of a band which the plot has by resampling."""
        return {
            edge
            for band in bands_among(self.curves)
            if any(band.is_resampled_in(panel.lines, self.points, LEAST_COVERAGE) for panel in answer.panels)
            for edge in band.edges
        }

    def _height(self) -> float:
        drawn = [*self.curves, *self.lines, *([] if self.points is None else [self.points])]
        return float(np.ptp(np.concatenate(drawn)[:, 1])) or 1.0


def _overlay(panels: list[Panel]) -> Panel:
    return panels[0].model_copy(update={"points": [xy for panel in panels for xy in panel.points]})


def _has_points(sets: list[Array], wanted: Array) -> bool:
    """Groups may be drawn one at a time, beside other markers."""
    largest = sorted(sets, key=len, reverse=True)[:MOST_POINT_SETS]
    subsets = [
        sets,
        *(subset for size in range(1, min(len(largest) + 1, len(sets))) for subset in combinations(largest, size)),
    ]
    return any(sum(map(len, subset)) == len(wanted) and _same_points(np.vstack(subset), wanted) for subset in subsets)


def _same_points(given: Array, wanted: Array) -> bool:
    """Points may be jittered sideways: by up to half the step between x values, or by a little of their range."""
    if np.array_equal(given, wanted):
        return True
    tolerance = 1e-4 * (np.ptp(wanted[:, 1]) or 1)
    if np.abs(np.sort(given[:, 1]) - np.sort(wanted[:, 1])).max() > tolerance:
        return False  # no pairing of the points could bring their heights closer than this one
    columns = np.unique(wanted[:, 0].round(9))
    midpoints = (columns[1:] + columns[:-1]) / 2
    half_step = max(np.diff(columns).min() / 2 if len(columns) > 1 else 0, 1e-5 * np.abs(columns).max())
    by_column = [xy[np.lexsort((xy[:, 1], np.searchsorted(midpoints, xy[:, 0])))] for xy in (given, wanted)]
    if (np.abs(by_column[0] - by_column[1]) <= [half_step, tolerance]).all():
        return True
    by_height = [xy[np.lexsort((xy[:, 0], (1000 * xy[:, 1] / tolerance).round()))] for xy in (given, wanted)]
    return bool((np.abs(by_height[0] - by_height[1]) <= [JITTER * np.ptp(columns), tolerance / 1000]).all())


def _runs_one_way(line: Array) -> bool:
    steps = np.diff(line[:, 0])
    return bool((steps >= 0).all() or (steps <= 0).all())


def _straight_lines_of(panel: Panel, height: float) -> Panel:
    """A line that is straight in a variable may be drawn against its logarithm, and the other way round."""

    def is_straight(line: Array) -> bool:
        x, y = line[np.argsort(line[:, 0])].T
        bows = (np.abs(np.interp(u, u[[0, -1]], y[[0, -1]]) - y).max() for u in (x, np.log(x), np.exp(x)))
        return any(bow < STRAIGHT * height for bow in bows)

    with np.errstate(all="ignore"):
        return panel.model_copy(update={"lines": list(filter(is_straight, panel.lines))})


def _has_curve(panels: list[Panel], curve: Array, height: float) -> bool:
    x, y = curve.T
    covered = np.zeros(len(x), bool)
    for panel in panels:
        straight = np.abs(_as_drawn(curve[[0, -1]], panel, x) - y).max() < 1e-6 * height
        for line in panel.lines:
            # A straight line looks the same in any order; a curve in the wrong order is a scribble.
            if straight or _runs_one_way(line):
                ordered = line[np.argsort(line[:, 0], kind="stable")]
                covered |= _stretch_followed(ordered, panel, curve, height, straight)
    return bool(covered.mean() >= LEAST_COVERAGE)


def _as_drawn(line: Array, panel: Panel, x: Array) -> Array:
    """The line's height at each x. Vertices are joined straight on the page, which on a log axis is a curve."""
    across, up = _on_page(line[:, 0], panel.x_scale), _on_page(line[:, 1], panel.y_scale)
    heights = np.interp(_on_page(x, panel.x_scale), across, up)
    return 10**heights if panel.y_scale == "log" else heights


def _on_page(values: Array, scale: str) -> Array:
    """As in matplotlib, zero or less lies far off a log axis."""
    return np.log10(values.clip(1e-300, 1e300)) if scale == "log" else values


def _stretch_followed(line: Array, panel: Panel, curve: Array, height: float, straight: bool) -> NDArray[np.bool_]:
    """Which of the curve's x values the line spans, or none if it strays from the curve there."""
    x, y = curve.T
    spanned = (x >= line[0, 0]) & (x <= line[-1, 0])
    inside = line[(line[:, 0] > x[0]) & (line[:, 0] < x[-1])]
    gaps = np.abs(_as_drawn(line, panel, x[spanned]) - y[spanned]) / height
    if not spanned.any() or (np.abs(np.interp(inside[:, 0], x, y) - inside[:, 1]) > ON_THE_CURVE * height).any():
        return np.zeros(len(x), bool)
    allowed = ON_THE_CURVE if straight or len(inside) < 2 else BETWEEN_VERTICES
    # The last tenth is spared for the step that joins one piece of a broken line to the next.
    return spanned & (gaps.max() <= allowed or np.quantile(gaps, 0.9) <= allowed)


def _has_contours(panel: Panel, surface: Surface) -> bool:
    """Contours come in drawing order, so one map is an unbroken run of them, whatever else is drawn over it."""
    seen = [(levels, heights) for levels, heights in _true_heights(panel, surface) if len(heights)]
    low, high = surface.heights.min(), surface.heights.max()
    slack = ON_THE_CONTOUR * (high - low)

    def fits(contour: tuple[Array, Array]) -> bool:
        # A filled band also runs along the frame, where it has any height between its two levels.
        levels, heights = contour
        return bool(((heights >= levels.min() - slack) & (heights <= levels.max() + slack)).mean() >= 0.95)

    for run in (list(group) for right, group in groupby(seen, fits) if right):
        levels, heights = map(np.concatenate, zip(*run, strict=True))
        shows_shape = len(run) >= 2 and len(heights) >= 10 and len(set(levels[(levels > low) & (levels < high)])) >= 2
        # A wrong surface can agree with the right one over a narrow range of heights, such as near its peak.
        if shows_shape and (len(run) >= 0.8 * len(seen) or np.ptp(heights) >= (high - low) / 2):
            return True
    return False


def _true_heights(panel: Panel, surface: Surface) -> list[tuple[Array, Array]]:
    """Each contour's levels, and the surface's height at those of its vertices that lie over the surface's grid."""
    from scipy.interpolate import RegularGridInterpolator

    if not panel.contours:
        return []
    height_at = RegularGridInterpolator((surface.y, surface.x), surface.heights, bounds_error=False)
    vertices = [contour.vertices for contour in panel.contours]
    heights = np.split(height_at(np.vstack(vertices)[:, ::-1]), np.cumsum([len(each) for each in vertices])[:-1])
    return [(contour.levels, each[np.isfinite(each)]) for contour, each in zip(panel.contours, heights, strict=True)]
