"""A blank gets its zero only when nothing that the student wrote could be the answer."""

import copy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell

import edits
import plain
from curvework_grader.files import digest, text_digest
from curvework_grader.marking.stray import with_stray_work
from curvework_grader.marking.unfinished import UNANSWERED
from curvework_grader.marking.verdict import Result, Verdict
from curvework_grader.submissions.code import lines_of
from curvework_grader.submissions.submission import read_submission
from support import WEEK, curvework, edit, hand_in, load, marks, notebook_bytes, standings, worked

SAID = "The curve bends upward after twelve years"
PICTURE = {"image.png": {"image/png": "cmVk"}}
DRAW = new_code_cell(
    "### BEGIN SOLUTION\nsketch([1])\n### END SOLUTION", id="draw", metadata=plain.marks("draw", True, 2)
)
CELLS = [
    *plain.CELLS,
    plain.text("t4", "## Why\nChoose one:\n\nlinear\n\ncurved"),
    plain.essay("why", 4),
    plain.text("t5", "## How"),
    plain.essay("how", 4),
    plain.text("t6", "## Draw"),
    DRAW,
    plain.text("end", "## The end"),
]
TEMPLATE = plain.template(CELLS)
ISSUED = {"data.csv": b"x\n1\n", "lesson.ipynb": notebook_bytes(new_notebook(cells=[new_markdown_cell("Read me.")]))}


def judged(notebook, files=None, cell="why", outcome="unanswered"):
    """What becomes of a question that marking its own cells left with this outcome."""
    submission = read_submission({"ps1.ipynb": notebook_bytes(notebook)} | (files or {}), (TEMPLATE,), dict)
    fields = UNANSWERED if outcome == "unanswered" else {"outcome": outcome, "points": None}
    verdict = Verdict(notebook="ps1", cell=cell, title="", max_points=4, answer_digest="its own", **fields)
    return with_stray_work([verdict], submission, lambda: ISSUED)[0]


def appended(cell_id, text, **answers):
    notebook = plain.solved(CELLS, **answers)
    next(cell for cell in notebook.cells if cell.id == cell_id).source += f"\n{text}"
    return notebook


def inserted(at, cell, **answers):
    notebook = plain.solved(CELLS, **answers)
    notebook.cells.insert(at, cell)
    return notebook


FORMS = {
    "markdown": new_markdown_cell,
    "raw": new_raw_cell,
    "prose": new_code_cell,
    "comment": lambda text: new_code_cell(f"x = 1  # {text}"),
    "string": lambda text: new_code_cell(f'"""\n{text}\n"""'),
    "variable": lambda text: new_code_cell(f"n = 3\nanswer = f'{text} {{n}}'"),
    "printed": lambda text: new_code_cell(f"import math\nprint('{text}')"),
    "magic": lambda text: new_code_cell(f"%%markdown\n{text}"),
}


@settings(max_examples=200)
@given(st.integers(0, len(CELLS)), st.sampled_from(sorted(FORMS)), edits.sequences)
def test_words_in_any_new_cell_reach_the_marker_however_the_notebook_is_damaged(at, form, sequence):
    notebook = edits.apply(plain.solved(CELLS), sequence)
    notebook.cells.insert(at, FORMS[form](SAID))
    verdict = judged(notebook)
    assert verdict.points is None and any(SAID in stray.text for stray in verdict.strays)


@pytest.mark.parametrize("cell", [cell.id for cell in CELLS if cell.id != "why"])
@pytest.mark.parametrize("line", [SAID, f"# {SAID}"])
def test_words_added_to_any_released_cell_reach_the_marker(cell, line):
    (stray,) = judged(appended(cell, line)).strays
    assert stray.text.endswith(line)


@pytest.mark.parametrize(
    "cell",
    [
        new_markdown_cell("curved"),
        new_markdown_cell("", attachments=PICTURE),
        *map(new_code_cell, ["# No", "'No'", "why = 'No'", "print('No')", "It is not linear", "Answer: no", "42"]),
        new_code_cell("x = 1  # Why: no"),
        new_code_cell("x = 1  # 曲线向上弯曲"),
    ],
    ids=lambda cell: cell.source,
)
def test_the_shortest_answer_counts(cell):
    assert judged(inserted(0, cell)).points is None


