"""Week 6: joined lines, an estimated knot, and cubic splines."""

from collections.abc import Sequence

import numpy as np
from numpy.polynomial import Polynomial
from numpy.typing import ArrayLike
from pandas import DataFrame
from scipy import special
from scipy.interpolate import CubicSpline

from curvework_grader.keys import (
    Choice,
    Criterion,
    Drawing,
    Fit,
    Mistake,
    Model,
    Number,
    Plot,
    assume,
    between,
    f_test,
    hinge,
    ols,
    orthogonal,
    powers,
    practice,
    question,
    shared,
    usual,
    written,
)

HINGE = "Join two lines with a hinge"
BROKEN = "Joined or broken?"
SEARCH = "Estimate the knot"
INTERVAL = "An interval for the knot"
COST = "A searched knot costs a degree of freedom"
SEVERAL = "Several knots"
CUBIC = "Cubic splines"
CONTEST = "Polynomial against spline"
EDGES = "At the edges"

CLAIMED = 70
LESSON_KNOTS = [15, 20, 30, 40]
SUGGESTED_GRID = np.arange(50, 130, 0.1)
AS_GOOD = 1.001  # times the smallest RSS


def truncated(x: ArrayLike, knots: ArrayLike, degree: int) -> np.ndarray:
    return np.maximum(np.asarray(x, float)[:, None] - np.asarray(knots), 0) ** degree


def spline_columns(x: ArrayLike, knots: ArrayLike, degree: int = 3) -> np.ndarray:
    return np.column_stack([powers(x, degree), truncated(x, knots, degree)])


def natural_columns(x: np.ndarray, knots: Sequence[float]) -> np.ndarray:
    """x, and mixtures of truncated cubes in which the cubic and square terms cancel beyond the data."""
    every = np.array([x.min(), *knots])
    scaled = truncated(x, every, 3) / (x.max() - every)
    return np.column_stack([x, scaled[:, :-1] - scaled[:, -1:]])


def broken_line(model: Fit, x: np.ndarray) -> Fit:
    """Its last coefficient is the jump."""
    return model.refit(x, hinge(x, CLAIMED), x > CLAIMED)


def can_be_written_with(model: Fit, columns: np.ndarray) -> bool:
    return ols(model.fitted, model.used(columns)).rss < 1e-10 * model.rss


class Profile:
    """The RSS of a joined line at every knot, in steps of 0.01, which include every ratio in the data."""

    def __init__(self, x: np.ndarray, y: np.ndarray) -> None:
        self.line = ols(y, x)
        order = np.argsort(x)
        self.x, self.centre = x[order], x.mean()
        centred, residuals = self.x - self.centre, self.line.residuals[order]
        terms = np.array([np.ones(len(x)), centred, centred**2, residuals, residuals * centred])
        self.tail_sums = terms[:, ::-1].cumsum(axis=1)[:, ::-1]

        second, *_, last_but_one = np.unique(x)[1:-1]
        self.knots = np.arange(round(100 * second), round(100 * last_but_one) + 1) / 100
        self.sums = self.rss(self.knots)
        nearby = (self.knots[self.sums.argmin()] + np.linspace(-0.01, 0.01, 2001)).round(5)
        self.best = float(nearby[self.rss(nearby).argmin()])
        self.least = float(self.rss(self.best))

    def rss(self, knots: ArrayLike) -> np.ndarray:
        """A hinge h lowers the line's RSS by (h·residuals)² over the squared length of h's part off the line."""
        count, sum_x, sum_xx, sum_r, sum_rx = self.tail_sums.take(np.searchsorted(self.x, knots), axis=1)
        k = np.asarray(knots) - self.centre
        sum_h, sum_hx = sum_x - k * count, sum_xx - k * sum_x
        off_the_line = sum_hx - k * sum_h - sum_h**2 / len(self.x) - sum_hx**2 / self.tail_sums[2, 0]
        return self.line.rss - (sum_rx - k * sum_r) ** 2 / off_the_line

    def stretches(self, cutoff: float) -> np.ndarray:
        """The first and last knot of each run whose RSS is within the cutoff."""
        within = np.concatenate([[False], self.sums <= cutoff, [False]])
        return self.knots[np.flatnonzero(np.diff(within)).reshape(-1, 2) - [0, 1]]

    def interval(self, level: float, rss: float) -> np.ndarray:
        df = len(self.x) - 4
        return self.stretches(rss * (1 + special.fdtri(1, df, level) / df)).ravel()[[0, -1]]


