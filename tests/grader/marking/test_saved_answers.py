"""Notebooks are run as on another machine, by a real kernel, and handed in with their outputs."""

import base64
import copy
import json
import shutil
import zlib

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell

from curvework.answers.kinds.choice import TextAnswer
from curvework.answers.saved import MEDIA_TYPE, MOST_BYTES, SavedAnswer
from curvework.handin.kernel_client import KernelClient
from support import curvework, hand_in, load, marks, standings, worked

THEIR_MACHINE = """
import sys, unittest.mock, matplotlib.figure, pandas
sys.modules["google"] = sys.modules["google.colab"] = unittest.mock.MagicMock()
_save = matplotlib.figure.Figure.savefig
matplotlib.figure.Figure.savefig = lambda self, to, **how: None if isinstance(to, str) else _save(self, to, **how)
pandas.Series.older_iloc = property(lambda series: series.iloc)
theirs = True
"""
LINEAR = 'linear = cw.fit("log(wage + 1) ~ educ", workers)'
DRIVE = f'from google.colab import drive\ndrive.mount("/content/drive")\n{LINEAR}'
DESKTOP = """fig, residual_plot = plt.subplots()
residual_plot.scatter(workers.educ, linear.resid)
fig.savefig("/Users/sam/Desktop/residuals.png")
residual_plot.set(xlabel="Education", ylabel="Residual");"""
OLDER = (
    'cubic = cw.fit("log(wage + 1) ~ educ + I(educ**2) + I(educ**3)", workers)\ncubic_p = cubic.pvalues.older_iloc[3]'
)
R2_CHANGE = "r2_change = quadratic.rsquared - linear.rsquared"
HERE = '"theirs" not in globals()'
WORK = {
    "drive": {"linear": DRIVE},
    "desktop": {"residual_plot": DESKTOP},
    "older": {"cubic_p": OLDER},
    "tidy": {"r2_change": R2_CHANGE},
    "slip": {"linear": DRIVE.replace("wage + 1", "wage")},
    "free-slip": {
        "linear": f'linear = cw.fit("log(wage + 1) ~ educ" if {HERE} else "log(wage) ~ educ", workers)',
        "residual_plot": DESKTOP.replace('fig.savefig("/Users/sam/Desktop/residuals.png")', f"if {HERE}: fig.clear()"),
    },
    "chain": {
        "quadratic": 'quadratic = cw.fit("log(wage + 1) ~ educ + I(educ**2)", wokers)',
        "r2_change": f"from google.colab import drive\n{R2_CHANGE}",
    },
    "unsteady": {
        "r2_change": f"{R2_CHANGE} if {HERE} else 0.5",
        "f_change": f"f_change = 99 if {HERE} else quadratic.compare_f_test(linear)[0]",
        "kept_model": f'kept_model = "linear" if {HERE} else "quadratic"',
    },
}


def cell(notebook, cell_id):
    return next(each for each in notebook.cells if each.id == cell_id)


def saved_in(check):
    return next(output.data[MEDIA_TYPE] for output in check.outputs if MEDIA_TYPE in output.get("data", {}))


def as_an_earlier_release(notebook):
    for output in (output for each in notebook.cells for output in each.get("outputs", [])):
        output.get("data", {}).pop(MEDIA_TYPE, None)


def as_colab_saves(notebook):
    for each in notebook.cells:
        each.update({"execution_count": None} if each.cell_type == "code" else {})


def forge(notebook, question, **changes):
    left = saved_in(cell(notebook, question))
    left.update(SavedAnswer.unpack(left["packed"]).model_copy(update=changes).as_output(question)[MEDIA_TYPE])


def edited(question, old, new):
    def edit(notebook):
        answer = cell(notebook, f"{question}-answer")
        assert old in answer.source
        answer.source = answer.source.replace(old, new)

    return edit


def blanked(notebook):
    for each in notebook.cells:
        each.source = "" if each.id.endswith("-answer") else each.source


