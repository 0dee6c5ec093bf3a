"""Whether a lesson's prose can be followed only with a cell's code in sight."""

import re

QUOTED = re.compile(r"`([^`]+)`")
POINTS_AT_CODE = re.compile(r"(?i)\b(?:th(?:e|is) code|this cell|brackets below|the helper)\b")
TEXT_OR_COMMENT = re.compile(r"""#.*|"[^"\n]*"|'[^'\n]*'""")


def speaks_of(prose: str, code: str, displayed: str) -> bool:
    """It does if it points at the code, or quotes a part of it that the cell does not display."""
    quotes = (" ".join(each.split()) for each in QUOTED.findall(prose))
    return bool(POINTS_AT_CODE.search(prose)) or any(_is_in(each, code) for each in quotes if each not in displayed)


def _is_in(quote: str, code: str) -> bool:
    if quote.isidentifier():  # the name of a column, or of what the cell makes, needs no code to explain it
        is_made = re.search(rf"(?m)^{quote} = ", code)
        return not is_made and bool(re.search(rf"\b{quote}\b", TEXT_OR_COMMENT.sub("", code)))
    parts = quote.replace("()", "(...)").split("...")
    return bool(re.search(".*".join(re.escape("".join(part.split())) for part in parts), "".join(code.split())))
