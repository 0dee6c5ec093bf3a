"""Bring the gradebook's students into line with a class list."""

from collections import defaultdict
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from curvework.data.draws import canonical_id

from ..course.folder import Course
from ..errors import CourseError
from ..records.people import People, Person, save_people
from .rename import can_merge, finish_moves, open_records, rename_students


@dataclass
class Changes:
    added: list[str] = field(default_factory=list)
    renamed: dict[str, str] = field(default_factory=dict)
    left: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def import_roster(course: Course, listed: list[Person], *, ids_chosen: bool, add_only: bool) -> Changes:
    """Ids that were made from a download give way to the list's. Others do so only if `ids_chosen`."""
    changes, saved = Changes(), dict[str, Person]()
    with open_records(course) as gradebook:
        with gradebook.engine.begin() as connection:
            known = People.load(connection, (s for week in course.assignments() for s in course.submitters(week)))
            matches = _matches(known, listed, changes.notes)
            for row in listed:
                same = sorted(matches[row.id], key=lambda each: (each.provisional, each.id != row.id))
                student = _id_for(row, same, known, ids_chosen, changes.notes)
                person = replace(row, id=student)
                merged = [student]
                for other in same:
                    if other.id != student:
                        if not all(can_merge(course, connection, other.id, each) for each in merged):
                            changes.notes.append(f"{other.id} seems to be {student}, but both handed in one week.")
                            continue
                        changes.renamed[other.id] = student
                        merged.append(other.id)
                    person = _filled_from(person, other)
                saved[student] = _with_second_id(person, row)
                changes.added += [student] * (not same)
            for absent in known.by_id.values():
                if add_only or absent.id in saved or absent.id in changes.renamed:
                    continue
                if absent.enrolment == "enrolled":
                    changes.left.append(absent.id)
                    saved[absent.id] = replace(absent, enrolment="left")
                elif absent.enrolment == "unlisted":
                    changes.notes.append(f"{absent.id} is in the course but not on this list, and was kept.")
            rename_students(connection, changes.renamed)
            save_people(connection, saved.values())
        finish_moves(course, gradebook.engine)
    changes.notes += stale_settings(course, changes.renamed)
    return changes


def stale_settings(course: Course, renamed: dict[str, str]) -> list[str]:
    return [
        f"course.toml gives {old} an extension or excusal in {name}. Write {new} there, or it will not count."
        for name, week in (course.settings.weeks.items() if course.settings else ())
        for old, new in renamed.items()
        if week.extension_for(old) or week.excuses(old)
    ]


def _matches(known: People, listed: list[Person], notes: list[str]) -> dict[str, list[Person]]:
    """For each row, the known students who are that person. A name counts only where there is no real id."""
    rows, matches = People(listed), defaultdict(list)
    for person in known.by_id.values():
        found = [] if person.provisional else rows.find("own", person.id)
        found = found or rows.find("canvas", person.canvas_id) or rows.find("id", *person.ids)
        if not found and person.enrolment == "unlisted":
            found = rows.find("other", *person.ids, person.canvas_id)
            found = found or rows.find("canvas", *([] if person.provisional else [person.id, person.lms_user_id]))
            found = found or rows.find("name", *(person.name_keys or Person(name=person.id).name_keys))
            found = [row for row in found if not row.contradicts(person)]
        if len(found) > 1:
            found = [row for row in found if person.other_ids & (row.ids | row.other_ids)] or found
        if len(found) == 1:
            matches[found[0].id].append(person)
        elif found:
            notes.append(f"{person.id} could be any of {', '.join(row.id for row in found)}, and was left as it is.")
    matched = {person.id for same in matches.values() for person in same}
    for person in (each for each in known.by_id.values() if each.provisional and each.id not in matched):
        found = rows.find("id", person.lms_user_id)
        if len(found) == 1 and not matches[found[0].id] and not found[0].contradicts(person):
            matches[found[0].id].append(person)
            notes.append(f"{person.name or person.id} is {found[0].id} only by the id typed in their notebook.")
    for row in listed:
        alike = [each for each in matches[row.id] if each.provisional and not each.ids & row.ids]
        for person in alike:
            rivals = [each for each in alike if each is not person and bool(each.canvas_id) == bool(person.canvas_id)]
            if rivals and not person.other_ids & (row.ids | row.other_ids):
                matches[row.id].remove(person)
                notes.append(f"{person.id} has the name of {row.id}, as {rivals[0].id} has, and was left as it is.")
        # Two students who were each on a roster are two people, even if they share an address.
        if len(rostered := [each for each in matches[row.id] if each.enrolment != "unlisted"]) > 1:
            others = [each for each in rostered if canonical_id(each.id) != canonical_id(row.id)]
            matches[row.id] = [each for each in matches[row.id] if each not in others]
    return matches


def _id_for(row: Person, same: list[Person], known: People, ids_chosen: bool, notes: list[str]) -> str:
    holders = known.find("own", row.id)
    if holder := next((each for each in holders if each in same), None):
        return holder.id
    if same and not same[0].provisional and not ids_chosen:
        notes.append(f"{row.id} keeps the id {same[0].id}. Give --id-column to change it.")
        return same[0].id
    if holders:
        raise CourseError(
            f'The id "{row.id}" of {row.name or "this list"} already belongs to {holders[0].name or "another student"}'
            ", so nothing was changed. Choose another column with --id-column."
        )
    return row.id


def _filled_from(person: Person, earlier: Person) -> Person:
    """A list without some column does not erase what an earlier one gave."""
    kept: dict[str, Any] = asdict(earlier) | {"provisional": False}
    if earlier.provisional:
        kept["lms_user_id"] = ""  # only their own word for it
    elif earlier.id != person.id:
        kept["login"] = earlier.login or earlier.id
    return replace(person, **{key: value for key, value in kept.items() if not getattr(person, key)})


def _with_second_id(person: Person, row: Person) -> Person:
    others = (person.lms_user_id, row.id, person.login, person.number)
    second = row.lms_user_id or person.canvas_id or next((each for each in others if each not in ("", person.id)), "")
    return replace(person, lms_user_id=second)
