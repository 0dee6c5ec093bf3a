"""Search for several knots of a joined line: compare many starts, and improve the best of them."""

from itertools import combinations
from math import comb

import numpy as np
from numpy.typing import NDArray

from .knot_profile import Profile, joined_rss


def search(x: NDArray, y: NDArray, count: int, starts: int) -> tuple[float, list[float]]:
    """The lowest RSS that descents reach with `count` knots, and those knots. The rows are sorted by x."""
    tried = {}
    for others in _scattered(np.unique(x)[1:-1], count - 1, starts):
        rss, last = Profile(x, y, others).best()
        tried[tuple(sorted([*others, last]))] = rss
    promising = sorted(tried, key=tried.__getitem__)[: starts // 20 + 1]
    return min(_descend(x, y, np.array(start)) for start in promising)


def _scattered(values: NDArray, size: int, draws: int) -> NDArray:
    """A row for every choice of `size` values or, if those are too many, `draws` rows. The first is spread evenly."""
    if comb(len(values), size) <= draws:
        return np.array(list(combinations(values, size)))
    random = np.random.default_rng(0)  # the same data always give the same answer
    even = len(values) * np.arange(1, size + 1) // (size + 2)
    return values[np.array([even, *(random.choice(len(values), size, replace=False) for _ in range(draws - 1))])]


def _descend(x: NDArray, y: NDArray, knots: NDArray) -> tuple[float, list[float]]:
    """Improve the knots until none has a better place anywhere, given the rest. Returns their RSS and them."""
    rss = np.inf
    while True:
        before = rss
        for index in range(len(knots)):
            _, knots[index] = Profile(x, y, np.delete(knots, index)).best()
        rss, moved = joined_rss(x, y, knots), _moved_together(x, y, knots)
        if _pieces_have_slopes(np.unique(x), moved) and (lower := joined_rss(x, y, moved)) < rss:
            knots, rss = moved, lower
        if rss >= before * (1 - 1e-10):
            return rss, sorted(knots.tolist())


def _moved_together(x: NDArray, y: NDArray, knots: NDArray) -> NDArray:
    """One Gauss–Newton step for the knots that lie between values of x, since moving one at a time zigzags.

    Moving a knot by s changes b·hinge by −b·s times the step at that knot, so a fit with the steps added gives s.
    """
    free = ~np.isin(knots, x)
    hinges, steps = np.maximum(x[:, None] - knots, 0), x[:, None] > knots[free]
    columns = np.column_stack([hinges, steps, x - x.mean(), np.ones(len(x))])
    lengths = np.linalg.norm(columns, axis=0)
    coefficients = np.linalg.lstsq(columns / lengths, y - y.mean())[0] / lengths
    bends, jumps = coefficients[: len(knots)][free], coefficients[len(knots) : -2]
    moved = knots.copy()
    moved[free] -= np.divide(jumps, bends, out=np.zeros_like(jumps), where=bends != 0)
    return moved


def _pieces_have_slopes(values: NDArray, knots: NDArray) -> bool:
    edges = np.concatenate([values[:1], np.sort(knots), values[-1:]])
    return bool((values.searchsorted(edges[1:], side="right") - values.searchsorted(edges[:-1]) >= 2).all())
