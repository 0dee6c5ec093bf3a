"""Week 4: one curve in three bases, and the trends in an experiment."""

import numpy as np
from numpy.typing import ArrayLike
from pandas import DataFrame

from curvework_grader.keys import (
    Choice,
    Criterion,
    Drawing,
    Estimate,
    Fit,
    FTest,
    Mistake,
    Model,
    Number,
    Plot,
    assume,
    f_test,
    ols,
    orthogonal,
    powers,
    practice,
    question,
    shared,
    usual,
    written,
)

DATA = "The data"
OVERLAP = "Powers overlap"
CENTRE = "Centre, then square"
BUILD = "Build orthogonal columns"
ONE_CURVE = "One curve, three tables"
STEPS = "Read every step from one fit"
CODES = "Contrast codes"
LACK = "Test the line against the means"
WRITE_UP = "Write it up"

# A row for each of five equally spaced levels, and a column for each trend.
FIVE_CODES = np.array([[-2, -1, 0, 1, 2], [2, -1, -2, -1, 2], [-1, 2, 0, -2, 1], [1, -4, 6, -4, 1]]).T


def inflation(column: ArrayLike, *others: ArrayLike) -> float:
    return 1 / (1 - ols(column, *others).r2)


def indicators(x: ArrayLike) -> np.ndarray:
    return np.asarray(x)[:, None] == np.unique(x)[1:]


def total_ss(model: Fit) -> float:
    return float(model.n * model.y.var())


def linear_position(model: Fit, x: np.ndarray) -> int:
    """Which term is the linear one, whatever the order and the basis."""
    varying = np.flatnonzero(np.ptp(model.design, axis=0) > 0)
    return int(varying[np.abs(np.corrcoef(model.used(x), model.design[:, varying].T)[0, 1:]).argmax()])


def linear_term(model: Fit, x: np.ndarray) -> Estimate:
    return model.term(model.design[:, linear_position(model, x)])


def has_powers(model: Fit, x: np.ndarray, *degrees: int) -> bool:
    same = model.refit(*(x**degree for degree in degrees))
    return same.df == model.df and np.allclose(same.fitted, model.fitted)


# The lesson


@practice(
    section=OVERLAP,
    hints=["Fit the model with `educ`, its square and its cube.", 'Pass it to `cw.vif`, and read the row `"educ"`.'],
)
def cubic_vif(wages: DataFrame) -> Number:
    x, square, cube = powers(wages.educ, 3).T
    return Number(
        inflation(x, square, cube),
        Mistake(
            "square-only", inflation(x, square), "This is the quadratic's VIF. Regress on the square and the cube."
        ),
        Mistake("other-term", inflation(square, x, cube), "This is the VIF of the square, not of `educ`."),
        lesson="One more power has multiplied it by twelve. The square's own VIF is over 2,400.",
    )


@practice(
    section=STEPS, hints=["`poly` makes all the columns at once.", "Its arguments are the column and the degree."]
)
def age_curve(wages: DataFrame) -> Model:
    y, age = wages.log_wage, wages.age
    return Model(
        ols(y, orthogonal(age, 2)),
        Mistake("raw", ols(y, powers(age, 2)), "This is the right curve in raw powers. Use `poly(age, 2)`."),
        Mistake("centred", ols(y, powers(age - age.mean(), 2)), "Centred powers still overlap. Use `poly`.", BUILD),
        basis=True,
        lesson="The linear coefficient is positive and the quadratic negative: an overall rise, bending downward.",
    )


@practice(
    section=STEPS,
    hints=["The term's coefficient, squared, is its sum of squares.", "The total is `age_curve.centered_tss`."],
)
def age_gain(wages: DataFrame) -> Number:
    model = ols(wages.log_wage, orthogonal(wages.age, 2))
    added = model.coefficients[2] ** 2
    return Number(
        added / total_ss(model),
        Mistake("sum-of-squares", added, "This is the term's sum of squares. Divide it by the total sum of squares."),
        Mistake("residual", added / model.rss, "You divided by the residual sum of squares. Use the total."),
        Mistake("whole-r2", model.r2, "This is the R² of both terms together. Find the quadratic term's share."),
        lesson="Subtracting a line's R² from the quadratic's gives the same number, but needs two fits.",
    )


