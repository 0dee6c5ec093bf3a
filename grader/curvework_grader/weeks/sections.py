"""A lesson's sections, for feedback to carry. They hold only what the released lesson does."""

import contextlib
import re
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from ..course.folder import Course
from ..errors import CourseError
from .cells import lesson_in, read_worded
from .references import taught_in, wording_of

FENCE_OR_HEADING = re.compile(r"(?ms)^```.*?^```|^(#{1,6}) +([^\n]+)")


class Passage(NamedTuple):
    kind: Literal["text", "code", "practice"]
    source: str  # for a practice question, only its name


class Sections:
    """The lesson is read when the first section is asked for. Its key is not, so a report need load no statistics."""

    def __init__(self, course: Course, week: str) -> None:
        self._course, self._week = course, week

    @cached_property
    def path(self) -> Path | None:
        with contextlib.suppress(CourseError):  # `build` reports a fault in a lesson, which is no reason to hold a mark
            return lesson_in(self._course.folder / "solutions" / self._week)
        return None

    def get(self, title: str) -> list[Passage]:
        """With its subsections. It is empty if the lesson has no such heading."""
        return self._by_title.get(title, [])

    @cached_property
    def _by_title(self) -> dict[str, list[Passage]]:
        try:
            cells = read_worded(self.path, wording_of(self._course, self._week)) if self.path else []
        except CourseError:
            return {}
        found: dict[str, list[Passage]] = {}
        inside: dict[int, list[Passage]] = {}  # the sections that the next passage belongs to, by their level

        def add(passage: Passage) -> None:
            for section in inside.values() if passage.source.strip() else ():
                section.append(passage)

        for cell in (cell for cell in cells if not cell.tagged("explanation")):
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

    def __init__(self, course: Course, week: str) -> None:
        self._course, self._week = course, week
        self._lessons = {week: Sections(course, week)}
        self._places: dict[str, tuple[Sections, str]] = {}

    def get(self, title: str) -> list[Passage]:
        lesson, heading = self._place(title)
        return lesson.get(heading)

    def file_with(self, title: str) -> str | None:
        lesson, heading = self._place(title)
        path = (lesson if lesson.get(heading) else self._lessons[self._week]).path
        return f"{path.stem}.ipynb" if path else None

    def _place(self, title: str) -> tuple[Sections, str]:
        if title not in self._places:
            name, heading = taught_in(self._course, self._week, title)
            self._places[title] = self._lessons.setdefault(name, Sections(self._course, name)), heading
        return self._places[title]
