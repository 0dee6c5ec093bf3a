"""Brightspace: a folder for each attempt, named with the user's number, their name and the time."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from ...course.dates import parse_moment
from ...errors import CourseError
from ...records.people import People, Person
from ...records.receipts import History, Receipt, Timing
from ...reports.spreadsheet import to_csv
from ..archive import Members, put
from ..download import Attempt, Download, visible
from .base import (
    NO_ZONE,
    Blank,
    Export,
    Lms,
    Marks,
    column_blank,
    id_from_name,
    matching,
    misnamed,
    scaled,
    why_not_final,
    without_gaps,
)

if TYPE_CHECKING:
    from ...assignments import Assignment

NAME = re.compile(
    r"(?:[^/]*/)*?(?P<folder>(?P<first>\d+)-(?P<second>\d+) - (?P<label>[^/]+?)(?: - |_)"
    r"(?P<day>(?:(?! - )[^/_]){0,30}?(?<!\d)20\d\d(?:-\d\d-\d\d)?),?\s(?P<hour>\d\d?)(?:[_.:]| ?h ?)?(?P<minute>\d\d)"
    r"(?P<half>\s?[AaPp]\.? ?[Mm]\.?)?)(?:/| - |_)(?P<file>.+)",
    re.S,
)
HEADING = re.compile(r"(?P<item>.+?)(?: Points Grade)?(?: <[^<>]*>)?", re.S | re.I)
KEYS = {"OrgDefinedId": "number", "Username": "login"}  # it knows a student by either
IN_ENGLISH = "Set the language of your Brightspace account to English, and download the submissions again."


class Brightspace(Lms):
    name, download_title, account_kind = "brightspace", "Brightspace download", "term-number"
    export_options = "--format brightspace"
    export_takes = ("--column", "--out-of")
    upload_advice = 'On the assignment\'s page of submissions in Brightspace, choose "Add Feedback Files".'

    def new_id(self, attempt: Attempt) -> str:
        return attempt.who.number or id_from_name(attempt)

    def read(self, members: Members, assignment: "Assignment", known: People) -> Download | None:
        if not (found := matching(NAME, members)):
            return None
        user, attempts = _users_number(found.values()), dict[str, Attempt]()
        for name, match in found.items():
            if (folder := match["folder"]) not in attempts:
                who, timing = _who(match["label"], known), Timing(written=_time(match))
                attempts[folder] = Attempt(match[user], who, timing=timing, address=folder)
            put(attempts[folder].files, visible(match["file"]), members[name])
        others = (name for name in members if name.rpartition("/")[2] != "index.html")
        return Download(self.name, list(attempts.values()), misnamed(others, found, "Brightspace"))

    def check_against(self, download: Download, histories: Mapping[str, History]) -> None:
        """Times are in the zone of whoever downloads, so a colleague's copy could make the whole class late."""
        before = {r.account: r for own in histories.values() for r in own if r.source == self.name and r.taken}
        shifts, both = Counter[timedelta](), 0
        for account, own in download.by_account().items():
            if then := account in before and before[account].timing.written:
                gaps = {each.timing.written - then for each in own if each.timing.written}
                shifts.update(gap for gap in gaps if timedelta() not in gaps and abs(gap) < timedelta(days=1))
                both += 1
        for shift, students in shifts.most_common(1):
            if 2 * students > both > 1 and not shift % timedelta(minutes=15):
                raise CourseError(
                    f"This download's times are {shift / timedelta(hours=1):+g} hours from the last one's, so nothing "
                    "was taken in. Brightspace writes them in the time zone of the account that downloads: set that "
                    "to the course's zone, and download again. If these times are the right ones, add --latest."
                )

    def feedback_prefix(self, receipt: Receipt) -> str | None:
        return f"{receipt.address}/"

    def export_blanks(self, week: str, column_points: Mapping[str, float]) -> list[Blank]:
        items = [_item(heading) for heading, points in column_points.items() if points]
        if _item(week) in items:
            return []
        points = Blank("--out-of", "POINTS", "that grade item's points.")
        return [column_blank("this week's grade item in Brightspace", items), *[points] * (not items)]

    def write_marks(self, marks: Marks) -> Export:
        export, points = Export(), {title: _points(title, marks) for title in marks.weeks}
        people = {s: marks.people.by_id.get(s, Person(s)) for own in marks.weeks.values() for s in own}
        having = {key: {s for s, person in people.items() if getattr(person, field)} for key, field in KEYS.items()}
        key = max(having, key=lambda key: len(having[key]))
        final: dict[str, dict[str, object]] = defaultdict(dict)
        for title, standings in marks.weeks.items():
            for student, standing in standings.items():
                why = "excused. Exempt them in Brightspace." if standing.excused else why_not_final(standing)
                if not why and student not in having[key]:
                    why = f"their {key} is not known. Import Brightspace's grade export with `curvework roster`."
                if why:
                    export.left_out.append((student, f"{title}: {why}" if len(points) > 1 else why))
                else:
                    final[student][title] = scaled(standing, points[title])
        keys = [each for each in KEYS if final.keys() <= having[each]]

        def table(titles: list[str], students: list[str]) -> bytes:
            rows: list[list[object]] = [[*keys, *(f"{_item(t)} Points Grade" for t in titles), "End-of-Line Indicator"]]
            for student in students:
                ids = (f"#{getattr(people[student], KEYS[each])}" for each in keys)  # as it exports them
                rows.append([*ids, *(final[student][title] for title in titles), "#"])
            return to_csv(rows)

        export.notes.append('In Brightspace, open Grades and choose "Import".')
        without_gaps(export, list(points), final, table)
        for title, out_of in points.items():
            most = out_of or max((each.max_score for each in marks.weeks[title].values()), default=0)
            new = "" if out_of else ". If Brightspace has no such grade item, let it create one with these points"
            export.notes.append(f'  "{_item(title)}" is out of {most:g}{new}.')
        return export


