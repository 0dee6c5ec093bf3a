"""A first-time author's slips each get the file, the line and a remedy."""

import shutil
from pathlib import Path

import pytest

from curvework_grader.course.folder import Course
from curvework_grader.course.settings import load_settings
from curvework_grader.errors import CourseError
from curvework_grader.weeks.cells import read_source
from curvework_grader.weeks.week import Week

KEY = """from curvework_grader.keys import Criterion, Number, question, written
@question(points=1, section="A")
def peak() -> Number:
    return Number(2.5)
@written(section="A", rubric=[Criterion(2, "Names it")])
def advice(peak):
    return {"Peak": peak}
"""
ASSIGNMENT = """```{code-cell} ipython3
:tags: [student-id]
student_id = "model-solution"
```
```{code-cell} ipython3
:tags: [data]
draw = cw.Draw(student_id)
```
```{code-cell} ipython3
:question: peak
peak = 2.5
```
+++ {"question": "advice"}
Water them.
+++ {"tags": ["explanation"]}
Because.
"""
SETTINGS = """term_seed = "a"
# due = some day
time_zone = America/Chicago
[late]
percent_per_day = 10
[weeks.a]
due = March 7 2027
[weeks.b]
due = March 14 2027
extensions = { s1 = March 16 2027 }
"""


def facts(folder, old, new):
    assert old in KEY + ASSIGNMENT
    (folder / "key.py").write_text(KEY.replace(old, new))
    (folder / "a-assignment.md").write_text(ASSIGNMENT.replace(old, new))
    return Week("a", folder, "seed").truth("s1")["advice"].value


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (":question: peak", "question: peak", "md, line 9: .*`:question: peak`"),
        (":question: peak", ":question:peak", "md, line 9: .*`:question: peak`"),
        (":question: peak", ":Question: peak", "md, line 9: .*Write question"),
        ("[data]", "data", "md, line 5: .*square brackets"),
        ("(student_id)\n```", "(student_id)", "md, line 5: .*Close it"),
        ("{code-cell} ipython3\n:question", "python\n:question", "md, line 9: .*Open a code cell"),
        ('{"question": "advice"}', "{question: advice}", "md, line 13: .*double quotes"),
        ("2.5\n```", "2.5", "md, line 9: .*Close it"),
        ("Water them.", "Water them.\n## Next question", "md, line 13: .*hides the section on line 15"),
        ("Because.", "Because.\n## Next question", "md, line 15: .*hides the section on line 17"),
        ("Because.", "- ```{code-cell}\n  1\n  ```", "md, line 16: .*Remove its indent"),
        ("peak = 2.5", "peak = 2\n### BEGIN SOLUTION", "md, line 12: remove BEGIN SOLUTION"),
        (":question: peak", ":question: peak\n:tags: [data]", "md, line 12: the cell on line 7 is tagged data too"),
        ("explanation", "explaination", "md, line 15: .*Write explanation"),
        (":question: peak\n", "", "py, line 2: a-assignment.md .*`:question: peak`"),
        ("def peak", "def top", "md, line 11: key.py has no question called peak.*top, advice"),
        ('"question": "advice"', '"question": "peak"', "md, line 14: peak is answered twice"),
        ('question(points=1, section="A")', "(lambda f: f)", "md, line 11: .*under @question"),
        ('Criterion(2, "Names it")', '"Names it"', "py, line 5: .*list of criteria"),
        ('2, "Names it"', '"Names it", 2', "py, line 5: .*points and then its text"),
        ('{"Peak": peak}', "peak", "py, line 5: .*by label"),
        ("Number(2.5)", "2.5", "py, line 2: .*write `return Number"),
    ],
)
def test_a_slip_in_a_week(tmp_path, old, new, said):
    with pytest.raises(CourseError, match=said):
        facts(tmp_path, old, new)


def test_a_written_question_needs_no_numbers_and_other_tags_are_allowed(tmp_path):
    assert facts(tmp_path, 'return {"Peak": peak}', "pass") == {}
    assert facts(tmp_path, "[data]", "[data, hide-input]") == {"Peak": 2.5}


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("14 2027", "14", "line 9: weeks.b.due: .*needs a day, a month and a year"),
        ("= 10", "= 10%", "line 5: late.percent_per_day: .*number"),
        ("[weeks.b]", "[week.b]", "line 8: week: there is no such setting"),
        ("America/Chicago", "Chicago", "line 3: time_zone"),
        ("[late]", "# [late]", "line 5: percent_per_day: this setting belongs under .late."),
        ("percent_per_day", "percent_a_day", "line 5: late.percent_a_day: there is no such setting"),
        ("percent_per_day", "cap_percent", "line 4: late.percent_per_day: Field required"),
        ("[weeks.b]", "[weeks.b]\nrelease = 2028-01-01", "line 10: weeks.b is due before"),
        ("due = March 14 2027", "", "line 10: weeks.b has extensions but no due date"),
        ("s1 =", "s1:", "line 10.*`name = value`"),
    ],
)
def test_a_slip_in_the_settings(tmp_path, old, new, said):
    (tmp_path / "course").mkdir()
    (tmp_path / "course/course.toml").write_text(SETTINGS)
    assert load_settings(tmp_path).time_zone == "America/Chicago"
    (tmp_path / "course/course.toml").write_text(SETTINGS.replace(old, new))
    with pytest.raises(CourseError, match=said):
        load_settings(tmp_path)


def test_a_week_that_is_not_in_the_settings(tmp_path):
    (tmp_path / "course").mkdir()
    (tmp_path / "course/course.toml").write_text(SETTINGS)
    shutil.copy(Path(__file__).parents[3] / "nbgrader_config.py", tmp_path)
    with pytest.raises(CourseError, match=r"needs a \[weeks.NAME\] table"):
        Course.open(tmp_path).resolve("9")
    with pytest.raises(CourseError, match="line 8: there is no folder solutions/b"):
        Week.of(Course.open(tmp_path), "b")


def test_sections_keep_their_lines_through_pasted_text_and_jupyterlabs_metadata(tmp_path):
    text = (
        '+++ {"editable": true}\n\nOne\u2028\v two\n\n## A\n~~~\n## comment\n~~~\n## A\n```{code-cell}\n\nx\n```\nEnd'
    )
    (tmp_path / "a.md").write_text(text, encoding="utf-8")
    assert [(cell.line, cell.source) for cell in read_source(tmp_path / "a.md")] == [
        (3, "One   two"), (5, "## A\n~~~\n## comment\n~~~"), (9, "## A"), (12, "x"), (14, "End"),
    ]  # fmt: skip
