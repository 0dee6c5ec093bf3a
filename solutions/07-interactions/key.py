"""Week 7: curves by group, products of predictors, simple slopes and Johnson–Neyman bounds."""

from typing import NamedTuple

import numpy as np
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
    ols,
    powers,
    practice,
    question,
    shared,
    usual,
    written,
)

ROWS = "Settle the rows first"
COVARIATE = "A curve with a covariate"
GROUPS = "A curve for each group"
BLOCK = "Test the block"
THIRD = "Look for a third variable"
PRODUCT = "Multiply two predictors"
CENTRE = "Centre to read the lower terms"
PATTERN = "Reinforcement and interference"
SLOPE = "Test a simple slope"
BOUNDS = "Find where the slope is significant"
MEDIATOR = "Moderator or mediator?"
WRITE_UP = "Write it up"

AMOUNTS = np.array([0, 110, 180])  # of fly ash, at which slopes are asked for


# The lesson


@practice(
    section=GROUPS,
    hints=[
        "The gap is d₀ + d₁x + d₂x², from the three rows that mention sex.",
        'Or give `own_curves.predict` a table with `flipper_len` 190 and `sex` `["female", "male"]`, and subtract.',
    ],
)
def gap_at_190(birds: DataFrame) -> Number:
    curve, male = powers(birds.flipper_len, 2), (birds.sex == "male").to_numpy(float)
    d0, d1, d2 = ols(birds.body_mass, curve, male, curve * male[:, None]).coefficients[3:]
    gap = d0 + d1 * 190 + d2 * 190**2
    return Number(
        gap,
        Mistake("gap-at-zero", d0, "This is d₀, the gap at 0 mm. Add both product terms, at 190 mm."),
        Mistake("no-square", d0 + d1 * 190, "The gap has a third part: d₂ × 190²."),
        Mistake(
            "additive",
            ols(birds.body_mass, curve, male).coefficients[3],
            "This is the constant gap of `same_shape`. Use `own_curves`.",
        ),
        lesson="Try 220 mm as well: there the gap is only 60 g.",
    )


@practice(
    section=BLOCK,
    hints=[
        "In the formula of `own_curves`, replace `sex` with `species`.",
        "Compare that model with the one that has `+ species`, or use `cw.block_test`.",
    ],
)
def species_f(birds: DataFrame) -> Number:
    y, curve = birds.body_mass, powers(birds.flipper_len, 2)
    groups = [(birds.species == name).to_numpy(float)[:, None] for name in ("Chinstrap", "Gentoo")]
    full = ols(y, curve, *groups, *(curve * group for group in groups))
    return Number(
        f_test(ols(y, curve, *groups), full).f,
        Mistake(
            "heights-too",
            f_test(ols(y, curve), full).f,
            "This tests the species' heights too. Keep `species` in the smaller model.",
        ),
        usual.overall_f(full),
        lesson="Three species make a block of four products. With p = .60, there is no evidence of different shapes.",
    )


@practice(
    section=PRODUCT,
    hints=["Cement's slope is b₂ + b₃x, where x is water.", 'b₃ is `product.params["water:cement"]`.'],
)
def cement_slope(concrete: DataFrame) -> Number:
    water, cement = concrete.water, concrete.cement
    _, b1, b2, b3 = ols(concrete.strength, water, cement, water * cement).coefficients
    return Number(
        b2 + b3 * 200,
        Mistake("at-zero", b2, "This is cement's slope with no water. Add b₃ × 200."),
        Mistake("other-slope", b1 + b3 * 200, "This is water's slope at 200 kg of cement. Start from cement's term."),
        lesson="The same b₃ serves both slopes: each kilogram of cement buys less strength in a wetter mix.",
    )


@practice(
    section=PATTERN,
    options=["reinforcement", "interference", "neither"],
    hints=["In the plot of the three concrete lines, is water's slope positive or negative?", "Now compare with b₃."],
)
def pattern() -> Choice:
    return Choice(
        "reinforcement",
        Mistake(
            "sign-alone",
            "interference",
            "b₃ is negative, but so is water's slope throughout the data. Does more cement flatten it or steepen it?",
        ),
        Mistake("too-small", "neither", "b₃ looks tiny because it is per kilogram. The lines are far from parallel."),
        lesson="Cement's own slope is positive, so the same negative b₃ means that water interferes with it.",
    )


