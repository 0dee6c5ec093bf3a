"""TOML as people type it."""

import json
import re
import tomllib

_ONE_LINE_STRING = r""" "(?:[^"\\\n]|\\.)*" | '[^'\n]*' """
# Strings and comments are matched only to be stepped over.
_TOKEN = re.compile(
    rf""" "{{3}}(?:[^\\]|\\[\s\S])*?"{{3,5}} | '{{3}}[\s\S]*?'{{3,5}} | {_ONE_LINE_STRING} | \#.* | [={{}}] """,
    re.VERBOSE,
)
_BARE = r""" [ \t]* (?P<bare> [^\s"'\[{\#=] (?:[^"\#={}\n]*?[^\s"\#={}])?? ) """
_TO_END_OF_LINE = re.compile(rf""" {_BARE} (?= [ \t]* (?:\#|\r?\n|\Z) ) """, re.VERBOSE)
# A comma may be part of a date, so it ends a value only where another name follows.
_TO_END_OF_ENTRY = re.compile(
    rf""" {_BARE} (?= [ \t]* (?: }} | , (?:{_ONE_LINE_STRING}|[^,="'}}\n])+ = ) ) """, re.VERBOSE
)


def _is_toml(value: str) -> bool:
    try:
        tomllib.loads(f"value = {value}")
    except tomllib.TOMLDecodeError:
        return False
    return True


def quote_bare_values(text: str) -> str:
    """People type `due = 8 Feb 2027` or `time_zone = America/Chicago`, and TOML allows neither without quotes.

    Whatever TOML can read is left as it is, and every line keeps its number.
    """
    pieces, copied, position, depth = [], 0, 0, 0
    while token := _TOKEN.search(text, position):
        position = token.end()
        depth += (token[0] == "{") - (token[0] == "}")
        if token[0] == "=" and (value := (_TO_END_OF_ENTRY if depth else _TO_END_OF_LINE).match(text, position)):
            position = value.end()
            if not _is_toml(value["bare"]):
                # A word processor curls the quotes that were typed.
                meant = re.sub(r"^[“„‘](.*)[”“’]$", r"\1", value["bare"])
                pieces += [text[copied : value.start("bare")], json.dumps(meant, ensure_ascii=False)]
                copied = position
    return "".join(pieces) + text[copied:]