def test_a_picture_pasted_into_a_released_cell_counts():
    for at in (10, 11):
        notebook = plain.solved(CELLS)
        notebook.cells[at].attachments = PICTURE
        assert [stray.cell for stray in judged(notebook).strays] == [at]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("answer.pdf", b"%PDF-1.4"),
        ("ps1.ipynb - Colab.pdf", b"%PDF-1.4"),
        ("sub/answer.docx", b"PK\x03\x04"),
        ("photo.jpg", b"\xff\xd8"),
        ("onlinetext.html", b"<body><p>Curved</p></body>"),
        ("data.csv", b"x\n1\nCurved\n"),
        ("answer.py", f"# {SAID}".encode()),
        ("notes.ipynb", notebook_bytes(new_notebook(cells=[new_markdown_cell(SAID)]))),
        ("caf\udce9.txt", b"Curved"),
    ],
    ids=lambda value: ascii(value) if isinstance(value, str) else "",
)
def test_a_file_beside_the_notebook_is_named(name, content):
    verdict = judged(plain.solved(CELLS), {name: content})
    (stray,) = verdict.strays
    assert verdict.points is None and stray.elsewhere and name[-4:] in stray.where
    assert Result(verdicts=[verdict]).model_dump_json()


ORDINARY = """
def mean(xs):
    # YOUR CODE HERE
    # add them up
    return sum(xs) / len(xs)
if False:
    fit("log(wage + 1) ~ educ + I(educ**2)", data["wage"], cov_type="HC3")
    axes.set(xlabel="Years of education in the sample", title="The residuals against years of education")
    fit("np.log(wage + 1) ~ poly(educ, 2)", read("/Users/sam/Desktop/wages.csv"))
    print("Mean:", mean([1]))
mean
"""


def test_with_only_code_and_the_files_that_were_given_the_zero_stands():
    files = ISSUED | {
        "data.csv": b"x\r\n1\r\n",
        "lesson.ipynb": notebook_bytes(new_notebook(cells=[new_markdown_cell("Read me."), new_code_cell("x = 2")])),
        "copy.ipynb": notebook_bytes(TEMPLATE.released),
        "onlinetext.html": b"<!DOCTYPE html><html><body><p>&nbsp;<br></p></body></html>",
        "helper.py": b"def double(x):\n    return 2 * x\n",
        "timestamp.txt": b"2026-01-01",
    }
    for notebook in (TEMPLATE.released, plain.solved(CELLS, mean=ORDINARY, last="mean([1, 2])")):
        verdict = judged(notebook, files)
        assert (verdict.points, verdict.strays, verdict.answer_digest) == (0, [], "its own")


HARMLESS = [edits.duplicate, edits.delete, edits.strip_metadata, edits.move, edits.save_elsewhere]


@settings(max_examples=200)
@given(st.lists(st.tuples(st.sampled_from(HARMLESS), st.integers(0, 99), st.integers(0, 99)), max_size=4))
def test_the_instructors_own_words_are_never_taken_for_an_answer(sequence):
    assert judged(edits.apply(TEMPLATE.released, sequence)).points == 0


def test_code_elsewhere_could_answer_only_a_question_that_asks_for_code():
    assert judged(plain.solved(CELLS), cell="draw").points == 0
    for notebook in (inserted(0, new_code_cell("bar([2])")), appended("mean", "sketch([2])")):
        assert (judged(notebook, cell="draw").points, judged(notebook).points) == (None, 0)


@pytest.mark.parametrize(
    "notebook",
    [
        inserted(9, new_markdown_cell("It is the log of x + 1."), log=None),
        inserted(0, new_markdown_cell(f"```python\n{plain.RIGHT['log']}\n```"), log=None),
        appended("t3", plain.RIGHT["log"], log=None),
        appended("setup", f"Here is mine:\n{plain.RIGHT['log']}", log=None),
        plain.solved(CELLS, log=None, why=plain.RIGHT["log"]),
    ],
)
def test_code_that_is_not_in_a_code_cell_goes_to_a_marker(notebook):
    assert judged(notebook, cell="log_test").points is None


