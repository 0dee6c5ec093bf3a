"""Recognise a confidence band that was made by resampling, as seaborn's is. It is never quite the formula's."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from .numerics import Array, ols, orthogonal

LOPSIDED = 0.005  # of its half width: a band from a formula has the curve exactly in its middle
OFF_CENTRE = 0.5
# Its typical width, over the width expected. A 90% band has 0.84 of a 95% band's width, and a 99% band 1.31.
WIDTHS = (0.88, 1.2)
ROUGH_WIDTHS = (0.75, 1.3)  # where there are no points to say how wide resampling would make it
LOCAL_WIDTHS = (0.6, 1.6)
HIGHEST_DEGREE = 5


@dataclass(frozen=True, eq=False)
class Band:
    x: Array
    middle: Array
    margin: Array
    edges: tuple[int, int]  # their places among the curves

    def resampled_margin(self, points: Array) -> Array | None:
        """Resampling the rows gives robust standard errors. They can be had if the curve is the points' polynomial."""
        x, y = points.T
        for degree in range(1, min(HIGHEST_DEGREE, len(np.unique(x)) - 1, len(x) - 2) + 1):
            rows = np.column_stack([np.ones(len(x) + len(self.x)), orthogonal(np.append(x, self.x), degree)])
            fit, grid = ols(y, rows[: len(x)], intercept=False), rows[len(x) :]
            if np.allclose(grid @ fit.coefficients, self.middle, rtol=0, atol=1e-6 * y.std()):
                robust, plain = (((grid @ each.covariance) * grid).sum(axis=1) for each in (fit.robust("HC1"), fit))
                return self.margin * np.sqrt(robust / plain)
        return None

    def is_resampled_in(self, lines: list[Array], points: Array | None, least_coverage: float) -> bool:
        for x, low, high in _edge_pairs(lines):
            inside = (x >= self.x[0]) & (x <= self.x[-1])
            if inside.sum() < 3 or np.ptp(x[inside]) < least_coverage * np.ptp(self.x):
                continue
            x, half = x[inside], (high - low)[inside] / 2
            off_centre = np.abs((high + low)[inside] / 2 - np.interp(x, self.x, self.middle)) / half
            if not LOPSIDED < np.median(off_centre) < OFF_CENTRE:
                continue
            resampled = None if points is None else self.resampled_margin(points)
            margin, (least, most) = (self.margin, ROUGH_WIDTHS) if resampled is None else (resampled, WIDTHS)
            narrow, typical, wide = np.quantile(half / np.interp(x, self.x, margin), [0.05, 0.5, 0.95])
            if least <= typical <= most and LOCAL_WIDTHS[0] <= narrow and wide <= LOCAL_WIDTHS[1]:
                return True
        return False


def bands_among(curves: list[Array]) -> Iterator[Band]:
    """A band is two curves with a third midway between them."""
    for (first, a), (second, b) in combinations(enumerate(curves), 2):
        for middle in (curve for curve in curves if a.shape == b.shape == curve.shape):
            margin = np.abs(a - b)[:, 1] / 2
            if (
                middle is not a
                and middle is not b
                and margin.all()
                and np.allclose((a + b) / 2, middle, rtol=1e-9, atol=1e-6 * margin.min())
            ):
                yield Band(middle[:, 0], middle[:, 1], margin, (first, second))


def _edge_pairs(lines: list[Array]) -> Iterator[tuple[Array, Array, Array]]:
    """The edges are drawn together, with at most the curve itself between them."""
    for a, b in (*pairwise(lines), *zip(lines, lines[2:], strict=False)):
        if np.array_equal(a[:, 0], b[:, 0]) and np.ptp(np.sign(np.diff(a[:, 0]))) < 2:
            yield a[:, 0], np.minimum(a[:, 1], b[:, 1]), np.maximum(a[:, 1], b[:, 1])
