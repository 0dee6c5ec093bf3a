import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import curvework as cw

pytestmark = pytest.mark.filterwarnings("error")
WAGES = cw.load("wages").eval("educ12 = 1 * (educ > 12)\nsquared = educ**2")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.mark.parametrize("band", [True, "prediction"])
def test_the_curve_and_band_are_statsmodels_predictions(band):
    fit = cw.fit("log(wage) ~ poly(educ, 2) + age", WAGES, cov_type="HC3")
    ax = cw.plot_fit(fit, "educ", band=band)
    x, y = ax.lines[0].get_data()
    expected = fit.get_prediction(pd.DataFrame({"educ": x, "age": WAGES.age.mean()}))
    assert_allclose(y, expected.predicted_mean)
    outline = ax.collections[1].get_paths()[0].vertices
    assert_allclose(np.unique(outline[:, 1]), np.unique(expected.conf_int(obs=band == "prediction")))
    assert_allclose(ax.collections[0].get_offsets(), np.column_stack([WAGES.educ, np.log(WAGES.wage)]))
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("educ", "log(wage)")


@pytest.mark.parametrize(
    ("terms", "gaps"),
    [
        ("educ * I(educ > 12)", [(12, 12)]),
        ("educ + I(educ >= 9) + I(educ * (educ > 15))", [(9, 9), (15, 15)]),
        ("educ * educ12", [(12, 13)]),
        ("educ + squared", []),
        ("educ + hinge(educ, 12)", []),
        ("log(educ - 1.999)", []),
    ],
)
def test_only_a_jump_breaks_the_line(terms, gaps):
    fit = cw.fit(f"wage ~ {terms}", WAGES)
    x, y = cw.plot_fit(fit, "educ").lines[0].get_data()
    assert [(x[i - 1], x[i + 1]) for i in np.flatnonzero(np.isnan(y))] == [pytest.approx(gap, abs=1e-3) for gap in gaps]
    assert_allclose(y[[0, -1]], fit.fittedvalues.iloc[[WAGES.educ.argmin(), WAGES.educ.argmax()]])


def test_groups_and_overlaid_fits_differ_in_more_than_colour():
    penguins = cw.load("penguins")
    fit = smf.ols("body_mass ~ flipper_len * sex + bill_len", penguins).fit()
    ax = cw.plot_fit(fit, "flipper_len", by="sex")
    assert ax.lines[0].get_xdata().max() == penguins.query("sex == 'female'").flipper_len.max()
    assert cw.plot_fit(fit, "flipper_len", ax, points=False, label="both", span=(150, 250), lw=1) is ax
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["sex = female", "sex = male", "both"]
    assert len({line.get_linestyle() for line in ax.lines}) == 3
    assert len(cw.plot_fit(fit, "flipper_len", by="bill_len").lines) == 3
    with pytest.raises(ValueError, match="not a predictor"):
        cw.plot_fit(fit, "year")
    with pytest.raises(ValueError, match="as categories"):
        cw.plot_fit(fit, "sex")


def test_the_smooth_shows_a_missed_bend():
    x, smooth = cw.plot_residuals(cw.fit("log(wage) ~ exper", WAGES), "exper").lines[-1].get_data()
    assert max(smooth[0], smooth[-1]) < -0.2 < 0.05 < np.interp(18, x, smooth)


def test_diagnostics_show_standardised_residuals_and_leverage():
    fit = cw.fit("wage ~ educ", WAGES)
    panels, influence = cw.plot_diagnostics(fit), fit.get_influence()
    assert all(ax.get_xlabel() and ax.get_ylabel() for ax in panels.flat)
    expected = np.column_stack([influence.hat_matrix_diag, influence.resid_studentized_internal])
    assert_allclose(panels[1, 1].collections[0].get_offsets(), expected)
    assert_allclose(panels[0, 1].collections[0].get_offsets()[:, 1], np.sort(expected[:, 1]))