# The lesson


@practice(
    section=HINGE,
    hints=["Above the knot, both `ratio` and the hinge rise by 1 at each step.", "Add their two coefficients."],
)
def slope_above(concrete: DataFrame) -> Number:
    _, b1, b2 = ols(concrete.strength, concrete.ratio, hinge(concrete.ratio, CLAIMED)).coefficients
    return Number(
        b1 + b2,
        Mistake("change", b2, "This is the change of slope. Add it to the slope below the knot."),
        Mistake("below", b1, "This is the slope below the knot. Above it, the hinge contributes too."),
        Mistake("subtracted", b1 - b2, "You subtracted the change of slope. Add it, keeping both signs."),
        lesson="The two coefficients almost cancel, so this model is nearly level above 70.",
    )


@practice(
    section=BROKEN,
    hints=["Fit `strength ~ ratio * I(ratio > 70)`.", "Read column `p` of `cw.compare(joined, broken)`."],
)
def concrete_jump_p(concrete: DataFrame) -> Number:
    x = concrete.ratio.to_numpy()
    line = ols(concrete.strength, x)
    broken = broken_line(line, x)
    return Number(
        broken.term(x > CLAIMED).p,
        Mistake(
            "against-the-line",
            f_test(line, broken).p,
            "You compared with one straight line, which tests the bend and the jump together. Compare with `joined`.",
        ),
        Mistake(
            "indicator",
            line.refit(x, x * (x > CLAIMED), x > CLAIMED).term(x > CLAIMED).p,
            "The indicator's coefficient is the gap between the lines at a ratio of 0, not 70. Compare the models.",
        ),
        lesson="With p = .31 there is no evidence of a jump, so we keep the lines joined.",
    )


@practice(
    section=COST,
    decimals=1,
    hints=["By the table, what does one more parameter add to BIC?", "There are 79 rows, and ln is `np.log`."],
)
def counted_bic(concrete: DataFrame) -> Number:
    n = len(concrete)
    rss = Profile(concrete.ratio.to_numpy(), concrete.strength.to_numpy()).least
    printed = n * (np.log(2 * np.pi * rss / n) + 1) + 3 * np.log(n)
    return Number(
        printed + np.log(n),
        Mistake("as-printed", printed, "This counts three parameters. The knot is a fourth."),
        Mistake("aic-penalty", printed + 2, "2 is AIC's price for a parameter. BIC's is ln n."),
        Mistake("r-scale", printed + 2 * np.log(n), "This also counts the error variance, as R does. Leave that out."),
        lesson="The quadratic's BIC is 532.8, so counting the knot reverses this ranking too.",
    )


@practice(
    section=SEVERAL,
    hints=["Which hinges are above zero at 25 ms?", "Add their coefficients to that of `times`."],
)
def rebound_slope(mcycle: DataFrame) -> Number:
    _, first, at_15, at_20, _, _ = ols(mcycle.accel, spline_columns(mcycle.times, LESSON_KNOTS, 1)).coefficients
    return Number(
        first + at_15 + at_20,
        Mistake("change", at_20, "This is the change of slope at 20 ms. Add it to the slope just before."),
        Mistake("skipped-hinge", first + at_20, "The hinge at 15 ms is still rising after 20 ms. Add it too."),
        Mistake("hinges-only", at_15 + at_20, "These are the two changes. Add the first slope, that of `times`."),
        lesson="A hinge never switches off, so each slope is a running total.",
    )


