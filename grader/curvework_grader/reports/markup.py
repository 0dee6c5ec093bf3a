"""Markdown, mathematics, code and notebook output as HTML that needs no network and runs nothing."""

import base64
import contextlib
import functools
import math
import re
import time
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

import nh3
from jinja2 import Environment, PackageLoader, StrictUndefined
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from ..running.job import Output

MOST_FORMATTED = 20_000  # characters; longer text is shown plain, since formatting can take more than linear time
MOST_HTML_CHARACTERS = 300_000
MOST_TAGS = 10_000
MOST_SECONDS = 5  # of formatting for one submission
MATHML = {
    "math", "mi", "mn", "mo", "mrow", "msub", "msup", "msubsup", "mfrac", "msqrt", "mroot", "mover", "munder",
    "munderover", "mtext", "mspace", "mtable", "mtr", "mtd", "mstyle", "mpadded", "mphantom", "menclose",
}  # fmt: skip
MATHML_ATTRIBUTES = {
    "display", "mathvariant", "stretchy", "fence", "form", "accent", "displaystyle", "scriptlevel", "width",
    "columnalign", "linethickness", "lspace", "rspace", "minsize", "maxsize",
}  # fmt: skip

_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | MATHML,
    attributes={"a": {"href"}, "img": {"src", "alt"}, "ol": {"start"}}
    | {cell: {"colspan", "rowspan"} for cell in ("td", "th")}
    | dict.fromkeys(MATHML, MATHML_ATTRIBUTES),
    url_schemes={"https", "http", "data"},
    # A picture must be inside the page, and a link must lead out of it.
    attribute_filter=lambda tag, name, value: (
        value if name not in ("src", "href") or value.startswith("data:image/" if name == "src" else "http") else None
    ),
)
_LEXER, _FORMATTER = PythonLexer(), HtmlFormatter(nowrap=True)
_COLOUR_CODES = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
# An HTML parser repeats each of these that is left open in every later paragraph.
_STYLE_TAGS = re.compile(r"<(a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)\b", re.IGNORECASE)
_deadline = ContextVar("deadline", default=math.inf)


@contextlib.contextmanager
def rationed() -> Iterator[None]:
    """Once the time is used up, the rest is shown plain, so that no submission stalls the class."""
    token = _deadline.set(time.thread_time() + MOST_SECONDS)
    try:
        yield
    finally:
        _deadline.reset(token)


def _too_much(text: str, most: int) -> bool:
    return len(text) > most or time.thread_time() > _deadline.get()


def _cleaned(html: str) -> Markup | None:
    tags = html.count("<")
    if tags > MOST_TAGS or tags * len(_STYLE_TAGS.findall(html)) > 10**6:
        return None
    return Markup(_CLEANER.clean(html))


def inert_html(html: str) -> Markup:
    cleaned = None if _too_much(html, MOST_HTML_CHARACTERS) else _cleaned(html)
    return Markup("<p>[This output is too large to show.]</p>") if cleaned is None else cleaned


def _mathematics(latex: str, options: dict[str, Any]) -> str:
    latex = re.sub(r"(\\(?:log|ln|exp))\s+(?=[\w\\])", r"\1\\,", latex)  # MathML leaves no space after a function
    try:
        return convert(latex, display="block" if options["display_mode"] else "inline")
    except Exception:  # latex2mathml has an exception for each kind of slip
        return f"<code>{escape(latex)}</code>"


_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
# "$5 to $10" is money: as in Pandoc, a formula's dollar signs touch no space on the inside and no digit outside.
_MARKDOWN.use(dollarmath_plugin, renderer=_mathematics, allow_space=False, allow_digits=False, double_inline=True)


@functools.lru_cache(maxsize=1024)
def _rendered(text: str) -> Markup | None:
    return _cleaned(_MARKDOWN.render(text))


def markdown(text: str) -> Markup:
    formatted = None if _too_much(text, MOST_FORMATTED) else _rendered(text)
    return Markup("<pre>%s</pre>") % text if formatted is None else formatted


@functools.lru_cache(maxsize=4096)
def _highlighted(line: str) -> str:
    return highlight(line, _LEXER, _FORMATTER)


def code(source: str) -> Markup:
    """Line by line where it can be, since a class writes many of the same lines."""
    if _too_much(source, MOST_FORMATTED):
        return escape(source)
    parts = [source] if '"""' in source or "'''" in source else source.split("\n")
    return Markup("".join(map(_highlighted, parts)).strip("\n"))


def output(shown: Output) -> Markup:
    """The richest form that the output has."""
    data = shown.data
    for kind in ("image/png", "image/jpeg", "image/svg+xml"):
        if kind in data:
            encoded = base64.b64encode(data[kind].encode()).decode() if "svg" in kind else data[kind]
            return Markup('<img alt="A figure from this cell" src="data:%s;base64,%s">') % (kind, encoded)
    if "text/html" in data:
        return Markup('<div class="rich">%s</div>') % inert_html(data["text/html"])
    if rich := data.get("text/markdown") or data.get("text/latex"):
        return Markup('<div class="rich">%s</div>') % markdown(rich)
    text = _COLOUR_CODES.sub("", data.get("text/plain", "")).rstrip()
    return Markup('<pre class="%s">%s</pre>') % (shown.stream or "value", text)


def points(value: float | None) -> str:
    return "–" if value is None else f"{round(value, 2):g}"


def page_environment(package: str) -> Environment:
    """Templates from a package's templates/ folder. Everything is escaped unless one of these filters made it."""
    environment = Environment(
        loader=PackageLoader(package), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True,
        auto_reload=False,
    )  # fmt: skip
    environment.filters.update(markdown=markdown, code=code, output=output, points=points)
    return environment
