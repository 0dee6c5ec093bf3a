import io

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from curvework_grader.run.figures import render

STYLES = {
    "plain": lambda ax: None,
    "grid": lambda ax: (ax.grid(True), ax.minorticks_on()),
    "log": lambda ax: ax.set_yscale("log"),
    "rotated": lambda ax: ax.tick_params(axis="x", rotation=5, colors="red", top=True),
    "named": lambda ax: ax.set_xticks([1, 2], ["one", "two"]),
    "twin": lambda ax: ax.twinx().plot([5, 6]),
    "many": lambda ax: ax.locator_params(axis="y", nbins=30),
    "colorbar": lambda ax: ax.figure.colorbar(ax.scatter([1, 2], [3, 4], c=[0, 1])),
}


def drawn(style):
    figure = Figure()
    ax = figure.subplots()
    ax.plot([1, 2, 3], [2, 30, 7])
    ax.set(xlabel="x", ylabel="y", title="Title")
    style(ax)
    return figure


@pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)
def test_the_picture_is_matplotlibs_own_to_the_pixel(style):
    canvas = FigureCanvasAgg(drawn(style))
    canvas.draw()
    figure = drawn(style)
    assert np.array_equal(Image.open(io.BytesIO(render(figure))), np.asarray(canvas.buffer_rgba())[..., :3])
    labels = [[label.get_text() for label in each.axes[0].get_yticklabels()] for each in (figure, canvas.figure)]
    assert labels[0] == labels[1]


def test_a_legend_outside_the_figure_is_not_cut_off():
    figure = drawn(lambda ax: ax.legend(["a long name for a line"], loc="upper left", bbox_to_anchor=(1.2, 1)))
    assert Image.open(io.BytesIO(render(figure))).width > 640
