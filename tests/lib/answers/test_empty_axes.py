from matplotlib.figure import Figure

from curvework.answers.kinds.plot import Drawing, Plot
from judging import diagnosis


def test_a_plot_on_other_axes_than_those_named():
    named, other = Figure().subplots(1, 2)
    other.scatter([1, 2], [3, 4])
    other.set(xlabel="x", ylabel="y")
    expected = Plot(Drawing(points=([1, 2], [3, 4])))
    found = diagnosis(named, expected)
    assert found.outcome == "wrong-form" and "gca" not in found.message
    assert found.message.startswith("The axes in `x` have no points") and "other axes" in found.message
    assert diagnosis(other, expected).outcome == "right"
