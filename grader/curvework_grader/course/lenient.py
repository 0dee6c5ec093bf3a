"""TOML as people type it."""

import json
import re
import tomllib

_STRING_COMMENT_OR_VALUE = re.compile(
    r""" "[^"\n]*" | '[^'\n]*' | \#.*
    | =[ \t]* (?P<bare> [^\s"'\[{#=] [^"'\#}=\n]*? ) (?= [ \t]* (?: \# | } | $ | , [^,=\n]* = ) ) """,
    re.MULTILINE | re.VERBOSE,
)


def _is_toml(value: str) -> bool:
    try:
        tomllib.loads(f"value = {value}")
    except tomllib.TOMLDecodeError:
        return False
    return True


def quote_bare_values(text: str) -> str:
    """People type `due = 8 Feb 2027` or `time_zone = America/Chicago`, and TOML allows neither without quotes."""

    def quoted(found: re.Match[str]) -> str:
        value = found["bare"] or ""
        is_date = re.search(r"\d", value) and len(re.findall(r"[^\W_]+", value)) >= 3
        return f"= {json.dumps(value)}" if is_date or (value and not _is_toml(value)) else found[0]

    return _STRING_COMMENT_OR_VALUE.sub(quoted, text)
