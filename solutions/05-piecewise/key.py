"""Week 5: two lines of log(wage + 1) on education. The assignment moves 12 years into the upper piece."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from pandas import DataFrame
from scipy import special

from curvework_grader.keys import (
    Choice,
    Criterion,
    Drawing,
    Estimate,
    Fit,
    Mistake,
    Model,
    Number,
    Plot,
    assume,
    f_test,
    hinge,
    ols,
    practice,
    question,
    shared,
    usual,
    written,
)

DATA = "The data"
KNOT = "Mark the knot"
FIT = "Fit two lines at once"
LINES = "Write each piece's line"
JUMP = "Measure the jump"
TRENDS = "Test the change, then each slope"
RESIDUALS = "Check the residuals"
ROBUST = "Use robust standard errors"
PERCENT = "Turn slopes into percentages"
DRAW = "Draw the pieces"
WRITE_UP = "Write it up"

ALPHA = 0.01
COLLEGE_YEARS = 4

# Two years inside each piece, through which its line is read. They avoid 12, which a student may put on either side.
LOWER_YEARS = (8, 11)
UPPER_YEARS = (14, 16)


def broken(x: ArrayLike, above: ArrayLike) -> np.ndarray:
    return np.column_stack([x, above, np.multiply(x, above)])


def percent(b: ArrayLike) -> np.ndarray:
    return 100 * np.expm1(b)


def with_limits(estimate: Estimate) -> np.ndarray:
    return np.array([estimate.value, *estimate.interval()])


@dataclass(frozen=True)
class Line:
    """A piece's intercept and slope, as weights on the coefficients, so that any coding of the model can be read."""

    intercept: np.ndarray
    slope: np.ndarray


def read_lines(model: Fit, educ: np.ndarray) -> tuple[Line, Line]:
    def through(first: int, second: int) -> Line:
        start, end = (model.design[model.used(educ) == year][0] for year in (first, second))
        slope = (end - start) / (second - first)
        return Line(start - first * slope, slope)

    lower, upper = through(*LOWER_YEARS), through(*UPPER_YEARS)
    if np.allclose([lower.intercept, lower.slope], [upper.intercept, upper.slope]):
        raise ValueError("one line has no pieces to follow")
    return lower, upper


def line_values(model: Fit, educ: np.ndarray) -> np.ndarray:
    lower, upper = read_lines(model, educ)
    return np.array([lower.intercept, lower.slope, upper.intercept, upper.slope]) @ model.coefficients


# The lesson


@shared
def lesson_fit(wages: DataFrame) -> Fit:
    return ols(wages.log_wage, broken(wages.educ, wages.educ > 12))


@practice(
    section=LINES,
    size=2,
    hints=[
        "With D = 1, the model is b₀ + b₁x + b₂ + b₃x.",
        "Collect the terms without x, and then those with x.",
        "`b0, b1, b2, b3 = piecewise.params` unpacks the coefficients.",
    ],
)
def upper_line(lesson_fit: Fit) -> Number:
    b0, b1, b2, b3 = lesson_fit.coefficients
    return Number(
        [b0 + b2, b1 + b3],
        Mistake("differences", [b2, b3], "b₀ and b₁x do not vanish when D = 1. Keep all four terms, and collect them."),
        Mistake("same-intercept", [b0, b1 + b3], "The slope is right. With D = 1, b₂D is a constant too."),
        Mistake("b3-as-slope", [b0 + b2, b3], "The intercept is right. With D = 1, two terms contain x."),
        lesson="This line starts lower than the other, and climbs about two and a half times as fast.",
    )


@practice(
    section=LINES,
    options=["slope above 12", "difference in slopes", "gap at 12"],
    hints=["Write the two slopes in symbols, one under the other.", "If b₃ were zero, how would the lines compare?"],
)
def b3_meaning() -> Choice:
    return Choice(
        "difference in slopes",
        Mistake("upper-slope", "slope above 12", "That slope is b₁ + b₃. If b₃ were zero, it would still be b₁."),
        Mistake("gap", "gap at 12", "A gap is a difference in height. b₃ multiplies x, so it is part of a slope."),
        lesson="So b₃ = 0 means parallel lines, and its t tests whether the slope changes.",
    )


