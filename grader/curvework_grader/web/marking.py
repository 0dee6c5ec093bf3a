"""The pages and requests for marking one question across the class."""

from collections import Counter
from typing import Any

from flask import Blueprint, abort, request
from pydantic import BaseModel

from ..errors import CourseError
from ..records.hand_marks import Entered
from ..records.rubric import Item
from ..reports.markup import markdown
from .questions import QuestionToMark
from .serving import current_session, render, standing_of
from .session import TO_MARK, Session, is_held, state_of, typed_points
from .work import executed_cells, work_on

MOST_REUSED = 30
pages = Blueprint("marking", __name__)


class MarkRequest(BaseModel):
    seen: str
    met: tuple[str, ...] | None
    typed: str
    words: str


class RubricRequest(BaseModel):
    seen: list[dict[str, object]]
    items: list[Item]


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
    return {"finished": render("finished.html", question=question, following=next(unfinished, None))}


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
    html = render("answer.html", question=question, answer=answer, work=work, figures=figures, found=bool(cells))
    with session.book.engine.connect() as connection:
        used = question.marks.used_comments(connection, MOST_REUSED)
    name = session.name_of(student) if session.shows_names else None
    return _panel(session, question, handle) | {"html": html, "used": used, "name": name}


@pages.post("/question/<int:number>/answer/<handle>")
def save_mark(number: int, handle: str) -> dict[str, Any]:
    session, question, sent = current_session(), _question(number), MarkRequest.model_validate_json(request.data)
    standing_of(handle)
    session.enter(handle, [(question, sent.seen, Entered(sent.met, typed_points(sent.typed), sent.words))])
    return _panel(session, question, handle)


@pages.post("/question/<int:number>/rubric")
def save_rubric(number: int) -> dict[str, Any]:
    sent = RubricRequest.model_validate_json(request.data)
    return {"updated": current_session().change_rubric(_question(number), sent.seen, sent.items)}


@pages.post("/names")
def toggle_names() -> dict[str, Any]:
    session = current_session()
    session.shows_names = not session.shows_names
    return {"shown": session.shows_names}


@pages.post("/find")
def find_student() -> dict[str, Any]:
    """A POST, so that the id is in no address."""
    wanted, standings = request.get_data(as_text=True).strip(), current_session().standings
    alike = [handle for handle, each in standings.items() if each.student.casefold() == wanted.casefold()]
    if not alike:
        raise CourseError(f'Nobody with the id "{wanted[:80]}" has handed this in. Check its spelling.')
    handle = max(alike, key=lambda each: standings[each].student == wanted)
    return {"handle": handle, "held": is_held(standings[handle])}


@pages.get("/notebook/<handle>")
def whole_notebook(handle: str) -> str:
    assignment = current_session().assignment
    folder = assignment.course.path("autograded", assignment.name, standing_of(handle).student)
    return render("notebook.html", notebooks={t.name: executed_cells(folder, t) for t in assignment.templates})


def _panel(session: Session, question: QuestionToMark, handle: str) -> dict[str, Any]:
    answer = session.answer(question, handle)
    mark, entered, rubric = answer.mark, answer.entered, answer.rubric
    return {
        "handle": handle,
        "version": answer.version,
        "state": state_of(mark),
        "points": mark.points,
        "auto": mark.auto,
        "extra": mark.extra,
        "met": entered.met,
        "typed": entered.typed,
        "words": entered.words,
        "items": [item.model_dump() for item in rubric.items],
        "labels": [markdown(item.text) for item in rubric.items],
        "total": rubric.total,
        "keyChanged": rubric.origin != question.key_rubric.origin,
    }
