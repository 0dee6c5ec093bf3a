"""Deal the answers that wait for a person among markers, and write a share for each."""

import json
import secrets
import shlex
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ...errors import CourseError
from ...files import replacing
from ...records.gate import final_standings
from ...records.hand_marks import writing
from ...records.markers import marker_names, out_with, send_out, take_back
from ...records.people import Person
from ...records.rubric import store_rubric
from ...records.second_looks import answer_digest
from ..desk import TO_MARK
from ..questions import Question, QuestionToMark
from ..session import Session
from ..strays import files_behind
from ..work import Cell, work_on
from .contents import INDEX, Index, Paper, SharedAnswer, SharedQuestion, file_name, paper_name

Hand = dict[int, list[str]]  # handles, by the question's number


@dataclass(frozen=True)
class Share:
    marker: str
    path: Path
    answers: dict[str, int]  # by the question's title


def take_shares_back(session: Session, typed: Sequence[str]) -> int:
    """Their answers wait for anyone again. Marks that still come from these markers are merged as usual."""
    with writing(session.book) as connection:
        markers, out = marker_names(connection, typed), out_with(connection, session.week)
        if strangers := sorted(set(markers) - set(out.values())):
            holders = ", ".join(sorted(set(out.values()))) or "nobody"
            raise CourseError(f"No answer of {session.week} is out with {strangers[0]}. Some are with: {holders}.")
        take_back(connection, taken := [mark for mark, marker in out.items() if marker in markers])
    return len(taken)


def share_out(
    session: Session,
    typed: Sequence[str],
    by_question: bool,
    only: Sequence[str],
    folder: Path,
    progress: Callable[[int, int], None],
) -> list[Share]:
    with session.book.engine.connect() as connection:
        markers = marker_names(connection, typed)
    free = _free_answers(session, _chosen(session, only))
    if not free:
        raise CourseError(f"No written answer of {session.week} is left to share: each is marked, held or out already.")
    hands = (deal_by_question if by_question else deal_by_students)(free, len(markers))
    indexes = [_index(session, marker, hand) for marker, hand in zip(markers, hands, strict=True) if hand]
    total, done, shares = sum(len(index.people) for index in indexes), 0, []
    for index in indexes:
        path = folder / f"{index.stem}.share"
        with replacing(path) as partial, zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as packed:
            packed.writestr(INDEX, _json(index))
            for handle in index.people:
                _add_paper(packed, session, index, handle)
                progress(done := done + 1, total)
        shares.append(Share(index.marker, path, {each.question.title: len(each.answers) for each in index.questions}))
    with writing(session.book) as connection:
        for index in indexes:
            marks = (answer.mark_id for each in index.questions for answer in each.answers.values())
            send_out(connection, session.week, dict.fromkeys(marks, index.marker))
        # The key's items are known by their places, so the rubric must not follow the key while it is out.
        for question in (each for each in session.questions if each.number in free):
            store_rubric(connection, session.week, question.place, question.marks.read_rubric(connection))
    return shares


def deal_by_students(free: Hand, markers: int) -> list[Hand]:
    """Handles are in a random order, so each marker gets a random part of the class, and their means compare."""
    turn = {handle: place % markers for place, handle in enumerate(sorted(set().union(*free.values())))}
    hands: list[Hand] = [{} for _ in range(markers)]
    for number, handles in free.items():
        for handle in handles:
            hands[turn[handle]].setdefault(number, []).append(handle)
    return hands


def deal_by_question(free: Hand, markers: int) -> list[Hand]:
    if len(free) < markers:
        raise CourseError(
            f"There are more markers ({markers}) than questions to mark ({len(free)}). Share `--by students` instead."
        )
    hands: list[Hand] = [{} for _ in range(markers)]
    for number in sorted(free, key=lambda number: -len(free[number])):
        min(hands, key=lambda hand: sum(map(len, hand.values())))[number] = free[number]
    return hands


