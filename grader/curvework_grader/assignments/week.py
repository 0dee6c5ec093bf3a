"""The assignment of one of our weeks, marked by its key."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from curvework.answers.kinds.choice import TextAnswer
from curvework.data.ids import canonical_id

from ..course.folder import Course
from ..errors import Hold
from ..files import write_folder
from ..keys.declare import Written
from ..keys.load import KeyFault
from ..marking.added import unasked_note, with_unasked_questions
from ..marking.executed import Executed, trouble
from ..marking.follow import Marker
from ..marking.identity import BLANK
from ..marking.mend import mend
from ..marking.notebook import mark_notebook
from ..marking.our_machine import leave_unmendable
from ..marking.saved import flags, with_saved_answers
from ..marking.verdict import Verdict
from ..running.job import Limits
from ..submissions.submission import Submission
from ..submissions.template import Slot
from ..weeks.compose import source_assignment, to_bytes
from ..weeks.released import check_unchanged, data_digests
from ..weeks.sections import CourseSections, Passage
from ..weeks.week import Week
from .base import Assignment, Examined
from .basis import basis_of

SEEDED_DRAW = re.compile(rb'cw\.Draw\(student_id, week=\\"([\w.-]+)\\", term=\\"([\w.-]+)\\"')  # as JSON spells it


@dataclass(frozen=True)
class WeekAssignment(Assignment):
    week: Week

    own_data = True
    proven = True

    @classmethod
    def load(cls, course: Course, name: str) -> "WeekAssignment":
        week, basis = Week.of(course, name), basis_of(course, name)
        sources = {week.assignment_path.stem: source_assignment(week)} if week.assignment else {}
        return cls(course, name, sources, week.files, basis, week)

    @cached_property
    def limits(self) -> Limits:
        return Limits(**self.course.require_settings().limits.model_dump())

    def mark(self, notebooks: list[Executed]) -> Examined:
        (ran,) = notebooks
        typed_id = _typed_id(ran, self.limits)
        with _holding_for_the_key():
            truth = self.week.truth(typed_id)
            notes = [f"Their data break the assumption {each.name}." for each in truth.broken_assumptions()]

            def marked(run: Executed) -> Iterator[Verdict]:
                return mark_notebook(run, self.limits, Marker(truth), typed_id)

            ours = list(marked(ran))
            best = with_saved_answers(ran, ours, truth.key, typed_id, marked)

        @_holding_for_the_key()
        def mended(tried: list[Executed]) -> Examined:
            verdicts, second_run = mend(tried[0], ours, best, truth.key, typed_id, marked)
            verdicts = leave_unmendable(ran, verdicts, typed_id)
            verdicts = with_unasked_questions(ran.notebook.handed_in, verdicts, truth.key)
            return Examined(
                tried, verdicts, notes + flags(verdicts) + unasked_note(verdicts), typed_id, second_run, mended
            )

        return mended(notebooks)

    def check_gradable(self) -> None:
        super().check_gradable()
        check_unchanged(self.course.folder, self.week)

    def data_digests(self) -> dict[str, str]:
        return data_digests(self.week)

    def check_copy(self, submission: Submission) -> None:
        found = (each for content in submission.originals.values() for each in SEEDED_DRAW.findall(content))
        named = {(week.decode(), seed.decode()) for week, seed in found}
        if named and (self.name, self.week.term_seed) not in named:
            week, seed = min(named)
            raise Hold(
                f'It drew its data for the week "{week}" and the term_seed "{seed}", which are not this course\'s. '
                "If course.toml was changed, put that back. Otherwise ask for this term's notebook."
            )

    def write_source(self) -> None:
        sources = {f"{notebook}.ipynb": to_bytes(source) for notebook, source in self.sources.items()}
        write_folder(self.course.path("source", self.name), sources | self.files)

    @property
    def lesson_file(self) -> str | None:
        return self.week.lesson_file

    def lesson_section(self, title: str) -> list[Passage]:
        return self._sections.get(title)

    def lesson_file_with(self, title: str) -> str | None:
        return self._sections.file_with(title)

    @cached_property
    def _sections(self) -> CourseSections:
        return CourseSections(self.course, self.name)

    def written_question(self, slot: Slot) -> Written | None:
        step = self.week.key.steps.get(slot.question or "")
        return step if isinstance(step, Written) else None


@contextlib.contextmanager
def _holding_for_the_key() -> Iterator[None]:
    try:
        yield
    except KeyFault as fault:
        raise Hold(f"The key failed, which is not the student's fault: {fault}") from fault


def _typed_id(ran: Executed, limits: Limits) -> str:
    answer = ran.id_answer.answer
    typed = canonical_id(answer.text) if isinstance(answer, TextAnswer) else ""
    if not typed:
        raise Hold(BLANK)
    for cell in ran.cells:
        slot = cell.piece.slot
        if slot and slot.role == "given" and (cause := trouble(cell.shown, limits)):
            raise Hold(f"Its set-up did not run: cell {cell.number} {cause}.")
        if slot and slot.makes_data:
            break
    return typed
