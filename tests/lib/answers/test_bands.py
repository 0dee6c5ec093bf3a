"""seaborn's bands come from resampling, and count where a question asks for a band."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
import seaborn as sns

import curvework as cw
from curvework.answers.capture import capture
from curvework_grader.keys import Drawing, Plot, ols, powers


def sample(seed):
    workers = cw.load("wages").sample(400, random_state=seed)
    x, y = workers["educ"].to_numpy(float), np.log(workers["wage"].to_numpy() + 1)
    fit, grid = ols(y, powers(x, 2)), np.linspace(x.min(), x.max(), 200)
    heights = [fit.estimate([1, at, at**2]) for at in grid]
    mean, edges = np.array([each.value for each in heights]), np.array([each.interval() for each in heights]).T
    target = Plot(None).target(Drawing((x, y), [(grid, mean), (grid, edges[0]), (grid, edges[1])]))
    return x, y, grid, mean, edges, target


@pytest.fixture
def ax():
    figure, axes = plt.subplots()
    yield axes
    plt.close(figure)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("level", "right"), [(95, True), (80, False), (68, False), (99.9, False), (None, False)])
def test_a_bootstrap_band_of_the_level_asked_for(ax, seed, level, right):
    x, y, *_, target = sample(seed)
    sns.regplot(x=x, y=y, order=2, ci=level, seed=seed, ax=ax)
    assert target.matches(capture(ax), None) == right


@pytest.mark.parametrize(("scale", "right"), [(1, True), (0.9, False), (1.1, False)])
def test_a_band_from_a_formula_must_still_be_exact(ax, scale, right):
    x, y, grid, mean, edges, target = sample(0)
    ax.plot(x, y, "o", grid, mean)
    ax.fill_between(grid, *(mean + scale * (edges - mean)))
    assert target.matches(capture(ax), None) == right


def test_the_band_of_another_curve_does_not_count(ax):
    x, y, grid, mean, _, target = sample(0)
    sns.regplot(x=x, y=y, seed=0, ax=ax)
    ax.plot(grid, mean)
    assert not target.matches(capture(ax), None)
