"""Week 10: a regression discontinuity on simulated pupils, and an interrupted series of real road casualties."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from pandas import DataFrame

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
    between,
    ols,
    practice,
    question,
    shared,
    written,
)

LOCAL = "Fit two local lines"
BANDWIDTH = "Vary the bandwidth"
BREAK_IT = "Try to break it"
SERIES = "Interrupt a series"
ERRORS = "Allow for autocorrelation"
CONTROL = "Look for another explanation"
WRITE_UP = "Write it up"

CUTOFF, WINDOW = 50, 8
FIRST_MONTH = 169  # February 1983, counting the rows from 0
LAST_YEARS = 22 / 12  # from then to December 1984


def broken_line(x: ArrayLike, treated: ArrayLike) -> np.ndarray:
    """After the intercept, the second coefficient is the jump at x = 0 and the third the change of slope."""
    return np.column_stack([x, treated, np.asarray(x) * np.asarray(treated)])


def series_terms(roads: DataFrame) -> np.ndarray:
    years = (np.arange(len(roads)) - FIRST_MONTH) / 12
    return np.column_stack([broken_line(years, roads.law), roads.month.to_numpy()[:, None] == np.arange(2, 13)])


def jump_and_bend(model: Fit, terms: np.ndarray) -> np.ndarray:
    """The weights on a model's coefficients, in any basis, that give its jump and its change of slope."""
    full = np.column_stack([np.ones(model.n), model.used(terms)])
    return np.linalg.lstsq(full, model.design)[0][2:4]


def percent(change: ArrayLike) -> np.ndarray:
    return 100 * np.expm1(change)


# The lesson


@practice(
    section=LOCAL,
    size=2,
    decimals=1,
    hints=['`senate[senate["year"] < 1960]` keeps the early races.', 'Take `["estimate"]` from each `local_jump`.'],
)
def by_era(senate: DataFrame) -> Number:
    def jumps(bandwidth: float, lines: bool = True) -> list[float]:
        near = senate[senate.margin.abs() <= bandwidth]
        eras = (near[near.year < 1960], near[near.year >= 1960])
        return [
            ols(era.next_vote, broken_line(era.margin, era.won) if lines else era.won).term(era.won).value
            for era in eras
        ]

    return Number(
        jumps(10),
        Mistake("all-races", jumps(100), "These lines go through all the races. Keep those within 10 points."),
        Mistake("plain-means", jumps(10, lines=False), "These are gaps between means. Fit a line on each side."),
        lesson="Our 6.9 is an average of a small, uncertain early advantage and a large later one.",
    )


@practice(
    section=BREAK_IT,
    options=["all races", "close races", "safe seats"],
    hints=["At which margin do we see both winners and losers?"],
)
def whose_effect() -> Choice:
    return Choice(
        "close races",
        Mistake("everyone", "all races", "Both lines have data only at zero. Elsewhere one is a guess."),
        Mistake(
            "far-away", "safe seats", "Safe seats were outside the window, and have no losers to be compared with."
        ),
        lesson="A discontinuity trades breadth for credibility: it speaks only of the cut-off.",
    )


@practice(
    section=SERIES,
    hints=["At `time` 1, the gap is the change of level plus one change of slope.", "Use `cw.percent_change`."],
)
def year_later(roads: DataFrame) -> Number:
    trend, level, slope = ols(np.log(roads.drivers), series_terms(roads)).coefficients[1:4]
    return Number(
        percent(level + slope),
        Mistake("level-alone", percent(level), "This is the gap at `time` 0. Add a year's change of slope."),
        Mistake(
            "with-trend", percent(trend + level + slope), "The counterfactual has the old trend too: leave it out."
        ),
        Mistake("log-scale", level + slope, "This is on the log scale. Convert it with `cw.percent_change`."),
        lesson="The gap has shrunk from 21% to 14%. We will ask why.",
    )


