"""Slips in a MyST notebook's markup, which jupytext would pass over or report without a line."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from jupytext import myst

SETTINGS = ("question", "tags", "mistake", "also_loses")
TAGS = ("student-id", "data", "explanation", "raises-exception")
CODE_FORM = "Write each setting on its own line, as in `:question: peak` or `:tags: [data]`."
TEXT_FORM = 'Write it with double quotes, as in `+++ {"question": "advice"}` or `+++ {"tags": ["explanation"]}`.'
_SETTING = re.compile(rf"(:?)(?:{'|'.join(SETTINGS)}): *(?:\w+|\[.*\]) *$", re.MULTILINE)


def slips(text: str) -> Iterator[tuple[int, str]]:
    """The line of each slip, and what to do about it."""
    for token in myst.get_parser().parse(text + "\n"):
        if token.level == 0 and token.type in ("fence", "myst_block_break"):
            found = _in_fence(token) if token.type == "fence" else _in_break(token)
            yield from ((token.map[0] + 1, slip) for slip in found)


def _in_fence(token: Any) -> Iterator[str]:
    if re.search(rf"(?m)^{token.markup}\{{code-cell", token.content):
        yield f"this cell runs into the next one. Close it with {token.markup} on a line of its own."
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