@practice(
    section=CODES,
    hints=["Five levels have their own codes: `cw.contrast_codes(5)`.", "The quadratic codes are 2, −1, −2, −1, 2."],
)
def bend_contrast() -> Number:
    linear, quadratic, _, _ = np.array([9.0, 7.5, 6.5, 6.0, 6.0]) @ FIVE_CODES
    return Number(
        quadratic,
        Mistake("linear-codes", linear, "You used the linear codes. The quadratic ones form a U."),
        Mistake("coefficient", quadratic / 14, "This is the regression coefficient. Give the sum, without dividing."),
        lesson="It is positive, so the means bend upward: their fall slows down.",
    )


@practice(
    section=LACK,
    hints=["Fit the straight line first.", "Pass it to `cw.lack_of_fit`, or compare it with `log_wage ~ C(educ)`."],
)
def wage_lack(wages: DataFrame) -> Number:
    y, educ = wages.log_wage, wages.educ
    line, curve, means = ols(y, educ), ols(y, educ, educ**2), ols(y, indicators(educ))
    return Number(
        f_test(line, means).f,
        Mistake(
            "any-difference", f_test(ols(y), means).f, "This tests the means against a flat line, not a sloping one."
        ),
        Mistake("of-quadratic", f_test(curve, means).f, "This is the quadratic's lack of fit. Test the straight line."),
        lesson="Here p = .117, though the square had p = .014. This test spreads one bend over 15 degrees of freedom.",
    )


# The assignment


@shared
def exper(workers: DataFrame) -> np.ndarray:
    return workers["exper"].to_numpy(float)


@shared
def basis(exper: np.ndarray) -> np.ndarray:
    return orthogonal(exper, 3)


@question(points=1, section=OVERLAP)
def raw_cubic(workers: DataFrame, exper: np.ndarray, basis: np.ndarray) -> Model:
    wage, raw = workers["wage"].to_numpy(), powers(exper, 3)
    y = np.log(wage + 1)
    return Model(
        ols(y, raw),
        Mistake("raw-wage", ols(wage, raw), "Your response is the wage in dollars. Model log(wage + 1).", DATA),
        Mistake("no-plus-one", ols(np.log(wage), raw), "Your response is log(wage). Add 1 before the logarithm.", DATA),
        Mistake("no-square", ols(y, exper, exper**3), "You left out the square. A cubic keeps every lower power."),
        Mistake("no-cube", ols(y, exper, exper**2), "This is a quadratic. A cubic also needs `I(exper**3)`."),
        Mistake(
            "orthogonal",
            ols(y, basis),
            "`poly` makes orthogonal columns unless you pass `raw=True`. This question asks for the plain powers.",
            BUILD,
        ),
        basis=True,
    )


@question(points=2, section=OVERLAP)
def linear_vif(exper: np.ndarray, raw_cubic: Fit) -> Number:
    x, position = raw_cubic.used(exper), linear_position(raw_cubic, exper)
    others = np.delete(raw_cubic.design, position, axis=1)
    vif = inflation(raw_cubic.design[:, position], others[:, np.ptp(others, axis=0) > 0])
    return Number(
        vif,
        Mistake(
            "one-correlation",
            inflation(x, x**2),
            "You used only the correlation with the square. Regress experience on both of the other terms.",
        ),
        Mistake(
            "model-r2",
            1 / (1 - raw_cubic.r2),
            "You used the R² of the wage model. A VIF uses the R² of one term regressed on the other terms.",
        ),
        Mistake("tolerance", 1 / vif, "This is 1 − R², the tolerance. The VIF is its reciprocal."),
        Mistake("other-term", inflation(x**2, x, x**3), "This is the VIF of the square. Give that of the linear term."),
    )