@practice(
    section=CONTROL,
    options=["belts wearing off", "a wider trend", "the seasons"],
    hints=["Did the slope also change for people whom the law did not cover?"],
)
def later_rise() -> Choice:
    return Choice(
        "a wider trend",
        Mistake("ignores-control", "belts wearing off", "The rear seats had no law to wear off, and rose as fast."),
        Mistake("seasons", "the seasons", "`C(month)` has already allowed for those."),
        lesson="Both slopes are uncertain, but at 0.080 and 0.082 they give no sign that the law's effect faded.",
    )


# The assignment: the district


@assume
def nobody_is_on_an_edge(pupils: DataFrame) -> bool:
    return not (pupils.score - CUTOFF).abs().isin([0, 4, WINDOW, 12, 50]).any()


@shared
def lines(pupils: DataFrame) -> np.ndarray:
    return broken_line(pupils.score - CUTOFF, pupils.score < CUTOFF)


def within(bandwidth: float, y: ArrayLike, lines: np.ndarray, terms: slice = slice(3)) -> Fit:
    rows = np.flatnonzero(np.abs(lines[:, 0]) <= bandwidth)
    return replace(ols(np.asarray(y)[rows], lines[rows, terms]), rows=rows)


ONE_SLOPE, NO_SLOPE = slice(2), slice(1, 2)


@question(points=2, section=LOCAL)
def local(pupils: DataFrame, lines: np.ndarray) -> Model:
    exam = pupils.exam
    return Model(
        within(WINDOW, exam, lines),
        Mistake(
            "one-slope",
            lambda: within(WINDOW, exam, lines, ONE_SLOPE),
            "Your two lines are parallel. Join the terms with `*`, so that each side has its own slope.",
            cause="one-slope",
        ),
        Mistake(
            "everyone",
            lambda: within(np.inf, exam, lines),
            "Your lines go through all the pupils. Keep those within 8 points of 50.",
        ),
        Mistake(
            "half-window",
            lambda: within(WINDOW / 2, exam, lines),
            "Your window is 8 points wide in all. It should reach 8 points to each side.",
        ),
    )


def ends(jump: Estimate, z: bool = False) -> list[float]:
    """Plain statsmodels takes a robust interval from z."""
    return list(replace(jump, df=np.inf if z else jump.df).interval())


def wrong_way_round(value: ArrayLike) -> Mistake:
    message = "This is untutored minus tutored. Here the treated pupils are those *below* the cut-off."
    return Mistake("wrong-way-round", value, message, credit=0.5, cause="wrong-way-round")


def classical(value: ArrayLike) -> Mistake:
    message = 'Your interval uses classical errors. Fit with `cov_type="HC3"`.'
    return Mistake("classical", value, message, credit=0.5, cause="classical")


@question(points=2, section=LOCAL, size=3, decimals=3)
def effect(local: Fit, lines: np.ndarray) -> Number:
    step, bend = jump_and_bend(local, lines)
    robust = local.robust("HC3")
    jump, at_zero = robust.estimate(step), robust.estimate(step - CUTOFF * bend)
    low, high = ends(jump)
    return Number(
        [jump.value, low, high],
        wrong_way_round([-jump.value, -high, -low]),
        Mistake(
            "not-centred",
            [at_zero.value, *ends(at_zero)],
            "This is the gap between the lines at a score of 0. Subtract 50 from the score before you fit.",
            cause="not-centred",
        ),
        classical([jump.value, *ends(local.classical().estimate(step))]),
        also=[[jump.value, *ends(jump, z=True)]],
        parts=True,
    )


