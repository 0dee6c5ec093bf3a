"""The pages and requests for marking one question across the class."""

from collections import Counter
from typing import Any

from flask import Blueprint, abort, request
from pydantic import BaseModel, ValidationError

from ..errors import CourseError
from ..records.hand_marks import Entered
from ..records.rubric import MOST_ITEMS, Item, Rubric
from ..reports.markup import markdown
from .desk import TO_MARK, AnswerToMark, is_held, state_of, superseded, superseded_version, typed_points
from .open_answers import Tab
from .questions import Question
from .serving import current_desk, current_marker, render, standing_of
from .strays import shown_strays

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


def _question(number: int) -> Question:
    return next((each for each in current_desk().questions if each.number == number), None) or abort(404)


@pages.get("/")
def overview() -> str:
    desk = current_desk()
    desk.read_class()
    rows = [
        (each, Counter(desk.states(each).values()), Counter(desk.out_with(each).values())) for each in desk.questions
    ]
    standings = desk.as_exported().values()
    left_open = sum(each.status == "held" and not is_held(each) for each in standings)
    return render(desk.front_page, rows=rows, statuses=Counter(each.status for each in standings), left_open=left_open)


@pages.get("/question/<int:number>/")
def question_page(number: int) -> str:
    current_desk().read_class()
    return render("question.html", question=_question(number))


@pages.get("/question/<int:number>/class")
def whole_class(number: int) -> dict[str, Any]:
    return {"states": list(current_desk().states(_question(number)).items())}


@pages.get("/question/<int:number>/next")
def next_answer(number: int) -> dict[str, Any]:
    desk, question, tab, after = current_desk(), _question(number), _tab(), request.args.get("after", "")
    with desk.open_answers.changing() as tabs:
        handle = tabs.left_open(tab, number, desk.states(question))
        interrupted, elsewhere, out = bool(handle), tabs.others(tab, number), desk.out_with(question)
        # One that is open in another of the marker's own tabs comes last, since that tab may have been killed.
        with_colleagues = {each for each, marker in elsewhere.items() if marker != tab.marker}
        for taken in (elsewhere.keys(), with_colleagues):
            handle = handle or desk.next_to_mark(question, after, out.keys() | taken)
        tabs.show(tab, number, handle)
    if handle:
        return _answer(question, handle, elsewhere, interrupted)
    states = desk.states(question)
    busy = Counter((out | {h: who for h, who in elsewhere.items() if states.get(h) in TO_MARK}).values())
    unfinished = (each for each in desk.questions if each != question and _has_free_answers(each))
    finished = render("finished.html", question=question, following=next(unfinished, None), busy=busy)
    return {"finished": finished} | show_rubric(number)


@pages.get("/question/<int:number>/answer/<handle>")
def show_answer(number: int, handle: str) -> dict[str, Any]:
    question = _question(number)
    return _answer(question, handle, _keep_open(number, handle))


@pages.post("/question/<int:number>/open/<handle>")
def still_open(number: int, handle: str) -> dict[str, Any]:
    """The page says so every few seconds, and learns what the others have marked."""
    return whole_class(number) | {"elsewhere": _elsewhere(_question(number), handle, _keep_open(number, handle))}


@pages.post("/closed")
def tab_closed() -> dict[str, Any]:
    with current_desk().open_answers.changing() as tabs:
        tabs.close(_tab())
    return {}


@pages.post("/question/<int:number>/answer/<handle>")
def save_mark(number: int, handle: str) -> dict[str, Any]:
    desk, question, sent = current_desk(), _question(number), MarkRequest.model_validate_json(request.data)
    standing_of(handle)
    desk.enter(
        handle, [(question, sent.seen, Entered(sent.met, typed_points(sent.typed), sent.words))], current_marker()
    )
    return _panel(question, handle, desk.answer(question, handle))


@pages.post("/question/<int:number>/answer/<handle>/comment")
def save_comment(number: int, handle: str) -> dict[str, Any]:
    desk, question, sent = current_desk(), _question(number), CommentRequest.model_validate_json(request.data)
    standing_of(handle)
    added_to = desk.comment(question, handle, sent.before, sent.words, sent.finished)
    if added_to != sent.seen:
        return show_answer(number, handle) | {"changedElsewhere": True}
    return _panel(question, handle, desk.answer(question, handle))


@pages.get("/question/<int:number>/rubric")
def show_rubric(number: int) -> dict[str, Any]:
    question = _question(number)
    return _rubric(question, current_desk().rubric(question))


