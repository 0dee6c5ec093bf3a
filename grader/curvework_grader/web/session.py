"""The class as the marker sees it. It is read once a page; a keystroke reads and writes one student."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, select

from ..assignments import Assignment
from ..errors import CourseError
from ..files import digest
from ..marking.verdict import Verdict
from ..records.book import Book, students
from ..records.hand_marks import Entered, writing
from ..records.rubric import Item, Rubric
from ..records.standing import Mark, Standing
from .questions import QuestionToMark, load_questions

State = Literal["waiting", "changed", "full", "part", "zero"]
TO_MARK: set[State] = {"waiting", "changed"}
MOST_WORDS = 10_000  # characters in a comment


class Stale(CourseError):
    """What the marker was looking at has been changed by somebody else."""


@dataclass(frozen=True)
class Answer:
    standing: Standing
    mark: Mark
    verdict: Verdict | None
    entered: Entered
    rubric: Rubric

    @property
    def version(self) -> str:
        answer = self.verdict and self.verdict.answer_digest
        return digest(answer, self.mark.auto, self.entered, self.rubric.items)


def state_of(mark: Mark) -> State:
    if mark.points is None:
        return "waiting"
    if mark.needs_a_look:
        return "changed"
    return "full" if mark.points >= mark.max_points else "part" if mark.points else "zero"


def is_held(standing: Standing) -> bool:
    """Held now, or marked wholly by hand because it could not be graded."""
    return standing.status == "held" or bool(standing.result and standing.result.held)


class Session:
    def __init__(self, assignment: Assignment, book: Book) -> None:
        self.assignment, self.book = assignment, book
        self.questions = load_questions(assignment, book)
        self.shows_names = False
        self.standings: dict[str, Standing] = {}

    def read_class(self) -> None:
        """Students go by handles, which hide them and shuffle them. The assignment's id in the gradebook is random."""
        handed_in = (each for each in self.book.standings().values() if each.status != "missing")
        self.standings = dict(sorted((digest(self.book.id, each.student)[:12], each) for each in handed_in))

    def name_of(self, student: str, with_email: bool = False) -> str:
        with self.book.engine.connect() as connection:
            row = connection.execute(select(students).where(students.c.id == student)).first()
        name = " ".join(filter(None, (row.first_name, row.last_name))) if row else ""
        email = f", {row.email}" if with_email and row and row.email not in (None, student) else ""
        return (f"{name} ({student})" if name else student) + email

    def states(self, question: QuestionToMark) -> dict[str, State]:
        place = question.place
        return {h: state_of(s.marks[place]) for h, s in self.standings.items() if place in s.marks and not is_held(s)}

    def next_to_mark(self, question: QuestionToMark, after: str = "") -> str | None:
        """Going round the class. Each candidate is read afresh, since another marker may have got there first."""
        waiting = [handle for handle, state in self.states(question).items() if state in TO_MARK]
        with self.book.engine.connect() as connection:
            for handle in sorted(waiting, key=lambda handle: handle <= after):
                standing = self._reread(connection, handle)
                if not is_held(standing) and state_of(standing.marks[question.place]) in TO_MARK:
                    return handle
        return None

    def answer(self, question: QuestionToMark, handle: str) -> Answer:
        with self.book.engine.connect() as connection:
            return self._answer(connection, question, handle)

    def enter(self, handle: str, entries: Sequence[tuple[QuestionToMark, str, Entered]]) -> None:
        """All or none. Each entry comes with the version of the answer that the marker saw."""
        with writing(self.book) as connection:
            answers = [self._answer(connection, question, handle) for question, _, _ in entries]
            for (question, seen, entered), answer in zip(entries, answers, strict=True):
                if seen != answer.version:
                    raise Stale("This answer, its mark or its rubric was changed elsewhere. Look again, then mark it.")
                _check(question, answer, entered)
                question.marks.enter(connection, answer.mark.id, entered)
            standing = self._reread(connection, handle)
        self.book.save_penalties([standing])

    def change_rubric(
        self, question: QuestionToMark, seen: Sequence[Mapping[str, object]], items: Sequence[Item]
    ) -> int:
        if len({item.id for item in items}) < len(items):
            raise CourseError("Two rubric items have one id. Reload the page.")
        with writing(self.book) as connection:
            if [item.model_dump() for item in question.marks.rubric(connection).items] != list(seen):
                raise Stale("The rubric was changed elsewhere. Look again, then edit it.")
            rubric = Rubric(items=tuple(items), origin=question.key_rubric.origin)
            updated = question.marks.change_rubric(connection, rubric)
        self.read_class()
        self.book.save_penalties(self.standings.values())
        return updated

    def _reread(self, connection: Connection, handle: str) -> Standing:
        student = self.standings[handle].student
        if not (standing := self.book.read(connection, student).get(student)):
            raise CourseError("This submission is not in the gradebook. Run `curvework grade`, and reload the page.")
        self.standings[handle] = standing
        return standing

    def _answer(self, connection: Connection, question: QuestionToMark, handle: str) -> Answer:
        standing = self._reread(connection, handle)
        mark, verdicts = standing.marks[question.place], standing.result.verdicts if standing.result else []
        verdict = next((each for each in verdicts if each.place == question.place), None)
        entered, rubric = question.marks.entered(connection, mark.id), question.marks.rubric(connection)
        return Answer(standing, mark, verdict, entered, rubric)


def typed_points(text: str) -> float | None:
    try:
        return float(text.replace(",", ".")) if text.strip() else None
    except ValueError as error:
        raise CourseError(f'"{text[:20]}" is not a number. Type the points, as in 1.5.') from error


def _check(question: QuestionToMark, answer: Answer, entered: Entered) -> None:
    points = entered.typed
    is_new = points is not None and points != answer.mark.manual  # formgrader allows more than we do
    if points is not None and is_new and not (math.isfinite(points) and 0 <= points <= question.max_points):
        raise CourseError(
            f"{question.title} takes from 0 to {question.max_points:g} points. Type a mark in that range."
        )
    if entered.met is not None and (question.automatic or points is not None):
        raise CourseError("Give this mark as points, not by the rubric.")
    if question.automatic and answer.mark.auto is not None and points is not None and not entered.words.strip():
        raise CourseError("An override needs a reason, which the student will read. Type one.")
    if len(entered.words) > MOST_WORDS:
        raise CourseError(f"A comment may have {MOST_WORDS:,} characters. Shorten it.")
