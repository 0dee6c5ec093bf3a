"""A contour plot is judged by the surface that it shows, however it was drawn."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import curvework as cw
from curvework.answers.capture import capture
from curvework.answers.plain import PlotAnswer
from curvework.answers.plot_target import PlotTarget, Surface


def second_order(product, shift=0.0):
    def height(x, y):
        u, v = (x - 58) / 25, (y - 69) / 40
        return 75 + shift - 12 * u**2 - 6 * v**2 + product * u * v

    return height


def mesh(size=50, x=(40, 90), y=(20, 100)):
    return np.meshgrid(np.linspace(*x, size), np.linspace(*y, size))


def accepted(ax, surface):
    x, y = mesh(41)
    target = PlotTarget(curves=[], surface=Surface(x=x[0], y=y[:, 0], heights=surface(x, y)))
    answer = capture(ax)
    assert isinstance(answer, PlotAnswer), answer
    return target.shortfall(answer) is None


def draw(surface, method="contour", grid=None, ax=None, **options):
    ax = ax or Figure().subplots()
    x, y = grid or mesh()
    getattr(ax, method)(x, y, surface(x, y), **options)
    return ax


@pytest.fixture(params=[-9, -26], ids=["hill", "saddle"])
def product(request):
    return request.param


@pytest.fixture(params=["contour", "contourf"])
def method(request):
    return request.param


@pytest.mark.parametrize("levels", [None, 3, 25, 300, [60, 65, 70], [71, 72, 73, 74]], ids=str)
def test_any_levels(product, method, levels):
    surface = second_order(product)
    assert accepted(draw(surface, method, levels=levels), surface)


@pytest.mark.parametrize(
    "grid",
    [mesh(12), mesh(37), mesh(400), mesh(x=(30, 100), y=(0, 120)), mesh(x=(45.3, 85.1), y=(25.7, 95.9))],
    ids=["coarse", "odd", "fine", "wider", "narrower"],
)
def test_any_grid(product, method, grid):
    surface = second_order(product)
    assert accepted(draw(surface, method, grid), surface)


def test_hundreds_of_levels_on_a_fine_grid():
    surface = second_order(-9)
    ax = draw(surface, "contourf", mesh(200), levels=400)
    assert accepted(draw(surface, "contour", mesh(200), ax, levels=200), surface)


@pytest.mark.parametrize("extend", ["min", "max", "both"])
def test_open_ended_bands(product, extend):
    surface = second_order(product)
    assert accepted(draw(surface, "contourf", levels=[60, 65, 70], extend=extend), surface)


def test_a_map_cut_to_where_the_data_are(product, method):
    surface = second_order(product)

    def disc(x, y):
        return np.where(np.hypot((x - 65) / 25, (y - 60) / 40) < 1, surface(x, y), np.nan)

    assert accepted(draw(disc, method), surface)


def test_triangles_labels_and_a_colour_bar(product, method):
    surface = second_order(product)
    x, y = np.random.default_rng(0).uniform([40, 20], [90, 100], (2000, 2)).T
    ax = Figure().subplots()
    drawn = getattr(ax, f"tri{method}")(x, y, surface(x, y))
    ax.figure.colorbar(drawn)
    ax.clabel(ax.tricontour(x, y, surface(x, y)))
    assert accepted(ax.figure, surface)


def test_the_library_plot(product):
    surface = second_order(product)
    x, y = (axis.ravel() for axis in mesh(5))
    data = pd.DataFrame({"x": x, "y": y, "z": surface(x, y)})
    for formula, right in (("z ~ x * y + I(x**2) + I(y**2)", True), ("z ~ poly(x, 2) + poly(y, 2)", False)):
        assert accepted(cw.plot_contour(cw.fit(formula, data), "x", "y", Figure().subplots()), surface) is right


@pytest.mark.parametrize("first", [True, False])
def test_other_contours_on_the_same_axes_are_ignored(product, method, first):
    surface = second_order(product)
    ax = Figure().subplots()
    for each, levels in [(surface, 8), (second_order(0), 30)][:: 1 if first else -1]:
        draw(each, method, ax=ax, levels=levels)
    assert accepted(ax, surface)


@pytest.mark.parametrize("levels", [2, None, 60], ids=str)
def test_wrong_surfaces(product, method, levels):
    surface = second_order(product)
    wrong = {
        "additive": second_order(0),
        "product's sign": second_order(-product),
        "product too small": second_order(0.7 * product),
        "a band too high": second_order(product, shift=5),
        "two bands too low": second_order(product, shift=-10),
        "upside down": lambda x, y: 120 - surface(x, y),
        "transposed": lambda x, y: surface(x, y).T,
        "logged": lambda x, y: np.log(surface(x, y)),
        "plane": lambda x, y: 80 - 0.2 * x,
    }
    assert [name for name, each in wrong.items() if accepted(draw(each, method, levels=levels), surface)] == []


def test_wrong_axes(product, method):
    surface = second_order(product)
    x, y = mesh()
    for axes in [(y, x), ((x - 65) / 25, (y - 60) / 40), ()]:  # swapped, coded, and grid positions
        ax = Figure().subplots()
        getattr(ax, method)(*axes, surface(x, y))
        assert not accepted(ax, surface)


def test_one_line_or_one_band_is_not_a_map():
    surface = second_order(-9)
    assert not accepted(draw(surface, levels=[70]), surface)
    assert not accepted(draw(surface, "contourf", levels=[0, 100]), surface)
    assert not accepted(
        draw(surface, "contourf", ax=draw(surface, "contourf", levels=[0, 100]), levels=[0, 99]), surface
    )
