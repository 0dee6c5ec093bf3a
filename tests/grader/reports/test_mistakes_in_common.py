"""The class is told of a mistake in the key's words, and nothing of how one student's work was marked."""

import pytest

from curvework_grader.marking.asides import OURS_COUNTS, SAVED_COUNTS, without_asides
from curvework_grader.running import sandboxes
from support import WEEK, curvework, hand_in, standings
from tiny import words_of


@pytest.mark.skipif(sandboxes.obstacle() is not None, reason="this machine cannot confine code")
def test_a_mistake_that_a_second_run_found(course):
    typo = 'quadratic = cw.fit("log(wage + 1) ~ educ + I(eudc**2)", workers)'
    hand_in(course, "ann", quadratic=typo, r2_change="r2_change = quadratic.rsquared_adj - linear.rsquared_adj")
    curvework(course, "grade", WEEK, "--jobs", 1)
    (told,) = (each.message for each in standings(course)["ann"].result.verdicts if each.mistake)
    assert "run again with `quadratic`" in told
    curvework(course, "report", WEEK)
    for page in (f"{WEEK}.html", f"{WEEK}-mistakes.html"):
        words = words_of((course / "course/records/reports" / page).read_text())
        assert "got this feedback: You subtracted the adjusted" in words and "run again with" not in words


@pytest.mark.parametrize("aside", [SAVED_COUNTS, OURS_COUNTS])
def test_a_notebook_that_runs_differently(aside):
    words = "You took `log` (base 10). Take the natural one."
    assert without_asides(f"{words} {aside}") == words
