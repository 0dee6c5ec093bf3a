"""The residual sum of squares of a joined line, as a function of one of its knots.

While the knot stays in one gap between neighbouring values of x, the rows on each side of it do not change. Adding its
hinge h to a model lowers the RSS by (r·h)² / |h̃|², where r is the residual and h̃ is the part of h that the model lacks.
At a distance t into the gap that is (a − bt)² / (c − 2dt + et²), whose peak has a closed form. Running sums give a to e
for all gaps in one pass over the rows.
"""

import numpy as np
from numpy.typing import NDArray


class Line:
    """The straight line through rows sorted by x, and all that its profiles share."""

    def __init__(self, x: NDArray, y: NDArray) -> None:
        rows_left = (x[1:] != x[:-1]).nonzero()[0] + 1
        self.values = np.append(x[0], x[rows_left])
        self.widths = np.diff(self.values)
        # A hinge may open either way, and summing from the nearer end of the data keeps the most digits.
        # So the rows are folded: those on the left come in rising order, and then the rest in falling order.
        self.middle = (x[0] + x[-1]) / 2
        from_left = self.values[:-1] < self.middle
        self._fold = fold = rows_left[from_left][-1]
        self.x, y = (np.concatenate([each[:fold], each[: fold - 1 : -1]]) for each in (x, y))
        counts = np.where(from_left, rows_left, len(x) - rows_left)
        self._last_row = np.where(from_left, -1, fold - 1) + counts
        self._offsets = self.x - np.repeat(x[[0, -1]], [fold, len(x) - fold])
        self._starts = starts = self.values[:-1] - np.where(from_left, x[0], x[-1])

        self.basis = np.full((1, len(x)), len(x) ** -0.5)
        self.basis = np.vstack([self.basis, self.directions((self.x - self.middle)[None])])
        self.residual = y - y.mean()
        self.residual -= (self.basis @ self.residual) @ self.basis
        (a, squares, *on_hinge), (b, d, *on_step) = self.products(np.vstack([self.residual, self._offsets, self.basis]))
        d -= starts * counts
        self.sums = [a, b, squares - starts * d, d, counts.astype(float)]
        for hinge, step in zip(on_hinge, on_step, strict=True):
            self.sums = _less(self.sums, 0.0, hinge, step)

    def hinges(self, knots: NDArray) -> NDArray:
        """A row for each knot. It opens towards the nearer end, where it is least like the line."""
        hinges = self.x - knots[..., None]
        hinges *= np.where(knots < self.middle, -1.0, 1.0)[..., None]
        return np.maximum(hinges, 0.0, out=hinges)

    def directions(self, columns: NDArray) -> NDArray:
        """Unit vectors, one a row, for what each of `columns` adds to the line and to those before it."""
        found = np.empty_like(columns)
        for index in range(columns.shape[-2]):
            column, earlier = columns[..., index, :], found[..., :index, :]
            for _ in range(2):  # a second pass removes what rounding leaves of the first
                column = column - (column @ self.basis.T) @ self.basis
                if index:
                    column -= np.vecmat(np.matvec(earlier, column), earlier)
            length = np.sqrt(np.vecdot(column, column))[..., None]
            np.multiply(column, 1 / np.where(length > 0, length, np.inf), out=found[..., index, :])
        return found

    def rss(self, directions: NDArray) -> NDArray:
        """The RSS of the line with these directions added."""
        left = self.residual - np.vecmat(directions @ self.residual, directions)
        return np.vecdot(left, left)

    def products(self, vectors: NDArray) -> tuple[NDArray, NDArray]:
        """For each gap, the product of each vector with the hinge at the gap's start, and with the step there."""
        on_hinge, on_step = self._running_sums(vectors * self._offsets), self._running_sums(vectors)
        on_hinge -= self._starts * on_step
        return on_hinge, on_step

    def _running_sums(self, terms: NDArray) -> NDArray:
        totals = np.empty_like(terms)
        for side in (slice(self._fold), slice(self._fold, None)):
            terms[..., side].cumsum(axis=-1, out=totals[..., side])
        return totals.take(self._last_row, axis=-1)


