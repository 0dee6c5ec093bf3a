"""A beginner's slip gets a message that says what to do next."""

import traceback

import pandas as pd
import pytest
from matplotlib.figure import Figure

import curvework as cw
from curvework.answers.reply import NotReady

DATA = pd.DataFrame({"x": [1.0, 2, 3, 4, 5], "y": [2.0, 1, 4, 3, 7]})


def refusal(name, variables, kind="number", **details):
    with pytest.raises(NotReady) as caught:
        exec(
            "check(*asked, **details)", {"check": cw.check_form, "asked": (name, kind), "details": details} | variables
        )
    return str(caught.value)


@pytest.mark.parametrize("typed", ["fresh_error", "frehs_errors", "Fresh_Errors", "fresherrors"])
def test_a_misspelt_variable_is_named(typed):
    assert f"stored it as `{typed}`" in refusal("fresh_errors", {typed: 1})


def test_another_questions_variable_is_not_taken_for_a_misspelling():
    assert "Write `additive_f = `" in refusal("additive_f", {"additive": 1, "additive_f": None})


@pytest.mark.parametrize(
    ("value", "remedy"),
    [("1.23", "no quotes"), ("[1, 2]", "no quotes"), (["1.2", 3], "no quotes"), ({1.2, 3}, "use `[ ]`")],
)
def test_numbers_written_wrongly_get_their_remedy(value, remedy):
    assert remedy in refusal("pair", {"pair": value}, size=2)


def test_a_whole_test_is_not_a_number():
    assert "`.pvalue`" in refusal("p", {"p": cw.fit("y ~ x", DATA).t_test("x = 0")})


def test_the_remedy_for_missing_labels_works_when_the_points_were_stored():
    message = refusal("plot", {"plot": Figure().subplots().scatter([1, 2], [3, 4])}, "plot")
    assert "fig, plot = plt.subplots()" in message and "xlabel=" in message and "ylabel=" in message


@pytest.mark.parametrize(("term", "remedy"), [("x²", "I(x**2)"), ("I(x¹²)", "I(x**12)"), ("log(x)³", "I(log(x)**3)")])
def test_a_raised_digit_gets_its_spelling(term, remedy):
    with pytest.raises(ValueError) as caught:
        cw.fit(f"y ~ x + {term}", DATA)
    assert f"Write {remedy} " in str(caught.value)


def test_a_quoted_column_may_hold_a_raised_digit():
    assert cw.fit("y ~ Q('m²')", DATA.rename(columns={"x": "m²"})).nobs == 5


@pytest.mark.parametrize("formula", ["y ~ x^2", "y ~ x + x**2", "y ~ x + I(2 * x)"])
def test_a_refused_formula_is_not_buried_in_the_librarys_frames(formula):
    with pytest.raises(ValueError) as caught:
        cw.fit(formula, DATA)
    assert [frame.name for frame in traceback.extract_tb(caught.tb)][1:] == ["fit"]


def test_a_blank_id_shows_how_to_write_one():
    with pytest.raises(NotReady, match='student_id = "ab123"'):
        cw.Draw("")
