"""Marking in a course's own gradebook."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..assignments import Assignment
from ..course.folder import Course
from ..errors import CourseError, Hold
from ..files import digest
from ..marking.verdict import Stray
from ..records.book import Book
from ..records.conflicts import read_rival_items, read_rival_marks
from ..records.gate import final_standings
from ..records.hand_marks import Entered, writing
from ..records.markers import out_with
from ..records.rubric import Item, Rubric
from ..records.standing import Standing, Worth
from ..submissions.files import read_files
from ..submissions.template import Template
from .desk import (
    MOST_REUSED,
    TO_MARK,
    AnswerToMark,
    Desk,
    Stale,
    check_entry,
    check_length,
    edited_rubric,
    superseded,
    superseded_version,
)
from .open_answers import OpenAnswers
from .questions import QuestionToMark, load_questions
from .work import ShownCell, executed_cells, work_on


class Session(Desk[QuestionToMark]):
    front_page = "course.html"

    def __init__(self, assignment: Assignment, book: Book) -> None:
        open_answers = OpenAnswers(assignment.course.cache / "marking" / f"{assignment.name}.open")
        super().__init__(assignment.name, assignment.own_data, load_questions(assignment, book), open_answers)
        self.assignment, self.book = assignment, book

    def read_class(self) -> None:
        """The assignment's id in the gradebook is random, so a handle tells nothing."""
        handed_in = (each for each in self.book.standings().values() if each.status != "missing" and not each.is_spare)
        self.standings = dict(sorted((digest(self.book.id, each.student)[:12], each) for each in handed_in))
        self.people = self.book.deadlines.people.by_id

    def as_exported(self) -> dict[str, Standing]:
        """By handle, with the holds that only the gate sees, such as a group's. Their answers can still be marked."""
        try:  # with today's course.toml, since editing it is how some of them are settled
            final = final_standings(Book(Course.open(self.book.course.folder), self.book.gradebook, self.week))
        except CourseError:
            return self.standings  # a slip in it must not stop the markers, and `export` names it
        held = {s: each.reason for s, each in final.items() if each.status == "held" and not each.make_up}
        return {handle: _with_hold(own, held.get(own.student, "")) for handle, own in self.standings.items()}

    def out_with(self, question: QuestionToMark) -> dict[str, str]:
        with self.book.engine.connect() as connection:
            out = out_with(connection, self.week)
        waiting = (handle for handle, state in self.states(question).items() if state in TO_MARK) if out else ()
        return {h: out[mark] for h in waiting if (mark := self.standings[h].marks[question.place].id) in out}

    def worth(self, question: QuestionToMark) -> Worth:
        return self.book.exceptions.worth.get(question.place, "ordinary")

    def has_conflicts(self) -> bool:
        with self.book.engine.connect() as connection:
            rival_items = read_rival_items(connection, self.week)
        marks = (mark.id for standing in self.standings.values() for mark in standing.marks.values())
        return bool(rival_items) or not self.book.in_conflict.isdisjoint(marks)

    def reread(self, handle: str) -> Standing:
        if not (standing := self.book.standing(self.standings[handle].student)):
            raise CourseError("This submission is not in the gradebook. Run `curvework grade`, and reload the page.")
        self.standings[handle] = standing
        return standing

    def answer(self, question: QuestionToMark, handle: str) -> AnswerToMark:
        standing = self.reread(handle)
        mark, verdicts = standing.marks[question.place], standing.result.verdicts if standing.result else []
        verdict = next((each for each in verdicts if each.place == question.place), None)
        with self.book.engine.connect() as connection:
            (row,), rubric = question.marks.read(connection, mark.id), question.marks.read_rubric(connection)
            rivals = read_rival_marks(connection, mark_id=mark.id, differs=True).get(mark.id, ())
        return AnswerToMark(standing, mark, verdict, row.entered, rubric, row.marker, rivals)

    def enter(self, handle: str, entries: Sequence[tuple[QuestionToMark, str, Entered]], marker: str) -> None:
        with writing(self.book) as transaction:
            answers = [self.answer(question, handle) for question, _, _ in entries]
            for (question, seen, entered), answer in zip(entries, answers, strict=True):
                check_entry(question, answer, seen, entered)
                question.marks.enter(transaction, answer.mark.id, entered, marker)
        if any(answer.rivals for answer in answers):
            self.book.read_facts()
        self.book.save_penalties([self.reread(handle)])

    def comment(self, question: QuestionToMark, handle: str, before: str, words: str, finished: bool) -> str:
        if question.automatic:
            raise CourseError("A comment on an automatic mark is saved with its override.")
        check_length(words)
        with writing(self.book) as transaction:
            answer = self.answer(question, handle)
            question.marks.comment(transaction, answer.mark.id, before, words, finished)
        return answer.version

    def take_automatic_marks(self, handle: str, seen: str) -> None:
        """In place of every superseded mark of one submission, and of the comments that went with them."""
        with writing(self.book) as transaction:
            standing = self.reread(handle)
            if seen != superseded_version(standing):
                raise Stale("This submission's marks were changed elsewhere. Reload the page.")
            for question in (each for each in self.questions if each.place in superseded(standing)):
                question.marks.enter(transaction, standing.marks[question.place].id, Entered(), None)
        self.book.save_penalties([self.reread(handle)])

    def used_comments(self, question: QuestionToMark) -> list[str]:
        return question.marks.used_comments(MOST_REUSED)

    def rubric(self, question: QuestionToMark) -> Rubric:
        return question.marks.rubric()

    def change_rubric(
        self, question: QuestionToMark, seen: Sequence[Mapping[str, object]], items: Sequence[Item]
    ) -> int:
        with writing(self.book) as transaction:
            rubric = edited_rubric(question, self.rubric(question), seen, items)
            updated = question.marks.change_rubric(transaction, rubric)
        self.read_class()
        self.book.save_penalties(self.standings.values())
        return updated

    def notebooks(self, handle: str) -> dict[str, list[ShownCell]]:
        return {template.name: self._cells(handle, template) for template in self.assignment.templates}

    def work(self, question: QuestionToMark, handle: str) -> tuple[list[ShownCell], list[int]]:
        cells = self._cells(handle, question.template)
        return cells, work_on(question.slot, question.template, cells)

    def files(self, handle: str) -> dict[str, bytes]:
        try:
            files = read_files(self.assignment.course.path("submitted", self.week, self.standings[handle].student))
        except Hold:
            return {}
        return {Stray.storable(name): content for name, content in files.items()}

    def _cells(self, handle: str, template: Template) -> list[ShownCell]:
        folder = self.assignment.course.path("autograded", self.week, self.standings[handle].student)
        return executed_cells(folder, template)


def _with_hold(own: Standing, reason: str) -> Standing:
    """A hold of its own is kept too, with its remedies."""
    if reason in own.reason:
        return own
    return replace(own, reason=f"{reason} {own.reason}") if own.status == "held" else own.held(reason)
