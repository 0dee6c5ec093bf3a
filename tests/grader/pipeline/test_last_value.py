"""A question's answer is the last value that its name has in that question's own section."""

import shutil

import pytest
from nbformat.v4 import new_code_cell

from curvework_grader.pipeline.examine import examine, job_for, read
from curvework_grader.pipeline.upgrade import _in_todays_steps
from curvework_grader.running import sandboxes
from curvework_grader.running.job import Run
from curvework_grader.running.supervise import run_job
from support import WEEK, curvework, hand_in, load, notebook_bytes, standings, worked

pytestmark = pytest.mark.skipif(sandboxes.obstacle() is not None, reason="this machine cannot confine code")
GAIN = "r2_change = quadratic.rsquared - linear.rsquared"
UNLABELLED = "fig, ax = plt.subplots()\nax.scatter(workers.educ, linear.resid)\nresidual_plot = ax"


def with_cells(notebook, **below):
    """Add code under the cells that have these ids."""
    for cell_id, source in below.items():
        at = [cell.id for cell in notebook.cells].index(cell_id.replace("__", "-"))
        notebook.cells.insert(at + 1, new_code_cell(source))
    return notebook


@pytest.fixture(scope="module")
def graded(pristine_course, tmp_path_factory):
    course = shutil.copytree(pristine_course, tmp_path_factory.mktemp("last") / "course")
    students = {
        "corrected": (
            {"r2_change": "r2_change = 1 / 0", "residual_plot": UNLABELLED, "cubic_p": None},
            {
                "r2_change": GAIN,
                "residual_plot": "ax.set(xlabel='Education', ylabel='Residual');",
                "cubic_p": 'cubic_p = cw.fit("log(wage + 1) ~ poly(educ, 3)", workers).pvalues.iloc[-1]',
            },
        ),
        "spoilt": ({}, {"experience_f": "experience_f = 1234.5"}),
        "wrong-twice": ({"experience_f": "experience_f = 1 / 0"}, {"experience_f": "experience_f = 1234.5"}),
        "reused": ({}, {"f_change": "r2_change = 5", "experience_f": "del experience_f", "cubic_p": "1 / 0"}),
        "next-section": ({}, {"write_up__form": "experience_f = 1234.5"}),
    }
    for student, (answers, below) in students.items():
        hand_in(course, student, with_cells(worked(course, student, **answers), **below))
    curvework(course, "grade", 3)
    return course


def lost(course, student):
    verdicts = standings(course)[student].result.verdicts
    return {v.question: v.outcome for v in verdicts if v.points is not None and v.points < v.max_points}


def test_work_under_a_check_counts_and_its_first_try_draws_no_complaint(graded):
    assert lost(graded, "corrected") == {}
    page = (graded / "course/records/feedback/corrected" / WEEK / "wages-assignment.html").read_text()
    assert "ZeroDivisionError" not in page and 'class="error"' not in page


def test_the_last_value_counts_when_it_is_the_wrong_one(graded):
    assert lost(graded, "spoilt") == lost(graded, "wrong-twice") == {"experience_f": "wrong"}


def test_later_sections_may_reuse_the_name(graded):
    assert lost(graded, "reused") == lost(graded, "next-section") == {}


def test_a_run_of_format_1_keeps_each_outcome_with_its_own_cell(graded):
    assignment = load(graded)
    notebook = with_cells(worked(graded, "old", r2_change="r2_change = 0.5"), r2_change=f"print('below')\n{GAIN}")
    submission = read(assignment, {"a.ipynb": notebook_bytes(notebook)}, {})
    job = job_for(assignment, submission, confined=True, draw=False)
    (today,) = run_job(job).shown
    again = max(index for index, step in enumerate(job.notebooks[0]) if step.code == "r2_change")
    old = today[:again] + today[again + 1 :]
    examined = examine(assignment, submission, _in_todays_steps(Run(shown=[old]), submission))
    assert [v.outcome for v in examined.verdicts if v.question == "r2_change"] == ["wrong"]
    (printing,) = (cell for cell in examined.notebooks[0].cells if "below" in str(cell.shown.outputs))
    assert printing.piece.source.startswith("print('below')")
    old[again - 2 : again] = old[again - 1], old[again - 2]
    with pytest.raises(ValueError, match="not where its check is"):
        _in_todays_steps(Run(shown=[old]), submission)
