"""The manual's exam, which has no lesson, from its three files to its marks."""

import shutil

import nbformat
import pytest
from nbgrader.api import Gradebook

import curvework as cw
from curvework_grader.files import write_folder
from manual import blocks
from support import curvework, edit, hand_in, make_course, run, standings, worked

EXAM = "13-newts"
FILES = {
    "newts-assignment.md": blocks("authors-exam.md", "text")[0],
    "key.py": blocks("authors-exam.md", "python")[0],
    "attempts.py": blocks("authors-exam.md", "text")[1],
}
MEANS = "by_site = ponds.groupby('site', as_index=False)['newts'].agg(['mean', 'var'])[::-1]"
PREDICTS = "def expected(d):\n    print(d)\n    return counts.predict(pd.DataFrame({'depth': [d]}))"
# Each student's answers where they are not the model ones, and the points for by_site, counts and expected.
CLASS = {
    "own-way": (
        {
            "by_site": MEANS,
            "counts": "import statsmodels.api as sm\n"
            "counts = smf.glm('newts ~ I(depth - 1)', ponds.sort_values('newts'), family=sm.families.Poisson()).fit()",
            "expected": PREDICTS,
        },
        [3, 2, 2],
    ),
    "partly": (
        {
            "by_site": f"{MEANS}\nby_site.loc[0, 'var'] = 1",
            "counts": "counts = smf.poisson('newts ~ depth', ponds[5:]).fit(disp=False)",
            "expected": "expected = lambda x: counts.params @ [1, x]",
        },
        [2.5, 0, 1],
    ),
    "followed": (
        {
            "by_site": "by_site = ponds",
            "counts": "counts = smf.poisson('newts ~ 0 + depth', ponds).fit(disp=False)",
            "expected": PREDICTS,
        },
        [0, 0, 2],
    ),
    "broken": ({"by_site": None, "expected": "def expected(depth):\n    return np.exp(b * depth)"}, [0, 2, 0]),
}


def add_exam(course):
    write_folder(course / "solutions" / EXAM, {name: text.encode() for name, text in FILES.items()})
    with (course / "course/course.toml").open("a") as settings:
        settings.write(f"[weeks.{EXAM}]\n")
    return course / "solutions" / EXAM


def points(course):
    with Gradebook(f"sqlite:///{course}/course/records/gradebook.db", "curvework") as book:
        names = ("by_site", "counts", "expected")
        return {who: [book.find_grade(name, "newts-assignment", EXAM, who).score for name in names] for who in CLASS}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("exam") / "course", [])
    add_exam(course)
    curvework(course, "build", EXAM)
    for student, (answers, _) in CLASS.items():
        hand_in(course, student, week=EXAM, **answers)
    curvework(course, "grade", EXAM)
    return course


def test_it_is_short_and_students_get_only_its_assignment(graded):
    assert sum(len(text.splitlines()) for text in FILES.values()) < 150
    assert [path.name for path in (graded / "notebooks" / EXAM).iterdir()] == ["newts-assignment.ipynb"]


def test_its_marks_and_feedback(graded):
    assert points(graded) == {student: fair for student, (_, fair) in CLASS.items()}
    verdicts = {student: each.result.verdicts for student, each in standings(graded, EXAM).items()}
    assert [verdict.outcome for verdict in verdicts["partly"]] == ["partial", "wrong", "partial"]
    assert [verdict.outcome for verdict in verdicts["followed"]] == ["wrong-form", "wrong", "followed"]
    assert "given `depth=0`, stops with `NameError" in verdicts["broken"][2].message
    (page,) = graded.glob(f"course/records/feedback/partly/{EXAM}/*.html")
    assert page.read_text().count("Partly right") >= 2 and "None" not in page.read_text()


@pytest.mark.slow
def test_stock_nbgrader_gives_the_same_marks(graded, tmp_path):
    course = shutil.copytree(graded, tmp_path / "course")
    with Gradebook(f"sqlite:///{course}/course/records/gradebook.db", "curvework") as book:
        for student in CLASS:
            book.remove_submission(EXAM, student)
    run(course, "nbgrader", "autograde", EXAM, "--force")
    assert points(course) == points(graded)


