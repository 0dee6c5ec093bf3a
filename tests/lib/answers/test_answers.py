from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st

import curvework as cw
from curvework.answers.capture import capture
from curvework.answers.diagnosis import diagnose
from curvework.answers.registry import form_class
from curvework.answers.reply import NotReady
from curvework_grader.keys import Choice, Drawing, Mistake, Model, Number, Plot, between, hinge, ols, orthogonal
from curvework_grader.keys.load import Answers
from support import ROOT

WAGES = cw.load("wages")
X, Y = WAGES["educ"].to_numpy(float), np.log(WAGES["wage"].to_numpy())
QUADRATIC = ols(Y, X, X**2)
GRID = np.linspace(2, 18, 200)


def curve(x):
    return np.polynomial.Polynomial(QUADRATIC.coefficients)(x)


def outcome(value, expected, **form):
    form = form_class(expected.kind)(**form)
    answers = Answers(expected, form, Path(__file__), 1, from_student=False)
    found = diagnose("x", capture(value, form), form, [answers])
    return found.slip.name if found.slip else found.outcome


@given(st.floats(1e-9, 1e12), st.sampled_from([1, -1]), st.integers(3, 15))
def test_a_number_may_be_rounded_as_far_as_the_question_allows(size, sign, digits):
    value = sign * size
    assert outcome(float(f"{value:.{digits}g}"), Number(value)) == "right"
    assert outcome(value * 1.0051, Number(value)) == "wrong"


@pytest.mark.parametrize(
    "value", [2.5, np.float32(2.5), [2.5], np.array([[2.5]]), pd.Series([2.5]), np.array([2.5 + 0j])]
)
def test_a_number_in_any_wrapping(value):
    assert outcome(value, Number(2.5)) == "right"


@pytest.mark.parametrize(
    "value", ["2.5", [2.5, 2.5], float("nan"), 10**400, True, {}, len, [[1], [1, 2]], object()], ids=type
)
def test_other_things_have_the_wrong_form(value):
    assert outcome(value, Number(2.5)) == "wrong-form"


def test_a_list_may_mix_numbers_with_columns_of_one():
    assert capture([1.5, pd.Series([2.5], index=[7]), np.array([[3.5]])]).values.tolist() == [1.5, 2.5, 3.5]


def test_slips_ranges_and_choices():
    assert outcome(1.0, Number(1.0, Mistake("same", 1.0001, ""))) == "right"
    assert outcome(-1.0, Number(1.0, Mistake("undefined", np.nan, ""), Mistake("sign", -1, ""))) == "sign"
    assert [outcome(x, Number(50.0, also=[between(48, 51)])) for x in (47.9, 48, 51, 51.1)] == [
        "wrong",
        "right",
        "right",
        "wrong",
    ]
    choice = {"options": ["inverted U", "U", "yes"]}
    assert [outcome(x, Choice("inverted U"), **choice) for x in (" Inverted-u. ", "u", True, "?")] == [
        "right", "wrong", "wrong", "wrong-form",
    ]  # fmt: skip


def test_a_model_is_judged_by_its_fit():
    right = [
        cw.fit("log(wage) ~ poly(educ, 2)", WAGES.sample(frac=1, random_state=0)),
        smf.glm("np.log(wage) ~ I((educ - 12)**2) + educ", WAGES).fit(),
        sm.OLS(Y, np.vander(X, 3)).fit(cov_type="HC1"),
        np.polynomial.Polynomial.fit(X, Y, 2),
        np.poly1d(np.polyfit(X, Y, 2)),
    ]
    assert {outcome(model, Model(QUADRATIC)) for model in right} == {"right"}
    wrong = [cw.fit("log(wage) ~ poly(educ, 3)", WAGES), cw.fit("log(wage) ~ poly(educ, 2)", WAGES[1:])]
    assert {outcome(model, Model(QUADRATIC)) for model in wrong} == {"wrong"}
    assert outcome(smf.ols("wage ~ educ", WAGES), Model(QUADRATIC)) == "wrong-form"


def test_a_basis_or_a_covariance_can_be_asked_for():
    poly, raw = (f"log(wage) ~ {terms}" for terms in ("poly(educ, 2)", "educ + I(educ**2)"))
    basis = Model(ols(Y, orthogonal(X, 2)), basis=True)
    assert [outcome(cw.fit(formula, WAGES), basis) for formula in (poly, raw)] == ["right", "wrong"]
    robust = Model(QUADRATIC.robust(), Mistake("hc1", QUADRATIC.robust("HC1"), ""), errors=True)
    found = [outcome(cw.fit(poly, WAGES, cov_type=kind), robust) for kind in ("HC3", "HC1", "HC2", "nonrobust")]
    assert found == ["right", "hc1", "wrong", "wrong"]