@practice(
    section=CUBIC,
    hints=["You need a whole quadratic, and each hinge squared.", "Or give `bspline` the argument `degree=2`."],
)
def quadratic_spline(mcycle: DataFrame) -> Model:
    y, x = mcycle.accel, mcycle.times
    return Model(
        ols(y, spline_columns(x, LESSON_KNOTS, 2)),
        Mistake("cubic", ols(y, spline_columns(x, LESSON_KNOTS)), "This is the cubic spline, `bspline`'s default."),
        Mistake(
            "no-square",
            ols(y, x, truncated(x, LESSON_KNOTS, 2)),
            "The square of `times` is missing, so your first piece has to be straight.",
        ),
        lesson="It has seven coefficients. Its height and slope are continuous, but its curvature jumps at the knots.",
    )


# The assignment: concrete


@shared
def ratio(mixes: DataFrame) -> np.ndarray:
    return mixes.ratio.to_numpy()


@shared
def strength(mixes: DataFrame) -> np.ndarray:
    return mixes.strength.to_numpy()


@assume
def no_mix_is_on_the_claimed_knot(ratio: np.ndarray) -> bool:
    return CLAIMED not in ratio


@question(points=2, section=HINGE)
def joined(ratio: np.ndarray, strength: np.ndarray) -> Model:
    above, bend = ratio > CLAIMED, hinge(ratio, CLAIMED)
    return Model(
        ols(strength, ratio, bend),
        Mistake(
            "hinge-alone",
            lambda: ols(strength, bend),
            "You left out `ratio`, which forces the first piece to be level. The hinge goes beside `ratio`.",
        ),
        Mistake(
            "broken",
            lambda: ols(strength, ratio, bend, above),
            "Your lines are free to jump at 70, as in week 5. To make them meet, use a hinge and no indicator.",
            BROKEN,
        ),
        Mistake(
            "knot-not-subtracted",
            lambda: ols(strength, ratio, ratio * above),
            "Your new column leaps from 0 to 70 at the knot, so the lines do not meet. Subtract 70 from the ratio.",
        ),
        Mistake(
            "step",
            lambda: ols(strength, ratio, above),
            "An indicator gives two parallel lines with a step between them. A change of slope needs a hinge.",
        ),
    )


@question(points=2, section=HINGE, size=2)
def slopes(ratio: np.ndarray, joined: Fit) -> Number:
    x = joined.used(ratio)
    below, above = (ols(joined.fitted[side], x[side]).coefficients[1] for side in (x <= CLAIMED, x > CLAIMED))
    return Number(
        [below, above],
        Mistake(
            "change-as-slope",
            [below, above - below],
            "Your second number is the hinge's coefficient, the change of slope. Add it to the first slope.",
        ),
        Mistake(
            "change-subtracted",
            [below, 2 * below - above],
            "You subtracted the change of slope from the first slope. Add it, keeping both signs.",
        ),
        # The rule b₁, b₁ + b₂, rightly applied to a model that was not the one asked for.
        also=[]
        if can_be_written_with(joined, spline_columns(ratio, [CLAIMED], 1))
        else [joined.coefficients[1:3].cumsum()],
    )


@question(points=2, section=BROKEN)
def jump_p(ratio: np.ndarray, joined: Fit) -> Number:
    above = ratio > CLAIMED
    broken = broken_line(joined, ratio)
    return Number(
        broken.term(above).p,
        Mistake(
            "against-the-line",
            lambda: f_test(joined.refit(ratio), broken).p,
            "You compared the broken line with one straight line, which tests the bend and the jump together. "
            "Compare it with the joined line.",
        ),
        Mistake(
            "gap-at-zero",
            lambda: joined.refit(ratio, ratio * above, above).term(above).p,
            "This is the indicator's p-value, which tests the gap between the lines at a ratio of 0. Centre the ratio "
            "at 70, or compare the joined and broken models.",
        ),
        Mistake(
            "change-of-slope",
            lambda: broken.term(hinge(ratio, CLAIMED)).p,
            "This is the interaction's p-value, which tests the change of slope. The jump is a change of height.",
        ),
        # Comparing the models gives the same p, unless the student's joined line is not the one asked for.
        also=[f_test(joined, broken).p] if joined.df > broken.df else [],
    )


