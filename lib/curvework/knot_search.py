"""The arithmetic of searching for the knots of a joined line. Every function takes rows sorted by x."""

from itertools import combinations
from math import comb

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import linalg


def joined_design(x: NDArray, knots: ArrayLike, movable: ArrayLike = ()) -> NDArray:
    """The columns 1, x and a hinge at each knot; then, for each `movable` knot, its hinge's derivative in the knot."""
    hinges = [np.maximum(x - knot, 0.0) for knot in np.ravel(knots)]
    steps = [-1.0 * (x > knot) for knot in np.ravel(movable)]
    return np.array([np.ones_like(x), x - x[len(x) // 2], *hinges, *steps]).T


def least_squares(design: NDArray, y: NDArray) -> tuple[NDArray, float]:
    """The coefficients and the residual sum of squares."""
    lengths = np.linalg.norm(design, axis=0)  # so that the units of x do not decide the rank
    coefficients = np.linalg.lstsq(design / lengths, y)[0] / lengths
    return coefficients, float(np.sum((y - design @ coefficients) ** 2))


class Profile:
    """The residual sum of squares as a function of one knot, with any `others` held still.

    While the knot k stays in one gap between neighbouring values of x, the rows on each side of it do not change.
    Adding its hinge h to the model then lowers the RSS by (r·h)² / |h̃|², where r is the residual and h̃ is the part of
    h that the model lacks. That is (a − bk)² / (c − 2dk + ek²), whose peak has a closed form. Running sums give
    a to e for all gaps in one pass over the rows.
    """

    def __init__(self, x: NDArray, y: NDArray, others: ArrayLike = ()) -> None:
        basis = linalg.qr(joined_design(x, others), mode="economic", check_finite=False)[0].T
        residual = y - y.mean()
        residual -= (basis @ residual) @ basis
        self.rss_without = float(residual @ residual)

        rows_left = (x[1:] != x[:-1]).nonzero()[0] + 1
        self.values = np.append(x[0], x[rows_left])
        # A hinge may open either way. Summing from the nearer end of the data keeps the most digits.
        from_left = self.values[:-1] < (x[0] + x[-1]) / 2
        self.origin = np.where(from_left, x[0], x[-1])
        left = _running_sums(x - x[0], residual, basis, rows_left[from_left])
        right = _running_sums(x[::-1] - x[-1], residual[::-1], basis[:, ::-1], len(x) - rows_left[~from_left])
        self.sums = np.hstack([left, right])
        self.allowed = _allowed(self.values, others)

    def rss(self, knots: NDArray) -> NDArray:
        """The RSS with the knot at each of these places."""
        return self._rss(knots, np.searchsorted(self.values, knots, side="right") - 1)

    def candidates(self) -> tuple[NDArray, NDArray]:
        """Every place where the RSS can have a minimum, in rising order, and the RSS there."""
        a, b, c, d, e = self.sums
        with np.errstate(divide="ignore", invalid="ignore"):
            peak = self.origin + (a * d - b * c) / (a * e - b * d)
        start, end = self.values[:-1], self.values[1:]
        in_gap = self.allowed[:-1] & self.allowed[1:] & (start < peak) & (peak < end)
        wanted = np.flatnonzero(np.column_stack([self.allowed[:-1], in_gap]))
        knots = np.column_stack([start, peak]).take(wanted)
        return knots, self._rss(knots, wanted // 2)

    def _rss(self, knots: NDArray, gaps: NDArray) -> NDArray:
        a, b, c, d, e = self.sums.take(gaps, axis=1)
        k = knots - self.origin[gaps]
        lacking = c - 2 * d * k + e * k**2
        gain = np.divide((a - b * k) ** 2, lacking, out=np.zeros_like(k), where=lacking > 0)
        return np.maximum(self.rss_without - gain, 0.0)


def _running_sums(x: NDArray, residual: NDArray, basis: NDArray, counts: NDArray) -> NDArray:
    """Profile's a to e, for hinges that are not zero on the first `counts` rows."""
    rows = slice(counts.max(initial=0))
    x, residual, basis = x[rows], residual[rows], basis[:, rows]
    terms = np.vstack([residual * x, residual, x * x, x, basis * x, basis])
    totals = terms.cumsum(axis=1, out=terms).take(counts - 1, axis=1)
    (a, b, squares, sums), (held_x, held_one) = totals[:4], totals[4:].reshape(2, len(basis), len(counts))
    c = squares - np.einsum("ij,ij->j", held_x, held_x)
    d = sums - np.einsum("ij,ij->j", held_x, held_one)
    e = counts - np.einsum("ij,ij->j", held_one, held_one)
    return np.array([a, b, c, d, e])


def _allowed(values: NDArray, others: ArrayLike) -> NDArray:
    """Whether a knot on each value leaves every piece two values of x, the least that fixes a slope."""
    allowed = np.ones(len(values), dtype=bool)
    for edge in (values[0], values[-1], *np.ravel(others)):
        allowed[values.searchsorted(edge, side="right") - 1 : values.searchsorted(edge) + 1] = False
    return allowed


def search(x: NDArray, y: NDArray, count: int, starts: int) -> tuple[NDArray, float]:
    """The best `count` knots that descents from the most promising of many starts reach, and their RSS."""
    # Starts are compared on a sample of the rows, in which every stretch of x has its share.
    sample = np.arange(0, len(x), len(x) // 2000 + 1)
    if len(np.unique(x[sample])) < min(len(np.unique(x)), 50):
        sample = np.arange(len(x))
    few_x, few_y = x[sample], y[sample]
    tried = []
    for others in _scattered(np.unique(few_x)[1:-1], count - 1, starts):
        places, sums = Profile(few_x, few_y, others).candidates()
        tried.append((sums.min(), *np.sort([*others, places[sums.argmin()]])))
    promising = np.unique(tried, axis=0)[: starts // 20 + 1, 1:]
    ends = sorted((_descend(few_x, few_y, start) for start in promising), key=lambda end: end[1])
    if len(sample) == len(x):
        return ends[0]
    # Descents that end with the same RSS have met, and need to go on only once.
    leaders = {f"{rss:.9e}": knots for knots, rss in ends[:3]}
    return min((_descend(x, y, knots) for knots in leaders.values()), key=lambda end: end[1])


def _scattered(values: NDArray, size: int, draws: int) -> list[tuple[float, ...]]:
    """Every choice of `size` values or, if those are too many, `draws` of them. The first is spread evenly."""
    if comb(len(values), size) <= draws:
        return list(combinations(values, size))
    random = np.random.default_rng(0)  # the same data always give the same answer
    even = tuple(values[len(values) * np.arange(1, size + 1) // (size + 2)])
    return [even, *(tuple(random.choice(values, size, replace=False)) for _ in range(draws - 1))]


def _descend(x: NDArray, y: NDArray, start: NDArray) -> tuple[NDArray, float]:
    """Improve the knots until none has a better place anywhere, given the rest. Returns them and their RSS."""
    values = np.unique(x)
    knots, rss = start.copy(), np.inf
    while True:
        before = rss
        for index in range(len(knots)):
            places, sums = Profile(x, y, np.delete(knots, index)).candidates()
            knots[index] = places[sums.argmin()]
        rss = least_squares(joined_design(x, knots), y)[1]
        moved = _move_together(x, y, knots, free=~np.isin(knots, values))
        if _pieces_have_slopes(values, moved) and (lower := least_squares(joined_design(x, moved), y)[1]) < rss:
            knots, rss = moved, lower
        if rss >= before * (1 - 1e-10):
            return np.sort(knots), rss


def _move_together(x: NDArray, y: NDArray, knots: NDArray, free: NDArray) -> NDArray:
    """One Gauss–Newton step for the `free` knots, because moving one at a time zigzags."""
    coefficients = least_squares(joined_design(x, knots, knots[free]), y)[0]
    bends, shifts = np.split(coefficients[2:], [len(knots)])
    moved = knots.copy()
    moved[free] += np.divide(shifts, bends[free], out=np.zeros_like(shifts), where=bends[free] != 0)
    return moved


def _pieces_have_slopes(values: NDArray, knots: NDArray) -> bool:
    edges = np.concatenate([values[:1], np.sort(knots), values[-1:]])
    return bool(np.all(np.searchsorted(values, edges[1:], side="right") - np.searchsorted(values, edges[:-1]) >= 2))
