"""Estimate where a joined line bends."""

from dataclasses import dataclass, field
from keyword import iskeyword

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import optimize

from ..fits.combinations import Fit, critical_t
from ..fits.report import Report
from ..formulas import fitting
from .knot_profile import Profile, joined_rss
from .knot_search import search

MOST_KNOTS = 10


@dataclass(frozen=True, repr=False, eq=False)
class BestKnot(Report):
    """`df` counts the knot as a fourth parameter. `fit` takes it as known, so its p-values are too small."""

    knot: float
    se: float
    wald_interval: tuple[float, float]
    profile_interval: tuple[float, float]
    rss: float
    df: int
    fit: Fit = field(repr=False)
    profile: pd.DataFrame = field(repr=False)
    rss_cutoff: float = field(repr=False)


@dataclass(frozen=True, repr=False, eq=False)
class BestKnots(Report):
    """`proven_global` is true for one knot only. For more, these are the best that the search found."""

    knots: tuple[float, ...]
    rss: float
    df: int
    proven_global: bool
    fit: Fit = field(repr=False)


def best_knot(data: pd.DataFrame, x: str, y: str, level: float = 0.95) -> BestKnot:
    """The knot of `y ~ x + hinge(x, knot)` with the smallest residual sum of squares of all, and its uncertainty.

    The Wald interval is knot ± t·se. The profile interval spans every knot that an F test cannot tell from the
    best, namely those whose RSS is below `rss_cutoff`.
    """
    xs, ys = _sorted_rows(data, x, y, count=1)
    df = len(xs) - 4
    t = critical_t(df, level)
    profile = Profile(xs, ys)
    _, knot = profile.best()
    rss = joined_rss(xs, ys, [knot])
    fit = _joined_fit(data, x, y, [knot])
    bend = fit.params.iloc[-1]
    se = float(np.sqrt(rss / df * _variance_of_gap(xs, knot)) / abs(bend))
    cutoff = rss * (1 + t**2 / df)
    places = profile.candidates()
    drawn = np.union1d(places, np.linspace(places[0], places[-1], 201))
    return BestKnot(
        knot=knot,
        se=se,
        wald_interval=(knot - t * se, knot + t * se),
        profile_interval=_profile_interval(profile, cutoff),
        rss=rss,
        df=df,
        fit=fit,
        profile=pd.DataFrame({"knot": drawn, "rss": profile.rss(drawn)}),
        rss_cutoff=cutoff,
    )


def best_knots(data: pd.DataFrame, x: str, y: str, count: int, starts: int = 200) -> BestKnots:
    """The best `count` knots of a joined line that a search from `starts` different beginnings finds.

    No one knot of the result has a better place anywhere, given the others, but moving several at once may do better.
    """
    if count not in range(1, MOST_KNOTS + 1) or starts < 1:
        raise ValueError(f"count must be a whole number from 1 to {MOST_KNOTS}, and starts at least 1.")
    count = int(count)
    xs, ys = _sorted_rows(data, x, y, count)
    rss, knots = search(xs, ys, count, starts)
    return BestKnots(
        knots=tuple(knots),
        rss=rss,
        df=len(xs) - 2 - 2 * count,
        proven_global=count == 1,
        fit=_joined_fit(data, x, y, knots),
    )


def _sorted_rows(data: pd.DataFrame, x: str, y: str, count: int) -> tuple[NDArray, NDArray]:
    if not isinstance(data, pd.DataFrame) or not isinstance(x, str) or not isinstance(y, str) or x == y:
        raise ValueError('Give a DataFrame and the names of two of its columns, as in (data, "x", "y").')
    for name in (x, y):
        if name not in data or data[name].ndim > 1 or data[name].dtype.kind not in "iuf":
            numeric = ", ".join(map(str, data.select_dtypes("number")))
            raise ValueError(f"{name!r} must name one numeric column. Choose from: {numeric}.")
    xs, ys = (data[name].to_numpy(float, na_value=np.nan) for name in (x, y))
    complete = np.flatnonzero(~(np.isnan(xs) | np.isnan(ys)))
    order = complete[np.argsort(xs[complete])]
    xs, ys = xs[order], ys[order]
    if np.isinf(xs).any() or np.isinf(ys).any():
        raise ValueError(f"{x} or {y} has infinite values. Remove those rows first.")
    parameters = 2 + 2 * count
    if len(xs) <= parameters or len(np.unique(xs)) < parameters:
        raise ValueError(
            f"This line has {parameters} parameters, so it needs {parameters} different values of {x} and "
            f"{parameters + 1} complete rows. Use more data or fewer knots."
        )
    if joined_rss(xs, ys, []) <= 1e-26 * (ys @ ys):
        raise ValueError(f"{y} is exactly a straight line in {x}, so there is no knot to find.")
    return xs, ys


def _variance_of_gap(x: NDArray, knot: float) -> float:
    """The variance, in units of σ², of the gap at the knot between lines fitted to its two sides.

    Rows exactly on the knot could count to either side. The larger variance is taken.
    """
    variances = []
    for split in {np.searchsorted(x, knot), np.searchsorted(x, knot, side="right")}:
        sides = (x[:split], x[split:])
        if all(side[0] < side[-1] for side in sides):
            variances.append(sum((1 + (knot - side.mean()) ** 2 / side.var()) / len(side) for side in sides))
    return float(max(variances))


def _profile_interval(profile: Profile, cutoff: float) -> tuple[float, float]:
    """From the lowest to the highest knot whose RSS is at most the cutoff."""
    places = profile.candidates()
    sums = profile.rss(places)
    cutoff = max(cutoff, sums.min())  # data without noise leave only rounding between the two

    def crossing(inside: int, outside: int) -> float:
        if outside in (-1, len(places)):  # in the outermost gap the RSS no longer changes
            return float(profile.values[0 if outside < 0 else -1])
        start, end = places[inside], places[outside]
        root = optimize.brentq(lambda k: profile.rss(k)[0] - cutoff, start, end, xtol=1e-12 * abs(end - start))
        return float(root)

    first, last = np.flatnonzero(sums <= cutoff)[[0, -1]]
    return crossing(first, first - 1), crossing(last, last + 1)


def _joined_fit(data: pd.DataFrame, x: str, y: str, knots: list[float]) -> Fit:
    x, y = (name if name.isidentifier() and not iskeyword(name) else f"Q({name!r})" for name in (x, y))
    return fitting.fit(f"{y} ~ {x} + " + " + ".join(f"hinge({x}, {knot!r})" for knot in knots), data)
