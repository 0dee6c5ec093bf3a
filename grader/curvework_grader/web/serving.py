"""What every request handler needs."""

from typing import Any

from flask import abort, current_app, url_for

from ..records.standing import Standing
from ..reports.markup import page_environment
from .session import Session

PAGES = page_environment(__package__)
PAGES.filters["as_read_here"] = lambda reason: reason.replace(" in `curvework mark`", " here")


def current_session() -> Session:
    return current_app.config["SESSION"]


def standing_of(handle: str) -> Standing:
    return current_session().standings.get(handle) or abort(404)


def render(template: str, **values: Any) -> str:
    """A file's name can hold bytes that are not text, and these cannot be sent."""
    page = PAGES.get_template(template).render(session=current_session(), url_for=url_for, **values)
    return page.encode(errors="replace").decode()