@practice(
    section=SLOPE,
    hints=[
        "The slope is still b₁ + b₃z, with the centred model's b₁.",
        "In that model, z is 400 minus the mean cement.",
    ],
)
def slope_at_400(concrete: DataFrame) -> Number:
    x, z = concrete.water - concrete.water.mean(), concrete.cement - concrete.cement.mean()
    _, b1, _, b3 = ols(concrete.strength, x, z, x * z).coefficients
    return Number(
        b1 + b3 * (400 - concrete.cement.mean()),
        Mistake("not-shifted", b1 + b3 * 400, "This is the slope at 400 kg above the mean. Subtract the mean first."),
        Mistake("at-the-mean", b1, "This is the slope at the mean cement. Add b₃ times the distance from there."),
        lesson="The raw model gives the same slope from its own b₁, with z = 400.",
    )


@practice(
    section=MEDIATOR,
    options=["moderator", "mediator", "confounder"],
    hints=["Does the claim say that tutoring changes class size, or that its effect depends on class size?"],
)
def class_size() -> Choice:
    return Choice(
        "moderator",
        Mistake("mediator", "mediator", "That would mean that tutoring works by changing the size of the class."),
        Mistake("confounder", "confounder", "That would mean that class size affects both who is tutored and marks."),
        lesson="You would test it with a tutoring × class size product.",
    )


# The assignment


