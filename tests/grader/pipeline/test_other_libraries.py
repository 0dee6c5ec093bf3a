"""Students who bring scikit-learn, seaborn or SciPy, through the real command."""

import sys

import pytest

from curvework_grader.running.extras import extras_for
from support import WEEK, curvework, hand_in, standings

SET_UP = """
import sys
assert {{"seaborn", "sklearn.pipeline"}} <= sys.modules.keys(), "the warm process should have loaded them"
import seaborn as sns
from scipy.stats import linregress
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
y, X = {response}, workers[["educ"]]
linear = linregress(workers.educ, y)
"""
ANSWERS = {
    "residual_plot": "fitted = linear.intercept + linear.slope * workers.educ\nplt.figure()\n"
    "residual_plot = sns.scatterplot(x=workers.educ, y=y - fitted)\n"
    "residual_plot.set(xlabel='Education', ylabel='Residual')",
    "quadratic": "quadratic = make_pipeline(StandardScaler(), PolynomialFeatures(2), {model}()).fit(X, y)",
    "r2_change": "r2_change = quadratic.score(X, y) - linear.rvalue**2",
    "curve_plot": "plt.figure()\ncurve_plot = sns.regplot(x=workers.educ, y=y, order=2, seed=0)\n"
    "curve_plot.set(xlabel='Education', ylabel='log(wage + 1)')",
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a warm process")
def test_their_models_and_plots_are_marked_as_any_others(course):
    ways = {
        "right": ("np.log(workers.wage + 1)", "LinearRegression"),
        "slip": ("np.log(workers.wage + 2)", "LinearRegression"),
        "ridge": ("np.log(workers.wage + 1)", "Ridge"),
    }
    for student, (response, model) in ways.items():
        answers = {name: code.format(model=model) for name, code in ANSWERS.items()}
        hand_in(course, student, linear=SET_UP.format(response=response), **answers)
    curvework(course, "grade", WEEK)
    found = {
        student: [verdict.outcome for verdict in standing.result.verdicts if verdict.question in ("linear", *ANSWERS)]
        for student, standing in standings(course).items()
    }
    assert found["right"] == ["right"] * 5
    assert found["slip"] == ["wrong"] + ["followed"] * 4
    assert found["ridge"][:3] == ["right", "right", "wrong"]


def test_the_warm_process_loads_them_only_on_need_and_only_by_our_names():
    assert extras_for(["import numpy  # not seaborn", "text = 'import sklearn'"]) == ()
    assert extras_for(["import numpy as np, seaborn as sns"]) == ("seaborn",)
    assert extras_for(["if True:\n    from sklearn.tests import anything"]) == extras_for(["import sklearn"]) != ()
