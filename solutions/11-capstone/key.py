"""The capstone: a curve of the student's own choice, judged against the truth of their simulated town."""

import runpy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from pandas import DataFrame

from curvework.answers.kinds.predictions import typical
from curvework.answers.numerics import Array, floats, least_squares
from curvework_grader.keys import (
    Choice,
    Criterion,
    Drawing,
    Estimate,
    Fit,
    Interval,
    Mistake,
    Model,
    Number,
    Plot,
    Predictions,
    assume,
    hinge,
    ols,
    question,
    shared,
    usual,
    written,
)

SIMULATION = runpy.run_path(str(Path(__file__).with_name("simulate.py")))
START, END = SIMULATION["START"], SIMULATION["END"]
polynomial, restricted, cubic_spline = (SIMULATION[name] for name in ("polynomial", "restricted", "cubic_spline"))

WITHIN, HALF_WITHIN = 2.5, 4.0  # the assignment's text states both
AS_GOOD = 1.03  # the data cannot tell a model from the best one if its leave-one-out error is within this factor
MOST_STIFF_COLUMNS = 3

RESIDUALS = "Read the residuals (week 1)"
OVERFITTING = "The same curves, a fresh sample (week 1)"
ERROR = "Leave one out (week 1)"
SHAPES = "Compare shapes by k-fold error (week 9)"
DIFFERENCES = "Read a spline (week 9)"
COVARIATES = "A curve with a covariate (week 7)"


def logarithm(hours: Array, *_: Any) -> Array:
    return np.log(hours)[:, None]


def joined_lines(hours: Array, _: Array, knot: float) -> Array:
    return np.column_stack([hours, hinge(hours, knot)])


@dataclass(frozen=True)
class Curve:
    """One model that a student might choose. It is fitted alike whatever they did in the earlier questions."""

    residents: DataFrame
    basis: Any
    size: float
    with_age: bool = True

    @cached_property
    def _seen(self) -> Array:
        return floats(self.residents.hours)

    def _rows(self, hours: Any, age: Any) -> Array:
        columns = [np.ones(len(hours)), self.basis(floats(hours), self._seen, self.size)]
        return np.column_stack([*columns, floats(age)] if self.with_age else columns)

    @cached_property
    def fit(self) -> Fit:
        return least_squares(self.residents.wellbeing, self._rows(self._seen, self.residents.age), intercept=False)

    @cached_property
    def difference(self) -> Estimate:
        return self.fit.estimate(np.diff(self._rows([START, END], [45, 45]), axis=0)[0])

    @cached_property
    def error(self) -> float:
        return loo_error(self.fit)

    @property
    def is_stiff(self) -> bool:
        return self.fit.design.shape[1] - 2 <= MOST_STIFF_COLUMNS

    def predict(self, people: DataFrame) -> Array:
        return self._rows(people.hours, people.age) @ self.fit.coefficients

    def without_age(self) -> "Curve":
        return Curve(self.residents, self.basis, self.size, with_age=False)


def loo_error(model: Fit) -> float:
    return float(np.mean((model.residuals / (1 - model.leverage)) ** 2))


def best_knot(residents: DataFrame) -> float:
    straight = least_squares(residents.wellbeing, residents.hours, residents.age)
    knots = np.arange(8, 50, 0.5)
    hinges = np.maximum(floats(residents.hours)[:, None] - knots, 0)
    hinges -= straight.design @ (straight.unscaled @ (straight.design.T @ hinges))
    return knots[np.argmax((straight.residuals @ hinges) ** 2 / (hinges**2).sum(axis=0))]


@shared
def truth(town: int) -> Any:
    return SIMULATION["town"](town)


@shared
def true_means(truth: Any, newcomers: DataFrame) -> Array:
    return truth.mean(newcomers.hours, newcomers.age)


@shared
def spline(residents: DataFrame) -> Curve:
    return Curve(residents, restricted, 5)


@shared
def curves(residents: DataFrame) -> list[Curve]:
    sizes = {
        polynomial: range(2, 11),
        restricted: range(3, 8),
        cubic_spline: range(4, 11),
        logarithm: [0],
        joined_lines: [best_knot(residents)],
    }
    return [Curve(residents, basis, size) for basis, each in sizes.items() for size in each]


@shared
def defensible(curves: list[Curve]) -> list[Curve]:
    """Those that cross-validation might choose, among all the curves or among those of one flexible family."""
    families = [[each for each in curves if each.basis is basis] for basis in (polynomial, restricted, cubic_spline)]
    chosen = []
    for among in (curves, *families):
        least = min(each.error for each in among)
        chosen += [each for each in among if each.error <= AS_GOOD * least]
    return [each for each in curves if any(each is other for other in chosen)]


@assume
def scores_come_from_this_truth(truth: Any, residents: DataFrame) -> bool:
    """False if simulate.py was changed and not run again."""
    return typical(floats(residents.wellbeing) - truth.mean(residents.hours, residents.age)) < 1.2 * SIMULATION["NOISE"]


