"""Draw an ordinary axis's ticks as one row. matplotlib builds five artists for each, and lays them out three times."""

import contextlib
import copy
from collections.abc import Iterator
from typing import Any
from unittest.mock import patch

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, Tick
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import NullLocator, ScalarFormatter
from matplotlib.transforms import Bbox

from .lettering import Renderer

ACROSS = {"left": 0, "center": 0.5, "right": 1}  # the share of a number's width that is left of its anchor
ABOVE = {"top": 0, "center_baseline": 0.5, "baseline": 1}  # and of its ascent that is above it


@contextlib.contextmanager
def in_rows(figure: Figure, renderer: Renderer) -> Iterator[None]:
    """The first tick stands in for all, so matplotlib still places the labels and the title around them."""
    axes = [axis for each in figure.axes if type(each) is Axes for axis in (each.xaxis, each.yaxis)]
    with contextlib.ExitStack() as replaced:
        for row in [_TickRow(axis, renderer) for axis in axes if _is_ordinary(axis, renderer)]:
            replaced.enter_context(patch.multiple(row.axis, _update_ticks=row.ticks, _get_ticklabel_bboxes=row.boxes))
            replaced.enter_context(patch.object(row.tick, "draw", row.draw))
        yield


def _is_ordinary(axis: Axis, renderer: Renderer) -> bool:
    """Level numbers on a linear scale, where every tick would be a copy of the first."""
    formatter = axis.get_major_formatter()
    even = axis.get_scale() == "linear" or hasattr(axis.axes, "_colorbar")  # whose bands have a scale of their own
    if len(axis.majorTicks) != 1 or not even or type(axis.get_minor_locator()) is not NullLocator:
        return False
    tick = axis.majorTicks[0]
    plain_numbers = type(formatter) is ScalarFormatter and not (formatter.get_useMathText() or formatter.get_usetex())
    labels = [label for label in (tick.label1, tick.label2) if label.get_visible()]
    return plain_numbers and tick.get_visible() and bool(labels) and all(_is_level(each, renderer) for each in labels)


def _is_level(label: Text, renderer: Renderer) -> bool:
    styled = label.get_rotation() or label.get_path_effects() or label.get_bbox_patch() or label.get_usetex()
    return not styled and label.get_verticalalignment() in ABOVE and bool(renderer.face(label.get_fontproperties()))


class _TickRow:
    def __init__(self, axis: Any, renderer: Renderer) -> None:
        self.axis, self.tick, self._renderer = axis, axis.majorTicks[0], renderer
        self._along = "xy".index(axis.axis_name)
        self._made_for: object = None

    def ticks(self) -> list[Tick]:
        view = self.axis.get_view_interval()
        if (shape := (*view, *self.axis.axes.bbox.bounds)) != self._made_for:  # a layout engine may move the axes
            self._made_for = shape
            places = np.asarray(self.axis.get_majorticklocs(), float)
            texts = self.axis.get_major_formatter().format_ticks(places)
            slack = 1e-10 * np.ptp(view)
            inside = (places >= view.min() - slack) & (places <= view.max() + slack)
            self._places, texts = places[inside], [text for text, shown in zip(texts, inside, strict=True) if shown]
            self._sides = [self._lay_out(label, texts) for label in (self.tick.label1, self.tick.label2)]
        return [self.tick] if len(self._places) else []

    def _points(self, first: Any) -> Any:
        points = np.tile(np.asarray(first, float), (len(self._places), 1))
        points[:, self._along] = self._places
        return points

    def _lay_out(self, label: Text, texts: list[str]) -> list[tuple[str, float, float, float]]:
        """Each number, with the start of its baseline and its width."""
        if not label.get_visible():
            return []
        font, laid = label.get_fontproperties(), []
        drop = (1 - ABOVE[label.get_verticalalignment()]) * self._heights(label)[0]
        anchors = label.get_transform().transform(self._points(label.get_position()))
        for text, (x, y) in zip(texts, anchors, strict=True):
            width = self._renderer.get_text_width_height_descent(text, font, False)[0]
            laid.append((text, x - width * ACROSS[label.get_horizontalalignment()], y - drop, width))
        return laid

    def _heights(self, label: Text) -> tuple[float, float]:
        face = self._renderer.face(label.get_fontproperties())
        assert face
        return face.heights[:2]

    def boxes(self, *_: object, **__: object) -> tuple[list[Bbox], ...]:
        sides = zip((self.tick.label1, self.tick.label2), self._sides, strict=True)
        return tuple([self._around(label, laid)] if laid and label.get_in_layout() else [] for label, laid in sides)

    def _around(self, label: Text, laid: list[tuple[str, float, float, float]]) -> Bbox:
        ascent, descent = self._heights(label)
        _, lefts, baselines, widths = zip(*laid, strict=True)
        return Bbox([[min(lefts), min(baselines) - descent], [max(np.add(lefts, widths)), max(baselines) + ascent]])

    def draw(self, renderer: Any) -> None:
        tick = self.tick
        for place in self._places if tick.gridline.get_visible() else ():
            ends = np.array(tick.gridline.get_xydata())
            ends[:, self._along] = place
            _draw_at(ends, tick.gridline, renderer)
        for marks in (tick.tick1line, tick.tick2line):
            if marks.get_visible():
                _draw_at(self._points([marks.get_xdata()[0], marks.get_ydata()[0]]), marks, renderer)
        for label, laid in zip((tick.label1, tick.label2), self._sides, strict=True):
            pen = renderer.new_gc()
            pen.set_foreground(label.get_color())
            pen.set_alpha(label.get_alpha())
            for text, x, y, _ in laid:
                renderer.draw_text(pen, x, renderer.height - y, text, label.get_fontproperties(), 0)


def _draw_at(points: Any, line: Line2D, renderer: Renderer) -> None:
    moved = copy.copy(line)
    moved.set_data(*points.T)
    moved.draw(renderer)
