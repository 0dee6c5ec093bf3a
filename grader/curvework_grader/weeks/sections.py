"""A lesson's sections, for feedback to carry. They hold only what the released lesson does."""

import contextlib
import re
from functools import cached_property
from typing import Literal, NamedTuple

from ..course.folder import Course
from ..errors import CourseError
from .references import taught_in
from .week import Week

FENCE_OR_HEADING = re.compile(r"(?ms)^```.*?^```|^(#{1,6}) +([^\n]+)")


class Passage(NamedTuple):
    kind: Literal["text", "code", "practice"]
    source: str  # for a practice question, only its name


class Sections:
    """The lesson is read when the first section is asked for."""

    def __init__(self, week: Week) -> None:
        self.week = week

    def get(self, title: str) -> list[Passage]:
        """With its subsections. It is empty if the lesson has no such heading."""
        return self._by_title.get(title, [])

    @cached_property
    def _by_title(self) -> dict[str, list[Passage]]:
        try:
            cells = [cell for cell in self.week.lesson if not cell.tagged("explanation")]
        except CourseError:
            return {}  # `build` reports a fault in the lesson, which is no reason to hold a mark
        found: dict[str, list[Passage]] = {}
        inside: dict[int, list[Passage]] = {}  # the sections that the next passage belongs to, by their level

        def add(passage: Passage) -> None:
            for section in inside.values() if passage.source.strip() else ():
                section.append(passage)

        for cell in cells:
            if cell.question or cell.cell_type == "code":
                add(Passage("practice", cell.question) if cell.question else Passage("code", cell.source))
                continue
            start = 0
            for heading in (each for each in FENCE_OR_HEADING.finditer(cell.source) if each[1]):
                add(Passage("text", cell.source[start : heading.start()]))
                level, start = len(heading[1]), heading.end()
                inside = {above: section for above, section in inside.items() if above < level}
                add(Passage("text", heading[0]))
                inside[level] = []
                found.setdefault(heading[2].strip(), inside[level])
            add(Passage("text", cell.source[start:]))
        return found


class CourseSections:
    """The sections that one week's key points to, in whichever lesson teaches them."""

    def __init__(self, course: Course, week: Week) -> None:
        self._course, self._week = course, week
        self._lessons = {week.name: Sections(week)}
        self._places: dict[str, tuple[Sections, str]] = {}

    def get(self, title: str) -> list[Passage]:
        lesson, heading = self._place(title)
        return lesson.get(heading)

    def file_with(self, title: str) -> str | None:
        lesson, heading = self._place(title)
        return (lesson.week if lesson.get(heading) else self._week).lesson_file

    def _place(self, title: str) -> tuple[Sections, str]:
        if title not in self._places:
            name, heading = taught_in(self._course, self._week.name, title)
            with contextlib.suppress(CourseError):  # a fault in another week is no reason to hold a mark
                self._lessons[name] = self._lessons.get(name) or Sections(Week.of(self._course, name))
            self._places[title] = self._lessons.get(name, self._lessons[self._week.name]), heading
        return self._places[title]
