"""Mend and run again: code that is right once the earlier answers are right earns its marks."""

import itertools
from collections.abc import Collection
from dataclasses import replace

from ..keys.load import Key
from ..running.job import Outcome, SecondTry, missing_name
from ..submissions.identify import Piece
from .asides import RUN_AGAIN, THEN
from .blame import lacks
from .executed import NOTHING, Executed, has_value
from .mend_plan import CodeSections, Needs, SecondRun
from .saved import Marking
from .unfinished import Fields, first_to_stop
from .verdict import Verdict


def mend(
    ran: Executed, ours: list[Verdict], best: list[Verdict], key: Key, typed_id: str, mark: Marking
) -> tuple[list[Verdict], SecondRun | None]:
    """The verdicts after every stored second try, and the run that must be made before they are final.

    `ours` are the verdicts of our first run, and `best` those that take in the saved answers too.
    """
    if not any(verdict.falls_short for verdict in best):
        return best, None
    mending = _Mending(CodeSections(ran, typed_id), best, key, mark)
    wanted = mending.work_through({v.question for v in ours if v.question and v.outcome != "right"})
    return [mending.verdicts.get(each.question or "", each) for each in best], wanted


class _Mending:
    def __init__(self, sections: CodeSections, verdicts: list[Verdict], key: Key, mark: Marking) -> None:
        self._sections, self._ran, self._mark = sections, sections.ran, mark
        self._choices = {each.name: each.form for each in key.questions if each.form.kind == "choice"}
        self._chosen: set[str] = set()  # choices for which an option has been given
        self._lacks = lacks(self._ran)
        self._tries: dict[str, SecondTry] = {}
        self._right_again: set[str] = set()
        self._first = {v.question: v for v in verdicts if v.question and v.question in sections.tests}
        self.verdicts = {question: self._traced(question) for question in self._first}

    def work_through(self, faulty: set[str]) -> SecondRun | None:
        sections = self._sections
        needs = sections.resting_on(faulty)
        asked = {
            q: names for q, names in needs.items() if names and self._first[q].falls_short and sections.is_attempted(q)
        }
        if wanted := self._try(asked):
            return wanted
        # Later code may rely on the names and order of the student's own terms, so their own answers get a turn too.
        unmade = {q for q, test in sections.tests.items() if not has_value(self._ran.cell_of(test).shown)}
        helpful = self._right_again | set(filter(self._looks_misspelt, unmade))
        still = {q: names for q, names in asked.items() if self.verdicts[q].falls_short and names & helpful}
        return self._try({question: names - self._right_again for question, names in still.items()}, own=unmade)

    def _looks_misspelt(self, question: str) -> bool:
        stopped = first_to_stop(self._ran.work_for(self._sections.tests[question]))
        failure = stopped.shown.failure if stopped and stopped.number not in self._lacks else None
        return bool(failure and missing_name(failure.name, failure.message))

    def _try(self, asked: Needs, own: Collection[str] = ()) -> SecondRun | None:
        stored = {q: self._ran.second_tries.get(self._sections.label(q, names, own)) for q, names in asked.items()}
        if untried := {question: asked[question] for question, found in stored.items() if found is None}:
            return self._sections.second_run(untried, own)
        self._chosen |= set(filter(self._has_chosen, asked.keys() & self._choices.keys()))
        self._tries |= {question: found for question, found in stored.items() if found}
        for second in self._judged(set(asked)) if asked else ():
            question = second.question or ""
            if second.outcome == "right":
                self._right_again.add(question)
            self.verdicts[question] = replace(self.verdicts[question], **self._changes(second, asked[question]))
        return None

    def _has_chosen(self, question: str) -> bool:
        so_far = self._tries.get(question) or self._ran.cell_of(self._sections.tests[question]).shown
        is_option = so_far.answer is not None and not self._choices[question].problem(question, so_far.answer)
        return is_option or self._first[question].outcome in ("wrong", "partial")

    def _judged(self, questions: set[str]) -> list[Verdict]:
        """Judged alone, which is quick, unless an answer that the key has not yet seen may repeat an earlier slip."""
        others = (test for question, test in self._sections.tests.items() if question not in self._tries)
        alone = self._with_tries(questions, {self._ran.cell_of(test).piece: NOTHING for test in others})
        unseen = (v for v in alone if self._first[v.question or ""].outcome not in ("wrong", "partial"))
        return self._with_tries(questions, {}) if any(v.outcome in ("wrong", "partial") for v in unseen) else alone

    def _with_tries(self, questions: set[str], outcomes: dict[Piece, Outcome]) -> list[Verdict]:
        for question, tried in self._tries.items():
            test = self._sections.tests[question]
            outcomes |= {cell.piece: NOTHING for cell in self._ran.work_for(test)}
            outcomes[self._ran.cell_of(test).piece] = Outcome(answer=tried.answer)
        cells = tuple(replace(cell, shown=outcomes.get(cell.piece, cell.shown)) for cell in self._ran.cells)
        judged = (verdict for verdict in self._mark(replace(self._ran, cells=cells)) if verdict.question in questions)
        return list(itertools.islice(judged, len(questions)))  # what comes after them is not judged again

    def _changes(self, second: Verdict, replaced: frozenset[str]) -> Fields:
        """Only a key's own words for a mistake are passed on. Any other message may quote the second run."""
        question = second.question or ""
        best, gains = self.verdicts[question], (second.points or 0) > (self.verdicts[question].points or 0)
        at_fault = self._at_fault(replaced)
        earlier = " and ".join(f"`{name}` (cell {number})" for name, number in at_fault.items())
        again = RUN_AGAIN.format(earlier)
        blames = {"blames": sorted(set(at_fault.values()))}
        if gains and question in self._chosen:  # a choice never gets two guesses
            message = f"{again}, and then chose another option. Your marker decides which counts."
            return {"outcome": "written", "points": None, "mistake": None, "message": message, "text": message}
        if gains and not second.falls_short:
            result = "was then right" if second.outcome == "right" else "then showed only a slip that you have paid for"
            message = f"{again}, and {result}. So the earlier fault costs you nothing here."
            return blames | {"outcome": "followed", "points": second.points, "mistake": None, "message": message}
        if self._tries[question].stopped and not (gains or second.mistake):
            lacked = best.outcome == "crashed" and best.blames
            return {"message": f"{self._traced(question).message} {again}, and still stopped."} if lacked else {}
        if not gains and best.outcome != "crashed" and not (best.blames and second.mistake and not best.points):
            return {}
        why = second.message if second.mistake else "Check each step of your working."
        result = "partly right" if second.points else "not right"
        return blames | {
            "outcome": "partial" if second.points else "wrong", "points": second.points, "mistake": second.mistake,
            "section": second.section, "message": again + THEN.format(result) + why,
        }  # fmt: skip

    def _at_fault(self, replaced: frozenset[str]) -> dict[str, int]:
        """The answers that lost points by a fault of their own, each with the number of its cell."""
        in_order = [question for question in self.verdicts if question in replaced]
        lost = [question for question in in_order if self.verdicts[question].falls_short]
        own = [q for q in lost if not (self.verdicts[q].outcome == "crashed" and self.verdicts[q].blames)]
        return {question: self._cell_at_fault(question) for question in own or lost or in_order}

    def _cell_at_fault(self, question: str) -> int:
        work = self._ran.work_for(self._sections.tests[question])
        if stopped := first_to_stop(work):
            lack = self._lacks.get(stopped.number)
            return lack.at_fault if lack and self.verdicts[question].outcome == "crashed" else stopped.number
        code = [cell for cell in work if cell.piece.cell_type == "code"]
        return next((cell for cell in reversed(code) if question in cell.piece.source), code[-1]).number

    def _traced(self, question: str) -> Verdict:
        """A crash that began in an earlier question's cell says so."""
        verdict, work = self._first[question], self._ran.work_for(self._sections.tests[question])
        stopped = first_to_stop(work) if verdict.outcome == "crashed" else None
        lack = stopped and self._lacks.get(stopped.number)
        if not (stopped and lack) or lack.at_fault in {cell.number for cell in work}:
            return verdict
        message = f"Cell {stopped.number} needs `{lack.name}`, which is missing because of cell {lack.at_fault}."
        return replace(verdict, message=message, blames=[lack.at_fault])