@practice(
    section=FIT,
    hints=["Store an indicator that is 1 where `exper` is more than 10.", "Join `exper` and the indicator with `*`."],
)
def career(wages: DataFrame) -> Model:
    y, x = wages.log_wage, wages.exper
    return Model(
        ols(y, broken(x, x > 10)),
        Mistake("knot-side", ols(y, broken(x, x >= 10)), "Exactly 10 years belongs in the lower piece: use `>`.", KNOT),
        Mistake("parallel", ols(y, x, x > 10), "With `+` the lines are parallel. `*` adds the product."),
        Mistake("no-indicator", ols(y, x, x * (x > 10)), "The indicator needs its own term, or both lines share b₀."),
        lesson="The slope is 0.040 a year for the first ten years, and −0.005 afterwards.",
    )


@practice(
    section=ROBUST,
    hints=['Fit the model again with `cov_type="HC3"`.', 'Pass that fit to `cw.simple_trends`, with `"exper"` and 10.'],
)
def senior_se(wages: DataFrame) -> Number:
    classical = ols(wages.log_wage, broken(wages.exper, wages.exper > 10))
    robust, upper = classical.robust(), [0, 1, 0, 1]
    return Number(
        robust.estimate(upper).se,
        Mistake("classical", classical.estimate(upper).se, "This is the classical error. Pass an HC3 fit."),
        Mistake("of-b3", robust.estimate([0, 0, 0, 1]).se, "This is the error of b₃, not of b₁ + b₃.", TRENDS),
        Mistake("lower-piece", robust.estimate([0, 1, 0, 0]).se, "This is the error of the lower slope.", TRENDS),
        lesson="It is under a quarter of the lower slope's error: this piece has more people, over far more years.",
    )


@practice(
    section=PERCENT,
    hints=["Both are in the upper piece. How much does its line rise in four years?", "Convert that rise, once."],
)
def four_years(lesson_fit: Fit) -> Number:
    _, b1, _, b3 = lesson_fit.coefficients
    return Number(
        percent(4 * (b1 + b3)),
        Mistake("added", 4 * percent(b1 + b3), "Percentages compound. Multiply the slope by 4, and then convert."),
        Mistake("shortcut", 400 * (b1 + b3), "This is 100 times the rise in the logarithm. Use 100(eᵇ − 1)."),
        Mistake("b3-as-slope", percent(4 * b3), "You used b₃. The upper slope is b₁ + b₃.", LINES),
        lesson="That is more than four times 8.5%, because each year's gain builds on the last. For an interval, "
        "multiply the slope's limits by 4 as well, and then convert them.",
    )


# The assignment


@shared
def educ(workers: DataFrame) -> np.ndarray:
    return workers["educ"].to_numpy(float)


@assume
def both_pieces_are_well_filled(educ: np.ndarray) -> bool:
    return bool(np.isin([*LOWER_YEARS, *UPPER_YEARS], educ).all() and min((educ < 12).sum(), (educ > 12).sum()) >= 35)


@question(points=1, section=DATA)
def linear(workers: DataFrame, educ: np.ndarray) -> Model:
    wage = workers["wage"].to_numpy()
    return Model(
        ols(np.log(wage + 1), educ),
        Mistake("raw-wage", ols(wage, educ), "Your response is the wage in dollars. Model log(wage + 1)."),
        Mistake("no-plus-one", ols(np.log(wage), educ), "Your response is log(wage). Add 1 before the logarithm."),
        Mistake("base-ten", ols(np.log10(wage + 1), educ), "You used base 10. The natural logarithm is `np.log`."),
    )


@question(points=2, section=FIT)
def piecewise(educ: np.ndarray, linear: Fit) -> Model:
    above = educ >= 12
    return Model(
        linear.refit(broken(educ, above)),
        Mistake(
            "knot-side",
            linear.refit(broken(educ, educ > 12)),
            "This is the lesson's split. People with exactly 12 years finished high school, so here you need `>= 12`.",
            KNOT,
        ),
        Mistake(
            "parallel",
            linear.refit(educ, above),
            "Your lines are parallel. Join education and the indicator with `*`, so that their product is a term too.",
        ),
        Mistake(
            "no-indicator",
            linear.refit(educ, educ * above),
            "You left out the indicator's own term, which forces the lines to meet at zero years. Use `*`, not `:`.",
        ),
        Mistake(
            "joined",
            linear.refit(educ, hinge(educ, 12)),
            "Your lines are forced to meet at 12. Add the indicator as a term, so that they can jump.",
            JUMP,
        ),
    )


