"""The residual sum of squares of a joined line, as a function of one of its knots.

Adding a knot's hinge h to a model lowers the RSS by (r·h)² / |h̃|², where r is the residual and h̃ is the part of h that
the model lacks. While the knot stays in one gap between neighbouring values of x, the rows on each side of it do not
change. So at a distance t into the gap that gain is (a − bt)² / (c − 2dt + et²), whose peak has a closed form.
Running sums give a to e for all gaps in one pass over the rows.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def joined_columns(x: NDArray, knots: ArrayLike) -> NDArray:
    """The design of a joined line. Each hinge opens towards the nearer end of x, where it is least like the line."""
    middle = (x.min() + x.max()) / 2
    hinges = [np.maximum(knot - x if knot < middle else x - knot, 0) for knot in np.ravel(knots)]
    return np.column_stack([np.ones(len(x)), x - middle, *hinges])


def residual(columns: NDArray, y: NDArray) -> NDArray:
    """What is left of y after least squares on columns that include a constant."""
    q, centred = np.linalg.qr(columns).Q, y - y.mean()
    return centred - q @ (q.T @ centred)


def joined_rss(x: NDArray, y: NDArray, knots: ArrayLike) -> float:
    return float(np.sum(residual(joined_columns(x, knots), y) ** 2))


class Profile:
    """The RSS wherever one more knot is put, while the `others` are held still. The rows are sorted by x."""

    def __init__(self, x: NDArray, y: NDArray, others: ArrayLike = ()) -> None:
        columns = joined_columns(x, others)
        q, r = np.linalg.qr(columns).Q, residual(columns, y)
        self.rss_without = r @ r
        self.values, first_rows = np.unique(x, return_index=True)

        # A hinge may open either way, and summing from the nearer end of the data keeps the most digits.
        middle = (x[0] + x[-1]) / 2
        from_left = self.values[:-1] < middle
        u = x - np.where(x < middle, x[0], x[-1])  # each row's place, measured from its own end
        start = self.values[:-1] - np.where(from_left, x[0], x[-1])  # each gap's start, likewise

        def total(terms: NDArray) -> NDArray:
            """For each gap, the sum over the rows on the side where its hinge is not zero."""
            left, right = terms.cumsum(axis=-1), terms[..., ::-1].cumsum(axis=-1)[..., ::-1]
            return np.where(from_left, left[..., first_rows[1:] - 1], right[..., first_rows[1:]])

        # On that side the hinge is u − start − t. What it shares with the model's columns, q, is taken away.
        count, q_sums = total(np.ones(len(x))), total(q.T)
        q_hinge = total(q.T * u) - start * q_sums
        self.a, self.b = total(r * u) - start * total(r), total(r)
        self.c = total(u**2) - 2 * start * total(u) + start**2 * count - (q_hinge**2).sum(axis=0)
        self.d = total(u) - start * count - (q_hinge * q_sums).sum(axis=0)
        self.e = count - (q_sums**2).sum(axis=0)

        # A knot must leave every piece two values of x, the least that fixes a slope.
        self.allowed = np.ones(len(self.values), dtype=bool)
        self.allowed[[0, -1]] = False
        self.allowed[self.values.searchsorted(others, side="right") - 1] = False
        self.allowed[self.values.searchsorted(others, side="left")] = False

    def rss(self, knots: ArrayLike) -> NDArray:
        """The RSS with the knot at each of these places."""
        knots = np.atleast_1d(knots)
        gap = self.values.searchsorted(knots, side="right") - 1
        t = knots - self.values[gap]
        explained = (self.a[gap] - self.b[gap] * t) ** 2
        lacking = self.c[gap] - 2 * self.d[gap] * t + self.e[gap] * t**2
        gain = np.divide(explained, lacking, out=np.zeros_like(t), where=lacking > 0)
        return np.maximum(self.rss_without - gain, 0.0)

    def candidates(self) -> NDArray:
        """Every place where the RSS can have a minimum, in rising order: values of x, and peaks of the gain."""
        with np.errstate(divide="ignore", invalid="ignore"):
            t = (self.a * self.d - self.b * self.c) / (self.a * self.e - self.b * self.d)
        inside = (t > 0) & (t < np.diff(self.values)) & self.allowed[:-1] & self.allowed[1:]
        return np.union1d(self.values[self.allowed], (self.values[:-1] + t)[inside])

    def best(self) -> tuple[float, float]:
        """The lowest RSS, and the knot that gives it."""
        places = self.candidates()
        sums = self.rss(places)
        return float(sums.min()), float(places[sums.argmin()])