@assume
def newcomers_are_inside_the_data(residents: DataFrame, newcomers: DataFrame) -> bool:
    return all(newcomers[name].between(residents[name].min(), residents[name].max()).all() for name in newcomers)


@question(points=1, section=COVARIATES)
def line(residents: DataFrame) -> Model:
    model = ols(residents.wellbeing, residents.hours, residents.age)
    return Model(
        model,
        Mistake(
            "no-age", model.refit(residents.hours), "Age is missing, so the slope of hours has some of age's in it."
        ),
        usual.no_intercept(model),
    )


@question(points=1, section=RESIDUALS, x_words=["hours", "hour"], y_words=["residual", "resid"])
def residual_plot(residents: DataFrame, line: Fit) -> Plot:
    hours = line.used(residents.hours)
    return Plot(
        Drawing(points=(hours, line.residuals)),
        Mistake(
            "against-fitted",
            Drawing(points=(line.fitted, line.residuals)),
            "Your x axis shows the fitted values, which mix hours with age and blur the bend. Put hours there.",
        ),
        Mistake("response", Drawing(points=(hours, line.y)), "Your y axis shows the scores. Use the line's `.resid`."),
        usual.residuals_reversed(line, hours),
    )


@question(points=1, section=ERROR, decimals=2)
def line_error(line: Fit) -> Number:
    error = loo_error(line)
    return Number(error, usual.training(line), usual.root(error), usual.summed(error, line.n))


@question(points=8, section=SHAPES, size=64)
def predictions(
    residents: DataFrame, newcomers: DataFrame, true_means: Array, spline: Curve, defensible: list[Curve]
) -> Predictions:
    straight = (
        "These are a straight line's predictions, or very nearly, and your town's relation bends. The line underfits: "
        "your residual plot shows where it runs too high and too low."
    )
    wild = (
        "A polynomial of so high a degree overfits. It follows the noise, and swings wildly among the long hours, "
        "where few people hold it down. Draw it over the whole range, and choose by leave-one-out error, not by R²."
    )
    no_age = "Your curve leaves out age, so newcomers of all ages get the same prediction. Add `age` to the model."
    one_age = "Your curve is for people of average age. Predict each newcomer at their own age."
    return Predictions(
        true_means,
        Mistake("straight-line", lambda: Curve(residents, polynomial, 1).predict(newcomers), straight, RESIDUALS),
        *(
            Mistake("no-age", lambda curve=curve: curve.without_age().predict(newcomers), no_age, COVARIATES, 0.5)
            for curve in (spline, *defensible)
        ),
        Mistake(
            "one-age", lambda: spline.predict(newcomers.assign(age=residents.age.mean())), one_age, COVARIATES, 0.5
        ),
        *(
            Mistake(
                "wild-polynomial",
                lambda d=degree: Curve(residents, polynomial, d).predict(newcomers),
                wild,
                OVERFITTING,
            )
            for degree in range(20, 11, -1)
        ),
        within=WITHIN,
        half_within=HALF_WITHIN,
        along=(residents.hours, newcomers.hours),
        also=[each.predict(newcomers) for each in defensible],
    )


def around(estimate: Estimate, se: float) -> tuple[float, float]:
    return Estimate(estimate.value, se, estimate.df).interval()


@question(points=6, section=DIFFERENCES)
def interval(
    residents: DataFrame,
    newcomers: DataFrame,
    truth: Any,
    true_means: Array,
    spline: Curve,
    curves: list[Curve],
    defensible: list[Curve],
) -> Interval:
    """A model that earns the marks for its predictions earns them for its interval too."""
    sound, underfits = [spline], [Curve(residents, polynomial, 1)]
    for each in curves:
        is_defensible = not each.is_stiff or any(each is other for other in defensible)
        if is_defensible or typical(each.predict(newcomers) - true_means) <= WITHIN:
            sound.append(each)
        elif not (limits := each.difference.interval())[0] <= truth.difference <= limits[1]:
            underfits.append(each)
    usual_one, scatter = spline.difference, spline.fit.rss / spline.fit.df
    too_stiff = (
        "This is the interval of a model that is too stiff for your town, such as a line. It is rightly worked out, "
        "but it allows only for chance, and not for a wrong shape, so it misses the true difference."
    )
    no_age = "This compares people of different ages: those who work 30 hours are younger. Put `age` in the model."
    one_se = "This reaches one standard error to each side, which gives 68% confidence. For 95%, go about two."
    backwards = "This is the mean at 10 hours minus the mean at 30. The council asked for 30 minus 10."
    turned = [-np.flip(each.difference.interval()) for each in sound]
    return Interval(
        usual_one.interval(),
        *(Mistake("too-stiff", each.difference.interval(), too_stiff, SHAPES, credit=0.5) for each in underfits),
        *(
            Mistake("no-age", each.without_age().difference.interval(), no_age, COVARIATES, credit=0.5)
            for each in (spline, *defensible)
        ),
        *(
            Mistake("one-se", each.difference.value + np.array([-1, 1]) * each.difference.se, one_se, credit=0.5)
            for each in sound
        ),
        *(
            Mistake("backwards", (low, high), backwards, credit=0.5)
            for low, high in turned
            if not low <= truth.difference <= high  # near zero, a right interval may look like one turned round
        ),
        *(
            Mistake(
                "for-one-person",
                around(usual_one, np.sqrt(usual_one.se**2 + people * scatter)),
                "This is as wide as a prediction interval, which is for single people and includes their scatter. "
                "The council asked about a difference between two means.",
            )
            for people in (2, 1)
        ),
        Mistake(
            "divided-again",
            around(usual_one, usual_one.se / np.sqrt(spline.fit.n)),
            "You divided the standard error by √n. A standard error, or the spread of bootstrap estimates, already "
            "allows for the number of people.",
        ),
        true=truth.difference,
        also=[each.difference.interval() for each in sound],
    )


