"""Work that is not where its question asked for it. A blank gets its zero only if none of it could be the answer."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace

from ..files import digest
from ..submissions.code import names_bound, parse, words_in
from ..submissions.identify import Piece
from ..submissions.rebuild import Rebuilt
from ..submissions.remarks import count_words
from ..submissions.submission import Submission
from ..submissions.template import Slot, Template
from ..submissions.writing import Issued, Writing, own_lines, writings_in
from .unfinished import UNANSWERED, Fields
from .verdict import Stray, Verdict

MOST_STRAYS = 200  # the whole notebook, and the files, have the rest
MOST_WORDS_IN_A_POINTER = 25
POINTER = re.compile(  # "See the PDF", "My answer is at the end"
    r"(?im)(^|[(#.] ?|please )see\b|\b(attached|upload\w*|file|pdf|docx?|document|notebook|separate\w*|elsewhere)\b"
    r"|^\W*(above|below)\W*$|\b(answer\w*|writ\w*|wrote|cell)\b.*\b(above|below|end|top|bottom)\b"
)
PICTURE = re.compile(r"!\[[^\]\n]{0,300}\]\((?:attachment|data):[^)\n]*\)")
ELSEWHERE = "This question's own cell has no answer, so your marker is shown what you wrote elsewhere."
NOT_RUN = "What you wrote for this question is not in a code cell that is run, so it goes to your marker."
UNFINISHED = (
    "The test reached a `raise NotImplementedError()`, in this answer or an earlier one that it uses. "
    "Put your own code in place of that line."
)
WAITING = {"outcome": "written", "points": None, "mistake": None}


def with_stray_work(verdicts: Sequence[Verdict], submission: Submission, issued: Issued) -> list[Verdict]:
    if all(verdict.outcome not in ("written", "unanswered", "crashed") for verdict in verdicts):
        return list(verdicts)
    writings = writings_in(submission, issued)
    places = {(n.template.name, slot.grade_id): (slot, n) for n in submission.notebooks for slot in n.template.graded}
    answers = [piece for slot, notebook in places.values() if slot.role != "test" for piece in _work(slot, notebook)]
    loose = _not_among(writings, answers)
    revised = []
    for verdict in verdicts:
        slot, notebook = places[verdict.place]
        if slot.role == "test":
            revised.append(_code_question(verdict, slot, notebook, writings))
        elif verdict.outcome == "unanswered":
            found = [each for each in writings if _could_answer(each, slot)]
            revised.append(_resting_on(found, verdict, WAITING | {"message": ELSEWHERE}) if found else verdict)
        else:
            revised.append(_answered(verdict, slot, _work(slot, notebook), loose))
    return revised


def _work(slot: Slot, notebook: Rebuilt) -> list[Piece]:
    """What the student wrote in a question's own cells and beside them, or under a task."""
    pieces = [notebook.pieces[index] for index in notebook.work_for(slot)]
    return [piece for piece in pieces if piece.is_students and not piece.untouched]


def _not_among(writings: list[Writing], pieces: list[Piece]) -> list[Writing]:
    lines = own_lines("\n".join(piece.source for piece in pieces))
    pictures = {picture for piece in pieces for picture in piece.pictures}
    return [w for w in writings if w.document or not (own_lines(w.text) <= lines and pictures.issuperset(w.pictures))]


def _could_answer(writing: Writing, slot: Slot) -> bool:
    """For a question that a person marks. Code answers it only if it asks for code."""
    if writing.could_be_prose or slot.cell_type != "code":
        return writing.could_be_prose
    host = writing.slot
    if host is None or host.role != "answer" or host.points is not None:
        return True
    # In a cell that a test marks, only code that does something of this question's and not of that one's.
    return bool((_names_bound_or_called(slot.model) - words_in(host.model)) & words_in(writing.text))


def _names_bound_or_called(source: str) -> set[str]:
    calls = (node.func for node in ast.walk(parse(source) or ast.Pass()) if isinstance(node, ast.Call))
    return names_bound(source) | {getattr(called, "attr", None) or getattr(called, "id", "") for called in calls}