@question(points=2, section=CENTRE)
def centred_cubic(exper: np.ndarray, raw_cubic: Fit) -> Model:
    raw, centred = powers(exper, 3), exper - exper.mean()
    return Model(
        raw_cubic.refit(powers(centred, 3)),
        Mistake(
            "powers-first",
            raw_cubic.refit(raw - raw.mean(axis=0)),
            "You took the powers and then centred them, which changes only the intercept. Centre first.",
        ),
        Mistake(
            "linear-only",
            raw_cubic.refit(centred, raw[:, 1:]),
            "You centred only the linear term. Square and cube the centred values too.",
        ),
        Mistake(
            "standardised",
            raw_cubic.refit(powers(centred / exper.std(), 3)),
            "`standardize` also divides by the SD, so your coefficients are not per year. Use `center`.",
        ),
        Mistake(
            "divided-by-sd",
            raw_cubic.refit(powers(centred / exper.std(ddof=1), 3)),
            "You also divided by the SD, so your coefficients are not per year. Only subtract the mean.",
        ),
        # Leaving the same power out again repeats a slip that was already charged.
        also=[raw_cubic.refit(centred, centred**top) for top in (2, 3) if has_powers(raw_cubic, exper, 1, top)],
        basis=True,
    )


@question(points=2, section=BUILD)
def orthogonal_cubic(exper: np.ndarray, basis: np.ndarray, raw_cubic: Fit) -> Model:
    plain_qr = np.linalg.qr(np.vander(exper, 4, increasing=True))[0][:, 1:]
    return Model(
        raw_cubic.refit(basis),
        Mistake(
            "raw",
            raw_cubic.refit(powers(exper, 3)),
            "These are still the raw powers. Use `poly(exper, 3)`, without `raw=True`.",
        ),
        Mistake(
            "qr-signs",
            raw_cubic.refit(plain_qr),
            "Your columns are orthogonal, but QR has flipped a sign. Multiply each by the sign of its diagonal entry "
            "in the triangular factor, or use `poly`.",
        ),
        Mistake(
            "degree-two",
            raw_cubic.refit(basis[:, :2]),
            "This is the orthogonal quadratic. The second argument of `poly` is the degree, here 3.",
        ),
        also=[raw_cubic.refit(basis[:, :2])] if has_powers(raw_cubic, exper, 1, 2) else [],
        basis=True,
    )


@question(points=2, section=STEPS, size=3)
def r2_steps(exper: np.ndarray, basis: np.ndarray, orthogonal_cubic: Fit) -> Number:
    model, total = orthogonal_cubic, total_ss(orthogonal_cubic)
    cubic = model.refit(basis if model.rows is None else orthogonal(model.used(exper), 3))
    added = cubic.coefficients[1:] ** 2
    raw = model.refit(powers(exper, 3))
    return Number(
        added / total,
        Mistake(
            "running-total",
            np.cumsum(added) / total,
            "These are the whole R² of the line, the quadratic and the cubic. Give what each adds to the one before.",
        ),
        Mistake("sums-of-squares", added, "These are the sums of squares. Divide each by the total sum of squares."),
        Mistake(
            "residual",
            added / cubic.rss,
            "You divided by the residual sum of squares, `.ssr`. R² is a share of the total, `.centered_tss`.",
        ),
        Mistake(
            "each-entered-last",
            (raw.coefficients**2 / raw.unscaled.diagonal())[1:] / total,
            "You found what each raw power adds to both of the others. Enter them in order, or use the orthogonal fit.",
        ),
        # The lesson's shortcut, applied to a model in the wrong basis, repeats a slip that was already charged.
        also=[model.coefficients[1:] ** 2 / total],
    )


@assume
def the_career_bends(orthogonal_cubic: Fit) -> bool:
    return orthogonal_cubic.estimate([0, 0, 1, 0]).t < -2.5


