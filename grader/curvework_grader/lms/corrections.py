"""Take out work or a student that should not be in the course, and join two ids that are one student."""

from dataclasses import replace

from ..course.folder import Course
from ..errors import CourseError
from ..records.journal import Change, record
from ..records.opening import back_up, open_gradebook
from ..records.people import People, Person
from ..records.renaming import rival_week, students_by_week
from .roster import everyone, filled_from


def withdraw_work(course: Course, given_week: str, who: str | None) -> tuple[str, list[str]]:
    """Returns the week, and whose work was set aside. The week may be one that the course no longer has."""
    with course.locked(), open_gradebook(course) as gradebook:
        with gradebook.engine.connect() as connection:
            known, recorded = everyone(course, connection), students_by_week(connection)
        week = given_week if given_week in recorded else course.resolve(given_week)
        students = sorted({*recorded.get(week, ()), *course.submitters(week)})
        if who:
            students = [each for each in students if each == _the_one(known, who).id]
        if not students:
            raise CourseError(f"{week} has no work{f' from {who}' if who else ''} to withdraw.")
        back_up(course, "before-withdraw")
        record(course, gradebook.engine, Change(withdrawn=[(week, student) for student in students]))
    return week, students


def remove_student(course: Course, who: str) -> str:
    with course.locked(), open_gradebook(course) as gradebook:
        with gradebook.engine.connect() as connection:
            student = _the_one(everyone(course, connection), who).id
        back_up(course, "before-remove")
        work = [(week, student) for week in course.assignments()]
        record(course, gradebook.engine, Change(withdrawn=work, removed=[student]))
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
        enrolment = old.enrolment if new.enrolment == "unlisted" else new.enrolment
        person = replace(filled_from(new, old), enrolment=enrolment)
        record(course, gradebook.engine, Change(renamed={old.id: new.id}, people=[person]))
    return old.id, new.id


def _the_one(known: People, written: str) -> Person:
    found = known.called(written)
    if len(found) != 1:
        could_be = f"could be {' or '.join(each.id for each in found)}" if found else "is no student's id"
        raise CourseError(f'"{written}" {could_be}. `curvework export` lists the ids.')
    return found[0]
