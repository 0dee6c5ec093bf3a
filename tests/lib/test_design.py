import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import curvework as cw


@pytest.fixture
def data():
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, 1000)
    return pd.DataFrame({"x": x, "y": np.abs(x - 4) + random.normal(size=1000)})


def past_four(x):
    x -= 4
    return np.maximum(x, 0)


@pytest.mark.parametrize("term", ["x.clip(lower=4)", "I(x.where(x > 4, 4))", "past_four(x)"])
def test_a_term_may_treat_its_column_as_a_series(data, term):
    expected = cw.simple_trends(cw.fit("y ~ x + hinge(x, 4)", data), "x", 4)
    assert_allclose(cw.simple_trends(smf.ols(f"y ~ {term} + x", data).fit(), "x", 4), expected, rtol=1e-8)


def test_block_test_finds_a_group_that_a_sample_of_rows_would_miss(data):
    data["group"] = np.where(data.index.isin([1, 7, 13, 19, 23]), "rare", "common")
    fit = cw.fit("y ~ x * group", data)
    assert_allclose(cw.block_test(fit, "group"), cw.joint_test(fit, "x:group"))


def test_a_series_from_outside_must_still_line_up_with_the_data(data):
    other = data[::-1]  # noqa: F841 (the formula reads it)
    with pytest.raises(ValueError, match="Index mismatch"):
        cw.fit("y ~ other.x", data)