def second_thoughts(notebook):
    notebook.cells.insert(notebook.cells.index(cell(notebook, "r2_change")) + 1, new_code_cell("r2_change = 0.5"))


def forged_wrong(notebook):
    answer = SavedAnswer.unpack(saved_in(cell(notebook, "f_change"))["packed"]).answer
    forge(notebook, "linear", answer=answer)


def damaged(notebook):
    saved_in(cell(notebook, "linear"))["packed"] = "A" * 100


def cleared(notebook):
    for each in notebook.cells:
        each.update({"execution_count": None, "outputs": []} if each.cell_type == "code" else {})


# Each student's work, and what becomes of their notebook after it has run.
CLASS = {
    **{name: (name,) for name in WORK},
    "colab": ("drive", as_colab_saves),
    "commented": ("drive", edited("linear", "drive.mount", "# My files\n\ndrive.mount")),
    "stale": ("tidy", edited("r2_change", R2_CHANGE, "r2_change = quadratic.rsquared")),
    "stale-input": ("tidy", edited("linear", "wage + 1", "wage"), edited("quadratic", "wage + 1", "wage + 2")),
    "edited-to-crash": ("tidy", edited("r2_change", "linear.rsquared", "linear.r_squared")),
    "second-thoughts": ("tidy", second_thoughts),
    "blank": ("tidy", blanked),
    "forged": ("drive", forged_wrong),
    "damaged": ("drive", damaged),
    "earlier-drive": ("drive", as_an_earlier_release),
    "earlier-desktop": ("desktop", as_an_earlier_release, cleared),
    "earlier-older": ("older", as_an_earlier_release),
    "cleared-older": ("older", cleared),
}


@pytest.fixture(scope="module")
def graded(pristine_course, tmp_path_factory):
    course = shutil.copytree(pristine_course, tmp_path_factory.mktemp("saved") / "course")
    notebooks = {student: worked(course, student, **WORK[work]) for student, (work, *_) in CLASS.items()}
    # One kernel runs them all, and forgets its variables and its history between them.
    cells = [new_code_cell("%matplotlib agg")]
    forget = "get_ipython().reset(new_session=True)"
    for notebook in notebooks.values():
        cells += [new_code_cell(forget), new_code_cell(THEIR_MACHINE), *notebook.cells]
    KernelClient(nbformat.NotebookNode(notebook, cells=cells), allow_errors=True, timeout=300).execute()
    for student, notebook in notebooks.items():
        for count, each in enumerate((each for each in notebook.cells if each.cell_type == "code"), 2):
            each.execution_count = count
        for change in CLASS[student][1:]:
            change(notebook)
        hand_in(course, student, notebook)
    copied = copy.deepcopy(notebooks["drive"])
    cell(copied, "student-id").source = 'student_id = "copier"'
    hand_in(course, "copier", copied)
    hand_in(course, "misspelt", linear=f"import nunpy\n{LINEAR}")
    curvework(course, "grade", "03-wages")
    return course, standings(course), notebooks


def verdicts(graded, student):
    standing = graded[1][student]
    assert standing.status != "held", standing.reason
    return {each.cell: each for each in standing.result.verdicts}


def lost(graded, student):
    return {name for name, v in verdicts(graded, student).items() if v.points is not None and v.points < v.max_points}


@pytest.mark.parametrize("student", ["drive", "desktop", "older", "colab", "commented"])
def test_work_that_ran_on_their_machine_loses_nothing_and_is_flagged(graded, student):
    assert lost(graded, student) == set()
    assert "does not run the same from the top" in marks(graded[0])[student]["notes"]
    page = load(graded[0]).course.path("feedback", "03-wages", student) / "wages-assignment.html"
    assert "the answer that your check saved was marked" in page.read_text()


def test_work_that_runs_the_same_is_not_flagged(graded):
    assert lost(graded, "tidy") == set() and not graded[1]["tidy"].notes


def test_a_saved_slip_is_named_and_followed_through(graded):
    found = verdicts(graded, "slip")
    assert lost(graded, "slip") == {"linear"}
    assert found["linear"].mistake and found["residual_plot"].outcome == "followed"