@shared
def profile(ratio: np.ndarray, strength: np.ndarray) -> Profile:
    return Profile(ratio, strength)


@question(points=2, section=SEARCH, decimals=1)
def knot(profile: Profile) -> Number:
    on_grid = profile.rss(SUGGESTED_GRID)
    return Number(
        profile.best,  # a plain number, for later questions to build on
        Mistake("claimed-knot", CLAIMED, "This is the supplier's knot. Others fit your data better: search for them."),
        Mistake(
            "position-in-grid",
            on_grid.argmin(),
            "This is the position of the best knot in your grid. Look up the knot that stands at that position.",
        ),
        Mistake(
            "worst-knot",
            SUGGESTED_GRID[on_grid.argmax()],
            "This knot has the largest RSS on the grid. The best has the smallest RSS, and so the largest R².",
        ),
        Mistake(
            "the-rss",
            between(profile.least, on_grid.min()),
            "This is the smallest RSS. Give the ratio at which it occurs.",
        ),
        Mistake(
            "stopped-short",
            between(profile.knots[0], profile.knots[-1]),
            "Another knot fits better by more than 0.1%. A guess by eye, a coarse grid or a local search from one "
            "start can all stop short. Search the whole profile.",
        ),
        also=[between(low, high) for low, high in profile.stretches(AS_GOOD * profile.least)],
    )


@assume
def suggested_grid_is_enough(profile: Profile) -> bool:
    low, high = profile.interval(0.90, profile.least)
    return low > 55 and high < 120 and profile.rss(SUGGESTED_GRID).min() < 1.0005 * profile.least


@shared
def searched(ratio: np.ndarray, joined: Fit, knot: float) -> Fit:
    return joined.refit(ratio, hinge(ratio, knot))


@question(points=1, section=COST, decimals=4)
def adjusted_r2(searched: Fit) -> Number:
    def counting(parameters: int) -> float:
        return 1 - (1 - searched.r2) * (searched.n - 1) / (searched.n - parameters)

    return Number(
        counting(4),
        Mistake(
            "knot-not-counted",
            counting(3),
            "This is the adjusted R² as printed, which takes the knot as known. You estimated it, so divide by n − 4.",
            cause="knot-not-counted",
        ),
        Mistake("not-adjusted", searched.r2, "This is the plain R², which charges nothing for parameters. Adjust it."),
        Mistake(
            "one-too-many",
            counting(5),
            "You divided by n − 5. The intercept is already one of the four parameters, so divide by n − 4.",
        ),
    )


@shared
def knot_se(ratio: np.ndarray, profile: Profile) -> float:
    """The error of the gap at the knot, over the change of slope. On a data value, the larger side's."""
    bend = hinge(ratio, profile.best)
    sides = (ratio > profile.best, ratio >= profile.best)
    gap_variance = max(profile.line.refit(ratio, bend, side).unscaled[-1, -1] for side in sides)
    change = profile.line.refit(ratio, bend).coefficients[-1]
    return float(np.sqrt(gap_variance * profile.least / (len(ratio) - 4)) / abs(change))


