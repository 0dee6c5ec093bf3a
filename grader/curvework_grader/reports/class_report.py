"""One page on how a class did in a week, and what to teach again."""

import functools
import math
import os
import re
import shlex
import statistics
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from markupsafe import Markup

from ..course.folder import Course
from ..errors import CourseError
from ..records.book import Book
from ..records.gate import final_standings
from ..records.hand_marks import rubric_ticks
from ..records.markers import who_marked
from ..records.opening import open_gradebook
from ..records.rubric import stored_rubric
from ..weeks.references import taught_in
from .copying import likenesses
from .export import exceptions_by_remark
from .item_analysis import FEWEST, common_mistakes, hardest, missed_items, summarise_questions
from .marker_analysis import summarise_markers
from .markup import markdown, page_environment

if TYPE_CHECKING:
    from ..weeks.sections import Passage

MOST_BARS = 26
MOST_SLIDES = 8
MOST_PAIRS = 200


@dataclass(frozen=True)
class Histogram:
    """Bar `n` counts the scores from n × `width` up to, but not including, the next bar's."""

    width: float
    counts: list[int]


def histogram(scores: Sequence[float], max_score: float) -> Histogram:
    top = max([max_score, *scores]) or 1
    power = 10.0 ** math.floor(math.log10(top / MOST_BARS))
    width = next(step * power for step in (1, 2, 5, 10, 20) if top / (step * power) < MOST_BARS)
    if width < 1 and all(float(score).is_integer() for score in scores):
        width = 1
    counts = Counter(max(0, math.floor(score / width + 1e-9)) for score in scores)
    return Histogram(width, [counts[bar] for bar in range(math.floor(top / width + 1e-9) + 1)])


class LessonLinks:
    """To a section of the released lesson page or, before there is one, to a copy at the end of the report."""

    def __init__(self, course: Course, week: str, report: Path, sections: Collection[str]) -> None:
        self.copies: dict[str, list[Passage]] = {}
        self.files: dict[str, str | None] = {}  # the notebook that each copy is from
        self._addresses: dict[str, str] = {}
        folder, anchors = report.resolve().parent, functools.cache(_anchors)
        for section in sections:
            taught, heading = taught_in(course, week, section)
            page = course.records / "kit" / "site" / f"{taught}-lesson.html"
            if page.is_file() and page.drive == folder.drive:
                anchor = anchors(page).get(markdown(f"## {heading}").striptags(), "")
                self._addresses[section] = quote(Path(os.path.relpath(page, folder)).as_posix()) + anchor
        if unreleased := [each for each in sections if each not in self._addresses]:
            from ..weeks.sections import CourseSections

            lessons = CourseSections(course, week)
            self.copies = {each: passages for each in unreleased if (passages := lessons.get(each))}
            self.files = {each: lessons.file_with(each) for each in self.copies}
            self._addresses |= {each: f"#lesson-{number}" for number, each in enumerate(self.copies, 1)}

    def __call__(self, section: str) -> str | None:
        return self._addresses.get(section)


def _anchors(page: Path) -> dict[str, str]:
    anchor, anchors = "", dict[str, str]()
    for own, title in re.findall(r'<h[2-4](?: id="([\w-]+)")?>(.*?)</h[2-4]>', page.read_text(encoding="utf-8")):
        anchor = f"#{own}" if own else anchor  # a subsection has none, so its section's serves
        anchors.setdefault(Markup(title).striptags(), anchor)
    return anchors


def to_project(report: Path) -> Path:
    return report.with_name(f"{report.stem}-mistakes{report.suffix}")


def class_report(course: Course, name: str, output: Path) -> dict[Path, str]:
    """The report, and beside it a page of the commonest mistakes, which is given nothing that names a student."""
    with open_gradebook(course) as gradebook:
        book = Book(course, gradebook, name)
        standings, points, exceptions = list(final_standings(book).values()), book.points, book.exceptions
        with gradebook.engine.connect() as connection:
            cells = [cell.id for cell in book.cells]
            markers, ticks = who_marked(connection, cells), rubric_ticks(connection, cells)
            rubrics = {place: rubric for place in points if (rubric := stored_rubric(connection, name, place))}
    if not any(standing.marks for standing in standings):
        remedy = f"Run `curvework grade {shlex.quote(name)}`."
        raise CourseError(f"{name} has not been graded, so there is nothing to report. {remedy}")
    scored = [standing for standing in standings if standing.score is not None]
    scores = [standing.score for standing in standings if standing.score is not None]
    notebooks = [each for each in scored if not (each.work_of or each.make_up)]  # a group's counts once
    questions, mistakes = summarise_questions(notebooks, points), common_mistakes(notebooks)
    for question in (each for each in questions if each.place in rubrics):
        marks = (standing.marks[question.place] for standing in notebooks if question.place in standing.marks)
        ticked = [ticks[mark.id] for mark in marks if mark.id in ticks and not mark.needs_a_look]
        mistakes += missed_items(question, rubrics[question.place], ticked)
    mistakes.sort(key=lambda mistake: -mistake.students)
    counted = [each for each in questions if exceptions.worth.get(each.place) != "void"]
    hard, pages = hardest(counted, len(notebooks)), page_environment(__package__)
    sections = dict.fromkeys(
        filter(None, [*(each.section for each in questions), *(each.section for each in mistakes)])
    )
    report = pages.get_template("class_report.html").render(
        assignment=name,
        mark_command=f"curvework mark {shlex.quote(name)}",
        statuses=Counter(each.tallied_as for each in standings),
        scores=scores,
        max_score=exceptions.max_score,
        mean=statistics.fmean(scores) if scores else None,
        quartiles=statistics.quantiles(scores, method="inclusive") if len(scores) > 1 else scores * 3,
        histogram=histogram(scores, exceptions.max_score),
        penalised=sum(bool(standing.penalty) for standing in scored),
        questions=questions,
        hardest=[each for each in hard if math.isclose(each.share or 0, hard[0].share or 0)],
        mistakes=mistakes,
        to_project=quote(to_project(output).name),
        markers=summarise_markers(notebooks, markers),
        notebooks=len(notebooks),
        exceptions=exceptions_by_remark(standings),
        link=LessonLinks(course, name, output, sections),
        fewest=FEWEST,
        alike=likenesses(course, name, standings),
        most_pairs=MOST_PAIRS,
        held=[(s.student, s.reason) for s in standings if s.status == "held"],
        flagged=[(s.student, " ".join(s.notes)) for s in standings if s.is_flagged],
    )
    slides = pages.get_template("mistakes.html").render(assignment=name, hard=hard[:5], mistakes=mistakes[:MOST_SLIDES])
    return {output: report, to_project(output): slides}
