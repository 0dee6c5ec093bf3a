"""Build a week: prove it, then write it."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel, ValidationError

from ..assignments import WeekAssignment
from ..assignments.basis import basis_of
from ..course.folder import Course
from ..errors import CourseError
from ..files import digest, read_folder, write_atomically
from ..pipeline.examiner import grader_version
from ..records.opening import open_gradebook
from ..records.runs import runner_version
from ..running.executors import Workers
from ..running.installed import installed
from ..weeks.released import check_unchanged
from ..weeks.week import Week
from .prove_assignment import assignment_problems, trials_for
from .prove_choices import bad_evidence, guessable_choices
from .prove_many_ids import Survey, try_ids
from .prove_routes import route_problems
from .prove_sources import bad_sections, leaks, unproven_mistakes, unrepeatable_data
from .prove_teaching import begin_teaching_proof
from .publish import publish, student_files
from .slides import Shown, write_slides

TRIAL_IDS = 100
LEAST_SHARE = 0.88  # of TRIAL_IDS: low enough that a mistake which is clear for 95% of students passes


class Built(BaseModel, frozen=True):
    fingerprint: str = ""  # of all that the proof rests on
    trials: int = 0  # how many notebooks were graded
    advice: list[str] = []  # on weaknesses that spoil no mark
    slides: Path | None = None
    unchanged: bool = False


def build(course: Course, name: str, workers: Workers, confined: bool) -> Built:
    """A week is proven again only if it, its settings, curvework or an installed package has changed."""
    fingerprint, record = _fingerprint(course, name), course.cache / "proofs" / f"{name}.json"
    check_unchanged(course.folder, Week.of(course, name))
    assignment = WeekAssignment.load(course, name)
    files = student_files(assignment)
    built = _last_build(record)
    if built.fingerprint != fingerprint or (built.slides and not built.slides.is_file()):
        trials, advice, lesson_outputs = _prove(assignment, files, workers, confined)
        slides = write_slides(assignment, lesson_outputs)
        built = Built(fingerprint=fingerprint, trials=trials, advice=advice, slides=slides)
        write_atomically(record, built.model_copy(update={"unchanged": True}).model_dump_json())
    with course.locked(), open_gradebook(course) as gradebook:
        publish(assignment, files, gradebook)
    # The advice is to add a question, and it is too late for that once students have the week.
    return built.model_copy(update={"advice": []}) if course.has_reached_students(name) else built


def _fingerprint(course: Course, name: str) -> str:
    folder, settings = course.folder / "solutions" / name, course.require_settings()
    around = (basis_of(course, name), Week.of(course, name).wording, settings.title, str(course.folder))
    return digest(read_folder(folder), *around, grader_version(), runner_version(), installed())


def _last_build(record: Path) -> Built:
    try:
        return Built.model_validate_json(record.read_bytes())
    except (OSError, ValidationError):
        return Built()


def _prove(
    assignment: WeekAssignment, files: dict[str, bytes], workers: Workers, confined: bool
) -> tuple[int, list[str], Shown]:
    """Gives the number of trials, any advice, and the lesson's outputs. Raises CourseError with each problem found.

    Each stage builds on the last, so it is reported only if that one held.
    """
    week = assignment.week
    teaching_problems = begin_teaching_proof(assignment, files, workers, confined)  # it runs while the key is tried
    if not week.has_assignment:
        _refuse(week, [*bad_sections(week), *unproven_mistakes(week, Survey(0))])
        in_teaching, lesson_outputs = teaching_problems()
        _refuse(week, in_teaching)
        return 0, [], lesson_outputs
    _refuse(week, unrepeatable_data(week))
    survey = try_ids(week, TRIAL_IDS)
    _refuse(week, survey.faults.values())
    _refuse(week, [*bad_sections(week), *bad_evidence(week), *leaks(week, files), *unproven_mistakes(week, survey)])
    trials = list(trials_for(assignment, survey))
    problems = assignment_problems(assignment, trials, workers, confined)
    in_teaching, lesson_outputs = teaching_problems()
    _refuse(week, [*survey.problems(week, LEAST_SHARE), *problems, *in_teaching])
    _refuse(week, route_problems(assignment, survey, workers, confined))
    return len(trials), list(guessable_choices(week, survey)), lesson_outputs


def _refuse(week: Week, problems: Iterable[str]) -> None:
    if found := dict.fromkeys(problems):
        raise CourseError("\n".join([*found, f"{week.name} was not built."]))
