"""The Markdown of students and markers, in which a sign is markup only where it can be nothing else.

`*`, `_`, `<`, `>`, `-` and `#` are also this course's operators, and CommonMark would swallow many of them.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any

from markdown_it import MarkdownIt, rules_block, rules_inline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit, getLine
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import escape

_BLOCK_TAGS = "p|div|center|ul|ol|li|table|thead|tbody|tr|th|td|h[1-6]|blockquote"
_TAG = re.compile(
    rf"<(?P<closing>/?)(?P<name>br|b|i|u|em|strong|sub|sup|code|mark|span|font|{_BLOCK_TAGS})"
    r"""(?:\s+(?:style|class|colou?r|size|face|align|border|colspan|rowspan)=(?:"[^"<>]*"|'[^'<>]*'|[#\w]+))*\s*/?>""",
    re.IGNORECASE,
)
_BREAKS_A_LINE = re.compile(rf"</?(?:br|{_BLOCK_TAGS})\b", re.IGNORECASE)
_BEFORE_EMPHASIS = "([{\"'“‘«¿¡—–>|Δ∆*_~"
_AFTER_EMPHASIS = ")]}\"'”’».,;:!?—–-<=|²³*_~"


def _emphasis_between_words(rule: Callable[[StateInline, bool], bool]) -> Callable[[StateInline, bool], bool]:
    """`*F*(1, 398)` and `**so**` are emphasis. `educ**2`, `(a + b)*c` and `__init__` are not."""

    def narrowed(state: StateInline, silent: bool) -> bool:
        start, known = state.pos, len(state.delimiters)
        if not rule(state, silent):
            return False
        text, end = state.src, state.pos
        before, after = text[start - 1 : start], text[end : end + 2]
        opens = (not before.strip() or before in _BEFORE_EMPHASIS) and not re.match(r"__\w+__", text[start : end + 80])
        one_letter = text[max(start - 2, 0) : start - 1] == text[start]
        closes = not after[:1].strip() or after[0] in _AFTER_EMPHASIS or (one_letter and not after[0].isalnum())
        for delimiter in state.delimiters[known:]:
            delimiter.open &= opens
            delimiter.close &= closes and not re.match(r"[-.]\d", after)
        return True

    return narrowed


def _unpair_unequal(state: StateInline) -> None:
    """In `**kwargs and p < .05*`, CommonMark would take one star from each side."""
    for delimiters in (state.delimiters, *(meta["delimiters"] for meta in state.tokens_meta if meta)):
        for opener in delimiters:
            if opener.end >= 0 and {opener.length, delimiters[opener.end].length} == {1, 2}:
                opener.end = -1


def _backslash(state: StateInline, silent: bool) -> bool:
    """It stops the next sign from being markup, and is shown too, except in `\\$`: Jupyter needs that for a price."""
    pair = state.src[state.pos : min(state.pos + 2, state.posMax)]
    if not re.fullmatch(r"\\[!-/:-@\[-`{-~]", pair):
        return False
    if not silent:
        state.pending += "$" if pair == r"\$" else pair
    state.pos += 2
    return True


def _code_span(state: StateInline, silent: bool) -> bool:
    """Some keyboards make it easier to type don`t than don't."""
    is_apostrophe = state.src[state.pos - 1 : state.pos].isalnum()
    return not is_apostrophe and rules_inline.backtick(state, silent)


def _paired_tag(state: StateInline, silent: bool) -> bool:
    """`R<sup>2</sup>` is HTML. `x<a and x>b` is not, and nor is a tag that is never closed."""
    found = _TAG.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if "paired" not in state.env:
        tags = [(each["closing"], each["name"].lower()) for each in _TAG.finditer(state.env["text"])]
        names = {name for _, name in tags}
        state.env["paired"] = {"br"} | {name for name in names if tags.count(("", name)) == tags.count(("/", name))}
    if found["name"].lower() not in state.env["paired"]:
        return False
    if not silent:
        state.push("html_inline", "", 0).content = found[0]
    state.pos = found.end()
    return True


def _heading(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """Not "# of people", nor a comment in pasted code."""
    line = getLine(state, first).rstrip()
    is_title = re.match(r"##+ +\S|# +[^\sa-z=]", line) and not line.endswith("#")
    return bool(is_title) and rules_block.heading(state, first, last, silent)


def _whole_table(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """A table drops the cells that its heading has no column for, so such a one is left as it was typed."""
    known, line = len(state.tokens), state.line
    if not rules_block.table(state, first, last, silent):
        return False
    if silent:
        return True
    widths = [len(escapedSplit(re.sub(r"^\||\|$", "", getLine(state, n).strip()))) for n in range(first, state.line)]
    if max(widths) > widths[0]:
        del state.tokens[known:]
        state.line = line
    return max(widths) == widths[0]


def _list_item(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    """With the mark that was typed: "- 0.5" may be a negative number, and "7." must not become "2."."""
    return f'<li class="typed"><span class="mark">{tokens[index].info}{tokens[index].markup} </span>'


def _line_break(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    beside = (token for token in tokens[max(index - 1, 0) : index + 2] if token.type == "html_inline")
    return "\n" if any(_BREAKS_A_LINE.match(token.content) for token in beside) else "<br>\n"


def _fenced_code(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    token = tokens[index]
    is_language = token.info.strip().lower() in ("", "python", "python3", "py", "r", "text", "latex", "markdown")
    first_line = "" if is_language else f"{token.info}\n"
    return f"<pre><code>{escape(first_line + token.content)}</code></pre>\n"


def _link(state: StateInline, silent: bool) -> bool:
    """Only one that leads out of the page, so that `terms[1](x)` stays as it is."""
    leads_out = re.compile(r"\[[^\[\]]+\]\((?:https?://|mailto:)(?:[^\s()]|\([^\s()]*\))+\)")
    return bool(leads_out.match(state.src, state.pos)) and rules_inline.link(state, silent)


def _make_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.disable(["blockquote", "hr", "lheading", "reference", "html_block", "entity", "image"])
    parser.validateLink = lambda url: url.startswith(("http://", "https://", "mailto:"))  # type: ignore[method-assign]
    inline, block = parser.inline.ruler, parser.block.ruler
    inline.at("emphasis", _emphasis_between_words(rules_inline.emphasis.tokenize))
    inline.at("strikethrough", _emphasis_between_words(rules_inline.strikethrough.tokenize))
    inline.at("escape", _backslash)
    inline.at("backticks", _code_span)
    inline.at("html_inline", _paired_tag)
    inline.at("link", _link)
    parser.inline.ruler2.after("balance_pairs", "unpair_unequal", _unpair_unequal)
    block.at("heading", _heading, {"alt": ["paragraph", "blockquote"]})
    block.at("table", _whole_table, {"alt": ["paragraph"]})
    parser.add_render_rule("list_item_open", _list_item)
    parser.add_render_rule("softbreak", _line_break)
    parser.add_render_rule("fence", _fenced_code)
    parser.options["maxNesting"] = 100
    return parser


_PARSER = _make_parser()


def typed_html(text: str) -> str:
    """Not yet made inert."""
    if re.search(r"(?m)^(?:[ \t]*(?:[-+*]|\d+[.)])[ \t]){10}|^[ \t]{80}[ \t]*[-+*\d]", text):
        return f"<pre>{escape(text)}</pre>"  # the parser drops what is nested too deeply
    return str(_PARSER.render(text, {"text": text}))
