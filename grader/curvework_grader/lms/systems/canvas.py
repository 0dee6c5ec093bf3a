"""Canvas: a file for each upload, named with the user's number and the upload's, and a gradebook that imports CSV."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from ...errors import CourseError
from ...records.people import People, Person, squash
from ...records.receipts import Receipt
from ...records.standing import Standing
from ...reports.spreadsheet import to_csv
from ..archive import Members
from ..download import Attempt, Download, is_notebook, visible
from .base import Blank, Export, Lms, Marks, column_blank, matching, misnamed, scaled, why_not_final, without_gaps

if TYPE_CHECKING:
    from ...assignments import Assignment

NUMBERS = r"_(?:(?P<upload>[1-9]\d{0,17})_|(?=(?:text|link)\.html$))(?P<file>[^/]+)"
ANONYMOUS = re.compile(r"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]+)" + NUMBERS, re.S)
AFTER_NAME = re.compile(r"_(?P<late>LATE_|late_)?(?P<id>[1-9]\d*)" + NUMBERS, re.S)
NAME = re.compile(r"(?:[^/]*/)*(?:(?:LATE_)?anon_[A-Za-z0-9]+|[^/A-Z ]*?_(?:LATE_)?[1-9]\d*)" + NUMBERS, re.S)


@dataclass(frozen=True)
class Upload:
    """One way to read a file's name."""

    member: str
    account: str
    who: Person
    late: bool
    serial: int | None
    prefix: str
    file: str


class Canvas(Lms):
    name, download_title, account_kind = "canvas", "Canvas download", "canvas"
    export_options = "--format canvas"
    export_takes = ("--column", "--out-of")
    upload_advice = (
        'On the assignment\'s page in Canvas, choose "Re-Upload Submissions". Canvas gives each page the name '
        "of the student's own upload, so tell the class to change its ending to .html."
    )

    def read(self, members: Members, assignment: "Assignment", known: People) -> Download | None:
        if not (found := matching(NAME, members)):
            return None
        download, uploads = Download(self.name, unplaced=misnamed(members, found, "Canvas")), defaultdict(list)
        readings = {name: list(_readings(name)) for name in found}
        digits = Counter(len(str(only[0].serial)) for only in readings.values() if len(only) == 1 and only[0].serial)
        for name, own in readings.items():
            if len(likely := _likeliest(own, known, digits)) == 1:
                uploads[likely[0].account].append(likely[0])
            else:
                ids = " or ".join(each.account for each in likely)
                download.unplaced[name] = f"its user could be {ids}. Import Canvas's gradebook with `curvework roster`"
        if any(len({each.who for each in own}) > 1 for own in uploads.values()):
            return None  # a number that several students share, such as a year, is no user id
        for own in uploads.values():
            download.attempts += _attempts(own, members, assignment)
        return download

    def feedback_prefix(self, receipt: Receipt) -> str | None:
        return receipt.address if receipt.serial else None  # it takes a file back only under the id of an upload

    def export_blanks(self, week: str, column_points: Mapping[str, float]) -> list[Blank]:
        headings = [heading for heading, points in column_points.items() if points]
        if not headings or sum(_is_column(week, heading) for heading in headings) == 1:
            return []
        return [column_blank("this week's assignment in Canvas", headings)]

    def write_marks(self, marks: Marks) -> Export:
        """Canvas reads an empty cell as an order to clear the mark, so no file has one."""
        export, points = Export(), {title: _points(title, marks) for title in marks.weeks}
        final: dict[str, dict[str, object]] = defaultdict(dict)
        penalised = set()
        for title, standings in marks.weeks.items():
            for student, standing in standings.items():
                if why := _why_not_sent(standing, _person(marks, student)):
                    export.left_out.append((student, f"{title}: {why}" if len(points) > 1 else why))
                else:
                    final[student][title] = "EX" if standing.excused else scaled(standing, points[title])
                    penalised |= {student} if standing.penalty and not standing.excused else set()
        most = {
            title: points[title] or max((s.max_score for s in own.values()), default=0.0)
            for title, own in marks.weeks.items()
        }

        def table(titles: list[str], students: list[str]) -> bytes:
            header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *titles]
            rows = ([*_identity(_person(marks, s)), *(final[s][title] for title in titles)] for s in students)
            return to_csv([header, ["Points Possible", "", "", "", "", *(most[title] for title in titles)], *rows])

        export.notes.append('In Canvas, open Grades and choose "Import".')
        without_gaps(export, list(most), final, table)
        for title, out_of in points.items():
            new = "" if marks.named or out_of else ". Canvas makes a new assignment of it, unless it has that title"
            export.notes.append(f'  "{title}" is out of {most[title]:g}{new}.')
        if len(most) == 1 and not marks.named:
            export.notes.append("  With a WEEK, --column gives Canvas's own title, and --out-of its own points.")
        if penalised:
            export.notes.append(
                f"The late penalty is already taken off for {', '.join(sorted(penalised))}. Before you import, turn "
                "off the late policy in Canvas's gradebook settings, or it will be deducted twice."
            )
        if unknown := sum(not _person(marks, student).canvas_id for student in final):
            export.notes.append(f"{unknown} of them have no Canvas id, so Canvas must know them by SIS id or login.")
        return export