@question(points=1, section=DIFFERENCES, options=["higher", "lower", "unclear"])
def verdict(interval: Array) -> Choice:
    lower, upper = interval
    if lower <= 0 <= upper:
        holds_zero = "Your interval holds zero, so it does not settle the direction, whatever the estimate's sign."
        return Choice("unclear", Mistake("misread", "higher" if lower + upper > 0 else "lower", holds_zero))
    one_side = "All of your interval is on one side of zero, so it does settle the direction."
    return Choice("higher" if lower > 0 else "lower", Mistake("misread", "unclear", one_side))


@question(points=2, section=COVARIATES, decimals=2)
def local_difference(residents: DataFrame) -> Number:
    low, high = (residents.hours.between(hours - 3, hours + 3) for hours in (START, END))
    near, longer = residents[low | high], high[low | high]
    return Number(
        ols(near.wellbeing, longer, near.age).coefficients[1],
        Mistake(
            "no-age",
            ols(near.wellbeing, longer).coefficients[1],
            "This is the plain difference between the groups' means. They differ in age, so hold that fixed.",
        ),
        Mistake(
            "everyone",
            ols(residents.wellbeing, high, residents.age).coefficients[1],
            "You compared those near 30 hours with everyone else. Keep only the two groups before you fit.",
        ),
    )


def in_words(estimate: Estimate) -> str:
    return "{:.1f} [{:.1f}, {:.1f}]".format(estimate.value, *estimate.interval())


@written(
    section=SHAPES,
    rubric=[
        Criterion(1, "Gives the difference, with its interval, under a model from another family"),
        Criterion(1, "Gives it without the people who work over 48 hours"),
        Criterion(1, "Gives it without age, and explains the change by the link between age and hours"),
        Criterion(1, "Says which changes matter, judged against the interval's width and the local comparison"),
    ],
)
def stress_test(residents: DataFrame, spline: Curve, local_difference: float) -> dict[str, str]:
    return {
        "Restricted spline, 5 knots": in_words(spline.difference),
        "B-spline, 6 df": in_words(Curve(residents, cubic_spline, 6).difference),
        "Quadratic": in_words(Curve(residents, polynomial, 2).difference),
        "Line": in_words(Curve(residents, polynomial, 1).difference),
        "Restricted spline, up to 48 hours": in_words(Curve(residents.query("hours <= 48"), restricted, 5).difference),
        "Restricted spline, no age": in_words(spline.without_age().difference),
        "Local comparison": f"{local_difference:.1f}",
    }


@written(
    section=SHAPES,
    rubric=[
        Criterion(1, "Names the sample, says that it is simulated, and states the model fully enough to refit it"),
        Criterion(2, "Defends the model against the line and another rival, by error on unseen rows or a like measure"),
        Criterion(2, "Describes the curve in hours and points, and claims no feature that the data do not support"),
        Criterion(1, "Gives the difference with its 95% interval, as a difference in means at the same age"),
        Criterion(1, "Declines to predict at 85 hours, and says that the curve is uncertain at long hours"),
        Criterion(1, "Claims neither cause nor, from an interval that holds zero, that there is no difference"),
    ],
)
def report(truth: Any, line_error: float, spline: Curve, curves: list[Curve]) -> dict[str, str]:
    hours = [5, 10, 20, 30, 40, 50, 60, 70]
    return {
        "True curve": truth.words,
        "True mean at age 45": ", ".join(f"{x} h: {y:.0f}" for x, y in zip(hours, truth.mean(hours, 45), strict=True)),
        "True difference": f"{truth.difference + 0:.1f}",
        "Restricted spline, 5 knots": in_words(spline.difference),
        "Leave-one-out error of the line": f"{line_error:.1f}",
        "Of that spline": f"{spline.error:.1f}",
        "Least of any curve that the key tries": f"{min(each.error for each in curves):.1f}",
    }
