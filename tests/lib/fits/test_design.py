import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import curvework as cw
from curvework.fits.design import Design

COPIES = pytest.mark.skipif(pd.__version__ < "3", reason="before pandas 3, such a term changes the data under smf.ols")


@pytest.fixture
def data():
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, 1000)
    return pd.DataFrame({"x": x, "y": np.abs(x - 4) + random.normal(size=1000)})


def past_four(x):
    x -= 4
    return np.maximum(x, 0)


@pytest.mark.parametrize(
    "term", ["x.clip(lower=4)", "I(x.where(x > 4, 4))", pytest.param("past_four(x)", marks=COPIES)]
)
def test_a_term_may_treat_its_column_as_a_series(data, term):
    expected = cw.simple_trends(cw.fit("y ~ x + hinge(x, 4)", data), "x", 4)
    assert_allclose(cw.simple_trends(smf.ols(f"y ~ {term} + x", data).fit(), "x", 4), expected, rtol=1e-8)


@pytest.mark.parametrize("fit", [cw.fit, lambda formula, data: smf.ols(formula, data).fit()])
def test_design_rows_order_the_columns_of_a_product_as_patsy_does(data, fit):
    data["z"] = np.random.default_rng(1).normal(size=len(data))
    model = fit("y ~ bs(x, df=3) * bs(z, df=2, degree=2)", data)
    assert_allclose(Design(model).rows({"x": data["x"], "z": data["z"]}), model.model.exog)


def test_block_test_finds_a_group_that_a_sample_of_rows_would_miss(data):
    data["group"] = np.where(data.index.isin([1, 7, 13, 19, 23]), "rare", "common")
    fit = cw.fit("y ~ x * group", data)
    assert_allclose(cw.block_test(fit, "group"), cw.joint_test(fit, "x:group"))


def test_a_series_from_outside_must_still_line_up_with_the_data(data):
    other = data[::-1]  # noqa: F841 (the formula reads it)
    with pytest.raises(ValueError, match="Index mismatch"):
        cw.fit("y ~ other.x", data)
