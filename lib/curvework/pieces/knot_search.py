"""Search for several knots of a joined line: compare many starts, and improve the best of them."""

from itertools import combinations
from math import comb

import numpy as np
from numpy.typing import NDArray

from .knot_profile import Line, Profiles

AT_ONCE = 16_000  # rows times starts: arrays of this size stay in the processor's cache


def search(line: Line, few: Line, count: int, starts: int) -> tuple[NDArray, float]:
    """The best `count` knots that descents reach, and their RSS. Starts are compared on the sample `few`."""
    scattered = _scattered(few.values[1:-1], count - 1, starts)
    tried: list[tuple[float, tuple[float, ...]]] = []
    for others in np.array_split(scattered, min(scattered.size * len(few.x) // AT_ONCE + 1, len(scattered))):
        knots, sums = Profiles(few, others).best()
        tried += zip(sums.tolist(), map(tuple, np.sort(np.column_stack([others, knots])).tolist()), strict=True)
    promising = list(dict.fromkeys(knots for _, knots in sorted(tried)))[: starts // 20 + 1]
    ends = sorted((_descend(few, np.array(start)) for start in promising), key=lambda end: end[1])
    if few is line:
        return ends[0]
    # Descents that end with the same RSS have met, and need to go on only once.
    leaders = {f"{rss:.9e}": knots for knots, rss in ends[:3]}
    return min((_descend(line, knots) for knots in leaders.values()), key=lambda end: end[1])


def _scattered(values: NDArray, size: int, draws: int) -> NDArray:
    """A row for every choice of `size` values or, if those are too many, `draws` rows. The first is spread evenly."""
    if comb(len(values), size) <= draws:
        return np.array(list(combinations(values, size)))
    random = np.random.default_rng(0)  # the same data always give the same answer
    even = len(values) * np.arange(1, size + 1) // (size + 2)
    return values[np.array([even, *(random.choice(len(values), size, replace=False) for _ in range(draws - 1))])]


def _descend(line: Line, start: NDArray) -> tuple[NDArray, float]:
    """Improve the knots until none has a better place anywhere, given the rest. Returns them and their RSS."""
    knots, rss = start.copy(), np.inf
    while True:
        before = rss
        for index in range(len(knots)):
            knots[index] = Profiles(line, knots[None, np.arange(len(knots)) != index]).best()[0][0]
        rss, moved = _move_together(line, knots)
        possible = (moved != knots).any() and _pieces_have_slopes(line.values, moved)
        if possible and (lower := float(line.rss(line.directions(line.hinges(moved))))) < rss:
            knots, rss = moved, lower
        if rss >= before * (1 - 1e-10):
            return np.sort(knots), rss


def _move_together(line: Line, knots: NDArray) -> tuple[float, NDArray]:
    """The RSS now, and one Gauss–Newton step for the knots between values of x: moving one at a time zigzags."""
    free = line.values[line.values.searchsorted(knots)] != knots
    columns = np.vstack([line.hinges(knots), -1.0 * (line.x > knots[free, None])])  # then each hinge's derivative
    directions = line.directions(columns)
    effects = np.triu(directions @ columns.T)
    moved = knots.copy()
    if free.any() and effects.diagonal().all():
        coefficients = np.linalg.solve(effects, directions @ line.residual)
        bends, shifts = coefficients[: len(knots)][free], coefficients[len(knots) :]
        moved[free] += np.divide(shifts, bends, out=np.zeros_like(shifts), where=bends != 0)
    return float(line.rss(directions[: len(knots)])), moved


def _pieces_have_slopes(values: NDArray, knots: NDArray) -> bool:
    edges = np.concatenate([values[:1], np.sort(knots), values[-1:]])
    return bool((values.searchsorted(edges[1:], side="right") - values.searchsorted(edges[:-1]) >= 2).all())
