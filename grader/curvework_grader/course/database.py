"""The gradebook's address. nbgrader pastes a path into a URL, where `?` and `%` would mean something else."""

import re
from pathlib import Path
from urllib.parse import quote, unquote

from sqlalchemy import URL, make_url

PREFIX = "sqlite:///"
OPTIONS = re.compile(r"\?\w+=[^/\\]*$")


def file_of(db_url: str) -> Path | None:
    """None for a database on a server."""
    if not db_url.startswith(PREFIX):
        return None
    if (url := make_url(db_url)).query.get("uri") and url.database:
        return Path(unquote(url.database.removeprefix("file:")))
    return Path(OPTIONS.sub("", db_url.removeprefix(PREFIX)))


def url_of(file: Path, like: str = "") -> str:
    """With the options of the address that it is `like`."""
    options = "".join(OPTIONS.findall(like))
    if not re.search("[?%]", str(file)):
        return f"{PREFIX}{file}{options}"
    query = {**make_url(PREFIX + options).query, "uri": "true"}
    return URL.create("sqlite", database=f"file:{quote(file.as_posix())}", query=query).render_as_string()
