import pandas as pd
import pytest
from scipy import stats

import curvework as cw
from curvework.answers.reply import NotReady

ROWS = pd.DataFrame({"row": range(20)})


@pytest.mark.parametrize("typed", ["s001", "  S001\t", "ｓ001"])
def test_draws_never_change(typed):
    """Released notebooks depend on these exact values, on every platform and in every release."""
    draw = cw.Draw(typed, "03-wages", "t")
    assert draw.uniform("u", 0, 1, 2).tolist() == [0.048596131399587406, 0.09844288895160613]
    assert draw.normal("n", 0, 1, 2).tolist() == [-0.639262, -0.68361334]
    assert draw.rows("r", ROWS, 4)["row"].tolist() == [3, 6, 7, 14]


def test_the_id_week_term_and_name_each_change_the_draw():
    seeds = [
        ("1", "w", "t", "a"),
        ("01", "w", "t", "a"),
        ("1", "x", "t", "a"),
        ("1", "w", "u", "a"),
        ("1", "w", "t", "b"),
    ]
    assert len({cw.Draw(*seed[:3]).uniform(seed[3], 0, 1, 1)[0] for seed in seeds}) == 5


def test_draws_have_their_distribution_and_keep_what_they_must():
    draw = cw.Draw(7)
    assert stats.kstest(draw.normal("n", 3, 2, 20_000), stats.norm(3, 2).cdf).pvalue > 0.01
    assert {0, 1, 2} <= set(draw.rows("r", ROWS, 5, keep=ROWS["row"] < 3)["row"])


@pytest.mark.parametrize("blank", ["", "  ", None, ...])
def test_a_blank_id_says_what_to_do(blank):
    with pytest.raises(NotReady, match="Type your student id"):
        cw.Draw(blank)
