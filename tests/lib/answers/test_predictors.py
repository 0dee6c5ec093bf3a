"""Models from libraries that keep no data are judged by what they predict."""

import sys
import types
from pathlib import Path

import numpy as np
import pytest

import curvework as cw
from curvework.answers.capture import capture
from curvework.answers.diagnosis import diagnose
from curvework.answers.kinds.model import EquationAnswer
from curvework.answers.plain import PACKED
from curvework.answers.registry import form_class
from curvework_grader.keys import Mistake, Model, hinge, ols, orthogonal, powers
from curvework_grader.keys.load import Answers

WAGES, CRASH = cw.load("wages"), cw.load("mcycle")
X, EXPER, Y = WAGES["educ"].to_numpy(float), WAGES["exper"].to_numpy(float), np.log(WAGES["wage"].to_numpy() + 1)
DOSE = np.linspace(0, 240, 25)
GRAIN = 3 + DOSE / 20 - (DOSE / 80) ** 2 + np.random.default_rng(1).normal(0, 0.5, 25)
TIMES, KNOTS = CRASH["times"].to_numpy(), [14, 20, 32, 40]
LINE, QUADRATIC, BOTH = ols(Y, X), ols(Y, X, X**2), ols(Y, X, X**2, EXPER, EXPER**2)
WIGGLY = ols(GRAIN, orthogonal(DOSE, 16))
SPLINE = ols(CRASH["accel"], powers(TIMES, 3), *(hinge(TIMES, knot) ** 3 for knot in KNOTS))
FORM = form_class("model")()
SET_UP = """
import numpy as np, pandas as pd, curvework as cw
from numpy.polynomial import Polynomial, Chebyshev
from scipy import interpolate, optimize, stats
from sklearn.compose import make_column_transformer
from sklearn.linear_model import *
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline as pipe
from sklearn.preprocessing import *
from sklearn.tree import DecisionTreeRegressor
w, crash, knots = cw.load("wages"), cw.load("mcycle"), [14, 20, 32, 40]
Y = lambda table=w: np.log(table.wage + 1)
"""


@pytest.fixture
def answer(monkeypatch):
    """What is captured of the last of a cell's statements, after the way out of the student's process."""

    def run(code):
        notebook = types.ModuleType("__main__")
        monkeypatch.setitem(sys.modules, "__main__", notebook)
        notebook.dose, notebook.grain = DOSE.copy(), GRAIN.copy()
        *before, last = code.split("; ")
        exec("\n".join([SET_UP, *before]), vars(notebook))
        value = eval(last, vars(notebook))
        in_grader, in_notebook = (capture(value, form).model_dump_json(context=PACKED) for form in (None, FORM))
        assert in_grader == in_notebook
        return type(capture(value)).model_validate_json(in_grader)

    return run


def judged(answer, expected):
    return diagnose("m", answer, FORM, [Answers(expected, FORM, Path(__file__), 1, from_student=False)])


RIGHT = [
    (LINE, "stats.linregress(w.educ, Y())"),
    (LINE, "LinearRegression().fit(w[['educ']], Y())"),
    (LINE, "LinearRegression().fit(w.educ.values.reshape(-1, 1), Y().to_frame())"),
    (LINE, "w['larger'] = Polynomial.fit(w.educ, Y(), 3)(w.educ); y = Y(); del w['wage'], y; "
           "Polynomial.fit(w.educ, w.larger, 1)"),
    (QUADRATIC, "pipe(StandardScaler(), PolynomialFeatures(2), LinearRegression()).fit(w[['educ']], Y())"),
    (QUADRATIC, "pipe(PolynomialFeatures(2), LinearRegression(fit_intercept=False)).fit(w[['educ']].values, Y())"),
    (QUADRATIC, "LinearRegression().fit(PolynomialFeatures(2).fit_transform(w[['educ']]), Y())"),
    (QUADRATIC, "p = pipe(MinMaxScaler(), PolynomialFeatures(2)); "
                "LinearRegression().fit(p.fit_transform(w[['educ']]), Y())"),
    (QUADRATIC, "LinearRegression().fit(np.c_[w.educ**2, w.educ], Y())"),
    (QUADRATIC, "np.poly1d(np.polyfit(w.educ - w.educ.mean(), Y(), 2))"),
    (QUADRATIC, "w = w.sort_values('educ', ignore_index=True); Chebyshev.fit(w.educ, Y(w), 2)"),
    (QUADRATIC, "b = np.polyfit(w.educ, Y(), 2); lambda x: np.polyval(b, x)"),
    (QUADRATIC, "b = np.polyfit(w.educ, Y(), 2); lambda table: np.polyval(b, table['educ'])"),
    (QUADRATIC, "GridSearchCV(pipe(PolynomialFeatures(), LinearRegression()), {'polynomialfeatures__degree': [2]})"
                ".fit(w[['educ']], Y())"),
    (BOTH, "squares = make_column_transformer(*[(PolynomialFeatures(2), [c]) for c in ('educ', 'exper')]); "
           "pipe(squares, LinearRegression()).fit(w, Y())"),
    (BOTH, "LinearRegression().fit(np.c_[w.educ, w.exper, w.educ**2, w.exper**2], Y())"),
    (WIGGLY, "Polynomial.fit(dose, grain, 16)"),
    (WIGGLY, "exact = LinearRegression(); exact.tol = 0; "  # an older scikit-learn has no such option
             "pipe(MinMaxScaler((-1, 1)), PolynomialFeatures(16), exact).fit(dose[:, None], grain)"),
    (SPLINE, "interpolate.LSQUnivariateSpline(crash.times, crash.accel, knots)"),
    (SPLINE, "interpolate.splrep(crash.times, crash.accel, t=knots)"),
    (SPLINE, "interpolate.make_lsq_spline(crash.times, crash.accel, [2.4] * 4 + knots + [57.6] * 4)"),
    (SPLINE, "interpolate.PPoly.from_spline(interpolate.splrep(crash.times, crash.accel, t=knots))"),
    (SPLINE, "pipe(SplineTransformer(knots=np.c_[[2.4, *knots, 57.6]]), LinearRegression())"
             ".fit(crash[['times']], crash.accel)"),
]  # fmt: skip
WRONG = [
    (LINE, "stats.linregress(Y(), w.educ)"),
    (LINE, "stats.linregress(w.educ, np.log(w.wage))"),
    (LINE, "LinearRegression(fit_intercept=False).fit(w[['educ']], Y())"),
    (LINE, "Ridge().fit(w[['educ']], Y())"),
    (LINE, "part = w[5:]; LinearRegression().fit(part[['educ']], Y(part))"),
    (LINE, "Polynomial(np.polyfit(w.educ, Y(), 1))"),
    (LINE, "w['fitted'] = Polynomial.fit(w.educ, Y(), 1)(w.educ); np.poly1d([1, 0, 0])"),
    (ols(GRAIN, DOSE), "Polynomial.fit(dose, grain[::-1], 1)"),
    (ols(GRAIN, DOSE), "backward = grain[::-1]; Polynomial.fit(dose, backward, 1)"),
    (QUADRATIC, "Polynomial.fit(w.educ, Y(), 3)"),
    (QUADRATIC, "Polynomial([*Polynomial.fit(w.educ, Y(), 2).convert().coef, 0])(Polynomial([0, 1])) + 0.001"),
    (QUADRATIC, "pipe(PolynomialFeatures(2), Lasso(0.01)).fit(w[['educ']], Y())"),
    (QUADRATIC, "DecisionTreeRegressor().fit(w[['educ']], Y())"),
    (QUADRATIC, "b = np.polyfit(w.exper, Y(), 2); lambda x: np.polyval(b, x)"),
    (WIGGLY, "Polynomial.fit(dose, grain, 17)"),
    (WIGGLY, "interpolate.CubicSpline(dose, grain)"),
    (SPLINE, "interpolate.LSQUnivariateSpline(crash.times, crash.accel, knots, k=2)"),
    (SPLINE, "interpolate.LSQUnivariateSpline(crash.times, crash.accel, [14, 20, 32, 41])"),
]