@question(points=1, section=BANDWIDTH, x_words=["score", "distance"], y_words=["exam"])
def jump_plot(local: Fit, lines: np.ndarray) -> Plot:
    distance = local.used(lines[:, 0])

    def drawn(origin: float, *models: Fit) -> Drawing:
        sides = [np.flatnonzero(side) for side in (distance < 0, distance > 0)]
        pieces = []
        for model in models:
            for rows in (side[np.argsort(distance[side])] for side in sides):
                grid = np.linspace(*distance[rows[[0, -1]]], 100)
                pieces.append((grid + origin, np.interp(grid, distance[rows], model.fitted[rows])))
        return Drawing(points=(distance + origin, local.y), lines=pieces)

    one_line = "You drew one line through both sides, which hides any jump. Draw the two lines of `local`."
    no_lines = "The points are right, but one or both of the lines of `local` are missing or misplaced."
    return Plot(
        drawn(0, local),
        *(Mistake("one-line", lambda at=at: drawn(at, local.refit(distance)), one_line) for at in (0, CUTOFF)),
        *(Mistake("no-lines", lambda at=at: drawn(at), no_lines) for at in (0, CUTOFF)),
        also=[drawn(CUTOFF, local)],
    )


@question(points=1, section=BANDWIDTH, size=3, decimals=2)
def other_windows(pupils: DataFrame, lines: np.ndarray) -> Number:
    def jumps(terms: slice = slice(3), at: float = 0) -> np.ndarray:
        models = [within(bandwidth, pupils.exam, lines, terms) for bandwidth in (4, 12, np.inf)]
        return np.array([model.estimate([1, at] @ jump_and_bend(model, lines)).value for model in models])

    right = jumps()
    return Number(
        right,
        wrong_way_round(-right),
        Mistake(
            "not-centred",
            lambda: jumps(at=-CUTOFF),
            "These are gaps at a score of 0. Subtract 50 from the score before you fit.",
            cause="not-centred",
        ),
        Mistake("one-slope", lambda: jumps(ONE_SLOPE), "Give each side its own slope, with `*`.", cause="one-slope"),
        parts=True,
    )


@question(points=3, section=BREAK_IT, size=2, decimals=3)
def balance(pupils: DataFrame, lines: np.ndarray) -> Number:
    def check(column: ArrayLike, terms: slice = slice(3), robust: bool = True, at: float = 0) -> Estimate:
        model = within(WINDOW, column, lines, terms)
        return (model.robust("HC3") if robust else model).estimate([1, at] @ jump_and_bend(model, lines))

    jump = check(pupils.prior)
    low, high = ends(jump)
    return Number(
        [low, high],
        Mistake(
            "after-treatment",
            lambda: ends(check(pupils.study)),
            "Study was measured after tutoring began, which may have changed it. Use something settled beforehand.",
        ),
        Mistake(
            "plain-means",
            lambda: ends(check(pupils.prior, NO_SLOPE)),
            "You compared the two sides' means, which differ even in a fair design. Look for a jump between two lines.",
        ),
        wrong_way_round([-high, -low]),
        classical(lambda: ends(check(pupils.prior, robust=False))),
        Mistake(
            "not-centred",
            lambda: ends(check(pupils.prior, at=-CUTOFF)),
            "This is the gap at a score of 0. Subtract 50 from the score before you fit.",
            credit=0.5,
            cause="not-centred",
        ),
        Mistake(
            "one-slope",
            lambda: ends(check(pupils.prior, ONE_SLOPE)),
            "The column is right. Give each side its own slope, with `*`.",
            credit=0.5,
            cause="one-slope",
        ),
        also=[ends(jump, z=True)],
    )


VERDICTS = ["clear effect", "no clear effect", "unfair comparison"]


@question(points=2, section=BREAK_IT, options=VERDICTS, evidence="balance")
def verdict(effect: np.ndarray, balance: np.ndarray) -> Choice:
    if balance[0] * balance[1] > 0:
        right = "unfair comparison"
        message = "Your balance check excludes zero. The sides already differed, so the jump cannot be read either way."
    elif effect[1] * effect[2] > 0:
        right = "clear effect"
        message = "Your balance check includes zero, and the interval for the exam's jump does not."
    else:
        right = "no clear effect"
        message = "Both of your intervals include zero: neither the prior mark nor the exam clearly jumps."
    return Choice(right, *(Mistake("misread-evidence", other, message) for other in VERDICTS if other != right))


