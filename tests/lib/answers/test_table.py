import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import curvework as cw
from curvework_grader.keys import Mistake, Number, Table, question
from judging import diagnosis, in_turn, outcome

BIRDS = cw.load("penguins").dropna()
MASS = BIRDS.groupby("species")["body_mass"]
TRUE = MASS.agg(["mean", "std"])
FORM = {"by": "species", "columns": ["mean", "std"]}


@pytest.mark.parametrize(
    "table",
    [
        TRUE[::-1][["std", "mean"]],
        TRUE.reset_index().sample(frac=1, random_state=0),
        TRUE.round().astype(int),
        TRUE.T,
        TRUE.rename(index=str.upper, columns=str.title).rename_axis(None),
        TRUE.reset_index().rename(columns={"species": "kind"}),
        TRUE.reset_index().to_dict("list"),
        MASS.describe(),
        BIRDS.groupby("species").agg({"body_mass": ["mean", "std"]}),
        BIRDS.pivot_table("body_mass", "species", aggfunc=["mean", "std"]),
        BIRDS.astype({"species": "category"})
        .groupby("species", as_index=False, observed=True)
        .body_mass.agg(["mean", "std"]),
    ],
)
def test_any_layout_is_right(table):
    assert outcome(table, Table(TRUE), **FORM) == "right"


@given(st.permutations(range(6)), st.booleans())
def test_two_labels_in_any_order_but_each_with_its_own_value(order, as_columns):
    true = BIRDS.groupby(["species", "sex"])["body_mass"].mean()
    form = {"by": ["sex", "species"], "columns": "mass"}
    own = true.iloc[order].reset_index() if as_columns else true.iloc[order]
    assert outcome(own, Table(true), **form) == "right"
    moved = pd.Series(true.to_numpy()[order], true.index)
    assert (outcome(moved, Table(true), **form) == "right") == (order == sorted(order))


def test_labels_that_are_numbers_and_cells_that_are_empty():
    steps = Table(pd.DataFrame({"degree": [1, 2, 3], "f": [np.nan, 12.34, 0.567]}))
    for right in ({1.0: 0, 2.0: 12.3, 3.0: 0.567}, pd.Series([0.567, 12.34, None], ["3", "2", "1"])):
        assert outcome(right, steps, by="degree", columns="f") == "right"
    assert outcome({1: 0, 2: np.nan, 3: 0.567}, steps, by="degree", columns="f") == "wrong"


@pytest.mark.parametrize(
    ("table", "said", "credit"),
    [
        (TRUE.assign(std=MASS.var()), "Square", 0.5),
        (
            TRUE.assign(mean=[1, *TRUE["mean"][1:]]),
            "5 of its 6 values right. Start by checking `mean` for `adelie`",
            5 / 6,
        ),
        (TRUE[:2], "no row labelled `gentoo`", 4 / 6),
        (pd.concat([TRUE, TRUE[:1].set_axis(["All"])]), "`all`, which was not asked for", 6 / 8),
    ],
)
def test_a_wrong_table_is_told_why_and_earns_its_right_cells(table, said, credit):
    mistake = Mistake("variance", TRUE.assign(std=MASS.var()), "Square roots are missing.")
    found = diagnosis(table, Table(TRUE, mistake, parts=True), **FORM)
    assert found.outcome == "wrong" and said in found.message and found.credit == pytest.approx(credit)
    assert diagnosis(table, Table(TRUE), **FORM).credit == 0


@pytest.mark.parametrize(
    ("value", "said"),
    [
        (TRUE[["mean"]], "column named `std`"),
        (TRUE.reset_index(drop=True), "rows have no label"),
        (pd.concat([TRUE, TRUE]), "more than one row"),
        (TRUE.assign(std="wide"), "other than numbers"),
        (TRUE.assign(std=np.inf), "infinite"),
        (TRUE[:0], "0 rows"),
        (pd.DataFrame({"species": range(2001), "mean": 1, "std": 1}), "2,001 rows"),
        (TRUE.to_numpy(), "Make it a pandas"),
    ],
)
def test_what_lacks_the_form(value, said):
    found = diagnosis(value, Table(TRUE), **FORM)
    assert found.outcome == "wrong-form" and said in found.message


def test_a_key_whose_table_lacks_the_form_is_told_so():
    with pytest.raises(ValueError, match="column named `std`"):
        diagnosis(TRUE, Table(TRUE.rename(columns={"std": "sd"})), **FORM)


@question(points=1, **FORM)
def summary() -> Table:
    return Table(TRUE)


@question(points=1)
def gap(summary) -> Number:
    return Number(summary.loc["Gentoo", "mean"] - summary.loc["Adelie", "mean"])


def test_a_real_attempt_is_followed_and_a_placeholder_is_not():
    medians, invented = TRUE.assign(mean=MASS.median()), TRUE.assign(mean=[1, 2, 9], std=1)
    for table, expected in [(medians, "right"), (medians.drop("Chinstrap"), "right"), (invented, "wrong")]:
        own = table.loc["Gentoo", "mean"] - table.loc["Adelie", "mean"]
        assert in_turn({}, (summary, table[::-1].reset_index()), (gap, own)).outcome == expected
