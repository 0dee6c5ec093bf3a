"""A question that only a run could have settled is marked in the browser, beside the written answers."""

import json

from curvework_grader.demo.outputs import run_all
from curvework_grader.running import executors
from support import WEEK, curvework, hand_in, load, standings, worked


def test_an_open_question_shows_its_code_and_reason_and_its_mark_ends_the_hold(course, mark):
    with executors.local(1, confined=False) as workers:
        notebook = run_all(load(course), "ann", worked(course, "ann", write_up=None), workers, confined=False)()
    next(cell for cell in notebook.cells if cell.id == "experience_f-answer").source += " + 0 * 777"
    hand_in(course, "ann", json.dumps(notebook).encode())
    curvework(course, "grade", WEEK, "--saved")
    assert standings(course)["ann"].status == "held"

    marking = mark(course, WEEK)
    marking.page.goto(marking.url)
    marking.page.press(":focus", "Enter")
    marking.press()
    assert "777" in marking.text("article") and "saved before the last change" in marking.text(".findings")
    marking.press("p")
    marking.type("2", "Enter")
    marking.type("The code is right.", "Enter")
    assert standings(course)["ann"].status == "graded"
    assert "Feedback is up to date" in marking.stop()
    (page,) = load(course).course.path("feedback", WEEK, "ann").glob("*.html")
    assert "Marked by your marker" in page.read_text()


def test_open_answers_are_counted_and_come_one_after_another_among_those_that_are_marked(course, mark):
    with executors.local(2, confined=False) as workers:
        running = {s: run_all(load(course), s, worked(course, s, write_up=None), workers, False) for s in "abcde"}
        for student, finished in running.items():
            notebook = finished()
            answer = next(cell for cell in notebook.cells if cell.id == "experience_f-answer")
            answer.source += f" + 0 * {ord(student)}00" * (student in "bd")
            hand_in(course, student, json.dumps(notebook).encode())
    curvework(course, "grade", WEEK, "--saved")

    marking = mark(course, WEEK)
    marking.page.goto(marking.url)
    assert "2 to mark" in " ".join(marking.text(".tiles").split()) and "2 to mark" in marking.text(":focus")
    marking.page.press(":focus", "Enter")
    marking.press()
    first, second = "bd" if f"{ord('b')}00" in marking.text("article") else "db"
    marking.press("f")
    assert f"{ord(second)}00" in marking.text("article")
    marking.press("0")
    assert "No answer to this question is waiting" in marking.text("#answer")

    marking.find("a")
    assert marking.page.locator("#left-open").is_hidden()
    marking.press("0")
    now = standings(course)
    marks = {student: each.marks["wages-assignment", "experience_f"] for student, each in now.items()}
    given = {student: each.manual for student, each in marks.items() if each.manual is not None}
    assert given == {first: marks[first].max_points, second: 0}
    assert {each.status for each in now.values()} == {"graded"}
