"""Check that no student gets unlucky data: try the key on many ids."""

from collections import Counter
from dataclasses import dataclass, field

import pandas as pd

from curvework.answers.diagnosis import diagnose

from ..keys.load import KeyFault
from ..weeks.week import Week
from .ideal import as_answer

Slip = tuple[str, str]  # a question, and one of its mistakes


@dataclass
class Luck:
    ids: int
    told_apart: Counter[Slip] = field(default_factory=Counter)  # from the right answer
    named: dict[Slip, list[str]] = field(default_factory=dict)  # the ids for which it gets its own name
    faults: dict[str, str] = field(default_factory=dict)

    def problems(self, week: Week, least_share: float) -> list[str]:
        found = list(self.faults.values())
        for (question, mistake), ids in self.named.items():
            where = f"{week.key.where(week.key.steps[question])}: the mistake {mistake}"
            if (share := self.told_apart[question, mistake] / self.ids) < least_share:
                found.append(f"{where} can be told from the right answer for only {share:.0%} of students.")
            elif (share := len(ids) / self.ids) < least_share - 0.1:
                found.append(f"{where} is told from the other mistakes for only {share:.0%} of students.")
        return found


def trial_id(number: int) -> str:
    return f"trial-{number}"


def try_ids(week: Week, count: int) -> Luck:
    luck = Luck(count)
    for student_id in map(trial_id, range(count)):
        try:
            _try_one(week, student_id, luck)
        except KeyFault as fault:
            if (where := str(fault).partition(": ")[0]) not in luck.faults:
                luck.faults[where] = f'{fault} (for the id "{student_id}"){_likely_cause(week, student_id, fault)}'
    return luck


def _likely_cause(week: Week, student_id: str, fault: KeyFault) -> str:
    """Two things that a spreadsheet does to a CSV file show only as a failure in the key."""
    try:
        data = week.data_cell.run(student_id)
    except KeyFault:
        return ""
    for name, table in data.items():
        if isinstance(table, pd.DataFrame) and table.shape[1] == 1 and ";" in str(table.columns[0]):
            return f'. {name} has one column, "{table.columns[0]}": read its file with sep=";"'
        if isinstance(table, pd.DataFrame) and isinstance(fault.__cause__, ValueError) and table.isna().any(axis=None):
            return f". {name} has missing values, perhaps from empty rows: drop them in the data cell, with .dropna()"
    return ""


def _try_one(week: Week, student_id: str, luck: Luck) -> None:
    truth = week.truth(student_id)
    for broken in truth.broken_assumptions():
        luck.faults.setdefault(
            broken.name, f'{week.key.where(broken)}: {broken.name} is false for the id "{student_id}".'
        )
    for written in week.key.written:
        truth[written.name]
    for question in week.key.questions:
        answers = truth.answers(question)
        possible = {slip.name for slip in answers.slips}
        right = as_answer(answers.expected.value, question.form)
        if (found := diagnose(question.name, right, question.form, [answers])).outcome != "right":
            luck.faults.setdefault(question.name, f"{week.key.where(question)}: its own value fails: {found.message}")
        for mistake in answers.expected.mistakes:
            named = luck.named.setdefault((question.name, mistake.name), [])
            if mistake.name in possible:
                answer = as_answer(mistake.result, question.form)
                found = diagnose(question.name, answer, question.form, [answers])
                luck.told_apart[question.name, mistake.name] += found.outcome == "wrong"
                if found.slip and found.slip.name == mistake.name:
                    named.append(student_id)
