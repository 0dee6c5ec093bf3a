import contextlib
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell

import edits
import plain
from curvework_grader.errors import Hold
from curvework_grader.submissions.code import MAGIC
from curvework_grader.submissions.submission import read_submission
from support import load, notebook_bytes, worked

TEMPLATE = plain.template()
RIGHT = plain.solved()


def read(notebook, template=TEMPLATE):
    content = notebook if isinstance(notebook, bytes) else notebook_bytes(notebook)
    return read_submission({"ps1.ipynb": content}, (template,), dict)


def score(notebook, template=TEMPLATE):
    """Runs the rebuilt cells here, which is quick enough for thousands of edits."""
    names, earned = {}, 0
    for piece in read(notebook, template).notebooks[0].pieces:
        is_test = piece.slot and piece.slot.role == "test"
        if piece.cell_type == "code":
            with contextlib.suppress(Exception), contextlib.redirect_stdout(io.StringIO()):
                exec(piece.slot.full if is_test else MAGIC.sub("", piece.source), names)
                earned += piece.slot.points if is_test else 0
    return earned


def test_an_undamaged_notebook_needs_no_repair():
    assert read(RIGHT).notes == ()
    assert score(RIGHT) == 10


@settings(max_examples=1000)
@given(edits.sequences)
def test_harmless_edits_keep_the_score(sequence):
    assert score(edits.apply(RIGHT, sequence)) == 10


@settings(max_examples=300)
@given(edits.sequences)
def test_edits_do_not_mend_a_wrong_answer(sequence):
    assert score(edits.apply(plain.solved(log="def shifted_log(x):\n    return 0"), sequence)) == 5


@settings(max_examples=300)
@given(edits.sequences)
def test_every_released_cell_is_there_once(sequence):
    slots = [piece.slot for piece in read(edits.apply(RIGHT, sequence)).notebooks[0].pieces if piece.slot]
    assert sorted(slot.position for slot in slots) == list(range(len(TEMPLATE.slots)))


@pytest.mark.parametrize("place", range(len(plain.CELLS)))
@pytest.mark.parametrize("moved", ["mean", "centre", "log"])
def test_an_answer_dragged_anywhere_is_marked(moved, place):
    notebook = plain.solved()
    cell = next(cell for cell in notebook.cells if cell.id == moved)
    notebook.cells.remove(cell)
    notebook.cells.insert(place, cell)
    assert score(notebook) == 10


@pytest.mark.parametrize("place", [8, 9, 10])
def test_an_answer_in_a_new_cell_beside_its_stub_is_marked(place):
    notebook = plain.solved(log=None)
    notebook.cells.insert(place, new_code_cell(plain.RIGHT["log"]))
    assert score(notebook) == 10


def test_a_reused_name_is_not_borrowed_from_the_next_question():
    cells = [
        plain.answer("a", "if True:", "result = 1"), plain.check("a_test", 1, "assert result == 1 # first"),
        plain.answer("b", "if 1:", "result = 1"), plain.check("b_test", 2, "assert result == 1 # second"),
    ]  # fmt: skip
    notebook = plain.solved(cells)
    notebook.cells.insert(3, new_code_cell("result = 1"))
    assert score(notebook, plain.template(cells)) == 2


def test_a_written_answer_in_new_cells_is_found():
    cells = [*plain.CELLS, plain.text("t4", "## Explain"), plain.essay("why", 4)]
    template, notebook = plain.template(cells), plain.solved(cells)
    notebook.cells += [new_markdown_cell("Because."), new_markdown_cell("And so.")]
    rebuilt = read(notebook, template).notebooks[0]
    work = [rebuilt.pieces[index] for index in rebuilt.work_for(template.graded[-1])]
    assert [piece.source for piece in work if not piece.untouched] == ["Because.", "And so."]


def test_a_scratch_variable_does_not_drag_a_test_past_the_next_answer():
    cells = [
        plain.answer("a", "if True:", "result = [1]"), plain.check("a_test", 1, "assert max(x for x in result) == 1"),
        plain.answer("b", "if 1:", "result = [2]"), plain.check("b_test", 2, "assert result == [2]"),
    ]  # fmt: skip
    for scratch in ("x = 3", "max = 3"):
        notebook = plain.solved(cells, a="result = [1]", b="result = [2]", last=scratch)
        assert score(notebook, plain.template(cells)) == 3


def test_a_test_changed_after_release_does_not_run_in_its_old_form_too():
    cells = [
        plain.answer("a", "if True:", "items = []"),
        plain.check("t", 1, "items.append(1)\nassert len(items) == 1"),
    ]
    notebook = plain.solved(cells, a="items = []", t="items.append(0)\nassert len(items) == 1")
    assert score(notebook, plain.template(cells)) == 1


