"""A line is judged as it is drawn: on a log axis, the straight stretch between two vertices is a curve in the data."""

import numpy as np
import pytest
from matplotlib.figure import Figure

from curvework.answers.capture import capture
from curvework.answers.plain import PlotAnswer
from curvework.answers.plot_target import PlotTarget

X = np.linspace(1, 50, 200)
# The one shape that each pair of scales draws straight.
STRAIGHT = {
    ("linear", "linear"): lambda x: 2 + 3 * x,
    ("log", "linear"): lambda x: 2 + 3 * np.log(x),
    ("linear", "log"): lambda x: 2 * np.exp(x / 10),
    ("log", "log"): lambda x: 2 * x**0.5,
}


def drawn(shape, x, scales):
    ax = Figure().subplots()
    ax.plot(x, shape(np.asarray(x)))
    ax.set(xscale=scales[0], yscale=scales[1])
    return PlotAnswer.model_validate_json(capture(ax).model_dump_json())


def accepted(answer, shape):
    return PlotTarget(curves=[np.column_stack([X, shape(X)])]).shortfall(answer) is None


@pytest.mark.parametrize("scales", STRAIGHT, ids="-".join)
def test_a_few_vertices_make_only_the_shape_that_is_straight_on_those_axes(scales):
    for straight_on, shape in STRAIGHT.items():
        assert accepted(drawn(shape, [1, 50], scales), shape) == (straight_on == scales)
        assert accepted(drawn(shape, [20, 1, 50, 7], scales), shape) == (straight_on == scales)
        assert accepted(drawn(shape, np.geomspace(1, 50, 40), scales), shape)


@pytest.mark.filterwarnings("error")
def test_a_vertex_at_zero_is_off_a_log_axis():
    line = STRAIGHT["linear", "linear"]
    assert not accepted(drawn(line, [0, 50], ("log", "linear")), line)
    assert accepted(drawn(line, np.linspace(0, 50, 100), ("log", "linear")), line)


def test_a_stored_plot_without_scales_is_linear():
    panel = {"x_label": "", "y_label": "", "points": [], "lines": [[[1, 5], [50, 152]]], "contours": []}
    assert accepted(PlotAnswer.model_validate({"panels": [panel]}), STRAIGHT["linear", "linear"])
