"""Mentions of other weeks. curvework's text is written for its own order, and is reworded for the course's."""

import re
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel

from ..course.folder import Course
from ..course.numbering import TITLE, bundled_weeks, number_in, original_of, title_number, topic_of

PACKED_WORDING = "wording.json"  # in a week that has been taken out of its course
_GAP = r"(?:[ \t]+\n?|\n)[ \t]*"
_NUMBER = r"\d{1,2}(?![\w%]|[.,]\d)"
_JOIN = rf"(?:,?{_GAP}(?:and|or|to){_GAP}|,{_GAP}|–)"
MENTION = re.compile(
    rf"""`[^`\n]*`
    | (?P<title>{TITLE.pattern.replace("#", "[#]").replace(" ", "[ ]")})
    | \b(?P<word>[Ww]eek(?P<many>s)?){_GAP}(?P<numbers>(?>{_NUMBER}(?(many)(?:{_JOIN}{_NUMBER})*)))(?!{_GAP}of\b)
    | (?<![Tt]he\s)(?<!our\s)\b(?P<beside>[Nn]ext|[Ll]ast){_GAP}week\b(?P<owns>['’]s)?""",
    re.VERBOSE,
)
OTHER_WEEKS_SECTION = re.compile(r"(?P<heading>.+) \(week (?P<number>\d+)\)")


class Wording(BaseModel, frozen=True):
    """How one text speaks of weeks. With the defaults, it is left as it is."""

    number: int | None = None  # the week's own, as students know it
    written_as: int | None = None  # its number in curvework's order, if its text counts in that order
    shown: dict[int, int] = {}  # students' number for each of curvework's
    omitted: dict[int, str] = {}  # the topics of those that the course leaves out

    def __call__(self, text: str) -> str:
        return MENTION.sub(self._reworded, text)

    def meant(self, found: re.Match[str]) -> list[int]:
        """The weeks that a mention names, as it counts them."""
        if found["beside"] and self.written_as is not None:
            return [self.written_as + _step(found)]
        spans = re.findall(r"(\d+)(?:\s*(?:to|–)\s*(\d+))?", found["numbers"] or "")
        return [number for first, last in spans for number in range(int(first), int(last or first) + 1)]

    def _reworded(self, found: re.Match[str]) -> str:
        if found["title"]:
            return found[0] if self.number is None else f"# Week {self.number}"
        meant = self.meant(found)
        if not meant or not all(each in self.shown or each in self.omitted for each in meant):
            return found[0]
        if not found["beside"]:
            if sorted(self.shown.get(each, -1) for each in meant) == sorted(meant):
                return found[0]
            words = self._named(meant)
        elif self.number is not None and self.shown.get(meant[0]) == self.number + _step(found):
            return found[0]
        else:
            words = self._named(meant) + found["owns"] if found["owns"] else f"in {self._named(meant)}"
        words = words[0].upper() + words[1:] if found[0][0].isupper() else words
        return "\n".join(words.rsplit(" ", found[0].count("\n")))  # so that every line keeps its number

    def _named(self, meant: list[int]) -> str:
        numbers = [str(number) for number in sorted(self.shown[each] for each in meant if each in self.shown)]
        topics = [self.omitted[each] for each in meant if each not in self.shown]
        parts = [f"week{'s' * (len(numbers) > 1)} {_listed(numbers)}"] if numbers else []
        parts += [f"the omitted {_listed(topics)} week{'s' * (len(topics) > 1)}"] if topics else []
        return " and ".join(parts)


def _step(found: re.Match[str]) -> int:
    return 1 if found["beside"].lower() == "next" else -1


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def course_wording(course: Course) -> Wording:
    """For text of curvework's that belongs to no week."""
    settings, numbers = course.require_settings(), course.numbering.numbers
    if not settings.renumber:
        return Wording()
    ours = {number: name for name in bundled_weeks().values() if (number := number_in(name)) is not None}
    common = [name for name in numbers if settings.weeks[name].only is None]
    # A week under its own name comes last, and so counts before any copy of it.
    common.sort(key=lambda name: name in ours.values())
    taught = {original_of(course.folder / "solutions" / name): numbers[name] for name in common}
    return Wording(
        shown={number: taught[name] for number, name in ours.items() if name in taught},
        omitted={number: topic_of(name).replace("-", " ") for number, name in ours.items() if name not in taught},
    )


def wording_of(course: Course, name: str) -> Wording:
    """An instructor's own week, or one that they have numbered by hand, already counts as their students do."""
    folder, number = course.folder / "solutions" / name, course.numbering.numbers.get(name)
    if (folder / PACKED_WORDING).is_file():
        return Wording.model_validate_json((folder / PACKED_WORDING).read_bytes())
    if not course.require_settings().renumber:
        return Wording()
    written_as = number_in(original_of(folder) or "")
    if written_as is None or title_number(folder, "md") not in (written_as, None):
        return Wording(number=number)
    return course_wording(course).model_copy(update={"number": number, "written_as": written_as})


def taught_in(course: Course, name: str, section: str) -> tuple[str, str]:
    """The week and heading that a key's `section` means, once reworded. A week with no lesson may name another's."""
    found = OTHER_WEEKS_SECTION.fullmatch(section)
    if found and course.settings and not any((course.folder / "solutions" / name).glob("*-lesson.md")):
        for other, week in course.settings.weeks.items():
            if week.only is None and course.numbering.numbers.get(other) == int(found["number"]):
                return other, found["heading"]
    return name, section


def stray_references(course: Course, name: str) -> Iterator[str]:
    """Each mention of a week that students will never have, or that the text looks back on and is yet to come."""
    wording, folder = wording_of(course, name), Path("solutions", name)
    if wording.number is None:
        return
    own = wording.written_as is None
    shown = {number: number for number in course.numbering.numbers.values()} if own else wording.shown
    for pattern in ("*-lesson.md", "*-assignment.md", "key.py"):
        for path in sorted((course.folder / folder).glob(pattern)):
            text = path.read_text(encoding="utf-8-sig")
            for found in MENTION.finditer(text):
                line, quoted = text.count("\n", 0, found.start()) + 1, " ".join(found[0].split())
                where = f'{folder / path.name}, line {line}: "{quoted}" refers to'
                for meant in wording.meant(found):
                    if meant in wording.omitted:
                        reads = " ".join(wording(found[0]).split())
                        yield f'{where} a week that is not in this course. Students read "{reads}".'
                    elif meant not in shown and not found["beside"] and meant != number_in(name):
                        yield f"{where} a week that is not in this course."
                    elif shown.get(meant, 0) > wording.number and (own or meant < (wording.written_as or 0)):
                        yield f"{where} students' week {shown[meant]}, which is later than this, week {wording.number}."
