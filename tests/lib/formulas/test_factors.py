import random

import numpy as np
import pandas as pd
import patsy
import pytest
from numpy.testing import assert_allclose

import curvework as cw

FUNCTIONS = {"np": np, "hinge": cw.hinge, "poly": cw.poly}
SHAPES = [
    "({} + {})", "({} - 2 * {})", "({} * {})", "({} / (1 + np.abs({})))", "({} ** 2)", "np.sin({})", "hinge({}, -0.1)",
    "(({} > 0.3) * {})", "center({})", "standardize({})", "poly({}, 2)[:, 1]", "(-{})", "({} // 0.7)",
]  # fmt: skip


@pytest.fixture(scope="module")
def data():
    draw = np.random.default_rng(0)
    columns = {"x": draw.normal(size=80), "n": draw.integers(-4, 9, 80), "y": draw.normal(size=80)}
    return pd.DataFrame(columns, index=3 * draw.permutation(80))


def expression(chance, depth):
    if not depth:
        return chance.choice("xn")
    return chance.choice(SHAPES).format(expression(chance, depth - 1), expression(chance, depth - 1))


@pytest.mark.filterwarnings("ignore:Using dict data")
@pytest.mark.parametrize("seed", range(40))
def test_any_factor_gives_patsys_columns_on_the_fitted_rows_and_on_new_ones(data, seed):
    term = f"I(x + {expression(random.Random(seed), 3)})"
    old, new = data.iloc[:60], data.iloc[60:]
    design = patsy.dmatrix(term, old, eval_env=patsy.EvalEnvironment([FUNCTIONS]))
    fit = cw.fit(f"y ~ {term}", old)
    assert_allclose(fit.model.exog, design, atol=1e-12)
    expected = np.asarray(patsy.dmatrix(design.design_info, new)) @ fit.params.to_numpy()
    for rows in (new, dict(new.items())):
        predicted = fit.predict(rows)
        assert_allclose(predicted, expected, atol=1e-12)
        assert predicted.index.equals(new.index)
    assert cw.holdout_error(fit, new) == pytest.approx(np.mean((new.y - expected) ** 2))


def test_a_summary_is_that_of_pandas(data):
    assert_allclose(cw.fit("y ~ I(x / x.std())", data).model.exog[:, 1], data.x / data.x.std(ddof=1))


def test_two_spellings_of_a_term_are_one_term(data):
    assert list(cw.fit("y ~ I(x**2) + I((x)**2)", data).params.index) == ["Intercept", "I(x ** 2)"]


@pytest.mark.filterwarnings("ignore:invalid value")
def test_a_term_that_is_undefined_where_it_is_drawn_is_named(data):
    with pytest.raises(ValueError, match=r"log\(n \+ 5\) is missing or undefined"):
        cw.plot_fit(cw.fit("y ~ log(n + 5)", data), "n", span=(-9, 9))