def test_a_saved_slip_that_was_not_charged_is_not_followed(graded):
    assert verdicts(graded, "free-slip")["linear"].outcome == "right"
    assert "residual_plot" in lost(graded, "free-slip")


def test_a_person_marks_code_that_follows_a_slip_and_cannot_be_run_again_here(graded):
    found = verdicts(graded, "chain")
    assert found["quadratic"].points == 0
    assert found["r2_change"].points is None and "rests on `quadratic`" in found["r2_change"].message
    assert lost(graded, "chain") == {"quadratic"}


def test_the_better_answer_counts_but_a_person_settles_two_options(graded):
    found = verdicts(graded, "unsteady")
    assert lost(graded, "unsteady") == set()
    assert {name for name, each in found.items() if each.runs_differently} == {"r2_change", "f_change", "kept_model"}
    assert found["kept_model"].points is None
    assert '"quadratic"' in found["kept_model"].text and '"linear"' in found["kept_model"].text


@pytest.mark.parametrize("student", ["stale", "edited-to-crash", "second-thoughts"])
def test_an_answer_saved_before_its_code_changed_counts_for_nothing(graded, student):
    assert verdicts(graded, student)["r2_change"].points == 0 and not graded[1][student].result.is_flagged


def test_an_answer_is_stale_when_a_cell_that_it_rests_on_has_changed(graded):
    found = verdicts(graded, "stale-input")
    assert {"linear", "quadratic"} <= lost(graded, "stale-input")
    assert not found["r2_change"].runs_differently and not found["f_change"].runs_differently


def test_a_blank_notebook_and_a_forged_wrong_answer_earn_nothing(graded):
    assert not any(each.points for each in verdicts(graded, "blank").values())
    assert verdicts(graded, "forged")["linear"].points == 0


@pytest.mark.parametrize(
    ("student", "cause"),
    [
        ("earlier-drive", "imports google"),
        ("damaged", "imports google"),
        ("copier", "imports google"),
        ("earlier-desktop", "/Users/sam/Desktop"),
        ("earlier-older", "older_iloc"),
    ],
)
def test_without_a_saved_answer_an_error_that_may_be_ours_holds_the_work(graded, student, cause):
    assert graded[1][student].status == "held" and cause in graded[1][student].reason


def test_an_error_that_nothing_shows_to_be_ours_is_charged(graded):
    assert "linear" in lost(graded, "misspelt") and "cubic_p" in lost(graded, "cleared-older")


def test_a_check_shows_one_line_and_leaves_a_valid_notebook(graded):
    notebook = graded[2]["drive"]
    nbformat.validate(notebook)
    (output,) = cell(notebook, "linear").outputs
    assert set(output.data) == {"text/plain", MEDIA_TYPE} and output.data["text/plain"].startswith("`linear` has")


def packed(content):
    return base64.b64encode(zlib.compress(content)).decode()


def test_a_saved_answer_is_read_only_within_its_limit():
    saved = SavedAnswer(student_id="s1", form="", runs=[], answer=TextAnswer(text="yes"))
    text = saved.model_dump_json().encode()
    assert SavedAnswer.unpack(packed(text)) == saved
    assert SavedAnswer.unpack(packed(b" " * MOST_BYTES + text)) is None
    assert SavedAnswer.unpack(packed(b"[" * 100_000)) is None


JSON = st.recursive(st.none() | st.integers() | st.text(), lambda inner: st.lists(inner, max_size=3), max_leaves=5)


@given(JSON, JSON)
def test_no_damage_to_a_saved_answer_raises(shape, data):
    answer = {"kind": "equation", "coefficients": {"shape": shape, "data": data}}
    record = {"student_id": "s1", "form": "", "runs": [], "answer": answer}
    assert SavedAnswer.unpack(shape) is None
    saved = SavedAnswer.unpack(packed(json.dumps(record).encode()))
    assert saved is None or saved.answer.coefficients.ndim == 1
