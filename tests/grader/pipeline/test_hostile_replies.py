"""Whatever a student's process replies, its work is marked and its pages are written."""

import json
import random

import pytest
from pydantic import ValidationError

import plain
from curvework_grader.errors import Hold
from curvework_grader.marking.executed import plan
from curvework_grader.pipeline.examine import examine, read
from curvework_grader.reports import markup
from curvework_grader.reports.autograded import autograded_notebook
from curvework_grader.running.job import SHOWN_TYPES, Outcome, Run
from support import load, notebook_bytes, worked

NUMBERS = [0, 1, -1, 0.5, 2.5, 1e308, -1e308, 5e-324, 1e154, 2**63, 10**30]
TEXTS = ["", "True", "nan", "-inf", "1e999", "0.5", "\0", "{0}%s", "$\\frac{$", "<script>", "x" * 300, "AssertionError"]
VALUES = [*TEXTS, *[None] * 20]


def vector(draw, size):
    style = draw.randrange(4)
    if style == 0:
        return [draw.choice(NUMBERS)] * size
    scale = draw.choice(NUMBERS)
    return [[draw.choice(NUMBERS), draw.random() * scale, index][style - 1] for index in range(size)]


def matrix(draw, rows, columns):
    return list(zip(*(vector(draw, rows) for _ in range(columns)), strict=True))


def answer(draw, sizes):
    rows, terms = draw.choice(sizes), draw.choice([1, 2, 3, 4, 9])

    def several(make):
        return [make() for _ in range(draw.randrange(3))]

    def points():
        return matrix(draw, draw.choice(sizes), 2)

    def panel():
        contours = several(lambda: {"levels": vector(draw, terms), "vertices": points()})
        labels = {axis: draw.choice(TEXTS) for axis in ("x_label", "y_label")}
        return labels | {"points": several(points), "lines": several(points), "contours": contours}

    def model():
        return {
            "response": vector(draw, rows), "fitted": vector(draw, rows), "design": matrix(draw, rows, terms),
            "terms": draw.choices(TEXTS, k=terms), "coefficients": vector(draw, terms),
            "covariance": matrix(draw, terms, terms), "df_resid": draw.choice([*NUMBERS, rows - terms]),
            "cov_type": draw.choice(["nonrobust", "HC3", ""]), "row_labels": draw.choice([None, vector(draw, rows)]),
        }  # fmt: skip

    kinds = {
        "text": lambda: {"text": draw.choice(TEXTS)},
        "unusable": lambda: {"description": draw.choice(TEXTS)},
        "numbers": lambda: {"values": vector(draw, draw.choice([0, 1, 1, 1, 2, rows]))},
        "equation": lambda: {"coefficients": vector(draw, draw.choice([0, terms, rows]))},
        "plot": lambda: {"panels": several(panel)},
        "model": model,
    }
    kind = draw.choice([*kinds, "model", "model", "plot", "numbers"])
    return {"kind": kind} | kinds[kind]()


def reply(draw, step, sizes):
    if step.code == "student_id":
        return Outcome(answer={"kind": "text", "text": "s1"})
    failure = {part: draw.choice(TEXTS) for part in ("name", "message", "line")}
    output = {"stream": draw.choice([None, "stdout"]), "data": {draw.choice([*SHOWN_TYPES, "x"]): draw.choice(TEXTS)}}
    fields = {"outputs": [output] * draw.choice([0, 1, 61]), "proof": draw.choice(TEXTS), "value": draw.choice(VALUES)}
    fields |= {"answer": answer(draw, sizes)} if step.kind == "capture" else {}
    fields |= {"failure": failure} if not step.instructors and step.kind != "cell" and draw.random() < 0.2 else {}
    try:
        return Outcome.model_validate_json(json.dumps(fields))
    except ValidationError:
        return Outcome(stopped="crash")


def marked(assignment, notebook, seeds):
    """How many of the seeded runs were marked. The others were held with a reason."""
    submission = read(assignment, {"work.ipynb": notebook_bytes(notebook)}, {})
    tables = assignment.week.truth("s1").data.values() if assignment.own_data else ()
    sizes = [1, 2, 3] + [len(table) for table in tables if hasattr(table, "columns")] * 3
    count = 0
    for seed in seeds:
        draw = random.Random(seed)
        run = Run(shown=[[reply(draw, step, sizes) for step in plan(submission.notebooks[0])]])
        try:
            examined = examine(assignment, submission, run)
        except Hold as hold:
            assert "partial credit" in str(hold), seed
            continue
        assert all(0 <= (verdict.points or 0) <= verdict.max_points for verdict in examined.verdicts)
        json.loads(autograded_notebook(examined.notebooks[0], examined.verdicts, assignment.limits))
        assert all(markup.output(each) for outcome in run.shown[0] for each in outcome.outputs[:1])
        count += 1
    return count


def test_in_our_weeks(course):
    notebook = worked(course, "s1", write_up="F(1, 97) = 3.2, p = .04, R2 = .31, b = 0.5, t(97) = 2.1, 95% CI [1, 2]")
    assert marked(load(course), notebook, range(40)) == 40


def test_in_a_plain_course(tmp_path):
    assert marked(load(plain.make(tmp_path), plain.NAME), plain.solved(), range(100)) > 20


@pytest.mark.parametrize(
    "html",
    [
        "<div>" * 49_000,
        "<a " + " ".join(f"a{n}" for n in range(90_000)) + ">",
        "<p>" + "<b id=1>" * 2000 + "<p>x" * 2000,
    ],
    ids=["deep", "attributes", "left-open"],
)
def test_html_that_would_stall_its_parser_is_not_parsed(html):
    assert "too large" in markup.inert_html(html)


def test_formatting_stops_when_its_time_is_used_up(monkeypatch):
    monkeypatch.setattr(markup, "MOST_SECONDS", -1)
    with markup.rationed():
        assert (markup.markdown("*a*<"), markup.code("if <")) == ("<pre>*a*&lt;</pre>", "if &lt;")
    assert "<em>" in markup.markdown("*a*<")


def test_a_plot_of_countless_lines_is_refused_before_it_is_compared():
    panel = {"x_label": "", "y_label": "", "points": [], "contours": [], "lines": [[[0, 0], [1, 1]]] * 5001}
    assert "5,000 lines" in Outcome(answer={"kind": "plot", "panels": [panel]}).answer.description