def _chosen(session: Session, only: Sequence[str]) -> list[QuestionToMark]:
    written = [each for each in session.questions if not each.automatic]
    called = {each.number: {each.place[1].casefold(), each.title.casefold()} for each in written}
    wanted = {name.strip().casefold() for name in only}
    if unknown := sorted(wanted.difference(*called.values())):
        names = ", ".join(each.place[1] for each in written) or "none"
        raise CourseError(f'No question that a person marks is called "{unknown[0]}". Choose from: {names}.')
    return [each for each in written if not only or called[each.number] & wanted]


def _free_answers(session: Session, questions: Sequence[QuestionToMark]) -> Hand:
    """Those that wait, and that nobody has open or in a share."""
    work, gated = session.standings.values(), final_standings(session.book).values()
    if not (work and all(each.result for each in work)) or any(each.awaits_grading for each in gated):
        remedy = f"Run `curvework grade {shlex.quote(session.week)}` first."
        raise CourseError(f"{session.week} is not graded as it now stands. {remedy}")
    free = {}
    for question in questions:
        with session.open_answers.changing() as tabs:
            taken = tabs.others(None, question.number) | session.out_with(question)
        waiting = (handle for handle, state in session.states(question).items() if state in TO_MARK)
        if handles := [handle for handle in waiting if handle not in taken]:
            free[question.number] = handles
    return free


def _index(session: Session, marker: str, hand: Hand) -> Index:
    questions, people = [], {}
    for question in (each for each in session.questions if each.number in hand):
        with session.book.engine.connect() as connection:
            rows = {row.mark_id: row for row in question.marks.read(connection)}
        answers = {}
        for handle in hand[question.number]:
            standing = session.standings[handle]
            row, seen = rows[standing.marks[question.place].id], answer_digest(standing, question.place)
            answers[handle] = SharedAnswer(mark_id=row.mark_id, answer=seen, entered=row.entered, auto=row.auto)
            known = session.people.get(standing.student)
            people[handle] = Person(standing.student, known.name if known else "")
        plain, rubric = Question(**_part(question, Question)), session.rubric(question)
        comments = session.used_comments(question)
        questions.append(SharedQuestion(question=plain, rubric=rubric, comments=comments, answers=answers))
    return Index(
        format="curvework share 1", id=secrets.token_hex(8), week=session.week, marker=marker,
        own_data=session.own_data, questions=questions, people=dict(sorted(people.items())),
    )  # fmt: skip


def _add_paper(packed: zipfile.ZipFile, session: Session, index: Index, handle: str) -> None:
    numbers = {each.question.number for each in index.questions if handle in each.answers}
    questions = [each for each in session.questions if each.number in numbers]
    notebooks, result = session.notebooks(handle), session.standings[handle].result
    verdicts = {q.number: v for q in questions for v in (result.verdicts if result else ()) if v.place == q.place}
    names = files_behind([stray for verdict in verdicts.values() for stray in verdict.strays])
    files = {name: content for name, content in session.files(handle).items() if name in names} if names else {}
    paper = Paper(
        notebooks={name: [Cell(**_part(cell, Cell)) for cell in cells] for name, cells in notebooks.items()},
        verdicts=verdicts,
        work={each.number: work_on(each.slot, each.template, notebooks[each.place[0]]) for each in questions},
        files=list(files),
    )
    packed.writestr(paper_name(handle), _json(paper))
    for name, content in files.items():
        packed.writestr(file_name(handle, name), content)


def _part(whole: object, base: Any) -> dict[str, Any]:
    """The fields that it has from its base class."""
    return {each.name: getattr(whole, each.name) for each in fields(base)}


def _json(model: BaseModel) -> bytes:
    """A notebook can hold half of a character, which pydantic would refuse to write."""
    return json.dumps(model.model_dump(), ensure_ascii=False).encode(errors="replace")
