"""Marks as Canvas and Moodle import them. Only a final mark is ever sent."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import CourseError
from ..records.people import People, Person
from ..records.standing import Standing
from ..reports.spreadsheet import to_csv
from .worksheet import Line, read_worksheet


@dataclass
class Export:
    content: bytes = b""
    students: int = 0
    left_out: list[tuple[str, str]] = field(default_factory=list)  # who, and why
    notes: list[str] = field(default_factory=list)


def why_not_final(standing: Standing) -> str | None:
    return None if standing.status == "graded" else f"{standing.status}. {standing.reason}".strip()


def _scaled(standing: Standing, out_of: float | None) -> float:
    """Both systems show two decimals."""
    score = standing.score or 0.0
    return score if out_of is None else round(score * out_of / (standing.max_score or 1), 2)


def canvas_csv(columns: Mapping[str, Mapping[str, Standing]], known: People, out_of: float | None = None) -> Export:
    """`columns` gives each assignment's standings by its title in Canvas. Marks are scaled to `out_of`."""
    export, rows = Export(), []
    for student in sorted({student for standings in columns.values() for student in standings}):
        person, marks = known.by_id.get(student, Person(student)), list[object]()
        for title, standings in columns.items():
            standing = standings.get(student)
            why = standing and not standing.excused and why_not_final(standing)
            if why:
                export.left_out.append((student, f"{title}: {why}" if len(columns) > 1 else why))
            marks.append(None if why or not standing else "EX" if standing.excused else _scaled(standing, out_of))
        if all(mark is None for mark in marks):
            continue
        if person.provisional and not (person.canvas_id or person.login):
            export.left_out.append((student, "Canvas would not know them. Import Canvas's gradebook with `roster`."))
            continue
        name = ", ".join(filter(None, (person.last_name, person.first_name))) or person.name or student
        number = person.number or ("" if person.canvas_id or person.login else student)
        rows.append([name, person.canvas_id, number, person.login, person.section, *marks])
    maxima = [out_of or max((each.max_score for each in own.values()), default=0.0) for own in columns.values()]
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *columns]
    export.content, export.students = to_csv([header, ["Points Possible", "", "", "", "", *maxima], *rows]), len(rows)
    export.notes.append('In Canvas, open Grades and choose "Import".')
    for title, most in zip(columns, maxima, strict=True):
        new = "" if re.search(r" \(\d+\)$", title) else ", and is made anew unless Canvas has exactly that title"
        export.notes.append(f'  The assignment "{title}" gets a maximum of {most:g}{new}.')
    if len(columns) == 1 and not out_of:
        export.notes.append("  With a WEEK, --column gives Canvas's own title, and --out-of scales to its own maximum.")
    if unknown := sum(not row[1] for row in rows):
        export.notes.append(f"{unknown} of them have no Canvas id, so Canvas must know them by SIS id or login.")
    return export


def moodle_csv(path: Path, standings: Mapping[str, Standing], known: People, participants: Mapping[str, str]) -> Export:
    """`participants` gives the student for each participant id in the week's downloads."""
    worksheet, export = read_worksheet(path), Export()
    if participants and not any(line.participant in participants for line in worksheet.lines):
        raise CourseError(f"{path} has none of this week's participants. Download this assignment's worksheet.")
    placed = set(participants.values())
    found = {
        line.participant: participants.get(line.participant) or _who(line, known, placed) for line in worksheet.lines
    }
    lines_of, scales = Counter(found.values()), set()
    for line in worksheet.lines:
        student, grade = found[line.participant], ""
        standing = standings.get(student) if student and lines_of[student] == 1 else None
        if standing is None:
            export.left_out.append((line.who.name or line.participant, "no one student's work matches this line."))
        elif (
            why := "excused. Exclude the grade in Moodle's gradebook." if standing.excused else why_not_final(standing)
        ):
            export.left_out.append((standing.student, why))
        else:
            mark = _scaled(standing, line.maximum)
            grade = f"{mark:.2f}".replace(".", "," if worksheet.decimal_comma else ".")
            scales.add((standing.max_score, line.maximum))
            export.students += 1
            if mark > line.maximum:
                export.notes.append(f"{student} has {grade}, above the maximum, so Moodle will skip it.")
        line.cells[worksheet.grade] = grade
    absent = (s for s, standing in standings.items() if lines_of[s] != 1 and standing.status != "missing")
    export.left_out += [(student, "they have no line of their own in the worksheet.") for student in absent]
    export.notes += [f"Marks out of {ours:g} were scaled to Moodle's {its:g}." for ours, its in scales if ours != its]
    export.notes.append(
        'In Moodle, choose "Upload grading worksheet". It skips anyone whose mark or feedback has changed there since '
        "the worksheet was downloaded, so export again from a fresh one after any upload."
    )
    export.content = to_csv([worksheet.sheet.header, *(line.cells for line in worksheet.lines)])
    return export


def _who(line: Line, known: People, placed: set[str]) -> str | None:
    """For work that did not come in Moodle's download."""
    namesakes = (each for each in known.find("name", *line.who.name_keys) if not each.contradicts(line.who))
    found = known.find("id", *line.who.ids) or known.find("other", *line.who.other_ids) or list(namesakes)
    return found[0].id if len(found) == 1 and found[0].id not in placed else None