@pytest.mark.slow
def test_it_is_released_and_reported_on(graded, tmp_path):
    course = shutil.copytree(graded, tmp_path / "course")
    curvework(course, "release", EXAM)
    index = (course / "course/records/kit/index.html").read_text()
    assert "<b>Week 13: Newts</b>" in index and "-lesson.html" not in index
    curvework(course, "report", EXAM, "--output", tmp_path / "report.html")
    assert "This is the logarithm" in (tmp_path / "report.html").read_text()


@pytest.mark.slow
def test_a_function_that_never_ends_loses_its_own_points_and_one_that_we_cannot_run_is_held(graded, tmp_path):
    course = shutil.copytree(graded, tmp_path / "course")
    edit(course / "course/course.toml", "cell_seconds = 30", "cell_seconds = 4")
    hand_in(course, "endless", week=EXAM, expected="def expected(depth):\n    while True: pass")
    notebook = worked(course, "elsewhere", EXAM, expected="def expected(depth):\n    import only_on_their_machine")
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        cell.execution_count = 1
    hand_in(course, "elsewhere", notebook, EXAM)
    curvework(course, "grade", EXAM)
    found = standings(course, EXAM)
    assert [verdict.outcome for verdict in found["endless"].result.verdicts] == ["right", "right", "crashed"]
    assert "only_on_their_machine" in found["elsewhere"].result.held


@pytest.mark.slow
def test_the_same_questions_as_a_lessons_practice(tmp_path):
    course = make_course(tmp_path / "course", [])
    week = add_exam(course)
    text = FILES["newts-assignment.md"]
    lesson = text.replace(":tags: [student-id]\n", "").replace("cw.Draw(student_id)", 'cw.Draw("lesson")')
    (week / "newts-lesson.md").write_text(lesson)
    (week / "newts-assignment.md").write_text(text.partition("## 1.")[0])
    for marks in (2, 3):
        edit(week / "key.py", f"@question(points={marks}", '@practice(hints=["Try."]')
    edit(week / "key.py", "question, usual", "practice, usual")
    curvework(course, "build", EXAM)  # which runs each attempt in the lesson
    nbformat.validate(nbformat.read(course / "notebooks" / EXAM / "newts-lesson.ipynb", 4))
    names = {"practice": cw.Practice(course / "notebooks" / EXAM / "newts-practice.json"), "expected": abs}
    assert repr(eval("practice.check('expected')", names)).startswith("✗ Not yet. Your function is right in 0 of the 4")


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("key.py", "lambda depth: b0 + b1 * depth,", "b0 + b1,", "takes a function, as in `lambda depth: ...`"),
        ("key.py", '"var": newts.std()', '"sd": newts.std()', "named `var`. It should be a table with a row"),
        ("key.py", "ols(ponds.newts, ponds.depth)", "0.6", "not a float (in the mistake least-squares)"),
        ("key.py", "ols(ponds.newts, ponds.depth)", "None", "least-squares has no value for 100% of students"),
        ("key.py", ', inputs={"depth": [0, 0.5, 1.25, 3]}', "", "inputs: Field required"),
        ("key.py", "points=3,", "points=3, parts=True,", "settings for a Table are: by, columns, decimals, digits"),
        ("key.py", " -> Glm:", ":", "one of: Choice, Function, Glm, Interval, Model, Number, Plot, Predictions, Table"),
        ("attempts.py", 'mistake="sd"', "mistake=sd", "attempts.py, line 1: this cell's settings cannot be read"),
        (
            "attempts.py",
            '# %% question="counts"\n',
            '# %%question="counts"\n',
            "line 4: this line does not begin a cell",
        ),
        ("attempts.py", '# %% question="counts"\n', "# %%\n", "line 4: this attempt names no question"),
        ("attempts.py", 'smf.ols("newts', 'smf.ols("depth', "attempts.py, line 9: this should be named least-squares"),
    ],
)
def test_an_authors_slip_names_its_cause(tmp_path, monkeypatch, file, old, new, said):
    monkeypatch.setattr("curvework_grader.authoring.command.TRIAL_IDS", 4)
    course = make_course(tmp_path / "course", [])
    edit(add_exam(course) / file, old, new)
    assert said in curvework(course, "build", EXAM, succeeds=False).err