def _readings(member: str) -> Iterator[Upload]:
    """A group called Team_2, or a file called 3_wages.ipynb, puts more numbers in a name than Canvas does."""
    base = member.rpartition("/")[2]

    def upload(match: re.Match[str], account: str, who: Person) -> Upload:
        serial = int(match["upload"]) if match["upload"] else None
        return Upload(member, account, who, bool(match["late"]), serial, base[: match.start("file")], match["file"])

    if match := ANONYMOUS.fullmatch(base):
        yield upload(match, f"anon-{match['id']}", Person())
        return
    for gap in re.finditer("_", base):
        name = base[: gap.start()]
        if not re.search("[A-Z ]|_late$", name) and (match := AFTER_NAME.fullmatch(base, gap.start())):
            yield upload(match, match["id"], Person(name=name, canvas_id=match["id"]))


def _likeliest(readings: list[Upload], known: People, digits: Counter[int]) -> list[Upload]:
    """`digits` counts the lengths of the upload numbers in the names that have only one reading."""
    signs: list[Callable[[Upload], object]] = [
        lambda each: any(person.name_keys & each.who.name_keys for person in known.find("canvas", each.account)),
        lambda each: any(
            squash(known.groups.get(person.id, "")) == squash(each.who.name) != ""
            for person in known.find("canvas", each.account)
        ),
        lambda each: known.find("canvas", each.account),
        lambda each: each.who.name_keys and known.find("name", *each.who.name_keys),
        lambda each: not re.search(r"\d{3}", each.who.name),  # no class has a hundred groups
        lambda each: len(str(each.serial)) in digits,
    ]
    for sign in signs:
        readings = [each for each in readings if sign(each)] or readings
    return readings


def _attempts(uploads: list[Upload], members: Members, assignment: "Assignment") -> list[Attempt]:
    uploads = sorted(uploads, key=lambda each: -(each.serial or 0))
    attempts = [latest := Attempt(uploads[0].account, uploads[0].who)]
    for upload in uploads:
        name = _first_name(visible(upload.file), assignment)
        attempt = replace(latest, files={}) if name in latest.files else latest
        attempts += [attempt] * (attempt is not latest)
        if not attempt.files:
            attempt.late, attempt.serial, attempt.address = upload.late, upload.serial, upload.prefix
        attempt.files[name] = members[upload.member]
    # The student's code asks for helper.py, whatever Canvas has called it.
    for name, member in list(latest.files.items()):
        if not is_notebook(name) and not name.casefold().endswith(".zip"):
            latest.files.setdefault(_unnumbered(name), member)
    return attempts[::-1]


def _unnumbered(name: str) -> str:
    return re.sub(r"(?<=[^/])-\d{1,2}(?=\.\w+$)", "", name)


def _first_name(name: str, assignment: "Assignment") -> str:
    """A notebook's name before Canvas numbered a repeated upload. part-1 and part-2 may be two notebooks."""
    bare = _unnumbered(name)
    if not is_notebook(name) or PurePosixPath(name).stem in assignment.sources:
        return name
    return bare if PurePosixPath(bare).stem in assignment.sources or len(assignment.sources) == 1 else name


def _points(title: str, marks: Marks) -> float | None:
    """An assignment that Canvas already has keeps its own points, whatever the file says."""
    if marks.out_of:
        return marks.out_of
    found = {points for heading, points in marks.column_points.items() if _is_column(title, heading)}
    if len(found) > 1 or found == {0} or (marks.named and not found):
        raise CourseError(
            f'Canvas keeps its own points for "{title}", and curvework does not know them. Give them with WEEK and '
            "--out-of, or import a fresh copy of Canvas's gradebook with `curvework roster`."
        )
    return found.pop() if found else None


def _is_column(title: str, heading: str) -> bool:
    """Canvas matches by the number in brackets if there is one, and otherwise by the title."""
    number = re.search(r" \(\d+\)$", title)
    return heading.endswith(number[0]) if number else title in (heading, heading.rpartition(" (")[0])


def _person(marks: Marks, student: str) -> Person:
    return marks.people.by_id.get(student, Person(student))


def _why_not_sent(standing: Standing, person: Person) -> str | None:
    if not standing.excused and (why := why_not_final(standing)):
        return why
    if person.provisional and not (person.canvas_id or person.login):
        return "Canvas would not know them. Import Canvas's gradebook with `roster`."
    return None


def _identity(person: Person) -> list[str]:
    name = ", ".join(filter(None, (person.last_name, person.first_name))) or person.name or person.id
    number = person.number or ("" if person.canvas_id or person.login else person.id)
    return [name, person.canvas_id, number, person.login, person.section]