@question(points=2, section=LINES, size=4)
def two_lines(educ: np.ndarray, piecewise: Fit) -> Number:
    b0, b1, intercept, slope = line_values(piecewise, educ)
    return Number(
        np.array([b0, b1, intercept, slope]),
        Mistake(
            "coefficients",
            [b0, b1, intercept - b0, slope - b1],
            "These are the four coefficients. b₂ and b₃ are differences: add them to b₀ and b₁ for the upper line.",
        ),
        Mistake(
            "same-intercept",
            [b0, b1, b0, slope],
            "You gave both lines the intercept b₀. With D = 1, b₂ joins it: the upper intercept is b₀ + b₂.",
        ),
        Mistake(
            "b3-as-slope",
            [b0, b1, intercept, slope - b1],
            "You gave b₃ as the upper slope. It is the change of slope, and the slope itself is b₁ + b₃.",
            cause="b3-as-slope",
        ),
        Mistake(
            "term-order",
            [b0, intercept - b0, b0 + b1, intercept - b0 + slope - b1],
            "You swapped b₁ and b₂. A formula lists a True/False indicator before `educ`, so read them by name.",
        ),
        Mistake(
            "height-at-knot",
            [b0, b1, intercept + 12 * slope, slope],
            "Your upper intercept is that line's height at 12 years. Give its height at zero years, b₀ + b₂.",
        ),
    )


@question(points=2, section=JUMP)
def jump(two_lines: np.ndarray) -> Number:
    b0, b1, intercept, slope = two_lines
    if (b0, b1) == (intercept, slope):
        raise ValueError("one line has no jump to follow")
    gap = intercept - b0 + 12 * (slope - b1)
    return Number(
        gap,
        Mistake("b2-alone", intercept - b0, "This is b₂, the gap at zero years. At the knot the gap is b₂ + 12b₃."),
        Mistake(
            "eleven-to-twelve",
            gap + b1,
            "You compared 12 years with 11, which adds a year of slope. Find the height of both lines at 12.",
        ),
        Mistake("at-eleven", gap - (slope - b1), "This is the gap at 11 years. Compare the two lines at 12."),
        Mistake(
            "no-gap",
            0,
            "Two free lines need not meet at 12. If your formula has `educ > 11`, `cw.jump` sees only the upper line "
            "there. Work out b₂ + 12b₃.",
        ),
        Mistake("reversed", -gap, "You took the lower line minus the upper. Subtract the other way round."),
    )


@question(points=1, section=RESIDUALS, x_words=["fitted", "predicted"], y_words=["residual", "resid"])
def residual_plot(educ: np.ndarray, linear: Fit, piecewise: Fit) -> Plot:
    return Plot(
        Drawing(points=(piecewise.fitted, piecewise.residuals)),
        Mistake(
            "against-education",
            Drawing(points=(piecewise.used(educ), piecewise.residuals)),
            "Your x axis shows education. Put the model's `.fittedvalues` there.",
        ),
        usual.against_observed(piecewise),
        Mistake(
            "other-model",
            Drawing(points=(linear.fitted, linear.residuals)),
            "These are the residuals of `linear`. Check the model that you will report, `piecewise`.",
        ),
    )


@written(
    section=LINES,
    rubric=[
        Criterion(1, "Writes both lines, and reads b₁ as the slope below 12 years and b₃ as the change in slope"),
        Criterion(1, "Reads b₀ and b₂ as a height and a gap at zero years, and not b₂ as the diploma's effect"),
        Criterion(1, "Describes shape, spread and normality, each from the plot or numbers that show it"),
        Criterion(1, "Says that unequal spread threatens the standard errors, not the coefficients"),
    ],
)
def interpretation(educ: np.ndarray, piecewise: Fit) -> dict[str, str]:
    b0, b1, intercept, slope = line_values(piecewise, educ)
    residuals, above = piecewise.residuals, piecewise.used(educ) >= 12
    return {
        "b₀, b₁, b₂, b₃": f"{b0:.4f}, {b1:.4f}, {intercept - b0:.4f}, {slope - b1:.4f}",
        "Lower line": f"{b0:.4f} + {b1:.4f}x",
        "Upper line": f"{intercept:.4f} + {slope:.4f}x",
        "Residual SD, lower and upper": f"{residuals[~above].std(ddof=1):.3f}, {residuals[above].std(ddof=1):.3f}",
        "Smallest and largest residual": f"{residuals.min():.2f}, {residuals.max():.2f}",
    }