def test_words_about_something_else_do_not_hold_up_a_blank_code_question():
    notebook = inserted(0, new_markdown_cell(SAID), log=None, why="Because.")
    assert judged(notebook, {"essay.pdf": b"%PDF"}, cell="log_test").points == 0


def test_a_mark_rests_on_stray_work_only_if_the_answer_does():
    def digests(why, outcome="written"):
        notebook = plain.solved(CELLS, why=why)
        return [judged(notebook, {"a.pdf": text}, outcome=outcome).answer_digest for text in (b"1", b"1", b"2")]

    for first, same, changed in (digests(None, "unanswered"), digests("See the PDF."), digests("Answer at the end")):
        assert first == same != changed
    assert set(digests("We see that the curve is above the line.")) == {"its own"}
    assert judged(plain.solved(CELLS, why="Curved."), {"a.pdf": b"1"}, outcome="written").strays


def test_a_week_is_graded_exported_and_fed_back(course):
    def blank(student):
        return worked(course, student, write_up=None)

    def at(notebook, cell_id):
        return next(number for number, cell in enumerate(notebook.cells) if cell.id == cell_id)

    notebooks = {name: blank(name) for name in ("above", "end", "prompt", "pdf", "blank", "markdown")}
    notebooks["above"].cells.insert(at(notebooks["above"], "write_up") - 2, new_markdown_cell(SAID))
    notebooks["end"].cells.append(new_markdown_cell(SAID))
    notebooks["prompt"].cells[at(notebooks["prompt"], "write_up") - 2].source += f" {SAID}"
    notebooks["blank"].cells.append(new_code_cell('if False: cw.check_notebook("wages-assignment.ipynb")'))
    notebooks["markdown"] = worked(course, "markdown", experience_f=None, write_up=SAID)
    notebooks["markdown"].cells.append(new_markdown_cell("experience_f = cw.compare(quadratic, with_experience)"))
    paths = {name: hand_in(course, name, copy.deepcopy(notebook)) for name, notebook in notebooks.items()}
    paths["pdf"].with_name("write-up.pdf").write_bytes(b"%PDF-1.4")
    for name, content in load(course).issued.items():  # the whole folder, as the exchange hands it in
        if name != paths["blank"].name:
            paths["blank"].with_name(name).write_bytes(content)
    curvework(course, "grade", WEEK)

    statuses = {name: row["status"] for name, row in marks(course).items()}
    assert statuses == dict.fromkeys(notebooks, "needs-marking") | {"blank": "graded"}
    for name in notebooks:
        page = next(load(course).course.path("feedback", WEEK, name).glob("*.html")).read_text(encoding="utf-8")
        assert ("You did not answer" in page) == (name == "blank")
    verdicts = {name: {v.cell: v for v in each.result.verdicts} for name, each in standings(course).items()}
    assert [each.where for each in verdicts["end"]["write_up"].strays] == [
        "In a new Markdown cell under “Before you hand in”"
    ]
    assert verdicts["end"]["write_up"].facts and verdicts["markdown"]["experience_f"].points is None
    assert verdicts["markdown"]["write_up"].answer_digest == digest("markdown", lines_of(SAID))


def test_instructions_that_were_reworded_since_are_not_the_students_writing(course):
    blank, written = worked(course, "s1", write_up=None), worked(course, "s2", write_up=None)
    next(cell for cell in written.cells if cell.id == "write_up-form").source += f"\n{SAID}"
    folder = course / "solutions" / WEEK
    edit(folder / "wages-assignment.md", "In one paragraph of about", "Briefly, in something like")
    edit(folder / "key.py", 'Criterion(1, "Names the sample', 'Criterion(2, "Names the sample')
    for student, notebook in (("s1", blank), ("s2", written)):
        notebook.cells.insert(-1, new_markdown_cell(SAID, metadata={"curvework": {"text": text_digest(SAID)}}))
        hand_in(course, student, notebook)
    curvework(course, "grade", WEEK)
    assert [row["status"] for row in marks(course).values()] == ["graded", "needs-marking"]
