"""What the marking page asks of the place where marks are kept: a course's gradebook, or one marker's share."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, Literal, TypeVar

from ..errors import CourseError
from ..files import digest
from ..marking.verdict import Verdict
from ..records.conflicts import RivalMark
from ..records.hand_marks import MOST_WORDS, Entered, most_with_bonus
from ..records.people import Person, squash
from ..records.rubric import Item, Rubric
from ..records.standing import Mark, Place, Standing, Worth
from .open_answers import OpenAnswers
from .questions import Question
from .work import Cell

Q = TypeVar("Q", bound=Question)
State = Literal["waiting", "changed", "full", "part", "zero"]
TO_MARK: set[State] = {"waiting", "changed"}
MOST_REUSED = 30


class Stale(CourseError):
    """What the marker was looking at has been changed by somebody else."""


@dataclass(frozen=True)
class AnswerToMark:
    standing: Standing
    mark: Mark
    verdict: Verdict | None
    entered: Entered
    rubric: Rubric
    marker: str | None = None
    rivals: Sequence[RivalMark] = ()

    @property
    def version(self) -> str:
        result = self.standing.result
        answer = self.verdict.answer_digest if self.verdict else result and result.submission_digest
        return digest(answer, self.mark.auto, self.entered, self.rubric.items, list(self.rivals))


def state_of(mark: Mark) -> State:
    if mark.worth == "void" and (mark.points is None or mark.needs_a_look):
        return "zero"  # nobody need mark it
    if mark.points is None:
        return "waiting"
    if mark.needs_a_look:
        return "changed"
    return "full" if mark.points >= mark.max_points else "part" if mark.points else "zero"


def is_held(standing: Standing) -> bool:
    """Held now, or marked wholly by hand because it could not be graded. Open questions are marked as any other."""
    if standing.result and standing.result.lacks_only_a_run:
        return standing.status == "held" and standing.reason != standing.result.held
    return standing.status == "held" or bool(standing.result and standing.result.held)


def superseded(standing: Standing) -> list[Place]:
    """Where a person's mark was given to other work than is there now, and hides the grader's mark for this."""
    marks = standing.marks.items()
    return [place for place, mark in marks if mark.needs_a_look and None not in (mark.manual, mark.auto)]


def superseded_version(standing: Standing) -> str:
    return digest([standing.marks[place] for place in superseded(standing)])


class Desk(ABC, Generic[Q]):
    """The class as the marker sees it. Students go by handles, which hide them and shuffle them."""

    front_page: ClassVar[str]  # its template

    def __init__(self, week: str, own_data: bool, questions: Sequence[Q], open_answers: OpenAnswers) -> None:
        self.week, self.own_data, self.questions, self.open_answers = week, own_data, questions, open_answers
        self.people: dict[str, Person] = {}
        self.standings: dict[str, Standing] = {}

    @abstractmethod
    def read_class(self) -> None:
        """Once a page. A keystroke reads and writes one student."""

    @abstractmethod
    def reread(self, handle: str) -> Standing: ...

    @abstractmethod
    def answer(self, question: Q, handle: str) -> AnswerToMark: ...

    @abstractmethod
    def enter(self, handle: str, entries: Sequence[tuple[Q, str, Entered]], marker: str) -> None:
        """All or none. Each entry comes with the version of the answer that the marker saw."""

    @abstractmethod
    def comment(self, question: Q, handle: str, before: str, words: str, finished: bool) -> str:
        """A comment is merged with any other, so it is never stale. Returns the version that it was added to."""

    @abstractmethod
    def used_comments(self, question: Q) -> list[str]: ...

    @abstractmethod
    def rubric(self, question: Q) -> Rubric: ...

    @abstractmethod
    def change_rubric(self, question: Q, seen: Sequence[Mapping[str, object]], items: Sequence[Item]) -> int:
        """Returns how many answers were marked with it."""

    @abstractmethod
    def notebooks(self, handle: str) -> Mapping[str, Sequence[Cell]]: ...

    @abstractmethod
    def work(self, question: Q, handle: str) -> tuple[Sequence[Cell], list[int]]:
        """The cells of the question's notebook, and the places among them of those that answer it."""

    @abstractmethod
    def files(self, handle: str) -> dict[str, bytes]:
        """What was handed in, by the names that strays give."""

    def as_exported(self) -> dict[str, Standing]:
        """By handle. A share knows of no further holds."""
        return self.standings

    def out_with(self, question: Q) -> dict[str, str]:
        """By handle, the marker who has a waiting answer on their own computer."""
        return {}

    def worth(self, question: Q) -> Worth:
        """A share knows of no exceptions, and is given no void question."""
        return "ordinary"

    def name_of(self, student: str, with_email: bool = False) -> str:
        person = self.people.get(student) or Person(student)
        email = f", {person.email}" if with_email and person.email not in ("", student) else ""
        return (f"{person.name} ({student})" if person.name else student) + email

    def states(self, question: Q) -> dict[str, State]:
        place = question.place
        return {h: state_of(s.marks[place]) for h, s in self.standings.items() if place in s.marks and not is_held(s)}

    def next_to_mark(self, question: Q, after: str, taken: Collection[str]) -> str | None:
        """Going round the class. Each candidate is read afresh, since another marker may have got there first."""
        waiting = [handle for handle, state in self.states(question).items() if state in TO_MARK]
        for handle in sorted((each for each in waiting if each not in taken), key=lambda handle: handle <= after):
            standing = self.reread(handle)
            if not is_held(standing) and state_of(standing.marks[question.place]) in TO_MARK:
                return handle
        return None

    def find(self, wanted: str) -> list[str]:
        """The student with this id or, if there is none, all who have each of its words in their id, name or email."""
        ids = {handle: standing.student for handle, standing in self.standings.items()}
        words = list(filter(None, map(squash, wanted.split())))

        def fits(student: str) -> bool:
            known = squash(self.name_of(student, with_email=True))
            return bool(words) and all(word in known for word in words)

        return (
            [handle for handle, student in ids.items() if student == wanted]
            or [handle for handle, student in ids.items() if student.casefold() == wanted.casefold()]
            or sorted((handle for handle, student in ids.items() if fits(student)), key=ids.__getitem__)
        )


