"""The capstone has no lesson, so its feedback carries the sections of other weeks."""

import re

import pytest

from curvework_grader.assignments import Assignment
from curvework_grader.course.folder import Course
from curvework_grader.running import sandboxes
from support import ROOT, curvework, hand_in, make_course
from tiny import words_of

WEEK = "11-capstone"


def test_every_question_and_mistake_has_a_section_in_a_lesson():
    assignment = Assignment.load(Course.open(ROOT), WEEK)
    key, truth = assignment.week.key, assignment.week.truth("ann")
    sections = {each.section for each in (*key.questions, *key.written)}
    sections |= {mistake.section or q.section for q in key.questions for mistake in truth.answers(q).expected.mistakes}
    assert all(assignment.lesson_section(each) for each in sections)
    assert {assignment.lesson_file_with(each) for each in sections} == {
        f"{topic}-lesson.ipynb" for topic in ("overfitting", "interactions", "shapes")
    }


@pytest.mark.skipif(sandboxes.obstacle() is not None, reason="this machine cannot confine code")
def test_links_follow_a_renumbered_week_and_pass_over_an_omitted_one(tmp_path):
    course = make_course(tmp_path / "course", ["09-shapes", WEEK], renumber=True)
    backwards = 'interval = cw.difference(chosen, "hours", 30, 10)[["lower", "upper"]]'
    no_age = "near = residents[residents.hours.between(7, 13) | residents.hours.between(27, 33)]\n"
    no_age += "local_difference = near.groupby(near.hours > 20).wellbeing.mean().diff().iloc[-1]"
    hand_in(course, "ann", week=WEEK, interval=backwards, local_difference=no_age)
    curvework(course, "grade", WEEK, "--jobs", 1)
    curvework(course, "report", WEEK)
    report = course / f"course/records/reports/{WEEK}.html"
    for path in (course / f"course/records/feedback/ann/{WEEK}/capstone-assignment.html", report):
        page = path.read_text()
        (target,) = set(re.findall(r'<a href="#(lesson-\d+)">“?Read a spline \(week 1\)', page))
        carried = words_of(page.partition(f'id="{target}"')[2].partition("</section>")[0])
        assert "From shapes-lesson.ipynb" in carried and "A spline's coefficients mean little" in carried
        assert "A curve with a covariate (the omitted interactions week)" in page
        assert not re.search(r"<a [^>]*>“?A curve with a covariate", page)

    site = course / "course/records/kit/site"
    site.mkdir(parents=True)
    (site / "09-shapes-lesson.html").write_text('<h2 id="section-4">Read a spline</h2>')
    curvework(course, "report", WEEK)
    assert 'href="../kit/site/09-shapes-lesson.html#section-4">Read a spline (week 1)' in report.read_text()
