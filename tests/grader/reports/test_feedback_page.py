"""What a student can do with their feedback on a phone, and what it must not say."""

import re
import shutil

import pytest
from nbgrader.api import Gradebook

from support import WEEK, curvework, hand_in, load, worked

WRONG = {"with_experience": "with_experience = cw.fit('log(wage + 1) ~ poly(educ, 2) + exper', workers)"}


@pytest.fixture(scope="module")
def graded(pristine_course, tmp_path_factory):
    course = shutil.copytree(pristine_course, tmp_path_factory.mktemp("feedback") / "course")
    repaired = worked(course, "repaired")
    repaired.cells = [cell for cell in repaired.cells if cell.id != "quadratic"]
    hand_in(course, "repaired", repaired)
    for student in ("wrong", "raised", "confirmed"):
        hand_in(course, student, **WRONG)
    curvework(course, "grade", WEEK)
    with Gradebook(f"sqlite:///{course}/course/records/gradebook.db", "curvework") as gradebook:
        for student, points in (("raised", 1), ("confirmed", 0)):
            grade = gradebook.find_grade("with_experience", "wages-assignment", WEEK, student)
            grade.manual_score, grade.needs_manual_grade = points, False
        gradebook.db.commit()
    curvework(course, "grade", WEEK)
    return course


def path_of(course, student):
    return load(course).course.path("feedback", WEEK, student) / "wages-assignment.html"


def page_of(course, student):
    return path_of(course, student).read_text(encoding="utf-8")


def test_the_pointer_opens_the_section_with_nothing_but_the_page(graded, browser, tmp_path):
    page, asked = browser.new_page(viewport={"width": 360, "height": 640}), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(shutil.copy(path_of(graded, "wrong"), tmp_path / "alone.html").as_uri())
    page.click(".verdict a")
    section = page.locator(":target")
    assert section.locator("h2").inner_text() == "Add a square" and abs(section.bounding_box()["y"]) < 5
    assert section.locator("math").count() and section.locator("pre").count()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    section.get_by_text("Back to").click()
    assert "Experience needs its square too" in page.inner_text(":target")
    assert [url for url in asked if not url.startswith("data:")] == [(tmp_path / "alone.html").as_uri()]
    page.close()


def test_only_a_section_that_is_pointed_to_is_carried(graded):
    assert [page_of(graded, each).count('class="lesson"') for each in ("wrong", "repaired")] == [1, 0]


def test_sections_hold_nothing_that_the_released_lesson_does_not(graded):
    assignment = load(graded)
    week = assignment.week
    titles = re.findall(r"(?m)^#+ (.+)$", "\n".join(c.source for c in week.lesson if c.cell_type == "markdown"))
    carried = "\n".join(passage.source for title in titles for passage in assignment.lesson_section(title))
    withheld = [cell.source for cell in week.lesson if cell.question or cell.tagged("explanation")]
    assert withheld and not any(source in carried for source in withheld)
    assert all(assignment.lesson_section(step.section) for step in week.key.questions)


def test_a_repair_is_told(graded):
    assert "Cell quadratic was missing, and was restored." in page_of(graded, "repaired")
    assert "was repaired" not in page_of(graded, "wrong")


def test_an_override_hides_only_a_message_that_it_contradicts(graded):
    said = {each: "Experience needs its square too" in page_of(graded, each) for each in ("raised", "confirmed")}
    assert said == {"raised": False, "confirmed": True}