@question(points=2, section=ROBUST)
def robust_piecewise(piecewise: Fit) -> Model:
    return Model(
        piecewise.robust("HC3"),
        Mistake(
            "classical",
            piecewise.classical(),
            'This fit still has classical errors. Pass `cov_type="HC3"` when you fit, and store that result.',
        ),
        Mistake(
            "hc1",
            piecewise.robust("HC1"),
            'These are HC1 errors, which `get_robustcov_results` gives by default. Name the type: `"HC3"`.',
        ),
        Mistake("hc0", piecewise.robust("HC0"), "These are HC0 errors, with no allowance for leverage. Ask for HC3."),
        errors=True,
    )


@question(points=2, section=TRENDS, digits=4)
def change_p(educ: np.ndarray, robust_piecewise: Fit) -> Number:
    model = robust_piecewise
    lower, upper = read_lines(model, educ)
    change, gap_at_zero = model.estimate(upper.slope - lower.slope), model.estimate(upper.intercept - lower.intercept)
    return Number(
        change.p,
        Mistake(
            "z-not-t",
            2 * special.ndtr(-abs(change.t)),
            "This p comes from z, which statsmodels uses for robust errors unless you pass `use_t=True`.",
            ROBUST,
        ),
        Mistake(
            "classical",
            model.classical().estimate(upper.slope - lower.slope).p,
            "This is the right term with its classical error. Read it from the HC3 fit.",
            ROBUST,
        ),
        Mistake(
            "indicator",
            gap_at_zero.p if gap_at_zero.se else None,
            "This tests b₂, the gap at zero years. The difference in slopes is the product's coefficient, b₃.",
            LINES,
        ),
        Mistake(
            "upper-trend",
            model.estimate(upper.slope).p,
            "This tests whether the upper slope is zero. To test whether it equals the lower slope, use b₃.",
        ),
        Mistake(
            "both-terms",
            f_test(model.refit(educ), model).p if model.design.shape[1] > 2 else None,
            "You compared the two models, which tests the jump and the change of slope together. Test b₃ alone.",
        ),
    )


@question(points=1, section=TRENDS, options=["steeper", "flatter", "exactly the same", "not shown to differ"])
def conclusion(change_p: float, two_lines: np.ndarray) -> Choice:
    direction = "steeper" if two_lines[3] > two_lines[1] else "flatter"
    differs = change_p < ALPHA
    misread = (
        "Your p is below α = .01, so the test does show a difference. The sign of b₃ gives its direction."
        if differs
        else "Your fitted slopes differ, but with p above α = .01 the test does not show that the true ones do."
    )
    return Choice(
        direction if differs else "not shown to differ",
        Mistake("misread-test", "not shown to differ" if differs else direction, misread),
        Mistake(
            "proved-equal",
            "exactly the same",
            "No test can show that two slopes are equal. A small p shows a difference; a large one leaves it open.",
        ),
    )


@question(points=3, section=PERCENT, size=3)
def percent_gain(educ: np.ndarray, robust_piecewise: Fit, two_lines: np.ndarray) -> Number:
    model = robust_piecewise
    lower, upper = read_lines(model, educ)
    first, trend, change = (model.estimate(each) for each in (lower.slope, upper.slope, upper.slope - lower.slope))

    def gain(slopes: np.ndarray) -> np.ndarray:
        return percent(COLLEGE_YEARS * slopes)

    # The slope may be the student's own from `two_lines`, which they were allowed to round. Taking z for t is
    # charged in `change_p`.
    margins = np.array([0, -1, 1]) * trend.se
    criticals = special.stdtrit(model.df, 0.975), special.ndtri(0.975), 1.96
    right = [gain(slope + critical * margins) for slope in (trend.value, two_lines[3]) for critical in criticals]
    return Number(
        gain(with_limits(trend)),
        Mistake(
            "one-year",
            percent(with_limits(trend)),
            "This is the gain for one year. From 12 to 16 is four: multiply the slope and its limits by 4 first.",
        ),
        Mistake(
            "added",
            COLLEGE_YEARS * percent(with_limits(trend)),
            "You took four times the yearly percentage, but gains compound. Multiply on the log scale, then convert.",
        ),
        Mistake(
            "classical",
            gain(with_limits(model.classical().estimate(upper.slope))),
            "Your interval uses classical errors. Take the simple trend from the HC3 fit.",
            ROBUST,
        ),
        Mistake(
            "b3-as-slope",
            gain(with_limits(change)),
            "You converted b₃, the change of slope. The slope in the upper piece is b₁ + b₃.",
            TRENDS,
            cause="b3-as-slope",
        ),
        Mistake(
            "no-covariance",
            gain(with_limits(Estimate(trend.value, np.hypot(first.se, change.se), model.df))),
            "Your interval is too wide: the variance of b₁ + b₃ also includes twice their covariance.",
            TRENDS,
        ),
        Mistake(
            "shortcut",
            100 * COLLEGE_YEARS * with_limits(trend),
            "You multiplied by 100. The exact conversion is 100(eᵇ − 1).",
        ),
        Mistake(
            "ratio",
            np.exp(COLLEGE_YEARS * with_limits(trend)),
            "These are the factors eᵇ. Subtract 1, and multiply by 100.",
        ),
        also=[*right, gain(np.array([two_lines[3], *trend.interval()]))],
    )


