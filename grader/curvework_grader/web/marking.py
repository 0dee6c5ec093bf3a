"""The pages and requests for marking one question across the class."""

from collections import Counter
from typing import Any

from flask import Blueprint, abort, request
from pydantic import BaseModel, ValidationError

from ..errors import CourseError
from ..records.hand_marks import Entered
from ..records.rubric import MOST_ITEMS, Item, Rubric
from ..reports.markup import markdown
from .questions import QuestionToMark
from .serving import current_session, render, standing_of
from .session import TO_MARK, AnswerToMark, is_held, state_of, superseded, superseded_version, typed_points
from .strays import shown_strays
from .work import executed_cells, work_on

MOST_REUSED = 30
MOST_FOUND = 20
pages = Blueprint("marking", __name__)


class MarkRequest(BaseModel):
    seen: str
    met: tuple[str, ...] | None
    typed: str
    words: str


class CommentRequest(BaseModel):
    seen: str
    before: str
    words: str
    finished: bool


class RubricRequest(BaseModel):
    seen: list[dict[str, object]]
    items: list[dict[str, object]]


def _question(number: int) -> QuestionToMark:
    return next((each for each in current_session().questions if each.number == number), None) or abort(404)


@pages.get("/")
def overview() -> str:
    session = current_session()
    session.read_class()
    rows = [(question, Counter(session.states(question).values())) for question in session.questions]
    return render("overview.html", rows=rows, statuses=Counter(each.status for each in session.standings.values()))


@pages.get("/question/<int:number>/")
def question_page(number: int) -> str:
    current_session().read_class()
    return render("question.html", question=_question(number))


@pages.get("/question/<int:number>/class")
def whole_class(number: int) -> dict[str, Any]:
    return {"states": list(current_session().states(_question(number)).items())}


@pages.get("/question/<int:number>/next")
def next_answer(number: int) -> dict[str, Any]:
    session, question = current_session(), _question(number)
    if handle := session.next_to_mark(question, request.args.get("after", "")):
        return show_answer(number, handle)
    unfinished = (each for each in session.questions if TO_MARK & set(session.states(each).values()))
    finished = render("finished.html", question=question, following=next(unfinished, None))
    return {"finished": finished} | show_rubric(number)


@pages.get("/question/<int:number>/answer/<handle>")
def show_answer(number: int, handle: str) -> dict[str, Any]:
    session, question, student = current_session(), _question(number), standing_of(handle).student
    answer = session.answer(question, handle)
    cells = executed_cells(
        session.assignment.course.path("autograded", session.assignment.name, student), question.template
    )
    work = work_on(question.slot, question.template, cells)
    own = {id(cell) for cell in work}
    figures = [figure for cell in cells if id(cell) not in own for figure in cell.figures]
    strays = shown_strays(handle, answer.verdict.strays if answer.verdict else [])
    html = render(
        "answer.html", strays=strays, question=question, answer=answer, work=work, figures=figures, found=bool(cells)
    )
    return _panel(question, handle, answer) | {"html": html, "used": question.marks.used_comments(MOST_REUSED)}


@pages.post("/question/<int:number>/answer/<handle>")
def save_mark(number: int, handle: str) -> dict[str, Any]:
    session, question, sent = current_session(), _question(number), MarkRequest.model_validate_json(request.data)
    standing_of(handle)
    session.enter(handle, [(question, sent.seen, Entered(sent.met, typed_points(sent.typed), sent.words))])
    return _panel(question, handle, session.answer(question, handle))


@pages.post("/question/<int:number>/answer/<handle>/comment")
def save_comment(number: int, handle: str) -> dict[str, Any]:
    session, question, sent = current_session(), _question(number), CommentRequest.model_validate_json(request.data)
    standing_of(handle)
    added_to = session.comment(question, handle, sent.before, sent.words, sent.finished)
    if added_to != sent.seen:
        return show_answer(number, handle) | {"changedElsewhere": True}
    return _panel(question, handle, session.answer(question, handle))


@pages.get("/question/<int:number>/rubric")
def show_rubric(number: int) -> dict[str, Any]:
    question = _question(number)
    return _rubric(question, question.marks.rubric())


@pages.post("/question/<int:number>/rubric")
def save_rubric(number: int) -> dict[str, Any]:
    sent = RubricRequest.model_validate_json(request.data)
    if len(sent.items) > MOST_ITEMS:
        raise CourseError(f"A rubric may have {MOST_ITEMS} items. Remove some.")
    items = [_item(place, each) for place, each in enumerate(sent.items, 1)]
    return {"updated": current_session().change_rubric(_question(number), sent.seen, items)}


@pages.get("/name/<handle>")
def show_name(handle: str) -> dict[str, Any]:
    return {"name": current_session().name_of(standing_of(handle).student)}


@pages.post("/find")
def find_student() -> dict[str, Any]:
    """A POST, so that the id is in no address."""
    session, wanted = current_session(), request.get_data(as_text=True).strip()
    handles = session.find(wanted)
    if not handles:
        raise CourseError(f'Nobody who has handed this in has "{wanted[:80]}" in their id or name. Check its spelling.')
    found = [
        {"handle": handle, "held": is_held(each), "name": session.name_of(each.student)}
        for handle, each in ((handle, session.standings[handle]) for handle in handles[:MOST_FOUND])
    ]
    return found[0] if len(handles) == 1 else {"several": found, "count": len(handles)}


@pages.get("/notebook/<handle>")
def whole_notebook(handle: str) -> str:
    assignment = current_session().assignment
    folder = assignment.course.path("autograded", assignment.name, standing_of(handle).student)
    return render("notebook.html", notebooks={t.name: executed_cells(folder, t) for t in assignment.templates})


def _item(place: int, sent: dict[str, object]) -> Item:
    try:
        return Item.model_validate(sent)
    except ValidationError as error:
        wanted = {"text": "its text, of up to 2,000 characters", "points": "its points, as a number"}
        lacking = wanted.get(str(error.errors()[0]["loc"][0]), "an id")
        raise CourseError(f"Item {place} needs {lacking}. Fill it in, or remove it.") from error


def _rubric(question: QuestionToMark, rubric: Rubric) -> dict[str, Any]:
    return {
        "items": [item.model_dump() for item in rubric.items],
        "labels": [markdown(item.text) for item in rubric.items],
        "total": rubric.total,
        "keyChanged": rubric.origin != question.key_rubric.origin,
    }


def _panel(question: QuestionToMark, handle: str, answer: AnswerToMark) -> dict[str, Any]:
    mark, entered = answer.mark, answer.entered
    is_superseded = question.place in superseded(answer.standing)
    return _rubric(question, answer.rubric) | {
        "handle": handle,
        "version": answer.version,
        "state": state_of(mark),
        "points": mark.points,
        "auto": mark.auto,
        "extra": mark.extra,
        "met": entered.met,
        "typed": entered.typed,
        "words": entered.words,
        "superseded": superseded_version(answer.standing) if is_superseded else None,
    }
