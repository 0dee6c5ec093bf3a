"""The examples and commands in the manual, so that tests run what a reader would type."""

import re
import shlex

from markdown_it import MarkdownIt

from support import ROOT

PAGES = {page.name: page for page in (ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md")))}


def _tokens(page):
    return MarkdownIt().enable("table").parse(PAGES[page].read_text(encoding="utf-8"))


def blocks(page, language):
    return [token.content for token in _tokens(page) if token.type == "fence" and token.info == language]


def quoted(page):
    """Everything in backticks, and each line of a `text` fence."""
    inline = [child.content for token in _tokens(page) for child in token.children or () if child.type == "code_inline"]
    return inline + "".join(blocks(page, "text")).splitlines()


def command(page, beginning, **placeholders):
    """The words of the first command that begins so, with its placeholders filled in."""
    line = next(line for line in quoted(page) if line.startswith(beginning))
    return shlex.split(re.sub(r"\b[A-Z]{3,}\b", lambda found: str(placeholders[found[0]]), line))
