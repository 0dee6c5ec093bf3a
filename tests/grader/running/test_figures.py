import io
import random

import matplotlib.style
import numpy as np
import pytest
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from PIL import Image
from scipy.ndimage import gaussian_filter

from curvework_grader.running.figures.lettering import Renderer
from curvework_grader.running.figures.picture import as_png

STYLES = {
    "plain": lambda ax: None,
    "grid": lambda ax: ax.grid(True, linestyle=":"),
    "minor": lambda ax: (ax.grid(True), ax.minorticks_on()),
    "log": lambda ax: ax.set_yscale("log"),
    "rotated": lambda ax: ax.tick_params(axis="x", rotation=5),
    "styled": lambda ax: ax.tick_params(colors="red", direction="inout", labelsize=8, top=True, labelright=True),
    "on top": lambda ax: ax.xaxis.tick_top(),
    "named": lambda ax: ax.set_xticks([1, 2], ["one", "two"]),
    "none in view": lambda ax: ax.set_xticks([]),
    "offset": lambda ax: ax.set(ylim=(1e9, 1e9 + 3), xlim=(-4e-7, 1e-7)),
    "reversed": lambda ax: ax.invert_yaxis(),
    "equal": lambda ax: ax.set_aspect(0.1, adjustable="datalim"),
    "moved spine": lambda ax: ax.spines["left"].set_position(("data", 2)),
    "twin": lambda ax: ax.twinx().plot([5, 6]),
    "shared": lambda ax: ax.figure.add_axes((0.6, 0.6, 0.2, 0.2), sharex=ax),
    "many": lambda ax: ax.locator_params(axis="y", nbins=30),
    "colorbar": lambda ax: ax.figure.colorbar(ax.scatter([1, 2], [3, 4], c=[0, 1]), label="z"),
    "bands": lambda ax: ax.figure.colorbar(ax.contourf([[0, 1], [7, 30]], levels=[0, 1, 2, 10, 30], extend="both")),
    "log colorbar": lambda ax: ax.figure.colorbar(ax.scatter([1, 2], [3, 4], c=[1, 900], norm="log")),
    "constrained": lambda ax: ax.figure.set_layout_engine("constrained"),
}


def drawn(style):
    figure = Figure()
    ax = figure.subplots()
    ax.plot([1, 2, 3], [2, 30, 7])
    ax.set(xlabel="x", ylabel="y", title="Title")
    style(ax)
    return figure


def assert_ticks_are_matplotlibs_own(style):
    usual, renderer = drawn(style), Renderer(640, 480, 100)
    usual.canvas.get_renderer = lambda: renderer
    usual.draw(renderer)
    figure = drawn(style)
    assert np.array_equal(Image.open(io.BytesIO(as_png(figure))), renderer.buffer_rgba())
    labels = [[label.get_text() for label in each.axes[0].get_yticklabels()] for each in (figure, usual)]
    assert labels[0] == labels[1]


@pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)
def test_ticks_are_matplotlibs_own_to_the_pixel(style):
    assert_ticks_are_matplotlibs_own(style)


@pytest.mark.parametrize("seed", range(4))
def test_ticks_on_any_range_and_in_another_style(seed):
    chance = random.Random(seed)
    low = chance.uniform(-1, 1) * 10 ** chance.randint(-1, 2)
    high = low + 10 ** chance.uniform(-1, 3)
    with matplotlib.style.context(["default", "ggplot", "dark_background", "bmh"][seed]):
        assert_ticks_are_matplotlibs_own(lambda ax: ax.set_xlim(low, high))


def ink(kind, text, font, angle):
    renderer = kind(420, 420, 100)
    renderer.draw_text(renderer.new_gc(), 40, 380, text, font, angle)
    return np.asarray(renderer.buffer_rgba())[..., 3].astype(float)


@pytest.mark.parametrize("angle", [0, 90, 30, 355])
@pytest.mark.parametrize("font", [FontProperties(size=10), FontProperties("serif:italic:bold:size=13")])
@pytest.mark.parametrize("text", ["−0.25", "Wage (jobs/year²), µg_±5°", "AVATAR Type", "β̂ → ∞"])
def test_lettering_is_matplotlibs_to_within_a_pixel(text, font, angle):
    ours, usual = (ink(kind, text, font, angle) for kind in (Renderer, RendererAgg))
    assert np.corrcoef(*(gaussian_filter(each, 1.2).ravel() for each in (ours, usual)))[0, 1] > 0.97
    sizes = [kind(9, 9, 100).get_text_width_height_descent(text, font, False) for kind in (Renderer, RendererAgg)]
    assert sizes[0] == pytest.approx(sizes[1], abs=2)


def test_a_legend_outside_the_figure_is_not_cut_off():
    figure = drawn(lambda ax: ax.legend(["a long name for a line"], loc="upper left", bbox_to_anchor=(1.2, 1)))
    assert Image.open(io.BytesIO(as_png(figure))).width > 640


@pytest.mark.parametrize(
    "write",
    [
        lambda ax: ax.figure.suptitle("Heading", y=1.05),
        lambda ax: ax.figure.text(0.5, -0.05, "Caption"),
        lambda ax: ax.set_title("Title", y=1.3),
        lambda ax: ax.text(0.5, -0.3, "Note", transform=ax.transAxes),
    ],
    ids=["heading", "caption", "title", "note"],
)
def test_text_just_outside_the_figure_is_kept_as_in_jupyter(write):
    usual = io.BytesIO()
    drawn(write).savefig(usual, format="png", bbox_inches="tight")
    assert Image.open(io.BytesIO(as_png(drawn(write)))).size == Image.open(usual).size


def test_blank_and_distant_text_draws_nothing():
    figures = drawn(lambda ax: None), drawn(lambda ax: (ax.text(2, 9, "  "), ax.text(1e12, 9, "far")))
    assert as_png(figures[0]) == as_png(figures[1])