@question(points=2, section=INTERVAL, size=2, decimals=1)
def knot_interval(profile: Profile, searched: Fit, knot_se: float) -> Number:
    ends = profile.interval(0.90, searched.rss)
    margin = np.array([-knot_se, knot_se])
    return Number(
        ends,
        Mistake(
            "level-95",
            lambda: profile.interval(0.95, searched.rss) + np.array([-0.005, 0.005]),  # half a step outward
            "This is the 95% interval, the default. Ask for `level=0.90`, or use the 90th percentile of F.",
        ),
        Mistake(
            "wald",
            profile.best + special.stdtrit(searched.n - 4, 0.95) * margin,
            "This is the Wald interval, the knot ± t standard errors. Read the ends from the profile instead.",
        ),
        # A grid's last knot inside the interval is up to one step short of its end.
        also=[ends + np.array([low, high]) for low in (-0.01, 0.05, 0.1) for high in (0.01, -0.05, -0.1)],
    )


@question(points=0.5, section=INTERVAL, options=["ruled out", "not ruled out", "confirmed"], evidence="knot_interval")
def claim(knot_interval: np.ndarray) -> Choice:
    inside = min(knot_interval) <= CLAIMED <= max(knot_interval)
    return Choice(
        "not ruled out" if inside else "ruled out",
        Mistake(
            "interval-misread",
            "ruled out" if inside else "not ruled out",
            "70 is inside your interval, so it cannot be ruled out, even though another knot fits best."
            if inside
            else "70 is outside your interval, which holds the knots that the test does not reject.",
        ),
        Mistake(
            "confirmed",
            "confirmed",
            "No interval or significant hinge can confirm one exact knot. Ask whether 70 is in the interval.",
        ),
    )


@question(points=1.5, section=COST, size=2, decimals=1, points_from={"adjusted_r2": 1, "claim": 0.5})
def claim_scores(joined: Fit, searched: Fit) -> Number:
    prices = np.array([2, np.log(joined.n)])  # of a parameter, in AIC and in BIC
    printed = joined.n * np.log(joined.rss / searched.rss) + prices * (searched.df - joined.df)
    return Number(
        printed - prices,
        Mistake(
            "knot-not-counted",
            printed,
            "These use the scores as printed. Charge the searched line for its knot, and `joined` nothing more.",
            cause="knot-not-counted",
        ),
        Mistake("aic-penalty", printed - 2, "You charged 2 for the knot in BIC too. BIC's price is ln n."),
        Mistake("reversed", prices - printed, "You subtracted the other way round. Start from the score of `joined`."),
        Mistake(
            "added", printed + prices, "The knot's price belongs to the searched line. Add it before you subtract."
        ),
    )


# The assignment: the crash


@shared
def times(crash: DataFrame) -> np.ndarray:
    return crash.times.to_numpy()


@question(points=2, section=CUBIC)
def spline(crash: DataFrame, times: np.ndarray, crash_knots: list[int]) -> Model:
    accel = crash.accel.to_numpy()
    return Model(
        ols(accel, spline_columns(times, crash_knots)),
        Mistake(
            "truncated-terms-alone",
            lambda: ols(accel, truncated(times, crash_knots, 3)),
            "You fitted only the truncated cubes. They are added to a whole cubic: time, its square and its cube.",
        ),
        Mistake(
            "no-square-or-cube",
            lambda: ols(accel, times, truncated(times, crash_knots, 3)),
            "The square and the cube of time are missing, so your first piece has to be straight. Add them.",
        ),
        Mistake(
            "linear-spline",
            lambda: ols(accel, spline_columns(times, crash_knots, 1)),
            "Plain hinges give straight pieces with corners. Use a whole cubic and cube each hinge.",
        ),
        Mistake(
            "quantile-knots",
            lambda: ols(accel, spline_columns(times, np.quantile(times, np.arange(1, 6) / 6))),
            "With `df=`, the knots go at quantiles of time. Pass `knots=crash_knots` instead.",
        ),
        Mistake(
            "lesson-knots",
            lambda: ols(accel, spline_columns(times, LESSON_KNOTS)),
            "These are the lesson's four knots. Use the five in `crash_knots`.",
        ),
    )


@shared
def polynomial(times: np.ndarray, spline: Fit) -> Fit:
    return spline.refit(orthogonal(times, spline.n - spline.df - 1))


