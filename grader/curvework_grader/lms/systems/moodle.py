"""Moodle: a folder for each participant, and a worksheet that has their times and takes their marks."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from datetime import tzinfo
from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import CourseError
from ...records.people import People, Person
from ...records.receipts import History, Receipt, Timing
from ...records.standing import Standing
from ...reports.spreadsheet import to_csv
from ..archive import Members, put
from ..download import Attempt, Download, visible
from .base import Blank, Export, Lms, Marks, id_from_name, matching, misnamed, scaled, why_not_final
from .moodle_worksheet import Line, Worksheet, read_worksheet

if TYPE_CHECKING:
    from ...assignments import Assignment

NAME = re.compile(
    r"(?:[^/]*/)*?(?P<folder>(?P<name>[^/]*?)_(?P<id>\d+)_assignsubmission_)[a-z]+(?P<old>_?)/?(?P<file>.+)", re.S
)
AGAIN = "Grade a fresh download, with this --worksheet."


class Moodle(Lms):
    name, download_title, account_kind = "moodle", "Moodle download", "week-number"
    times_come_apart = True
    export_options = "--format moodle"
    export_takes = ("--worksheet",)
    upload_advice = 'In Moodle, choose "Upload multiple feedback files in a zip", after you have uploaded the marks.'

    def read(self, members: Members, assignment: "Assignment", known: People) -> Download | None:
        if not (found := matching(NAME, members)):
            return None
        by_id: dict[str, Attempt] = {}
        for name, match in found.items():
            folder, who = f"{match['folder']}file{match['old']}", Person(name=match["name"])
            attempt = by_id.setdefault(
                match["id"], Attempt(match["id"], who, timing=Timing(untimed=True), address=folder)
            )
            put(attempt.files, visible(match["file"]), members[name])
        # Under anonymous marking everybody is called "Participant", in the site's language.
        attempts, names = list(by_id.values()), {attempt.who.name for attempt in by_id.values()}
        if names == {"Participant"} or (len(names) == 1 < len(attempts) and " " not in min(names)):
            attempts = [replace(attempt, who=Person()) for attempt in attempts]
        return Download(self.name, attempts, misnamed(members, found, "Moodle"))

    def new_id(self, attempt: Attempt) -> str:
        return id_from_name(attempt)

    def feedback_prefix(self, receipt: Receipt) -> str | None:
        return f"{receipt.address}/"

    def export_blanks(self, week: str, column_points: Mapping[str, float]) -> list[Blank]:
        return [Blank("--worksheet", "WORKSHEET.csv", "this week's grading worksheet, downloaded from Moodle.")]

    def write_marks(self, marks: Marks) -> Export:
        assert marks.worksheet
        (standings,), worksheet, export = marks.weeks.values(), read_worksheet(marks.worksheet), Export()
        participants = {
            r.account: r.student_id for own in marks.histories.values() for r in own if r.source == self.name
        }
        if participants and not any(line.participant in participants for line in worksheet.lines):
            raise CourseError(f"{worksheet.path} has none of this week's participants. Download this assignment's.")
        placed = set(participants.values())
        found = [participants.get(line.participant) or _who(line, marks.people, placed) for line in worksheet.lines]
        lines_of, scales, grades = Counter(found), set(), []
        for line, student in zip(worksheet.lines, found, strict=True):
            standing, grade = standings.get(student) if student and lines_of[student] == 1 else None, ""
            if standing is None:
                export.left_out.append((line.who.name or line.participant, "no one student's work matches this line."))
            elif why := _why_not_sent(standing, worksheet, line, marks):
                export.left_out.append((standing.student, why))
            else:
                mark = scaled(standing, line.maximum)
                grade = f"{mark:.2f}".replace(".", "," if worksheet.decimal_comma else ".")
                scales.add((standing.max_score, line.maximum))
                export.students += 1
                if mark > line.maximum:
                    export.notes.append(f"{student} has {grade}, above the maximum, so Moodle will skip it.")
            grades.append(grade)
        absent = (s for s, standing in standings.items() if lines_of[s] != 1 and standing.status != "missing")
        export.left_out += [(student, "they have no line of their own in the worksheet.") for student in absent]
        export.notes += [
            f"Marks out of {ours:g} were scaled to Moodle's {its:g}." for ours, its in scales if ours != its
        ]
        export.notes.append(
            'In Moodle, choose "Upload grading worksheet". It skips anyone whose mark or feedback has changed there '
            "since the worksheet was downloaded, so export again from a fresh one after any upload."
        )
        if not worksheet.in_english:
            export.notes.append(
                'To replace marks that are already there, tick "Allow updating records that have been modified more '
                'recently in Moodle than in the spreadsheet": Moodle reads dates in English only.'
            )
        export.files[""] = to_csv(worksheet.filled_in(grades))
        return export


def add_worksheet(download: Download, path: Path, zone: tzinfo) -> None:
    """The worksheet has what the download lacks: addresses, which tell namesakes apart, times, deadlines and drafts."""
    if download.source != Moodle.name:
        raise CourseError("--worksheet goes with a Moodle download, and this is not one. Leave it out.")
    worksheet = read_worksheet(path)
    lines = {line.participant: line for line in worksheet.lines}
    if not any(attempt.account in lines for attempt in download.attempts):
        raise CourseError(f"{path} has none of this download's participants. Download this assignment's worksheet.")
    if not worksheet.in_english:
        download.notes.append(f'{path} has no column "Last modified (submission)". Download it in English, for times.')
    for attempt in download.attempts:
        if line := lines.get(attempt.account):
            attempt.who, attempt.timing = replace(line.who, name=attempt.who.name), worksheet.timing(line, zone)
        if attempt.timing.untimed and worksheet.in_english:
            download.notes.append(f"{path} has no time for {attempt.who.name or attempt.account}.")
        if attempt.timing.draft:
            download.notes.append(f"The work of {attempt.who.name or attempt.account} is a draft, and will be held.")


def _why_not_sent(standing: Standing, worksheet: Worksheet, line: Line, marks: Marks) -> str | None:
    if standing.excused:
        return "excused. Exclude the grade in Moodle's gradebook."
    if why := why_not_final(standing):
        return why
    if (owners := marks.people.find("id", *line.who.ids)) and standing.student not in (each.id for each in owners):
        return f"the worksheet says that their work is {owners[0].id}'s. {AGAIN}"
    return _newer_facts(worksheet.timing(line, marks.zone), marks.histories.get(standing.student, ()), standing)


def _newer_facts(now: Timing, history: History, standing: Standing) -> str | None:
    """This worksheet may know more than the one that the work was graded with."""
    then = next((each.timing for each in reversed(history) if each.taken and each.source == Moodle.name), None)
    if then is None:
        return None
    if now.written and then.written and now.written.timestamp() > then.written.timestamp():
        return f"the worksheet says that they have handed in again. {AGAIN}"
    if now.draft and not then.draft:
        return f"the worksheet says that their work is a draft. {AGAIN}"
    if now.due and now.due != then.due and standing.penalty:
        return f"the worksheet gives them another deadline. {AGAIN}"
    return None


def _who(line: Line, known: People, placed: set[str]) -> str | None:
    """For work that did not come in Moodle's download."""
    namesakes = (each for each in known.find("name", *line.who.name_keys) if not each.contradicts(line.who))
    found = known.find("id", *line.who.ids) or known.find("other", *line.who.other_ids) or list(namesakes)
    return found[0].id if len(found) == 1 and found[0].id not in placed else None
