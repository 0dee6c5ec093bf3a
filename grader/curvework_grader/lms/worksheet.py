"""Moodle's grading worksheet, in any language."""

import re
from dataclasses import dataclass, replace
from datetime import tzinfo
from pathlib import Path

from ..course.dates import parse_moment
from ..errors import CourseError
from ..records.people import Person, squash
from .download import Download
from .sheet import Row, Sheet, read_sheet

PARTICIPANT = re.compile(r"[^\d,;\t|]+(\d+)")
NUMBER = re.compile(r"\d+([.,]\d{1,2}|[.,]\d{4,})?([Ee]\+\d\d)?")  # three decimals could be a thousands separator
OWN_TITLES = {"identifier", "grade", "maximumgrade", "fullname", "lastmodifiedgrade"}


@dataclass(frozen=True)
class Line:
    participant: str
    who: Person
    cells: Row
    maximum: float


@dataclass(frozen=True)
class Worksheet:
    sheet: Sheet
    lines: list[Line]
    grade: int  # its column
    decimal_comma: bool


def read_worksheet(path: Path) -> Worksheet:
    def likeness(row: Row, below: Row) -> int:
        above_participant = any(map(PARTICIPANT.fullmatch, below[:2])) and not any(map(PARTICIPANT.fullmatch, row[:1]))
        return 2 * len(OWN_TITLES & set(map(squash, row))) + (above_participant and sum(map(bool, row)) > 5)

    sheet = read_sheet(path, likeness, '"Identifier" and "Grade". In Moodle, choose "Download grading worksheet"')
    identifier, name = sheet.column("Identifier"), sheet.column("Full name")
    grade, maximum = sheet.column("Grade"), sheet.column("Maximum Grade")
    if identifier is None:  # another language: Moodle's order is the same in all of them
        identifier = next(index for index, title in enumerate(sheet.header) if title)
        name = identifier + 1
    rows = {line: row for line, row in sheet.rows.items() if sum(map(bool, row)) > 1}
    if maximum is None and grade is None:
        columns = ({row[index] for row in rows.values()} for index in range(len(sheet.header)))
        same = [i for i, values in enumerate(columns) if len(values) == 1 and re.fullmatch(r"\d+[.,]\d\d", min(values))]
        grade, maximum = (same[-1] - 1, same[-1]) if same else (None, None)
    if grade is None or maximum is None or not rows:
        raise CourseError(
            f'{path} needs participants, a "Grade" and a "Maximum Grade". Download the grading worksheet of an '
            "assignment that is graded in points."
        )
    number, login, email = map(sheet.column, ("ID number", "Username", "Email address"))
    lines: dict[str, Line] = {}
    for line, row in rows.items():
        found = PARTICIPANT.fullmatch(row[identifier])
        if not found:
            raise CourseError(f'{path}, line {line}: "{row[identifier][:60]}" is no participant. Download it again.')
        if not NUMBER.fullmatch(row[maximum]):
            raise CourseError(f'{path}, line {line}: the maximum "{row[maximum][:60]}" is unclear. Write it as 100.00.')
        given = {"name": name, "number": number, "login": login}
        fields = {key: row[index] for key, index in given.items() if index is not None}
        places = row[:grade] if email is None else [row[email]]
        fields["email"] = next((cell for cell in places if re.fullmatch(r"\S+@\S+", cell)), "")
        who = Person(**fields)  # type: ignore[arg-type]
        lines[found[1]] = Line(found[1], who, row, float(row[maximum].replace(",", ".")))
    return Worksheet(sheet, list(lines.values()), grade, any("," in row[maximum] for row in rows.values()))


def add_worksheet(download: Download, path: Path, zone: tzinfo) -> None:
    """The worksheet has what Moodle's download lacks: addresses, which tell namesakes apart, and times."""
    if download.source != "moodle":
        raise CourseError("--worksheet goes with a Moodle download, and this is not one. Leave it out.")
    worksheet = read_worksheet(path)
    lines = {line.participant: line for line in worksheet.lines}
    if not any(attempt.account in lines for attempt in download.attempts):
        raise CourseError(f"{path} has none of this download's participants. Download this assignment's worksheet.")
    time = worksheet.sheet.column("Last modified (submission)")
    if time is None:
        download.notes.append(f'{path} has no column "Last modified (submission)", so no times were read.')
    for attempt in download.attempts:
        line = lines.get(attempt.account)
        if line:
            attempt.who = replace(line.who, name=attempt.who.name)
        if line and time is not None and line.cells[time] not in ("", "-"):
            try:
                attempt.when = parse_moment(line.cells[time], zone)
            except ValueError as error:
                raise CourseError(f"{path}, participant {attempt.account}: {error}.") from error
        elif time is not None:
            download.notes.append(f"{path} has no time for {attempt.who.name or attempt.account}, so it is not late.")