def _answered(verdict: Verdict, slot: Slot, work: list[Piece], loose: list[Writing]) -> Verdict:
    """An answer that stands by itself keeps its digest, so that its mark outlasts changes elsewhere."""
    text = PICTURE.sub("", "\n".join(_words_of(piece) for piece in work))
    pictures = [picture.base64 for piece in work for picture in piece.pictures]
    if pictures and not count_words(text):
        verdict = replace(verdict, answer_digest=digest(verdict.answer_digest, pictures))
    in_place = any(piece.slot or slot.role == "task" or piece.cell_type == slot.cell_type == "code" for piece in work)
    if count_words(text) <= MOST_WORDS_IN_A_POINTER and (not in_place or POINTER.search(text)):
        found = [each for each in loose if each.could_be_prose]
        # A task's digest already has the text of every cell.
        if any(slot.role != "task" or each.template is None or each.pictures for each in found):
            return _resting_on(found, verdict, {})
    else:
        outside_answers = (each for each in loose if not (each.code and each.slot and not each.slot.fixed))
        found = [each for each in outside_answers if each.could_be_prose]
    return replace(verdict, strays=_strays(found, verdict)) if found else verdict


def _words_of(piece: Piece) -> str:
    return "\n".join(re.findall(r"#.*", piece.source)) if piece.cell_type == "code" else piece.source


def _code_question(verdict: Verdict, slot: Slot, notebook: Rebuilt, writings: list[Writing]) -> Verdict:
    """Its code may be in a Markdown cell, a read-only one or another file. A person decides what that earns."""
    if verdict.outcome not in ("unanswered", "crashed") or verdict.points or not slot.points:
        return verdict
    template, work = notebook.template, _work(slot, notebook)
    code = [p for p in notebook.pieces if p.cell_type == "code" and p.is_students and not p.untouched]
    ran = [piece for piece in code if piece.slot or piece in work or parse(piece.source)]
    wanted = slot.needs & set().union(*(names_bound(answer.model) for answer in template.answers_for(slot)))
    wanted -= set().union(*(names_bound(piece.source) for piece in ran))
    definitions = [re.compile(rf"\b(def|class) {name}\b|\b{name}\b[\w, ]{{0,80}}=(?!=)") for name in wanted]
    section = range(0) if any(piece.cell_type == "code" for piece in work) else _section(slot, template)
    found = [
        each
        for each in _not_among(writings, ran)
        if (each.template is template and each.position in section and not _is_an_essay(each.slot))
        or any(definition.search(each.text) for definition in definitions)
    ]
    if found:
        return _resting_on(found, verdict, WAITING | {"message": NOT_RUN})
    if work and verdict.message == UNANSWERED["message"]:
        return replace(verdict, message=UNFINISHED)
    return verdict


def _is_an_essay(slot: Slot | None) -> bool:
    return slot is not None and slot.role == "answer" and slot.points is not None and slot.cell_type != "code"


def _section(test: Slot, template: Template) -> range:
    """The positions from a question's instructions to its test."""
    first = (template.answers_for(test) or [test])[0].position
    for above in reversed(template.slots[:first]):
        if above.role not in ("text", "given", "free") or above.title != test.title:
            break
        first = above.position
    return range(first, test.position + 1)


def _resting_on(found: list[Writing], verdict: Verdict, changes: Fields) -> Verdict:
    """The answer is taken to include what was found, so that a mark comes up again if that changes."""
    answer_digest = digest(verdict.answer_digest, [each.fingerprint for each in found])
    return replace(verdict, **changes, strays=_strays(found, verdict), answer_digest=answer_digest)


def _strays(found: list[Writing], verdict: Verdict) -> list[Stray]:
    """The likeliest first: text before code, and what answers no other question before what does."""
    strays = []
    for each in sorted(found, key=lambda each: (bool(each.code), _is_an_essay(each.slot)))[:MOST_STRAYS]:
        elsewhere = each.template is None or each.template.name != verdict.notebook
        where = f"{each.where}, in {each.file}" if elsewhere and each.template else each.where
        strays.append(
            Stray(
                where=Stray.storable(where), text=each.text, is_code=bool(each.code), file=Stray.storable(each.file),
                cell=each.cell if each.pictures else None, elsewhere=elsewhere,
            )
        )  # fmt: skip
    return strays
