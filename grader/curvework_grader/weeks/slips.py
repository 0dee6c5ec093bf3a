"""Slips in the markup of an author's notebook, which jupytext would pass over or report without a line."""

import itertools
import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

import jupytext
from jupytext import myst

SETTINGS = ("question", "tags", "mistake", "also_loses")
TAGS = ("student-id", "data", "explanation", "raises-exception")
CODE_FORM = "Write each setting on its own line, as in `:question: peak` or `:tags: [data]`."
TEXT_FORM = 'Write it with double quotes, as in `+++ {"question": "advice"}` or `+++ {"tags": ["explanation"]}`.'
SCRIPT_FORM = 'Write it with spaces and quotes, as in `# %% question="peak" mistake="sign"`.'
_SETTING = re.compile(rf"(:?)(?:{'|'.join(SETTINGS)}): *(?:\w+|\[.*\]) *$", re.MULTILINE)


def slips_in_script(lines: list[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, 1):
        if re.match(r"# ?%%\s", line + " "):
            (cell,) = jupytext.reads(f"{line}\n# text\n", "py:percent").cells
            # What jupytext cannot read as settings, it keeps under one of these names.
            unread = "incorrectly_encoded_metadata" in cell.metadata or "question" in cell.metadata.get("title", "")
            yield from ((number, slip) for slip in _in_settings(None if unread else cell.metadata, SCRIPT_FORM))
            if cell.cell_type == "code" and "question" not in cell.metadata:
                yield number, f"this attempt names no question. {SCRIPT_FORM}"
        elif re.match(r"#.{0,3}%.{0,15}question *=", line):
            yield number, f"this line does not begin a cell. {SCRIPT_FORM}"


def slips_in_myst(tokens: list[Any], lines: list[str]) -> Iterator[tuple[int, str]]:
    """The line of each slip, and what to do about it."""
    for token in tokens:
        if token.type == "fence":
            yield from ((token.map[0] + 1, slip) for slip in _in_fence(token, lines))
        elif token.type == "myst_block_break" and token.level == 0:
            yield from ((token.map[0] + 1, slip) for slip in _in_break(token))
    yield from _swallowed_sections([token for token in tokens if token.level == 0 and token.map])


def _swallowed_sections(tokens: list[Any]) -> Iterator[tuple[int, str]]:
    """Students never see a model answer or an explanation, so one left open would hide the next question."""
    section, hidden, swallowed = "h6", None, None
    for previous, token in itertools.pairwise([*tokens[:1], *tokens]):
        is_break = token.type == "myst_block_break"
        if is_break or (token.type == "fence" and token.info.startswith(myst.CODE_DIRECTIVE)):
            if swallowed and not (is_break and not token.content):
                break
            settings = myst.read_cell_metadata(token, 0) if is_break else {}
            hidden = token if "question" in settings or "explanation" in settings.get("tags", []) else None
            swallowed = None
        elif token.type == "heading_open" and not hidden:
            section = max(token.tag, "h2")
        elif token.type == "heading_open" and previous is not hidden and token.tag <= section:
            swallowed = swallowed or token
    if hidden and swallowed:
        heading = swallowed.map[0] + 1
        yield hidden.map[0] + 1, f"this cell hides the section on line {heading}. End it with +++ on a line of its own."


def _in_fence(token: Any, lines: list[str]) -> Iterator[str]:
    closed = "".join(lines[token.map[1] - 1 : token.map[1]]).strip().startswith(token.markup)
    if token.level > 0:
        if token.info.startswith(myst.CODE_DIRECTIVE):
            yield "a code cell inside a list or a quotation is shown as text, and never run. Remove its indent."
    elif not closed or re.search(rf"(?m)^{token.markup}\{{code-cell", token.content):
        yield f"this cell runs into what follows. Close it with {token.markup} on a line of its own."
    elif token.info.startswith(myst.CODE_DIRECTIVE):
        try:
            settings, body = myst.read_fenced_cell(token, 0, "Code")
        except Exception:  # jupytext lets some of YAML's errors through
            settings, body = None, []
        if _SETTING.match("\n".join(body).lstrip()):
            settings = None
        yield from _in_settings(settings, CODE_FORM)
    elif (setting := _SETTING.match(token.content)) and setting[1]:
        yield "this is shown as text, and never run. Open a code cell with ```{code-cell} ipython3."


def _in_break(token: Any) -> Iterator[str]:
    try:
        settings = myst.read_cell_metadata(token, 0)
    except myst.MystMetadataParsingError:
        settings = None
    return _in_settings(settings, TEXT_FORM)


def _in_settings(settings: Any, form: str) -> Iterator[str]:
    if not isinstance(settings, dict) or not isinstance(settings.get("question", ""), str):
        yield f"this cell's settings cannot be read. {form}"
        return
    for name in ("tags", "also_loses"):
        if not isinstance(settings.get(name, []), list):
            yield f"{name} takes a list. Put square brackets around its value."
            return
    # Other tools have settings and tags of their own, so only a near miss is refused.
    for words, known in ((settings, SETTINGS), (settings.get("tags", []), TAGS)):
        for word in map(str, words):
            if word not in known and (near := get_close_matches(word.lower(), known, 1, 0.8)):
                yield f"{word} means nothing here. Write {near[0]}."