@pytest.mark.parametrize(("fit", "code"), RIGHT, ids=[code for _, code in RIGHT])
def test_a_right_model_from_any_library(answer, fit, code):
    assert judged(answer(code), Model(fit)).outcome == "right"


@pytest.mark.parametrize(("fit", "code"), WRONG, ids=[code for _, code in WRONG])
def test_a_wrong_one_has_the_form_and_earns_nothing(answer, fit, code):
    found = judged(answer(code), Model(fit))
    assert (found.outcome, found.credit) == ("wrong", 0)


def test_its_mistake_is_named_and_its_terms_are_counted(answer):
    expected = Model(WIGGLY, Mistake("degree-15", ols(GRAIN, orthogonal(DOSE, 15)), ""))
    assert judged(answer("Polynomial.fit(dose, grain, 15)"), expected).slip.name == "degree-15"
    assert "estimates 13 coefficients" in judged(answer("Polynomial.fit(dose, grain, 12)"), expected).message
    padded = answer("np.poly1d([1e-30, *np.polyfit(w.educ, Y(), 1)])")
    assert judged(padded, Model(LINE)).outcome == "wrong"


def test_a_basis_and_standard_errors_are_still_checked(answer):
    centred = Model(ols(Y, powers(X - X.mean(), 2)), basis=True)
    code = "pipe(StandardScaler(with_std={}), PolynomialFeatures(2), LinearRegression()).fit(w[['educ']], Y())"
    assert judged(answer(code.format(False)), centred).outcome == "right"
    scaled = answer(code.format(True))
    assert "not coded as asked" in judged(scaled, centred).message
    assert "no standard errors" in judged(scaled, Model(QUADRATIC, errors=True)).message


def test_later_answers_can_follow_a_wrong_one(answer):
    wrong = answer("part = w[w.educ > 7]; pipe(PolynomialFeatures(2), LinearRegression()).fit(part[['educ']], Y(part))")
    (own,) = Model(QUADRATIC).to_build_on(wrong, False, [], [WAGES])
    assert own.rows.tolist() == np.flatnonzero(X > 7).tolist()
    assert own.term(X**2).t == pytest.approx(ols(Y[X > 7], powers(X[X > 7], 2)).term(X[X > 7] ** 2).t)
    assert not list(Model(QUADRATIC).to_build_on(answer("np.poly1d([1, 2, 3])"), False, [], [WAGES]))


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ("pipe(PolynomialFeatures(2), LinearRegression())", "add `.fit(X, y)`"),
        ("np.polyfit(w.educ, Y(), 2)", "`np.poly1d`"),
        ("lambda x: x", "has not been called"),
    ],
)
def test_what_is_not_a_fitted_model(answer, code, advice):
    assert advice in FORM.problem("m", answer(code))


def test_coefficients_alone_as_older_runs_stored_them():
    assert judged(EquationAnswer(coefficients=QUADRATIC.coefficients), Model(QUADRATIC)).outcome == "right"
