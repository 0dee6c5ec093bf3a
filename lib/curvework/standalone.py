"""A standalone notebook carries this library in its first cell, which unpacks it into a temporary folder."""

import re
from pathlib import Path

CARRIED = Path(__file__).with_name("carried")  # the lesson's practice questions, or the blank assignment
TITLE = """#@title Set-up: run this cell first { display-mode: "form" }
# It carries the course's library and data, so that you need install nothing. Leave it as it is.
"""
UNPACK = "_unpack_curvework"
# By its code and not its exact text, since an editor may lay it out anew.
SET_UP = re.compile(rf"(?ms)^(?:#[^\n]*\n\s*){{0,2}}def {UNPACK}\(.*?(?:^del {UNPACK}\b[^\n]*\n?|\Z)")


def without_set_up(code: str) -> str:
    """What a student has added to that cell is their own, and stays."""
    return SET_UP.sub("", re.sub(r"\r\n?", "\n", code)) if UNPACK in code else code
