"""A slide's prose never speaks of code, or of a result, that the slides leave out."""

from pathlib import Path

import pytest

from curvework_grader.authoring.quoted_code import speaks_of
from curvework_grader.authoring.slides import MOST_LINES_BESIDE, slides_of
from curvework_grader.running.job import Output
from curvework_grader.weeks.cells import SourceCell

CODE = 'folds = np.arange(9) % 10  # dealt\nprint([cw.fit("life ~ income", d).params for d in parts], table.head(3))'


@pytest.mark.parametrize(
    ("prose", "speaks"),
    [
        ("Below, `% 10` is the remainder.", True),
        ("`cw.fit` fits one, and `for` repeats it.", True),
        ("`.head()` gives the first rows.", True),
        ("`[... for d\nin parts]` is a loop.", True),
        ("In the code, we deal them out.", True),
        ("`income` is a column, `folds` our groups, and they are `dealt`.", False),
        ("`cw.plot_fit(model)` would draw it.", False),
        ("The line `.params` is printed with its label.", False),
        ("Give each rider the codes of their group.", False),
    ],
)
def test_what_counts_as_speaking_of_code(prose, speaks):
    assert speaks_of(prose, CODE, displayed=".params: 3") == speaks


def slides(*sources):
    """A source that begins `>` is a code cell, which displays a result."""
    cells = [
        SourceCell("code" if each.startswith(">") else "markdown", each.lstrip(">"), {}, Path(), line)
        for line, each in enumerate(["## Heading", *sources])
    ]
    shown = {cell.line: [Output(data={"text/plain": "7"})] for cell in cells if cell.cell_type == "code"}
    return [(each.lead_in, each.code, len(each.outputs), each.text) for each in slides_of(cells, shown)]


def test_code_is_shown_only_with_the_prose_that_quotes_it():
    assert slides("Deal.", ">n % 10", "Seven.") == [("Deal.", "", 1, "Seven.")]
    assert slides("Use `%`.", ">n % 10", "Seven.") == [("Use `%`.", "n % 10", 0, ""), ("", "", 1, "Seven.")]
    assert slides(">n % 10", "`%` left 7.") == [("", "n % 10", 1, "`%` left 7.")]
    long = "n = 1\n" * MOST_LINES_BESIDE + "n % 10"
    assert slides(f">{long}", "`%` left 7.") == [("", long, 0, ""), ("", "", 1, "`%` left 7.")]


def test_a_result_that_a_slide_introduces_is_not_skipped():
    found = slides(">a", "One. Now try two.", ">b", "Two.\n\nAside.", ">c", "Three.\n\nLastly.", ">d", "Four.")
    assert [text for *_, text in found] == ["One. Now try two.", "Two.", "Four."]
