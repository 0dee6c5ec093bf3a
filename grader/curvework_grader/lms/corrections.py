"""Take out work or a student that should not be in the course, and join two ids that are one student."""

from dataclasses import replace
from typing import get_args

from ..course.folder import Course
from ..errors import CourseError
from ..records.journal import Change, record
from ..records.opening import back_up, open_gradebook
from ..records.people import Enrolment, People, Person
from ..records.receipts import histories, in_use
from ..records.renaming import rival_week, students_by_week
from .roster import everyone, filled_from


def withdraw_work(course: Course, given_week: str, who: str | None) -> tuple[str, list[str]]:
    """Returns the week, and whose work was set aside. The week may be one that the course no longer has."""
    with course.locked(), open_gradebook(course) as gradebook:
        with gradebook.engine.connect() as connection:
            known, recorded = everyone(course, connection), students_by_week(connection)
            week = given_week if given_week in recorded else course.resolve(given_week)
            attempts = histories(connection, week)
        students = sorted({*recorded.get(week, ()), *course.submitters(week)})
        if who:
            students = [each for each in students if each == _the_one(known, who).id]
        if not students:
            raise CourseError(f"{week} has no work{f' from {who}' if who else ''} to withdraw.")
        change = Change(withdrawn=[(week, student) for student in students])
        for each in (own := attempts.get(students[0], [])) if who else ():
            if each.source == "exchange" and (each is in_use(own) or each.timing.withdrawn):
                change.receipts.append(each.with_timing(withdrawn=True).model_copy(update={"taken": 0}))
        record(course, gradebook.engine, change, undone_by=back_up(course, "before-withdraw"))
    return week, students


def remove_student(course: Course, who: str) -> str:
    with course.locked(), open_gradebook(course) as gradebook:
        with gradebook.engine.connect() as connection:
            student = _the_one(everyone(course, connection), who).id
        work = [(week, student) for week in course.assignments()]
        record(course, gradebook.engine, Change(withdrawn=work, removed=[student]), back_up(course, "before-remove"))
    return student


def merge_students(course: Course, first: str, second: str) -> tuple[str, str]:
    """The first goes, and the second has all that was theirs."""
    with course.locked(), open_gradebook(course) as gradebook:
        with gradebook.engine.connect() as connection:
            known = everyone(course, connection)
            old, new = _the_one(known, first), _the_one(known, second)
            if old == new:
                raise CourseError(f"{first} and {second} are already one student, {new.id}.")
            if week := rival_week(course, connection, old.id, new.id):
                raise CourseError(
                    f"{old.id} and {new.id} both have work for {week}. Set one aside with "
                    f"`curvework withdraw {week} STUDENT`, and merge them again."
                )
        back_up(course, "before-merge")
        enrolment = min(old.enrolment, new.enrolment, key=get_args(Enrolment).index)
        person = replace(filled_from(new, old), enrolment=enrolment)
        record(course, gradebook.engine, Change(renamed={old.id: new.id}, people=[person]))
    return old.id, new.id


def merge_doubles(course: Course) -> None:
    """Work that was put under a student's login joins the rest of theirs. The gate holds any that has a rival."""
    with course.locked(), open_gradebook(course) as gradebook:
        with gradebook.engine.connect() as connection:
            doubles = everyone(course, connection).doubles()
        for old, new in doubles.items():
            with gradebook.engine.connect() as connection:
                rival = rival_week(course, connection, old, new)
            record(course, gradebook.engine, Change(renamed={} if rival else {old: new}))


def _the_one(known: People, written: str) -> Person:
    found = known.called(written)
    if len(found) != 1:
        could_be = f"could be {' or '.join(each.id for each in found)}" if found else "is no student's id"
        raise CourseError(f'"{written}" {could_be}. `curvework export` lists the ids.')
    return found[0]