def typed_points(text: str) -> float | None:
    try:
        return float(text.replace(",", ".")) if text.strip() else None
    except ValueError as error:
        raise CourseError(f'"{text[:20]}" is not a number. Type the points, as in 1.5.') from error


def edited_rubric(
    question: Question, now: Rubric, seen: Sequence[Mapping[str, object]], items: Sequence[Item]
) -> Rubric:
    if len({item.id for item in items}) < len(items):
        raise CourseError("Two rubric items have one id. Reload the page.")
    if [item.model_dump() for item in now.items] != list(seen):
        raise Stale("The rubric was changed elsewhere.")
    return Rubric(items=tuple(items), origin=question.key_rubric.origin)


def check_entry(question: Question, answer: AnswerToMark, seen: str, entered: Entered) -> None:
    if seen != answer.version:
        raise Stale("This answer, its mark or its rubric was changed elsewhere.")
    points = entered.typed
    is_new = points is not None and points != answer.mark.manual  # formgrader allows more than we do
    # A mark above the maximum with no reason is more likely a slip of the finger than a bonus.
    most = most_with_bonus(question.max_points) if entered.words.strip() else question.max_points
    if points is not None and is_new and not (math.isfinite(points) and 0 <= points <= most):
        raise CourseError(
            f"{question.title} takes from 0 to {question.max_points:g} points. For a bonus, of up to as much again, "
            "first write a comment that says why."
        )
    if entered.met is not None and (question.automatic or points is not None):
        raise CourseError("Give this mark as points, not by the rubric.")
    overrides = question.automatic and answer.mark.auto is not None and points is not None
    if overrides and entered != answer.entered and not entered.words.strip():
        raise CourseError("An override needs a reason, which the student will read. Type one.")
    check_length(entered.words)


def check_length(words: str) -> None:
    if len(words) > MOST_WORDS:
        raise CourseError(f"A comment may have {MOST_WORDS:,} characters. Shorten it.")
