"""Prove a week before anything is written. Each stage builds on the last, so it is reported only if that one held."""

from collections.abc import Iterable

from ..assignments import WeekAssignment
from ..errors import CourseError
from ..running.executors import Workers
from ..weeks.week import Week
from .prove_assignment import assignment_problems, trials_for
from .prove_many_ids import try_ids
from .prove_sources import bad_sections, leaks, unproven_mistakes, unrepeatable_data
from .prove_teaching import teaching_problems

TRIAL_IDS = 100
LEAST_SHARE = 0.88  # of TRIAL_IDS: low enough that a mistake which is clear for 95% of students passes


def prove(assignment: WeekAssignment, files: dict[str, bytes], workers: Workers, confined: bool) -> int:
    """Returns how many notebooks were graded. Raises CourseError with each problem found, one a line."""
    week = assignment.week
    _refuse(week, unrepeatable_data(week))
    luck = try_ids(week, TRIAL_IDS)
    _refuse(week, luck.faults.values())
    _refuse(week, [*bad_sections(week), *leaks(week, files), *unproven_mistakes(week, luck)])
    trials = list(trials_for(assignment, luck))
    problems = assignment_problems(assignment, trials, workers, confined)
    problems += teaching_problems(assignment, files, workers, confined)
    _refuse(week, [*luck.problems(week, LEAST_SHARE), *problems])
    return len(trials)


def _refuse(week: Week, problems: Iterable[str]) -> None:
    if found := dict.fromkeys(problems):
        raise CourseError("\n".join([*found, f"{week.name} was not built."]))
