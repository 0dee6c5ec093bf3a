"""A matplotlib backend that shows figures as Jupyter's inline one does, but draws each only once."""

import contextlib
import io
from collections.abc import Iterator
from typing import Any

import matplotlib
from IPython import get_ipython
from IPython.display import display
from matplotlib._pylab_helpers import Gcf
from matplotlib.axes import Axes
from matplotlib.axis import Tick
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

BACKEND = f"module://{__name__}"
MOST_PIXELS_ACROSS = 1600
SPARE_TICKS = 12


class FigureManager(FigureManagerBase):
    def show(self) -> None:
        """Every open figure is shown when its cell ends."""

    @classmethod
    def pyplot_show(cls, *, block: bool | None = None) -> None:
        show_open_figures()


class FigureCanvas(FigureCanvasAgg):
    manager_class: Any = FigureManager


def show_open_figures() -> None:
    figures = [manager.canvas.figure for manager in Gcf.get_all_fig_managers()]
    shell: Any = get_ipython()
    if matplotlib.get_backend() == BACKEND and shell.config.InlineBackend.get("close_figures", True):
        Gcf.destroy_all()
    for figure in figures:
        if figure.axes and not getattr(figure, "_curvework_shown", False):
            display(figure)


def render(figure: Figure) -> bytes:
    """A PNG. savefig's tight box would draw twice, so it is kept for figures that need it."""
    figure._curvework_shown = True  # type: ignore[attr-defined]
    picture = io.BytesIO()
    dpi = min(figure.dpi, MOST_PIXELS_ACROSS / max(figure.get_size_inches()))
    if dpi == figure.dpi:
        canvas = figure.canvas if isinstance(figure.canvas, FigureCanvasAgg) else FigureCanvasAgg(figure)
        with _cheap_ticks(figure):
            canvas.draw()
        image = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("RGB")
        if not _may_overflow(figure, image):
            image.save(picture, "png", compress_level=1)
            return picture.getvalue()
    figure.savefig(picture, format="png", dpi=dpi, bbox_inches="tight")
    return picture.getvalue()


@contextlib.contextmanager
def _cheap_ticks(figure: Figure) -> Iterator[None]:
    """Building ticks is a third of drawing. Where each would be a copy of the first, a shallow copy draws the same."""
    axes = [each for each in figure.axes if type(each) is Axes]
    untouched = [axis for each in axes for axis in (each.xaxis, each.yaxis) if len(axis.majorTicks) == 1]
    for axis in untouched:
        axis.majorTicks.extend(_copy_of(axis.majorTicks[0]) for _ in range(SPARE_TICKS))
    try:
        yield
    finally:
        for axis in untouched:
            del axis.majorTicks[1:]  # they share state, so a later cell must not find them


def _copy_of(tick: Tick) -> Tick:
    twin = _shallow(tick)
    for part in ("tick1line", "tick2line", "gridline", "label1", "label2"):
        setattr(twin, part, _shallow(getattr(tick, part)))
    return twin


def _shallow(artist: Any) -> Any:
    twin = object.__new__(type(artist))
    vars(twin).update(vars(artist))
    return twin


def _may_overflow(figure: Figure, image: Image.Image) -> bool:
    """Ink at the edge, or an axis label beyond it, means that something was cut off."""
    width, height = image.size
    edges = [(0, 0, width, 1), (0, height - 1, width, height), (0, 0, 1, height), (width - 1, 0, width, height)]
    if any(len(image.crop(edge).getcolors(2**16) or ()) != 1 for edge in edges):
        return True
    labels = [axis.label for axes in figure.axes for axis in (axes.xaxis, axes.yaxis) if axis.label.get_text()]
    legends = [*figure.legends, *filter(None, (axes.get_legend() for axes in figure.axes))]
    boxes = (artist.get_window_extent() for artist in (*labels, *(legend.get_frame() for legend in legends)))
    return any(box.x1 < 0 or box.y1 < 0 or box.x0 > width or box.y0 > height for box in boxes)