@question(points=1, section=ONE_CURVE)
def mean_slope_t(exper: np.ndarray, basis: np.ndarray, raw_cubic: Fit, centred_cubic: Fit) -> Number:
    slope = linear_term(centred_cubic, exper)
    weights = [0, 1, 2 * exper.mean(), 3 * exper.mean() ** 2]
    return Number(
        slope.t,
        Mistake(
            "slope-at-zero",
            centred_cubic.refit(powers(exper, 3)).term(exper).t,
            "This is the raw model's linear t, which tests the slope at zero years of experience.",
        ),
        Mistake(
            "overall-trend",
            centred_cubic.refit(basis).term(basis[:, 0]).t,
            "This is the orthogonal model's linear t, which tests the straight-line trend over all the years.",
        ),
        Mistake("coefficient", slope.value, "This is the slope itself. Divide it by its standard error to get t."),
        # The slope of raw powers at the mean, rightly taken from a model that was not the one asked for.
        also=[raw_cubic.estimate(weights).t] if len(raw_cubic.coefficients) == len(weights) else [],
    )


@question(points=2, section=ONE_CURVE, x_words=["experience", "exper"], y_words=["wage"])
def career_plot(exper: np.ndarray, basis: np.ndarray, orthogonal_cubic: Fit) -> Plot:
    model, years = orthogonal_cubic, orthogonal_cubic.used(exper)
    grid = np.linspace(years.min(), years.max(), 100)
    in_years, in_basis = model.in_terms_of(powers(exper, 3)).coefficients, model.refit(basis).coefficients

    def drawn(coefficients: np.ndarray, columns: np.ndarray) -> Drawing:
        return Drawing(points=(years, model.y), curves=[(grid, coefficients[0] + columns @ coefficients[1:])])

    return Plot(
        drawn(in_years, powers(grid, 3)),
        Mistake(
            "new-basis",
            drawn(in_basis, orthogonal(grid, 3)),
            "You called `poly` on the grid, which builds other columns than the model's. Use the model's `predict`.",
        ),
        Mistake(
            "years-in-orthogonal",
            drawn(in_basis, powers(grid, 3)),
            "You multiplied orthogonal coefficients by powers of years. Use the model's `predict` instead.",
        ),
        Mistake(
            "column-on-x",
            Drawing(points=(model.used(basis[:, 0]), model.y)),
            "Your x axis shows the first orthogonal column. Put years of experience there.",
        ),
    )


@shared
def time(riders: DataFrame) -> np.ndarray:
    return riders["time"].to_numpy()


