import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import curvework as cw

DRAW = cw.Draw("ab123", "week", "term")
FRACTIONS = DRAW.uniform("d", 0, 1, 20)


@given(st.floats(1e-6, 1e6))
def test_a_poisson_draw_is_the_quantile_at_the_names_fraction(mean):
    assert DRAW.poisson("d", mean, 20).tolist() == stats.poisson.ppf(FRACTIONS, mean).tolist()


@given(st.integers(1, 10**6), st.floats(1e-6, 1 - 1e-6))
def test_a_binomial_draw_is_too(trials, chance):
    assert DRAW.binomial("d", trials, chance, 20).tolist() == stats.binom.ppf(FRACTIONS, trials, chance).tolist()


def test_released_data_keep_their_counts():
    assert DRAW.poisson("d", [0.5, 3, 40, 1e4]).tolist() == [0, 2, 32, 9930]
    assert DRAW.binomial("d", [1, 10, 10, 500], [0.5, 0.2, 0.9, 0.37]).tolist() == [1, 1, 8, 177]


def test_certain_counts():
    assert DRAW.poisson("d", [0, 0]).tolist() == [0, 0]
    assert DRAW.binomial("d", [0, 7, 7], [0.5, 0, 1]).tolist() == [0, 0, 7]


@pytest.mark.parametrize(
    ("draw", "said"),
    [
        (lambda: DRAW.poisson("d", [1, -1]), "from 0"),
        (lambda: DRAW.poisson("d", [np.nan]), "from 0"),
        (lambda: DRAW.poisson("d", 3), "`size`"),
        (lambda: DRAW.binomial("d", [1, 2], [0.5] * 3), "lengths agree"),
        (lambda: DRAW.binomial("d", 0.5, 10, 3), "whole number"),
        (lambda: DRAW.binomial("d", 1, [50]), "from 0 to 1"),
    ],
)
def test_bad_settings_name_their_cause(draw, said):
    with pytest.raises(ValueError, match=said):
        draw()