def _less(sums: list[NDArray], effect: NDArray | float, hinge: NDArray, step: NDArray) -> list[NDArray]:
    """a to e once the model has one more direction, given its products with the residual, the hinge and the step."""
    a, b, c, d, e = sums
    return [a - effect * hinge, b - effect * step, c - hinge * hinge, d - hinge * step, e - step * step]


class Profiles:
    """A profile for each row of `others`, which lists the knots that are held still."""

    def __init__(self, line: Line, others: NDArray) -> None:
        self.line = line
        directions = line.directions(line.hinges(others))
        self.rss_without = line.rss(directions)
        self.sums = [each[None] for each in line.sums]
        for direction in directions.swapaxes(0, 1):
            self.sums = _less(self.sums, (direction @ line.residual)[:, None], *line.products(direction))
        # A knot must leave every piece two values of x, the least that fixes a slope.
        self.allowed = np.ones((len(others), len(line.values)), dtype=bool)
        self.allowed[:, 0] = self.allowed[:, -1] = False
        for beside in (line.values.searchsorted(others, side="right") - 1, line.values.searchsorted(others)):
            self.allowed[np.arange(len(others))[:, None], beside] = False

    def best(self) -> tuple[NDArray, NDArray]:
        """Each profile's lowest point: the knots, and the RSS there."""
        a, _, c, _, _ = self.sums
        gains = np.divide(a * a, c, out=np.zeros_like(c), where=c > 0)
        gains[~self.allowed[:, :-1]] = -np.inf
        profiles, gaps, peaks = self._peaks()
        at_peaks = self._gains(profiles, gaps, peaks)
        higher = at_peaks > gains[profiles, gaps]
        profiles, gaps, peaks = profiles[higher], gaps[higher], peaks[higher]
        gains[profiles, gaps] = at_peaks[higher]
        chosen = gains.argmax(axis=1)
        knots, inside = self.line.values[chosen], gaps == chosen[profiles]
        knots[profiles[inside]] = peaks[inside]
        return knots, np.maximum(self.rss_without - gains[np.arange(len(chosen)), chosen], 0.0)

    def candidates(self) -> NDArray:
        """Every place where the first profile can have a minimum, in rising order."""
        profiles, _, peaks = self._peaks()
        return np.sort(np.append(self.line.values[self.allowed[0]], peaks[profiles == 0]), kind="stable")

    def rss(self, knots: NDArray) -> NDArray:
        """The first profile's RSS with the knot at each of these places."""
        gaps = self.line.values.searchsorted(knots, side="right") - 1
        return np.maximum(self.rss_without[0] - self._gains(0, gaps, knots), 0.0)

    def _peaks(self) -> tuple[NDArray, NDArray, NDArray]:
        """The peaks of the gain that lie inside their gaps: each one's profile, gap and place."""
        a, b, c, d, e = self.sums
        with np.errstate(divide="ignore", invalid="ignore"):
            into = (a * d - b * c) / (a * e - b * d)
        inside = (into > 0) & (into < self.line.widths) & self.allowed[:, :-1] & self.allowed[:, 1:]
        profiles, gaps = np.divmod(np.flatnonzero(inside), into.shape[1])
        return profiles, gaps, self.line.values[gaps] + into[profiles, gaps]

    def _gains(self, profiles: NDArray | int, gaps: NDArray, knots: NDArray) -> NDArray:
        a, b, c, d, e = (each[profiles, gaps] for each in self.sums)
        t = knots - self.line.values[gaps]
        lacking = c - (2 * d - e * t) * t
        return np.divide((a - b * t) ** 2, lacking, out=np.zeros_like(t), where=lacking > 0)