@question(points=2, section=DRAW, x_words=["education", "educ", "school"], y_words=["wage"])
def pieces_plot(educ: np.ndarray, piecewise: Fit, two_lines: np.ndarray) -> Plot:
    years = piecewise.used(educ)
    low, high = np.linspace(years.min(), 11, 100), np.linspace(13, years.max(), 100)

    def drawn(b0: float, b1: float, intercept: float, slope: float) -> Drawing:
        return Drawing(points=(years, piecewise.y), curves=[(low, b0 + b1 * low), (high, intercept + slope * high)])

    b0, b1, intercept, slope = line_values(piecewise, educ)
    one_line = piecewise.refit(educ).coefficients
    return Plot(
        drawn(b0, b1, intercept, slope),
        Mistake(
            "indicator-left-at-zero",
            drawn(b0, b1, b0, b1),
            "You carried the lower line across the whole plot. From 12 years, predict with the indicator at 1.",
        ),
        Mistake(
            "same-intercept",
            drawn(b0, b1, b0, slope),
            "Your upper line has the right slope but the wrong height. Its intercept is b₀ + b₂.",
            LINES,
        ),
        Mistake("one-line", drawn(*one_line, *one_line), "You drew `linear`. Draw the two lines of `piecewise`."),
        also=[] if np.array_equal(two_lines[:2], two_lines[2:]) else [drawn(*two_lines)],
    )


@written(
    section=WRITE_UP,
    rubric=[
        Criterion(1, "Names the sample, the response, the knot and its side, and gives each model its own R²"),
        Criterion(1, "Reports the diagnostics, and names HC3 and uses it for every test"),
        Criterion(1, "Gives the change of slope and the jump, each with estimate, t, degrees of freedom and p"),
        Criterion(1, "Gives both simple trends with their tests, and as percentages of wage + 1"),
        Criterion(1, "Concludes from the test of b₃ at α = .01, claiming neither cause nor proof of equal slopes"),
        Criterion(1, "States two real limits, such as the choice of knot or the few people with little schooling"),
    ],
)
def write_up(educ: np.ndarray, linear: Fit, robust_piecewise: Fit, conclusion: str) -> dict[str, str]:
    model = robust_piecewise
    lower, upper = read_lines(model, educ)

    def tested(weights: np.ndarray) -> str:
        b = model.estimate(weights)
        return f"b = {b.value:.4f}, SE = {b.se:.4f}, t({b.df}) = {b.t:.2f}, p = {b.p:.3g}"

    def in_percent(line: Line) -> str:
        return "{:.1f}% [{:.1f}, {:.1f}]".format(*percent(with_limits(model.estimate(line.slope))))

    return {
        "R², linear and piecewise": f"{linear.r2:.3f}, {model.r2:.3f}",
        "Change of slope (HC3)": tested(upper.slope - lower.slope),
        "Lower trend (HC3)": f"{tested(lower.slope)}; {in_percent(lower)}",
        "Upper trend (HC3)": f"{tested(upper.slope)}; {in_percent(upper)}",
        "Jump (HC3)": tested(upper.intercept - lower.intercept + 12 * (upper.slope - lower.slope)),
        "The upper slope is": conclusion,
    }
