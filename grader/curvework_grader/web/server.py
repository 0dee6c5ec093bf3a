"""The marking server: every address is behind a marker's random token, and no cookie serves another site."""

import contextlib
import getpass
import logging
import secrets
import shlex
import socket
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

import waitress
from flask import Blueprint, Flask, Response, abort, request, send_file
from pydantic import ValidationError
from sqlalchemy.exc import SQLAlchemyError
from werkzeug.exceptions import HTTPException

from ..assignments import Assignment
from ..course.folder import Course
from ..errors import CourseError
from ..records.book import Book
from ..records.markers import MOST_LETTERS, marker_names
from ..records.opening import open_gradebook
from . import LOOPBACK, conflicts, marking, settling, strays
from .desk import Desk, Stale
from .links import Links
from .session import Session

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


@dataclass(frozen=True)
class Server:
    addresses: dict[str, str]  # by marker
    port: int
    serve: Callable[[], None]  # until it is interrupted


def make_app(desk: Desk[Any], token: str, confined: bool, marker: str = "", host: str = LOOPBACK) -> Flask:
    """One marker's pages. With no name, marks are recorded under the login of whoever started the server."""
    app = Flask(__name__, static_url_path=f"/{token}/static")
    app.config.update(DESK=desk, CONFINED=confined, MARKER=marker or _login(), IS_NAMED=bool(marker))
    app.config.update(TRUSTED_HOSTS=[host, LOOPBACK, "localhost"], MAX_CONTENT_LENGTH=2_000_000)
    site = Blueprint("site", __name__, url_prefix=f"/{token}")
    site.register_blueprint(marking.pages)
    if isinstance(desk, Session):
        site.register_blueprint(settling.pages)
        site.register_blueprint(conflicts.pages)
    site.register_blueprint(strays.pages)
    site.add_url_rule("/page.css", "style", lambda: send_file(SHARED_STYLE))
    app.register_blueprint(site)

    @app.before_request
    def admit() -> None:
        if not secrets.compare_digest(_token_in(request.path), token.encode()):
            abort(403, "Open the address that `curvework mark` printed for you.")
        if request.headers.get("Origin", request.host_url[:-1]) != request.host_url[:-1]:
            abort(403, "This request came from another site.")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    for kind in (CourseError, ValidationError, SQLAlchemyError, OSError, HTTPException):
        app.register_error_handler(kind, _explain)
    return app


def _token_in(path: str) -> bytes:
    return path[1:].partition("/")[0].encode(errors="replace")


def _login() -> str:
    try:
        return getpass.getuser()[:MOST_LETTERS]
    except (KeyError, OSError, ImportError):  # a container's user may have no name
        return "marker"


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
def marking_server(
    course: Course, name: str, markers: Sequence[str], host: str, port: int, confined: bool, new_links: bool
) -> Iterator[Server]:
    with open_gradebook(course) as gradebook:
        session = Session(Assignment.load(course, name), Book(course, gradebook, name))
        session.read_class()
        if not any(standing.marks for standing in session.standings.values()):
            raise CourseError(f"{name} has nothing to mark yet. Run `curvework grade {shlex.quote(name)}` first.")
        with gradebook.engine.connect() as connection:
            markers = marker_names(connection, markers)
        links = Links(course.cache / "marking" / f"{name}.links", markers, new_links)
        with serving(session, links.tokens, host, port, confined, links.port) as server:
            links.keep(server.port)
            yield server


@contextlib.contextmanager
def serving(
    desk: Desk[Any], tokens: dict[str, str], host: str, port: int, confined: bool, last_port: int = 0
) -> Iterator[Server]:
    """`tokens` are by marker."""
    listener = _listen(host, port, last_port)
    apps = {token.encode(): make_app(desk, token, confined, marker, host) for marker, token in tokens.items()}

    def dispatch(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        """Any of the apps will refuse an unknown token."""
        return apps.get(_token_in(environ["PATH_INFO"]), next(iter(apps.values())))(environ, start_response)

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    # One thread, so that requests take effect in the order in which they came.
    server = waitress.create_server(dispatch, sockets=[listener], threads=1)
    port = listener.getsockname()[1]
    with contextlib.closing(server):
        try:
            yield Server({name: f"http://{host}:{port}/{token}/" for name, token in tokens.items()}, port, server.run)
        finally:
            server.task_dispatcher.shutdown(timeout=600)  # a held submission may be in the middle of its run
            desk.open_answers.close_all()


def _listen(host: str, port: int, last_port: int) -> socket.socket:
    wanted = "Give --host this machine's name or IPv4 address, as the other markers would type it."
    try:
        if ip_address(socket.gethostbyname(host)).is_unspecified:
            raise CourseError(f'"{host}" cannot go in a link. {wanted}')
        socket.create_server((host, 0)).close()
    except (OSError, ValueError) as error:
        raise CourseError(f'"{host}" is not an address of this machine. {wanted}') from error
    if last_port and not port:
        with contextlib.suppress(OSError):
            return socket.create_server((host, last_port))
    try:
        return socket.create_server((host, port))
    except OSError as error:
        raise CourseError(f"Port {port} is taken or not allowed. Choose another, or leave out --port.") from error