class Columns(NamedTuple):
    strength: np.ndarray
    cement: np.ndarray
    water: np.ndarray
    plasticizer: np.ndarray
    ash: np.ndarray
    slag: np.ndarray  # 0 where it is unknown
    known: np.ndarray

    def cut(self, rows: np.ndarray) -> "Columns":
        return Columns(*(column[rows] for column in self))

    def rows_of(self, model: Fit) -> "Columns":
        """A student's model may use every row, the complete ones (perhaps renumbered), or some others."""
        if model.rows is not None:
            return self.cut(model.rows)
        return self if model.n == len(self.known) else self.cut(self.known)

    def centred(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        x, z = self.plasticizer - self.plasticizer.mean(), self.ash - self.ash.mean()
        return x, z, x * z


@shared
def data(mixes: DataFrame) -> Columns:
    numbers = (mixes[name].to_numpy(float) for name in ("strength", "cement", "water", "superplasticizer", "fly_ash"))
    slag = mixes["has_slag"].to_numpy(object, na_value="")
    return Columns(*numbers, (slag == "yes").astype(float), slag != "")


@question(points=2, section=COVARIATE)
def same_shape(data: Columns) -> Model:
    known = data.cut(data.known)
    y, curve, slag = known.strength, powers(known.cement, 2), known.slag
    return Model(
        ols(y, curve, slag),
        Mistake(
            "missing-as-no",
            ols(data.strength, powers(data.cement, 2), data.slag),
            'Your indicator counts the 12 unknown mixes as "no". Drop them before you make it, or let the formula '
            "read `has_slag` itself.",
            ROWS,
        ),
        Mistake(
            "no-square",
            ols(y, curve[:, 0], slag),
            "Your model is straight in cement. Add `I(cement**2)`: without `I()`, the square vanishes.",
        ),
        Mistake(
            "square-alone",
            ols(y, curve[:, 1], slag),
            "You have the square without `cement` itself. A power keeps its lower term.",
        ),
        Mistake(
            "shapes-freed",
            ols(y, curve, slag, curve * slag[:, None]),
            "You multiplied by `has_slag`, which frees the shapes. A covariate that only shifts the curve takes `+`.",
        ),
    )


def curve_columns(model: Fit) -> np.ndarray:
    """The model's own columns, less its intercept and group indicator."""
    return model.design[:, ~np.isin(model.design, (0, 1)).all(axis=0)]


@question(points=2, section=ROWS)
def slag_f(data: Columns, same_shape: Fit) -> Number:
    used = data.rows_of(same_shape)
    test = f_test(same_shape.refit(curve_columns(same_shape)), same_shape)
    one_curve, flat = same_shape.refit(powers(used.cement, 2)), same_shape.refit()
    every_row = ols(data.strength, powers(data.cement, 2))
    return Number(
        test.f,
        Mistake(
            "different-rows",
            f_test(every_row, same_shape).f if every_row.n > same_shape.n else None,
            "Your smaller model has 280 rows and the larger 268, so this F counts the lost rows as if they were terms. "
            "Fit both to the mixes whose slag is known.",
        ),
        Mistake(
            "slag-first",
            lambda: f_test(flat, same_shape.refit(used.slag), error_from=same_shape).f,
            "Given one fit, `anova_lm` enters `has_slag` first, so this F ignores cement. Compare two models instead.",
            BLOCK,
        ),
        usual.t_not_squared(test.f, section=BLOCK),
        Mistake(
            "overall-f",
            f_test(flat, same_shape).f,
            "This is the overall F, which tests cement as well. Test only the step that adds `has_slag`.",
            BLOCK,
        ),
        # The same F, unless the student's `same_shape` is not the one asked for.
        also=[f_test(one_curve, same_shape).f] if one_curve.df > same_shape.df else [],
    )


@question(points=1, section=GROUPS)
def own_curves(data: Columns, same_shape: Fit) -> Model:
    used = data.rows_of(same_shape)
    curve, slag = curve_columns(same_shape), used.slag
    products = curve * slag[:, None]
    return Model(
        same_shape.refit(curve, slag, products),
        Mistake(
            "no-brackets",
            same_shape.refit(curve, slag, used.cement**2 * slag),
            "Only the square is multiplied by `has_slag`. Put brackets round both cement terms before the `*`.",
        ),
        Mistake(
            "shared-bend",
            same_shape.refit(curve, slag, used.cement * slag),
            "The groups have their own slopes but share one bend. Multiply the square by `has_slag` too.",
        ),
        Mistake(
            "shared-intercept",
            same_shape.refit(curve, products),
            "You have the products without `has_slag` itself, which forces the curves to meet at zero cement. Use `*`, "
            "not `:`.",
        ),
    )


@question(points=2, section=BLOCK)
def shape_f(data: Columns, same_shape: Fit, own_curves: Fit) -> Number:
    if same_shape.n != own_curves.n:
        raise ValueError("models of different rows cannot be compared")
    used = data.rows_of(own_curves)
    curve, slag = powers(used.cement, 2), used.slag
    full = own_curves.refit(curve, slag, curve * slag[:, None])
    block = f_test(same_shape, own_curves).f
    with_gap = f_test(own_curves.refit(curve), own_curves).f
    has_gap = ols(slag, own_curves.design, intercept=False).rss < 1e-9
    return Number(
        block,
        Mistake(
            "gap-too",
            with_gap,
            "You tested `has_slag` along with its products, so a constant gap counts as a difference. Keep `has_slag` "
            "in the smaller model.",
        ),
        Mistake(
            "one-product",
            full.term(curve[:, 1] * slag).t ** 2,
            "This tests only the product with the square. Shapes can differ in slope too, so test both at once.",
        ),
        usual.overall_f(own_curves),
        also=[] if has_gap else [with_gap],  # a model with no gap loses only its products
    )


@question(
    points=2, section=GROUPS, x_words=["cement"], y_words=["strength"], points_from={"own_curves": 1, "slope_plot": 1}
)
def groups_plot(data: Columns, own_curves: Fit) -> Plot:
    used = data.rows_of(own_curves)
    points, curve = (used.cement, own_curves.y), powers(used.cement, 2)

    def curves(model: Fit) -> list[tuple[np.ndarray, np.ndarray]]:
        drawn = []
        for rows in (used.slag == 0, used.slag == 1):
            # Water in a student's model is charged there, and is held at its mean here.
            b = ols(model.fitted[rows], curve[rows], used.water[rows] - used.water.mean()).coefficients
            grid = np.linspace(used.cement[rows].min(), used.cement[rows].max(), 100)
            drawn.append((grid, b[0] + powers(grid, 2) @ b[1:3]))
        return drawn

    right, one_curve = curves(own_curves), "You drew the curve of one group only. Predict for each value of `has_slag`."
    return Plot(
        Drawing(points, right),
        Mistake(
            "same-shape",
            lambda: Drawing(points, curves(own_curves.refit(curve, used.slag))),
            "These are the curves of `same_shape`, which must keep a constant gap. Draw those of `own_curves`.",
        ),
        Mistake("no-points", Drawing(curves=right), "Both curves are right. Add the 268 mixes as points."),
        Mistake("without-slag-only", Drawing(points, right[:1]), one_curve),
        Mistake("with-slag-only", Drawing(points, right[1:]), one_curve),
        also=[Drawing((data.cement, data.strength), right)],  # the unknown mixes do no harm as points
    )


def recentred(column: np.ndarray, *places: int) -> list[np.ndarray]:
    """Less its mean, exact or typed in from a printout. A last digit of 5 may have been rounded either way."""
    mean = column.mean()
    typed = {round(mean + nudge, each) for each in places for nudge in (-1e-9, 1e-9)}
    return [column - centre for centre in sorted({mean, *typed})]


@question(points=2, section=CENTRE)
def product(data: Columns) -> Model:
    y, cement, known = data.strength, data.cement, data.cut(data.known)
    x, z, xz = data.centred()
    also = [
        ols(y, u, v, u * v, covariate)
        for u in recentred(data.plasticizer, 1, 2, 3)
        for v in recentred(data.ash, 1, 2, 3)
        for covariate in (cement, *recentred(cement, 1))  # more places move only the intercept, and too little to tell
    ]
    return Model(
        ols(y, x, z, xz, cement),
        Mistake(
            "not-centred",
            ols(y, data.plasticizer, data.ash, data.plasticizer * data.ash, cement),
            "The fit is right, but nothing is centred, so each lower term is a slope at zero of the other ingredient. "
            "Wrap both in `center()`.",
        ),
        Mistake(
            "product-alone",
            ols(y, xz, cement),
            "`:` gives the product alone. Use `*`, which keeps both lower terms.",
        ),
        Mistake("no-product", ols(y, x, z, cement), "This model is additive. Join the two with `*`, not `+`.", PRODUCT),
        Mistake("no-cement", ols(y, x, z, xz), "You left out the covariate. Add `+ cement`.", COVARIATE),
        Mistake(
            "curved-cement",
            ols(y, x, z, xz, cement, cement**2),
            "You kept cement's square from the earlier questions. Here cement is a straight-line covariate.",
            COVARIATE,
        ),
        Mistake(
            "slag-kept",
            ols(known.strength, *known.centred(), known.cement, known.slag),
            "You kept `has_slag`, which also loses 12 mixes. Leave it out, and use all 280.",
            ROWS,
        ),
        Mistake(
            "rows-dropped",
            ols(known.strength, *known.centred(), known.cement),
            "You used the 268 mixes of the earlier questions. This model does not need `has_slag`, so use all 280.",
            ROWS,
        ),
        basis=True,
        also=also,
    )


class SlopeLine(NamedTuple):
    """Superplasticizer's slope as a function of fly ash."""

    fit: Fit  # intercept, centred superplasticizer, centred fly ash, their product, covariates
    mean_ash: float
    critical: float

    def at(self, ash: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        """The slope and its standard error."""
        b, v, u = self.fit.coefficients, self.fit.covariance, ash - self.mean_ash
        return b[1] + b[3] * u, np.sqrt(v[1, 1] + 2 * u * v[1, 3] + u**2 * v[3, 3])

    def bounds(self) -> list[float]:
        """The first bound above zero fly ash, and then the other."""
        b = self.fit.coefficients
        q = np.outer(b, b) - self.critical**2 * self.fit.covariance
        roots = self.mean_ash + (np.array([-1, 1]) * np.sqrt(q[1, 3] ** 2 - q[1, 1] * q[3, 3]) - q[1, 3]) / q[3, 3]
        return sorted(roots, key=lambda root: (root < 0, root))


@shared
def line(data: Columns, product: Fit) -> SlopeLine:
    used = data.rows_of(product)
    # A covariate that should not be there is charged in `product`, and its slopes are followed.
    extras = [
        column
        for column in (used.cement**2, used.slag, used.water)
        if np.allclose(ols(column, product.design, intercept=False).fitted, column, atol=1e-6)
    ]
    fit = product.in_terms_of(*used.centred(), used.cement, *extras)
    return SlopeLine(fit, used.ash.mean(), special.stdtrit(product.df, 0.975))


@question(points=2, section=SLOPE, size=3, decimals=3)
def slopes(data: Columns, line: SlopeLine) -> Number:
    b1, b2, b3 = line.fit.coefficients[1:4]
    return Number(
        line.at(AMOUNTS)[0],
        Mistake(
            "not-shifted",
            b1 + b3 * AMOUNTS,
            "You put actual amounts into a centred equation, so these slopes are for 0, 110 and 180 above the mean. "
            "Subtract the mean of fly ash from each amount first.",
            cause="centred-ash",
        ),
        Mistake(
            "other-slope",
            b2 + b3 * (AMOUNTS - data.plasticizer.mean()),
            "These are slopes of fly ash, at amounts of superplasticizer. Swap the two: fly ash is the moderator.",
            PRODUCT,
        ),
        Mistake(
            "default-values",
            b1 + b3 * data.ash.std(ddof=1) * np.array([-1, 0, 1]),
            "These are the slopes at the mean of fly ash and one SD to each side. Ask for the amounts with `at=`.",
        ),
    )


@question(points=2, section=SLOPE, size=2, decimals=3)
def slope_interval(line: SlopeLine, slopes: np.ndarray) -> Number:
    slope, se = line.at(110)
    v, sides = line.fit.covariance, np.array([-1, 1])
    unshifted, unshifted_se = line.at(110 + line.mean_ash)
    return Number(
        slope + sides * line.critical * se,
        Mistake(
            "no-covariance",
            slope + sides * line.critical * np.sqrt(v[1, 1] + (110 - line.mean_ash) ** 2 * v[3, 3]),
            "Your standard error leaves out the covariance of b₁ and b₃. Take it from `cov_params()`.",
        ),
        Mistake(
            "table-se",
            slope + sides * line.critical * np.sqrt(v[1, 1]),
            "You used superplasticizer's standard error from the table, which is for the slope at mean fly ash. The "
            "slope at 110 has its own.",
        ),
        Mistake(
            "z-not-t",
            slope + sides * 1.96 * se,
            "You used 1.96, from the normal distribution. Take the critical t, with the model's residual df.",
        ),
        Mistake(
            "one-se",
            slope + sides * se,
            "This reaches one standard error to each side. Multiply it by the critical t for 95%.",
        ),
        Mistake(
            "not-shifted",
            unshifted + sides * line.critical * unshifted_se,
            "This interval is for 110 kg above the mean. In a centred equation, use 110 minus the mean of fly ash.",
            cause="centred-ash",
        ),
        also=[slopes[1] + sides * line.critical * se],  # about their own slope, which may be rounded or wrong
    )


@question(points=1, section=THIRD, options=["positive", "negative", "zero", "sign unknown"], evidence="slope_interval")
def verdict(slope_interval: np.ndarray) -> Choice:
    lower, upper = sorted(slope_interval)
    spans_zero = lower <= 0 <= upper
    return Choice(
        "sign unknown" if spans_zero else "positive" if lower > 0 else "negative",
        Mistake(
            "no-effect",
            "zero",
            "No interval shows that a slope is exactly zero. One that includes zero leaves the sign unknown, and one "
            "that excludes it gives the sign.",
        ),
        Mistake(
            "misread-interval",
            "positive" if spans_zero else "sign unknown",
            "Your interval includes zero, so the sign is not established, whatever the estimate's own sign."
            if spans_zero
            else "Your interval lies wholly on one side of zero, however narrowly, so it does give the sign.",
            SLOPE,
        ),
        Mistake(
            "sign-of-product",
            "negative",
            "A negative b₃ says that the slope falls as fly ash rises, not that it is below zero. Read the interval.",
            PATTERN,
        ),
    )


@question(points=2, section=BOUNDS)
def ash_bound(line: SlopeLine) -> Number:
    first, other = line.bounds()
    b1, _, b3 = line.fit.coefficients[1:4]
    return Number(
        first,
        Mistake(
            "centred-units",
            first - line.mean_ash,
            "This bound is a distance from the mean, because your column was centred. Add the mean of fly ash back.",
            SLOPE,
            cause="centred-ash",
        ),
        Mistake(
            "slope-is-zero",
            line.mean_ash - b1 / b3,
            "This is where the fitted slope reaches zero. It stops being significant sooner, where its band does.",
        ),
        Mistake(
            "other-bound",
            other,
            "This is the equation's other root. Give the first bound that you meet as fly ash rises from zero.",
        ),
    )


@assume
def bound_is_inside_the_data(data: Columns, line: SlopeLine, ash_bound: float) -> bool:
    slope, se = line.at(0)
    return slope / se > 5 and 50 < ash_bound < 170 and data.ash.max() > 190 and line.fit.coefficients[3] < 0


@question(points=1, section=BOUNDS, x_words=["fly ash", "ash"], y_words=["slope"])
def slope_plot(data: Columns, line: SlopeLine) -> Plot:
    ash = np.linspace(0, data.ash.max(), 100)
    slope, se = line.at(ash)
    heights = [slope, slope - line.critical * se, slope + line.critical * se]
    return Plot(
        Drawing(curves=[(ash, each) for each in heights]),
        Mistake(
            "centred-axis",
            Drawing(curves=[(ash - line.mean_ash, each) for each in heights]),
            "Your x axis shows centred fly ash, so it has negative amounts. Add the mean back before you plot.",
            SLOPE,
            cause="centred-ash",
        ),
        Mistake(
            "no-band",
            Drawing(curves=[(ash, slope)]),
            "The line is right, but its 95% band is missing or has the wrong width. Each amount of fly ash has its own "
            "standard error.",
        ),
    )


@written(
    section=WRITE_UP,
    rubric=[
        Criterion(1, "Says that 268 of 280 mixes were used for slag, and gives the block's F, both df and p"),
        Criterion(1, "Draws the conclusion that the block test supports, and never treats non-significance as proof"),
        Criterion(1, "Gives the product's test, two simple slopes with units, and the bound in kg/m³"),
        Criterion(1, "Calls it interference, because the slope starts positive and b₃ is negative"),
        Criterion(1, "States a real limit, such as ingredients not held fixed or few mixes at the extremes"),
    ],
)
def write_up(same_shape: Fit, own_curves: Fit, line: SlopeLine, ash_bound: float) -> dict[str, str]:
    block, b3 = f_test(same_shape, own_curves), line.fit.estimate([0, 0, 0, 1, 0])
    simple = {amount: Estimate(*line.at(amount), b3.df) for amount in AMOUNTS}
    return {
        "Shapes differ": f"F({block.df1}, {block.df2}) = {block.f:.2f}, p = {block.p:.3g}",
        "Product": f"b = {b3.value:.5f}, t({b3.df}) = {b3.t:.2f}, p = {b3.p:.3g}",
        **{f"Slope at {amount}": f"{each.value:.3f}, p = {each.p:.3g}" for amount, each in simple.items()},
        "Bound": f"{ash_bound:.1f} kg/m³",
    }


@shared
def slope_without_and_with_water(data: Columns) -> tuple[float, float]:
    columns = data.strength, data.plasticizer, data.cement
    return ols(*columns).coefficients[1], ols(*columns, data.water).coefficients[1]


@assume
def water_shrinks_the_slope(slope_without_and_with_water: tuple[float, float]) -> bool:
    before, after = slope_without_and_with_water
    return 0 < after < 0.9 * before


@written(
    section=MEDIATOR,
    rubric=[
        Criterion(1, "Says that the story makes water a mediator, a link between superplasticizer and strength"),
        Criterion(1, "Says that moderation would be tested by a superplasticizer × water product"),
        Criterion(1, "Says that shrinking does not prove mediation, since a confounder would do the same"),
    ],
)
def reply(slope_without_and_with_water: tuple[float, float]) -> dict[str, str]:
    before, after = slope_without_and_with_water
    return {"Slope without water": f"{before:.3f}", "Slope with water": f"{after:.3f}"}