def loo_error(model: Fit) -> float:
    return float(np.mean((model.residuals / (1 - model.leverage)) ** 2))


@question(points=2, section=CONTEST, size=2)
def loo_errors(times: np.ndarray, crash_knots: list[int], spline: Fit, polynomial: Fit) -> Number:
    errors = [loo_error(spline), loo_error(polynomial)]
    asked = 3 + len(crash_knots)  # the degree that matches the spline that was asked for
    return Number(
        errors,
        Mistake(
            "degree-too-high",
            lambda: [errors[0], loo_error(spline.refit(orthogonal(times, spline.n - spline.df)))],
            "Your polynomial has one coefficient too many. With its intercept, degree d has d + 1 coefficients.",
        ),
        Mistake(
            "degree-too-low",
            lambda: [errors[0], loo_error(spline.refit(orthogonal(times, spline.n - spline.df - 2)))],
            "Your polynomial has one coefficient too few. Count this spline's: each knot adds one to a cubic's four.",
        ),
        Mistake(
            "cubic-polynomial",
            lambda: [errors[0], loo_error(spline.refit(powers(times, 3)))],
            "You matched the spline's degree. Match its number of coefficients, which needs a higher degree.",
        ),
        Mistake(
            "training-error",
            [spline.rss / spline.n, polynomial.rss / polynomial.n],
            "These are errors on the rows that were fitted. Predict each row from the others, with `cw.loo_error`.",
        ),
        usual.root(errors),
        also=[]
        if spline.n - spline.df - 1 == asked
        else [[errors[0], loo_error(spline.refit(orthogonal(times, asked)))]],
    )


@shared
def compared(times: np.ndarray, polynomial: Fit, loo_errors: list[float]) -> list[Fit]:
    """The polynomials that have the reported error, so that a wrong degree is charged once. Two degrees may tie."""

    def matches(fit: Fit) -> bool:
        return bool(abs(loo_error(fit) - loo_errors[1]) <= 0.005 * abs(loo_errors[1]))

    if matches(polynomial):
        return [polynomial]
    basis = orthogonal(times, 12)
    return list(filter(matches, (polynomial.refit(basis[:, :degree]) for degree in range(1, 13)))) or [polynomial]


@question(points=1, section=CONTEST, x_words=["time"], y_words=["acceleration", "accel"])
def contest_plot(times: np.ndarray, crash_knots: list[int], spline: Fit, compared: list[Fit]) -> Plot:
    x = spline.used(times)
    grid = np.union1d(np.linspace(x.min(), x.max(), 400), crash_knots)
    # A student's spline may have any knots, so its curve is read from its fitted values.
    if can_be_written_with(spline, straight := spline_columns(x, crash_knots, 1)):
        intercept, *weights = spline.in_terms_of(straight).coefficients
        heights = intercept + spline_columns(grid, crash_knots, 1) @ weights
    else:
        distinct, first = np.unique(x, return_index=True)
        heights = CubicSpline(distinct, spline.fitted[first])(grid)
    rival, *tied = (Polynomial.fit(each.used(times), each.y, each.n - each.df - 1) for each in compared)
    points, curves = (x, spline.y), [(grid, heights), (grid, rival(grid))]
    return Plot(
        Drawing(points, curves),
        Mistake(
            "no-points",
            Drawing(curves=curves),
            "Both curves are right, but your readings are not there as points. Add them, to show which curve fits.",
        ),
        Mistake(
            "no-polynomial",
            Drawing(points, curves[:1]),
            "The spline is right, but the polynomial is missing or misdrawn. Put it on the same axes.",
        ),
        Mistake(
            "no-spline",
            Drawing(points, curves[1:]),
            "The polynomial is right, but the cubic spline is missing or misdrawn. Put it on the same axes.",
        ),
        also=[Drawing(points, [curves[0], (grid, each(grid))]) for each in tied],
    )