@pages.post("/question/<int:number>/rubric")
def save_rubric(number: int) -> dict[str, Any]:
    sent = RubricRequest.model_validate_json(request.data)
    if len(sent.items) > MOST_ITEMS:
        raise CourseError(f"A rubric may have {MOST_ITEMS} items. Remove some.")
    items = [_item(place, each) for place, each in enumerate(sent.items, 1)]
    return {"updated": current_desk().change_rubric(_question(number), sent.seen, items)}


@pages.get("/name/<handle>")
def show_name(handle: str) -> dict[str, Any]:
    return {"name": current_desk().name_of(standing_of(handle).student)}


@pages.post("/find")
def find_student() -> dict[str, Any]:
    """A POST, so that the id is in no address."""
    desk, wanted = current_desk(), request.get_data(as_text=True).strip()
    handles = desk.find(wanted)
    if not handles:
        raise CourseError(f'Nobody who has handed this in has "{wanted[:80]}" in their id or name. Check its spelling.')
    found = [
        {"handle": handle, "held": is_held(each), "name": desk.name_of(each.student)}
        for handle, each in ((handle, desk.standings[handle]) for handle in handles[:MOST_FOUND])
    ]
    return found[0] if len(handles) == 1 else {"several": found, "count": len(handles)}


@pages.get("/notebook/<handle>")
def whole_notebook(handle: str) -> str:
    standing_of(handle)
    return render("notebook.html", notebooks=current_desk().notebooks(handle))


def _tab() -> Tab:
    return Tab(request.headers.get("X-Tab", "")[:32], current_marker())


def _keep_open(number: int, handle: str) -> dict[str, str]:
    """Returns what other tabs have open."""
    standing_of(handle)
    with current_desk().open_answers.changing() as tabs:
        tabs.show(_tab(), number, handle)
        return tabs.others(_tab(), number)


def _has_free_answers(question: Question) -> bool:
    desk = current_desk()
    return sum(state in TO_MARK for state in desk.states(question).values()) > len(desk.out_with(question))


def _elsewhere(question: Question, handle: str, open_with: dict[str, str]) -> str:
    if open_with.get(handle) not in (None, current_marker()):
        return f"{open_with[handle]} has this answer open."
    sharer = current_desk().out_with(question).get(handle)
    return f"This answer is in {sharer}'s share." if sharer else ""


def _answer(question: Question, handle: str, open_with: dict[str, str], interrupted: bool = False) -> dict[str, Any]:
    desk = current_desk()
    answer, (cells, own) = desk.answer(question, handle), desk.work(question, handle)
    html = render(
        "answer.html",
        question=question,
        answer=answer,
        work=[cells[index] for index in own],
        figures=[figure for index, cell in enumerate(cells) if index not in own for figure in cell.figures],
        strays=shown_strays(handle, answer.verdict.strays if answer.verdict else []),
        found=bool(cells),
        interrupted=interrupted,
    )
    shown = {"html": html, "used": desk.used_comments(question), "elsewhere": _elsewhere(question, handle, open_with)}
    return _panel(question, handle, answer) | shown


def _item(place: int, sent: dict[str, object]) -> Item:
    try:
        return Item.model_validate(sent)
    except ValidationError as error:
        wanted = {"text": "its text, of up to 2,000 characters", "points": "its points, as a number"}
        lacking = wanted.get(str(error.errors()[0]["loc"][0]), "an id")
        raise CourseError(f"Item {place} needs {lacking}. Fill it in, or remove it.") from error


def _rubric(question: Question, rubric: Rubric) -> dict[str, Any]:
    return {
        "items": [item.model_dump() for item in rubric.items],
        "labels": [markdown(item.text) for item in rubric.items],
        "total": rubric.total,
        "keyChanged": rubric.origin != question.key_rubric.origin,
    }


def _panel(question: Question, handle: str, answer: AnswerToMark) -> dict[str, Any]:
    mark, entered = answer.mark, answer.entered
    is_superseded = question.place in superseded(answer.standing)
    return _rubric(question, answer.rubric) | {
        "handle": handle,
        "version": answer.version,
        "state": state_of(mark),
        "markedBy": answer.marker if answer.marker != current_marker() else None,
        "points": mark.points,
        "auto": mark.auto,
        "extra": mark.extra,
        "met": entered.met,
        "typed": entered.typed,
        "words": entered.words,
        "superseded": superseded_version(answer.standing) if is_superseded else None,
    }
