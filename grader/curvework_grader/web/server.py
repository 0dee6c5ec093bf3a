"""The marking server: on loopback, with every address behind a random token, and no cookie for another site to use."""

import contextlib
import logging
import secrets
import socket
from collections.abc import Callable, Iterator
from pathlib import Path

import waitress
from flask import Blueprint, Flask, Response, abort, request, send_file
from pydantic import ValidationError
from sqlalchemy.exc import SQLAlchemyError
from werkzeug.exceptions import HTTPException

from ..assignments import Assignment
from ..course.folder import Course
from ..errors import CourseError
from ..records.book import Book
from ..records.opening import open_gradebook
from . import marking, settling, strays
from .session import Session, Stale

HOST = "127.0.0.1"
SHARED_STYLE = Path(__file__).parents[1] / "reports" / "templates" / "page.css"
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def make_app(session: Session, token: str, confined: bool) -> Flask:
    app = Flask(__name__, static_url_path=f"/{token}/static")
    app.config.update(
        SESSION=session, CONFINED=confined, TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=2_000_000
    )
    site = Blueprint("site", __name__, url_prefix=f"/{token}")
    site.register_blueprint(marking.pages)
    site.register_blueprint(settling.pages)
    site.register_blueprint(strays.pages)
    site.add_url_rule("/page.css", "style", lambda: send_file(SHARED_STYLE))
    app.register_blueprint(site)

    @app.before_request
    def admit() -> None:
        if not secrets.compare_digest(request.path[1:].partition("/")[0].encode(errors="replace"), token.encode()):
            abort(403, "Open the address that `curvework mark` printed. It is new each time.")
        if request.headers.get("Origin", request.host_url[:-1]) != request.host_url[:-1]:
            abort(403, "This request came from another site.")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    for kind in (CourseError, ValidationError, SQLAlchemyError, OSError, HTTPException):
        app.register_error_handler(kind, _explain)
    return app


def _explain(error: Exception) -> Response:
    status, text = 409 if isinstance(error, Stale) else 400, str(error)
    if isinstance(error, HTTPException):
        status, text = error.code or 500, error.description or error.name
    elif isinstance(error, ValidationError):
        first = error.errors()[0]
        text = f"{' '.join(str(part) for part in first['loc'] if isinstance(part, str))}: {first['msg']}."
    elif isinstance(error, SQLAlchemyError | OSError):
        cause = str(getattr(error, "orig", error)).partition("\n")[0]
        status, text = 503, f"The course's records cannot be used: {cause}. Check the disk, and try again."
    return Response(text.encode(errors="replace"), status, mimetype="text/plain")


@contextlib.contextmanager
def marking_server(course: Course, name: str, port: int, confined: bool) -> Iterator[tuple[str, Callable[[], None]]]:
    """The page's address, and a function that serves it until it is interrupted."""
    with open_gradebook(course) as gradebook:
        book = Book(course, gradebook, name)
        session = Session(Assignment.load(course, name), book)
        session.read_class()
        if not any(standing.marks for standing in session.standings.values()):
            raise CourseError(f"{name} has nothing to mark yet. Run `curvework grade {name}` first.")
        try:
            listener = socket.create_server((HOST, port))
        except OSError as error:
            raise CourseError(f"Port {port} is taken or not allowed. Choose another, or leave out --port.") from error
        token = secrets.token_urlsafe(24)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        # One thread, so that requests take effect in the order in which they came.
        server = waitress.create_server(make_app(session, token, confined), sockets=[listener], threads=1)
        with contextlib.closing(server):
            try:
                yield f"http://{HOST}:{listener.getsockname()[1]}/{token}/", server.run
            finally:
                server.task_dispatcher.shutdown(timeout=600)  # a held submission may be in the middle of its run
