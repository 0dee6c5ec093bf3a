"""Week 2's plot after a slip in the model. A sample attempt changes one answer, and these cases need three."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import curvework as cw
from curvework.answers.capture import capture
from curvework_grader.marking.follow import Marker
from curvework_grader.weeks.week import Week
from support import ROOT


@pytest.fixture(scope="module")
def week():
    return Week("02-extrema", ROOT / "solutions/02-extrema", "test-term")


@pytest.mark.parametrize(
    ("terms", "axis"),
    [("gdp + I(gdp**2)", np.positive), ("gdp + I(gdp**2)", np.log), ("I(log(gdp)**2)", np.log)],
    ids=["all in dollars", "dollars on a log axis", "the square alone"],
)
def test_a_nearly_straight_curve_does_not_pass_for_its_own_tangent(week, terms, axis):
    for student in "abc":
        truth = week.truth(student)
        countries, marker = truth.data["countries"].sort_values("gdp"), Marker(truth)
        model = cw.fit(f"gini ~ {terms}", countries)
        before, height, after = model.predict(pd.DataFrame({"gdp": [999.99, 1000, 1000.01]}))
        slope, ends = (after - before) / 0.02 * 1000, np.array([500, 2000])
        marker.judge(week.key.steps["kuznets"], capture(model))
        marker.judge(week.key.steps["tangent"], capture([height, slope]))

        ax = Figure().add_subplot(xlabel="GDP", ylabel="Gini")
        ax.scatter(axis(countries["gdp"]), countries["gini"])
        ax.plot(axis(countries["gdp"]), model.fittedvalues)
        without = marker.judge(week.key.steps["kuznets_plot"], capture(ax)).diagnosis
        assert without.outcome == "wrong" and without.slip.name.startswith("no-tangent")

        ax.plot(axis(ends), height + slope * (np.log(ends / 1000) if axis is np.log else ends / 1000 - 1))
        assert marker.judge(week.key.steps["kuznets_plot"], capture(ax)).diagnosis.outcome == "right"


@pytest.mark.parametrize(("scale", "outcome"), [("log", "right"), ("linear", "wrong")])
def test_two_points_in_dollars_make_the_tangent_only_on_a_log_axis(week, scale, outcome):
    truth = week.truth("a")
    countries, ends = truth.data["countries"].sort_values("gdp"), np.array([500, 2000])
    height, slope = truth["tangent"].value
    ax = Figure().add_subplot(xlabel="GDP", ylabel="Gini", xscale=scale)
    ax.scatter(countries["gdp"], countries["gini"])
    ax.plot(countries["gdp"], cw.fit("gini ~ poly(log(gdp), 2)", countries).fittedvalues)
    ax.plot(ends, height + slope * np.log(ends / 1000))
    assert Marker(truth).judge(week.key.steps["kuznets_plot"], capture(ax)).diagnosis.outcome == outcome