@written(
    section=WRITE_UP,
    rubric=[
        Criterion(1, "Says who was compared, with the bandwidth, and gives the jump with its interval"),
        Criterion(1, "Reaches the verdict that their balance check allows, and takes no unclear result as proof"),
        Criterion(1, "Distrusts the analyst's estimate because lines through everyone take a curve for a jump"),
        Criterion(1, "Says that the design speaks only of pupils near the cut-off"),
    ],
)
def advice(effect: np.ndarray, other_windows: np.ndarray, balance: np.ndarray, verdict: str) -> dict[str, str]:
    return {
        "Jump": "{:.2f} ({:.2f} to {:.2f})".format(*effect),
        "Other windows": "within 4, {:.2f}; within 12, {:.2f}; everyone, {:.2f}".format(*other_windows),
        "Jump in the prior mark": "{:.2f} to {:.2f}".format(*balance),
        "Verdict": verdict,
    }


# The assignment: the belt law


@shared
def terms(roads: DataFrame) -> np.ndarray:
    return series_terms(roads)


def in_whole_years(roads: DataFrame, terms: np.ndarray) -> np.ndarray:
    return np.column_stack([broken_line(roads.year - 1983, roads.law), terms[:, 3:]])


@question(points=2, section=SERIES)
def series(roads: DataFrame, terms: np.ndarray) -> Model:
    y, broken = np.log(roads.front), terms[:, :3]
    return Model(
        ols(y, terms),
        Mistake(
            "month-as-number",
            lambda: ols(y, broken, roads.month),
            "You fitted a straight line from January to December. `C(month)` gives each month its own level.",
        ),
        Mistake("no-seasons", lambda: ols(y, broken), "The months of the year are missing. Add `C(month)`."),
        Mistake(
            "no-change-of-slope",
            lambda: ols(y, np.delete(terms, 2, axis=1)),
            "Your trend cannot change with the law. Join time and `law` with `*`.",
        ),
        Mistake(
            "time-in-whole-years",
            lambda: ols(y, in_whole_years(roads, terms)),
            "Your time moves only once a year. Make a column that goes up every month.",
        ),
        Mistake("raw-count", lambda: ols(roads.front, terms), "The response should be the logarithm of `front`."),
    )


@shared
def own_terms(roads: DataFrame, series: Fit, terms: np.ndarray) -> np.ndarray:
    """Terms that can express the student's model, whose time may move only once a year."""
    try:
        series.in_terms_of(terms)
    except ValueError:
        return in_whole_years(roads, terms)
    return terms


@shared
def gap_weights(series: Fit, own_terms: np.ndarray) -> np.ndarray:
    return jump_and_bend(series, own_terms)


@question(points=2, section=SERIES, size=2, decimals=1)
def changes(series: Fit, own_terms: np.ndarray, gap_weights: np.ndarray) -> Number:
    level, slope = gap_weights @ series.coefficients
    gaps = np.array([level, level + LAST_YEARS * slope])
    from_1969 = "You counted time from 1969, so `law` is the gap between the lines back then. Count from February 1983."
    return Number(
        percent(gaps),
        Mistake("log-scale", gaps, "These are on the log scale. Convert each by 100(eᵇ − 1).", credit=0.5, cause="log"),
        Mistake(
            "hundred-times",
            100 * gaps,
            "100 times a log difference is a percentage only when it is small. Use 100(eᵇ − 1).",
            credit=0.5,
            cause="hundred-times",
        ),
        *(
            Mistake("from-1969", percent(gaps - slope * months / 12), from_1969, cause="from-1969")
            for months in (FIRST_MONTH, FIRST_MONTH + 1)
        ),
        also=[percent([level, level + own_terms[-1, 0] * slope])],  # as `predict` gives it
        parts=True,
    )


