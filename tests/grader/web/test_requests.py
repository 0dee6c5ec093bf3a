"""The marking server's rules, through Flask's test client and nbgrader's own gradebook."""

import re
import shutil
import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

import plain
from curvework_grader.assignments import Assignment
from curvework_grader.course.folder import Course
from curvework_grader.records.book import Book
from curvework_grader.records.opening import open_gradebook
from curvework_grader.records.rubric import Item, Rubric
from curvework_grader.web.refresh import refresh_feedback
from curvework_grader.web.server import make_app
from curvework_grader.web.session import Session
from support import curvework

SHOW, SHOW_TEST, ESSAY = 2, 3, 4
ITEMS = [{"id": "a", "points": 3.0, "text": "Says why"}, {"id": "b", "points": -1.0, "text": "Too long"}]


class Marker:
    def __init__(self, course, gradebook):
        self.gradebook = gradebook
        session = Session(Assignment.load(course, plain.NAME), Book(course, gradebook, plain.NAME))
        session.read_class()
        self.client = make_app(session, "token", confined=True).test_client()

    def look(self, number, student):
        handle = self.client.post("/token/find", data=student).json["handle"]
        return self.client.get(f"/token/question/{number}/answer/{handle}").json

    def save(self, number, student, seen=None, **change):
        shown = seen or self.look(number, student)
        body = {"seen": shown["version"], "met": None, "typed": "", "words": shown["words"]} | change
        return self.client.post(f"/token/question/{number}/answer/{shown['handle']}", json=body)

    def set_rubric(self, number, items):
        body = {"seen": self.look(number, "ann")["items"], "items": items}
        return self.client.post(f"/token/question/{number}/rubric", json=body)

    def rows(self, cell, student):
        """The grade and the comment that formgrader edits."""
        self.gradebook.db.expire_all()
        where = (cell, plain.NAME, plain.NAME, student)
        return self.gradebook.find_grade(*where), self.gradebook.find_comment(*where)


@pytest.fixture
def marker(plain_course):
    course = Course.open(plain_course)
    with open_gradebook(course) as gradebook:
        yield Marker(course, gradebook)


def test_only_its_own_page_is_answered(marker):
    client = marker.client
    assert "default-src 'none'" in client.get("/token/").headers["Content-Security-Policy"]
    for path in ("/", "/tokem/", "/static/marking.js", "/é/"):
        refused = client.get(path)
        assert refused.status_code == 403
        assert "token" not in refused.text
    assert client.get("/token/", headers={"Host": "other.invalid"}).status_code == 400
    assert client.post("/token/find", headers={"Origin": "http://other.invalid"}).status_code == 403
    assert "ann" not in re.findall(r"\w+", str(marker.look(ESSAY, "ann")))


def test_bad_input_is_refused_and_changes_nothing(marker):
    for typed in ("-1", "4.5", "nan", "inf", "four"):
        assert marker.save(ESSAY, "ann", typed=typed).status_code == 400
    assert marker.save(ESSAY, "ann", typed="1", words="x" * 10_001).status_code == 400
    assert marker.set_rubric(ESSAY, [ITEMS[0] | {"text": " "}]).status_code == 400
    assert marker.set_rubric(ESSAY, [ITEMS[0], ITEMS[0]]).status_code == 400
    grade, comment = marker.rows("why", "ann")
    assert (grade.manual_score, grade.needs_manual_grade, comment.manual_comment) == (None, True, None)


def test_formgraders_marks_and_comments_survive_a_change_of_rubric(marker):
    marker.set_rubric(ESSAY, ITEMS)
    for student in ("ann", "bob", "cat"):
        marker.save(ESSAY, student, met=["a", "b"])
    before = marker.look(ESSAY, "bob")
    marker.rows("why", "bob")[0].manual_score = 3.5
    marker.gradebook.db.commit()
    marker.rows("why", "cat")[1].manual_comment += "\n\nSee me."
    marker.gradebook.db.commit()
    assert marker.save(ESSAY, "bob", seen=before, met=[]).status_code == 409
    assert marker.set_rubric(ESSAY, [ITEMS[0], ITEMS[1] | {"points": -5}]).json == {"updated": 2}
    assert [marker.rows("why", each)[0].manual_score for each in ("ann", "bob", "cat")] == [0, 3.5, 0]
    expected = "- **✓ Met, 3 of 3:** Says why\n- **✗ Lost 5:** Too long\n\nSee me."
    assert marker.rows("why", "cat")[1].manual_comment == expected


def test_two_marks_that_share_a_comment_keep_their_own_words(marker):
    marker.save(SHOW, "ann", typed="2", words="Neat.")
    marker.save(SHOW_TEST, "ann", typed="1", words="The test is at fault.")
    assert marker.look(SHOW, "ann")["words"] == "Neat."
    marker.save(SHOW, "ann", typed="3", words="Very neat.")
    assert marker.look(SHOW_TEST, "ann")["words"] == "The test is at fault."
    assert marker.rows("show", "ann")[1].manual_comment.count("The test is at fault.") == 1
    marker.save(SHOW_TEST, "ann", words="")
    assert marker.rows("show", "ann")[1].manual_comment == "Very neat."


def test_a_comment_alone_is_not_a_mark(marker):
    marker.save(ESSAY, "ann", words="Come back to this.")
    grade, comment = marker.rows("why", "ann")
    assert (grade.manual_score, grade.needs_manual_grade, comment.manual_comment) == (None, True, "Come back to this.")


def test_feedback_is_refreshed_even_without_the_stored_runs(marker, plain_course):
    marker.save(ESSAY, "ann", typed="4", words="Lucid.")
    course = Course.open(plain_course)
    shutil.rmtree(course.cache / "runs")
    assert refresh_feedback(course, plain.NAME, True, lambda *_: None)["ann"].status == "needs-marking"
    assert "Lucid." in plain.feedback(plain_course, "ann")


def test_mark_names_the_cause_when_it_cannot_start(plain_course, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is taken" in curvework(plain_course, "mark", "ps1", "--port", port, succeeds=False).err
    assert "curvework grade ps1" in curvework(plain.make(tmp_path / "new"), "mark", "ps1", succeeds=False).err


@given(st.lists(st.tuples(st.floats(-9, 9), st.booleans()), max_size=9), st.floats(0, 20))
def test_a_rubric_scores_within_bounds_and_explains_every_item_that_earns(chosen, most):
    rubric = Rubric(items=[Item(id=f"i{n}", points=points, text="x") for n, (points, _) in enumerate(chosen)])
    met = [f"i{n}" for n, (_, ticked) in enumerate(chosen) if ticked]
    assert 0 <= rubric.score(met, most) <= most + 1e-9
    assert rubric.explain(met).count("Missed") == sum(points > 0 and not ticked for points, ticked in chosen)
