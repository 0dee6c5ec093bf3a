"""Blackboard: a file for each upload, named with the username and the time, and a receipt for each attempt."""

import functools
import html
import os
import re
from collections import Counter
from collections.abc import Mapping
from datetime import datetime
from typing import TYPE_CHECKING

from ...errors import CourseError
from ...records.people import People, Person
from ...records.receipts import Timing
from ...reports.spreadsheet import Verbatim, to_csv
from ..archive import Member, Members, put
from ..download import Attempt, Download, visible
from .base import Blank, Export, Lms, Marks, column_blank, matching, misnamed, scaled, why_not_final
from .blackboard_grades import read_grade_file

if TYPE_CHECKING:
    from ...assignments import Assignment

NAME = re.compile(r"(?:[^/]*/)*?(?P<head>[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)", re.S)
TYPED = re.compile(r"(?ms)^Submission Field:(.*?)(?:^Comments:(.*?))?(?:^Files:\n\s+Original filename|\Z)")
AS_ROSTER = "Download it afresh, and import it with `curvework roster` too."
NOTHING_TYPED = re.compile(r"There (is|are) no student [a-z ]+ for this assignment\.?")


class Blackboard(Lms):
    name, download_title, account_kind = "blackboard", "Blackboard download", "id"
    export_options = "--format blackboard"
    export_takes = ("--worksheet", "--column")

    def read(self, members: Members, assignment: "Assignment", known: People) -> Download | None:
        if not (found := matching(NAME, members)):
            return None
        download = Download(self.name, unplaced=misnamed(members, found, "Blackboard"))
        receipts = {match.group("head", "time"): members[name] for name, match in found.items() if not match["file"]}
        signed, attempts = {}, dict[tuple[str, str], Attempt]()
        for (head, _), receipt in receipts.items():
            top = receipt.read()[:500].decode("utf-8-sig", errors="replace")
            if (line := re.match(r"[^:\n]*: *(.*) \((.+)\)\s*\n", top)) and head.endswith(f"_{line[2]}"):
                signed[head] = Person(name=line[1], login=line[2])
        # The title and the username may both hold underscores. The title is what all the names share.
        titles = [head.removesuffix(person.login) for head, person in signed.items()]
        title = os.path.commonprefix(titles or [match["head"] for match in found.values()])  # noqa: RUF071
        title = title[: title.rfind("_") + 1]
        for name, match in found.items():
            head = match["head"]
            try:
                timing = Timing(written=datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S"))
            except ValueError:
                download.unplaced[name] = "its date does not exist"
                continue
            endings = (head[gap.end() :] for gap in re.finditer("_", head))
            login = next((each for each in endings if known.find("id", each)), None) or head.removeprefix(title)
            who = signed.get(head, Person(login=login))
            attempt = attempts.setdefault((head, match["time"]), Attempt(who.login, who, timing=timing))
            if match["file"]:
                put(attempt.files, visible(match["file"]), members[name])
        for key, attempt in attempts.items():
            if attempt.files and key in receipts and (typed := _typed_text(receipts[key].read())):
                put(attempt.files, "text-entry.html", Member(len(typed), functools.partial(bytes, typed)))
            attempt.files = attempt.files or {"receipt.txt": receipts[key]}
        download.attempts = list(attempts.values())
        return download

    def export_blanks(self, week: str, column_points: Mapping[str, float]) -> list[Blank]:
        grades = Blank("--worksheet", "GRADES.csv", 'the file that "Work Offline" in the Grade Center downloads.')
        return [grades, column_blank("this week's column in that file")]

    def write_marks(self, marks: Marks) -> Export:
        """Only students with a final mark have a row, so no mark in Blackboard is cleared or put back."""
        assert marks.worksheet
        ((title, standings),), export = marks.weeks.items(), Export()
        grades = read_grade_file(marks.worksheet, title, marks.named)
        lines = [(_owner(grades.who(row), marks.people), row) for row in grades.sheet.rows.values()]
        rows_of, row_of = Counter(student for student, _ in lines), dict(lines)
        if not rows_of.keys() & standings.keys():
            raise CourseError(f"{marks.worksheet} has none of this course's students. {AS_ROSTER}")
        table: list[list[object]] = [[*grades.identity(grades.sheet.header), Verbatim(grades.heading)]]
        for student, standing in standings.items():
            why = "excused. Exempt them in Blackboard." if standing.excused else why_not_final(standing)
            if not why and rows_of[student] != 1:
                why = f"no single row of {marks.worksheet.name} has their username. {AS_ROSTER}"
            if why:
                export.left_out.append((student, why))
            else:
                table.append([*grades.identity(row_of[student]), scaled(standing, grades.points)])
        export.files[""], export.students = to_csv(table, quoted=True), len(table) - 1
        export.notes.append(f'The marks are for "{grades.heading}", and are out of {grades.points:g}.')
        export.notes.append('In the Grade Center, choose "Work Offline" and "Upload".')
        return export


def _owner(who: Person, known: People) -> str | None:
    """Blackboard goes by the username. One that differs from the course's may have lost its zeros in a spreadsheet."""
    found = known.find("id", who.login) or known.find("id", who.number) or known.find("other", who.login)
    found = [each for each in found if not each.contradicts(who)]
    return found[0].id if who.login and len(found) == 1 else None


def _typed_text(receipt: bytes) -> bytes:
    """What the student typed into the submission's text box, which holds HTML, and into its comments, which do not."""
    fields = TYPED.search(receipt.decode("utf-8-sig", errors="replace").replace("\r\n", "\n"))
    entry, comments = (NOTHING_TYPED.sub("", each.strip()) for each in (fields.groups("") if fields else ("", "")))
    return (entry + (f"<p>{html.escape(comments)}</p>" if comments else "")).encode()