def carried_over(model: Fit) -> Fit:
    """The fit with AR(1) errors: each row less a share of the one before, until that share settles."""
    y, design, cleaned = model.y, model.design, model
    for _ in range(4):
        misses = y - design @ cleaned.coefficients
        misses -= misses.mean()
        share = (misses[1:] @ misses[:-1] / (model.n - 1)) / (misses @ misses / model.n)
        cleaned = ols(y[1:] - share * y[:-1], design[1:] - share * design[:-1], intercept=False)
    return cleaned


def newey_west(model: Fit, weights: np.ndarray, lags: int) -> float:
    pulls = model.design @ model.unscaled @ weights * model.residuals
    nearby = sum((1 - lag / (lags + 1)) * pulls[lag:] @ pulls[:-lag] for lag in range(1, lags + 1))
    return float(np.sqrt(pulls @ pulls + 2 * nearby))


@assume
def errors_are_autocorrelated(series: Fit) -> bool:
    return np.corrcoef(series.residuals[1:], series.residuals[:-1])[0, 1] > 0.2


@question(points=2, section=ERRORS, decimals=3)
def level_se(series: Fit, gap_weights: np.ndarray) -> Number:
    level = gap_weights[0]
    se = carried_over(series).estimate(level).se

    def sandwiches() -> object:
        errors = [
            series.robust("HC3").estimate(level).se,
            *(newey_west(series, level, lags) for lags in range(1, 25)),
        ]
        return between(0.95 * min(errors), max(errors))

    return Number(
        se,
        Mistake(
            "independent-errors",
            series.classical().estimate(level).se,
            "An error this small takes the months as independent, but each residual is correlated with the last.",
        ),
        Mistake(
            "sandwich",
            sandwiches,
            "This is as small as an HC3 or Newey–West error. HC3 ignores autocorrelation, and Newey–West fails with "
            "only 23 months after the law. Model the autocorrelation.",
            credit=0.25,
        ),
        # Longer memories, maximum likelihood and the spread of placebo dates all fall in here.
        also=[between(0.88 * se, 1.6 * se)],
    )


@question(points=2, section=CONTROL, decimals=1)
def ratio_change(roads: DataFrame, series: Fit, gap_weights: np.ndarray) -> Number:
    def changes_in(counts: ArrayLike) -> np.ndarray:
        return gap_weights @ ols(series.used(np.log(counts)), series.design, intercept=False).coefficients

    front, rear = changes_in(roads.front), changes_in(roads.rear)
    level, slope = front - rear
    from_1969 = "Count time from February 1983, so that `law` is the change in that month."
    return Number(
        percent(level),
        Mistake(
            "percentages-subtracted",
            percent(front[0]) - percent(rear[0]),
            "You subtracted two percentages. Subtract on the log scale, or model log(front / rear), and then convert.",
            credit=0.5,
        ),
        Mistake("upside-down", percent(-level), "This is the ratio of rear to front. Turn it over.", credit=0.5),
        Mistake("log-scale", level, "This is on the log scale. Convert it by 100(eᵇ − 1).", credit=0.5, cause="log"),
        Mistake("hundred-times", 100 * level, "Convert by 100(eᵇ − 1), not 100b.", credit=0.5, cause="hundred-times"),
        *(
            Mistake("from-1969", percent(level - slope * months / 12), from_1969, cause="from-1969")
            for months in (FIRST_MONTH, FIRST_MONTH + 1)
        ),
    )


@written(
    section=CONTROL,
    rubric=[
        Criterion(1, "Gives the drop against the counterfactual, with an uncertainty that allows for autocorrelation"),
        Criterion(1, "Uses the rear seats to answer the sceptic: a cause common to all seats leaves the ratio alone"),
        Criterion(1, "Names a threat that the control leaves open, such as passengers moving to the back"),
    ],
)
def answer(changes: np.ndarray, level_se: float, ratio_change: float) -> dict[str, str]:
    return {
        "Against the counterfactual": "February 1983, {:.1f}%; December 1984, {:.1f}%".format(*changes),
        "AR(1) error, on the log scale": f"{level_se:.3f}",
        "Change in front / rear": f"{ratio_change:.1f}%",
    }