@shared
def codes(time: np.ndarray) -> np.ndarray:
    return FIVE_CODES[time // 5]


@question(points=2, section=CODES)
def trend_model(riders: DataFrame, time: np.ndarray, codes: np.ndarray) -> Model:
    rating = riders["rating"].to_numpy()
    return Model(
        ols(rating, codes),
        Mistake(
            "three-trends",
            ols(rating, codes[:, :3]),
            "You stopped at the cubic, as the lesson did with four levels. Five levels also allow a quartic trend.",
        ),
        Mistake(
            "indicators",
            ols(rating, indicators(time)),
            "`C(time)` fits the same means, but compares each group with the first. Use the contrast codes as terms.",
        ),
        Mistake(
            "unit-length",
            ols(rating, codes / np.linalg.norm(codes, axis=0)),
            "`poly` gives the same tests on another scale. Use the whole numbers from `cw.contrast_codes`.",
        ),
        Mistake(
            "poly-coding",
            ols(rating, codes / np.linalg.norm(FIVE_CODES, axis=0)),
            "`Poly` coding, like R's `contr.poly`, scales each set of codes to length 1. Use the whole numbers.",
        ),
        basis=True,
    )


@shared
def line(time: np.ndarray, trend_model: Fit) -> Fit:
    return trend_model.refit(time)


@question(points=2, section=CODES, digits=4)
def quadratic_f(time: np.ndarray, line: Fit, trend_model: Fit) -> Number:
    curve = trend_model.refit(time, time**2)
    f = f_test(line, curve, error_from=trend_model).f
    printed_t = round(np.sqrt(abs(f)), 3)
    return Number(
        f,
        Mistake(
            "own-error",
            f_test(line, curve).f,
            "You used the quadratic's own error, which includes the higher trends. Use that of `trend_model`.",
            LACK,
        ),
        usual.t_not_squared(f),
        Mistake(
            "lack-of-fit",
            f_test(line, trend_model).f,
            "This is the lack-of-fit F, which pools every trend beyond the line. Test the quadratic alone.",
            LACK,
        ),
        # A summary prints t to three decimals, which can move the fourth figure of its square.
        also=[printed_t**2] if printed_t else [],
    )


@question(points=2, section=LACK)
def lack_of_fit_f(line: Fit, trend_model: Fit) -> Number:
    test = f_test(line, trend_model)
    return Number(
        test.f,
        Mistake(
            "any-difference",
            f_test(trend_model.refit(), trend_model).f,
            "This F asks whether the group means differ at all. Compare them with the line, not with one grand mean.",
        ),
        Mistake(
            "slope",
            f_test(trend_model.refit(), line).f,
            "This is the line's own F, which asks whether it slopes. Test what the group means add to it.",
        ),
        Mistake(
            "four-groups",
            test.f * test.df1 / 2,
            "You divided by 2, as the lesson did for four groups. With five groups, k − 2 is 3.",
        ),
    )


@question(
    points=1,
    section=LACK,
    options=["they are on a line", "they are on a quadratic", "they are not on a line", "a line is not ruled out"],
)
def verdict(lack_of_fit_f: float, line: Fit, trend_model: Fit) -> Choice:
    rejected = FTest(lack_of_fit_f, line.df - trend_model.df, trend_model.df).p < 0.05
    misread = (
        "Your F has p below .05, and a small p counts against the line: the means stray too far from it."
        if rejected
        else "Your F has p above .05. The means always fit at least as well as the line; here the gain could be chance."
    )
    return Choice(
        "they are not on a line" if rejected else "a line is not ruled out",
        Mistake("misread-test", "a line is not ruled out" if rejected else "they are not on a line", misread),
        Mistake(
            "proved-straight",
            "they are on a line",
            "This test can reject a line, but no p-value can show that a line is true.",
        ),
        Mistake(
            "named-a-shape",
            "they are on a quadratic",
            "Lack of fit pools every kind of bend, so it cannot name a shape.",
        ),
    )


@written(
    section=WRITE_UP,
    rubric=[
        Criterion(1, "Names the sample, the response and the orthogonal basis, and gives R²"),
        Criterion(
            1,
            "Gives each term's b, t, df and p, the degree they support and the curve's shape, with no b read per year",
        ),
        Criterion(
            1, "Explains that the raw linear term is the slope at zero, while the cube's test is the same in any basis"
        ),
        Criterion(1, "Gives the quadratic trend's F(1, 35) and the lack-of-fit F(3, 35), each with its p"),
        Criterion(1, "Concludes as those tests allow, claiming neither a proven floor nor a proven line"),
    ],
)
def write_up(
    exper: np.ndarray, raw_cubic: Fit, orthogonal_cubic: Fit, quadratic_f: float, lack_of_fit_f: float
) -> dict[str, str]:
    def f_with_p(f: float, df: int) -> str:
        return f"F({df}, 35) = {f:.2f}, p = {FTest(f, df, 35).p:.3g}"

    terms = [orthogonal_cubic.estimate(row) for row in np.eye(len(orthogonal_cubic.coefficients))[1:]]
    return {
        "R²": f"{orthogonal_cubic.r2:.3f}",
        **{
            f"Orthogonal term of degree {degree}": f"b = {b.value:.3f}, t({b.df}) = {b.t:.2f}, p = {b.p:.3g}"
            for degree, b in enumerate(terms, start=1)
        },
        "Raw linear t": f"{linear_term(raw_cubic, exper).t:.2f}",
        "Quadratic trend": f_with_p(quadratic_f, 1),
        "Lack of fit": f_with_p(lack_of_fit_f, 3),
    }