@pytest.fixture
def ax():
    figure, axes = plt.subplots()
    axes.set(xlabel="Education", ylabel="Log wage")
    yield axes
    plt.close(figure)


SORTED = np.sort(X)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ((GRID, curve(GRID)), "right"),
        ((SORTED, curve(SORTED)), "right"),
        ((GRID[::-20] * 1.2, curve(GRID[::-20] * 1.2)), "right"),
        ((X, curve(X)), "wrong"),
        ((GRID[:50], curve(GRID[:50])), "wrong"),
        (([2, 18], curve(np.array([2, 18]))), "wrong"),
        ((GRID, curve(GRID) + 0.03), "wrong"),
    ],
)
def test_a_curve(ax, line, expected):
    for _, group in WAGES.groupby("gender"):
        ax.scatter(group["educ"], np.log(group["wage"]))
    ax.plot([12], [2], "*")
    ax.plot(*line)
    assert outcome(ax.figure, Plot(Drawing(points=(X, Y), curves=[(GRID, curve(GRID))]))) == expected


@pytest.mark.parametrize(("spread", "expected"), [(0.015, "right"), (0.2, "wrong")])
def test_jitter_among_close_x_values(ax, spread, expected):
    ax.scatter(QUADRATIC.fitted + np.random.default_rng(0).uniform(-spread, spread, len(X)), QUADRATIC.residuals)
    assert outcome(ax, Plot(Drawing(points=(QUADRATIC.fitted, QUADRATIC.residuals)))) == expected


def test_straight_and_broken_lines(ax):
    b = ols(Y, X).coefficients
    ax.scatter(X, Y)
    ax.axline((0, b[0]), slope=b[1])
    assert outcome(ax, Plot(Drawing(curves=[(GRID, b[0] + b[1] * GRID)]))) == "right"
    b = ols(Y, X, X > 12, hinge(X, 12)).coefficients
    low, high = np.linspace(2, 12, 100), np.linspace(13, 18, 100)
    pieces = Plot(Drawing((X, Y), [(x, b[0] + b[1] * x + b[2] * (x > 12) + b[3] * hinge(x, 12)) for x in (low, high)]))
    assert outcome(ax, pieces) == "wrong"
    ax.clear()
    assert outcome(cw.plot_fit(cw.fit("log(wage) ~ educ * I(educ > 12)", WAGES), "educ", ax), pieces) == "right"


def test_labels_are_part_of_the_form(ax):
    ax.scatter(X, Y)
    expected = Plot(Drawing(points=(X, Y)))
    assert outcome(ax, expected, x_words=["educ"]) == "right"
    assert outcome(ax, expected, x_words=["wage"]) == "wrong-form"
    assert outcome(ax.set_ylabel("") and ax, expected) == "wrong-form"


@pytest.mark.parametrize(
    ("value", "kind", "details", "remedy"),
    [
        (np.eye(2), "number", {}, "store only the part asked for"),
        ([np.nan, 716.0], "number", {}, "store only the part asked for"),
        (object(), "number", {"size": 2}, "`.name` a named part"),
        (1.5, "number", {"size": 2}, "square brackets"),
        ({1, 2}, "number", {"size": 2}, r"in place of `{ }`. It should be [^.]*\.$"),
        ("max", "choice", {"options": ["maximum"]}, "with its quotes"),
    ],
)
def test_a_wrong_form_comes_with_a_next_step(value, kind, details, remedy):
    with pytest.raises(NotReady, match=remedy):
        eval("cw.check_form('x', kind, **details)", {"cw": cw, "x": value, "kind": kind, "details": details})


def test_the_checks_that_students_call():
    names = {"cw": cw, "practice": cw.Practice(ROOT / "notebooks/03-wages/wages-practice.json")}

    def said(code):
        return repr(eval(code, names))

    with pytest.raises(NotReady, match="has no value yet"):
        said("cw.check_form('slope_at_16', 'number')")
    assert said("practice.check('slope_at_16')").startswith("Not answered yet")
    names["slope_at16"] = 0.0943
    assert "stored it as `slope_at16`" in said("practice.check('slope_at_16')")
    names["slope_at_16"] = 0.0300
    assert "the 2 is missing" in said("practice.check('slope_at_16')")
    names["slope_at_16"] = 0.0943
    assert said("practice.check('slope_at_16')").startswith("✓")
    assert [said("practice.hint('slope_at_16')")[:11] for _ in range(3)] == [
        "Hint 1 of 2",
        "Hint 2 of 2",
        "Hint 2 of 2",
    ]