@question(points=1, section=EDGES)
def natural(times: np.ndarray, crash_knots: list[int], spline: Fit) -> Model:
    def with_automatic_knots(count: int) -> Fit:
        return spline.refit(
            natural_columns(times, np.quantile(np.unique(times), np.arange(1, count + 1) / (count + 1)))
        )

    return Model(
        spline.refit(natural_columns(times, crash_knots)),
        Mistake(
            "ordinary-spline",
            lambda: spline.refit(spline_columns(times, crash_knots)),
            "This is the ordinary cubic spline, R's `bs`. R's `ns` is the natural spline, which Python calls `cr`.",
        ),
        Mistake(
            "automatic-knots",
            lambda: with_automatic_knots(5),
            "You have the right number of knots, but `cr` chose their places. Give it `knots=`, not `df=`.",
        ),
        Mistake(
            "df-for-knots",
            lambda: with_automatic_knots(4),
            "`df=` counts columns, not knots, and lets `cr` choose where the knots go. Give it `knots=` instead.",
        ),
    )


def heights_at(new: np.ndarray, times: np.ndarray, crash_knots: list[int], spline: Fit) -> np.ndarray:
    """A student's spline may have the knots or the degree of a named mistake."""
    quantiles = np.quantile(times, np.arange(1, 6) / 6)
    for knots, degree in ((crash_knots, 3), (crash_knots, 1), (LESSON_KNOTS, 3), (quantiles, 3)):
        if can_be_written_with(spline, columns := spline_columns(times, knots, degree)):
            intercept, *weights = spline.in_terms_of(columns).coefficients
            return intercept + spline_columns(new, knots, degree) @ weights
    raise ValueError("the model is not a spline that the key knows")


@question(points=2, section=SEVERAL, size=2, points_from={"contest_plot": 1, "natural": 1})
def rebound(times: np.ndarray, crash_knots: list[int], spline: Fit) -> Number:
    _, first, at_14, at_21, at_27, *_ = spline.refit(spline_columns(times, crash_knots, 1)).coefficients
    slope = first + at_14 + at_21
    (rise,) = np.diff(heights_at(np.array([21, 27]), times, crash_knots, spline))
    not_a_total = "A hinge's coefficient is only a change of slope. Add those of time and of the hinges at 14 and 21."
    return Number(
        [slope, rise / 6],
        *(Mistake("not-a-total", [each, rise / 6], not_a_total) for each in (at_21, first + at_21)),
        Mistake(
            "next-piece",
            [slope + at_27, rise / 6],
            "You added the hinge at 27, which is zero on this stretch. That gives the slope from 27 to 33.",
        ),
        Mistake("whole-rise", [slope, rise], "Your second number is the whole rise. Divide it by the 6 ms.", CUBIC),
        parts=True,
    )


@written(
    section=INTERVAL,
    rubric=[
        Criterion(1, "Names the sample, the response, the predictor and the joined-line model"),
        Criterion(1, "Gives both slopes with units, and reads the jump's test without taking a large p as proof"),
        Criterion(1, "Gives the knot with its 90% interval, and a verdict on 70 that follows from the interval"),
        Criterion(1, "Says that the searched knot is a fourth parameter, or that the printed statistics ignore it"),
        Criterion(1, "States another real limit, such as that the bend may be smooth or that other ingredients vary"),
    ],
)
def write_up(
    slopes: list[float], jump_p: float, knot: float, knot_interval: np.ndarray, claim: str, adjusted_r2: float
) -> dict[str, str]:
    return {
        "Slopes below and above 70": f"{slopes[0]:.3f}, {slopes[1]:.3f}",
        "Jump at 70": f"p = {jump_p:.3g}",
        "Knot": f"{knot:.1f}",
        "90% profile interval": f"{knot_interval[0]:.1f} to {knot_interval[1]:.1f}",
        "A knot at 70 is": claim,
        "Adjusted R², knot counted": f"{adjusted_r2:.4f}",
    }
