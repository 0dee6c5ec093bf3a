"""What every request handler needs."""

from typing import Any

from flask import abort, current_app, url_for

from ..record.standing import Standing
from ..report.markup import page_environment
from .desk import Desk

PAGES = page_environment(__package__)
PAGES.filters["as_read_here"] = lambda reason: reason.replace(" in `curvework mark`", " here")


def current_desk() -> Desk:
    return current_app.config["DESK"]


def standing_of(handle: str) -> Standing:
    return current_desk().standings.get(handle) or abort(404)


def render(template: str, **values: Any) -> str:
    """A file's name can hold bytes that are not text, and these cannot be sent."""
    page = PAGES.get_template(template).render(desk=current_desk(), url_for=url_for, **values)
    return page.encode(errors="replace").decode()