ESSAYS = [
    *plain.CELLS,
    plain.text("t4", "## Why"),
    plain.essay("why", 4),
    plain.text("t5", "## How"),
    plain.essay("how", 4),
]


def written(notebook):
    template = plain.template(ESSAYS)
    rebuilt = read(notebook, template).notebooks[0]
    work = ([rebuilt.pieces[index] for index in rebuilt.work_for(slot)] for slot in template.graded[-2:])
    return [[piece.source for piece in pieces if not piece.untouched] for pieces in work]


@pytest.mark.parametrize(("copied", "used_for"), [(-1, -3), (-3, -1)])
def test_a_written_answer_in_a_copy_of_another_goes_to_its_own_question(copied, used_for):
    notebook = plain.solved(ESSAYS, why="Because.", how="Thus.")
    notebook.cells[used_for].update(metadata=notebook.cells[copied].metadata, id="copy")
    assert written(notebook) == [["Because."], ["Thus."]]


@pytest.mark.parametrize("ids", [True, False])
def test_written_answers_typed_in_the_prompt_or_in_a_code_cell_are_found(ids):
    notebook = plain.solved(ESSAYS, t4="## Why\n\nBecause.")
    notebook.cells.append(new_code_cell("# Thus."))
    for cell in () if ids else notebook.cells:
        del cell["id"]
    assert written(notebook) == [["Because."], ["# Thus."]]


def test_a_printed_copy_beside_the_notebook_is_not_a_damaged_notebook():
    files = {"ps1.ipynb": notebook_bytes(RIGHT), "ps1.ipynb - Colab.pdf": b"%PDF", "ps1.ipynb:Zone.Identifier": b"[Z]"}
    assert read_submission(files, (TEMPLATE,), dict).notes == ()


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8) | st.sampled_from(["code", "mean", "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["nbgrader", "grade_id", "x"]), inner),
    max_leaves=6,
)


@given(st.integers(0, 9), st.sampled_from(["source", "metadata", "id", "cell_type", "outputs"]), json_values)
def test_any_value_in_a_cell_is_read_or_held(at, field, value):
    notebook = json.loads(notebook_bytes(RIGHT))
    notebook["cells"][at][field] = value
    with contextlib.suppress(Hold):
        assert len(read(json.dumps(notebook).encode()).notebooks[0].pieces) >= len(TEMPLATE.slots)


@given(st.binary(max_size=200) | json_values.map(lambda value: json.dumps(value).encode()))
def test_arbitrary_bytes_are_held(content):
    with pytest.raises(Hold, match=r"ps1\.ipynb"):
        read(content)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (b"[" * 100_000, "nested too deeply"),
        (b"%PDF-1.4", "not a Jupyter notebook"),
        (json.dumps({"cells": [{"source": ""}] * 2001}).encode(), "more than 2,000 cells"),
        (json.dumps({"cells": [{"source": "x" * 2_000_001}]}).encode(), "characters"),
        (json.dumps({"cells": [{"source": "print(1)", "cell_type": "code"}]}).encode(), "not a copy"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_reason_for_a_hold_is_named(content, reason):
    with pytest.raises(Hold, match=reason):
        read(content)


def test_a_given_cell_that_is_only_wrapped_differently_needs_no_repair(pristine_course):
    notebook, (template,) = worked(pristine_course, "s1"), load(pristine_course).templates
    data = next(cell for cell in notebook.cells if cell.id == "own-data")
    data.source = data.source.replace("(student_id, ", "(\n    student_id, ")
    handed = read_submission({f"{template.name}.ipynb": notebook_bytes(notebook)}, (template,), dict)
    assert "(\n" in data.source and handed.notes == ()
    assert all(piece.slot for piece in handed.notebooks[0].pieces)


def corrected_after_release(earlier, now, answer):
    def cells(setup, expected):
        test = plain.check("test", 1, f"wanted = {expected}\nassert f() == wanted")
        return [plain.text("intro", "Halve it."), plain.given("setup", setup), plain.answer("f", "def f():", "0"), test]

    notebook = plain.template(cells(earlier, 3)).released
    notebook.cells[2].source = f"def f(): return {answer}"
    return notebook, plain.template(cells(now, 4))


def test_a_read_only_cell_corrected_after_release_replaces_the_earlier_one():
    notebook, template = corrected_after_release("x = [8]\nx[0] //= 3", "x = [8]\nx[0] //= 2", "x[0]")
    handed = read(notebook, template)
    assert handed.notes == () and all(piece.slot for piece in handed.notebooks[0].pieces)
    assert score(notebook, template) == 1


def test_a_name_that_only_the_earlier_release_defined_still_works():
    assert score(*corrected_after_release("old = 4", "new = 4", "old")) == 1