def _users_number(matches: Iterable[re.Match[str]]) -> str:
    """Which of a name's two numbers is the user's. The other is the assignment's, which the whole class shares."""
    folders = list(matches)
    for number in ("first", "second"):
        owners = {(each[number], each["label"].partition(" - ")[0]) for each in folders}
        if len(owners) == len({each[number] for each in folders}):
            return number
    raise CourseError("Two names in this Brightspace download have one number. Grade each download by itself.")


def _time(match: re.Match[str]) -> datetime:
    try:
        written = f"{match['day']} {match['hour']}:{match['minute']}{match['half'] or ''}"
        return parse_moment(written, NO_ZONE).replace(tzinfo=None)
    except ValueError as error:
        raise CourseError(f'The time in "{match["folder"]}" cannot be read. {IN_ENGLISH}') from error


def _who(label: str, known: People) -> Person:
    """Some schools put a username or a student number before the name."""
    whole = Person(name=label.replace("_", " "))
    first, _, rest = re.sub(" - |_", " ", label).partition(" ")
    if known.find("name", *whole.name_keys) or not rest:
        return whole
    named = Person(name=rest, number=first)
    owners = known.find("id", first)  # Ana may be somebody else's username
    is_id = re.search(r"\d", first) or any(each.name_keys & named.name_keys for each in owners)
    return named if is_id else whole


def _item(title: str) -> str:
    match = HEADING.fullmatch(title)
    return match["item"] if match else title


def _points(title: str, marks: Marks) -> float | None:
    """A grade item keeps its own points, whatever the file says, and cuts a mark down to them."""
    listed = (points for heading, points in marks.column_points.items() if _item(heading) == _item(title))
    points = marks.out_of or next(listed, None)
    if marks.named and not points:
        raise CourseError(
            f'Brightspace keeps its own points for "{_item(title)}", and curvework does not know them. Give them with '
            "--out-of, or import a fresh grade export with `curvework roster`."
        )
    return points
