"""A matplotlib backend that shows figures as Jupyter's inline one does, but draws each only once."""

from typing import Any

import matplotlib
from IPython import get_ipython
from IPython.display import display
from matplotlib._pylab_helpers import Gcf  # private in name only: it is documented, and every backend uses it
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from .picture import as_png

BACKEND = f"module://{__name__}"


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
    if matplotlib.get_backend() == BACKEND and shell.inline and shell.config.InlineBackend.get("close_figures", True):
        Gcf.destroy_all()
    for figure in figures:
        if figure.axes and not getattr(figure, "_curvework_shown", False):
            display(figure)


def render(figure: Figure) -> bytes:
    figure._curvework_shown = True  # type: ignore[attr-defined]
    return as_png(figure)
