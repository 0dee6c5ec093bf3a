"""The paths that code spells out, whole or in parts, found without running it."""

import ast
import os
import re
from collections.abc import Iterable

from ..submissions.code import parse

JOINING = ("join", "joinpath", "Path", "PurePath", "PosixPath")
SAME_PLACE = ("abspath", "absolute", "expanduser", "fspath", "normpath", "realpath", "resolve", "str")
SHELL_WORD = re.compile(r"""(?<![^\s'"=<])(?:\.\.|~)?/[^\s'";|&>)]+""")
UNKNOWN = "*"  # stands for a part that only running the code would tell


def named_paths(cells: Iterable[str]) -> set[str]:
    """Each is absolute or goes up from the notebook's folder. It ends at the last folder that is known in full."""
    names: dict[str, str] = {}
    texts: set[str] = set()

    def visit(node: ast.AST, alone: bool) -> None:
        """The "/x" of `folder + "/x"` is not alone, and so is not at the root."""
        text = _text(node, names)
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            names[node.targets[0].id] = _text(node.value, names)
        if alone:
            texts.add(text)
        for part in ast.iter_child_nodes(node):
            visit(part, text == UNKNOWN and (alone or not isinstance(node, ast.Attribute)))

    for source in cells:
        if tree := parse(source):
            visit(tree, True)
        for line in source.split("\n"):
            if source.lstrip().startswith("%%") or re.match(r"\s*(\w+\s*=\s*)?[!%]", line):
                texts.update(SHELL_WORD.findall(line))
    known = (re.sub(r"[^/]*[*?{].*", "", text.removeprefix("sqlite:///"), flags=re.DOTALL) for text in texts)
    paths = (os.path.normpath(text) for text in known if text.isprintable())
    return {path for path in paths if path.startswith(("/", "../", "~/"))}


def _text(node: ast.AST, names: dict[str, str]) -> str:
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.Name(id=name):
            return names.get(name, UNKNOWN)
        case ast.JoinedStr(values=parts):
            return "".join(_text(part, names) for part in parts)
        case ast.FormattedValue(value=value):
            return _text(value, names)
        case ast.BinOp(left=left, op=ast.Add() | ast.Div() as how, right=right):
            return _text(left, names) + "/" * isinstance(how, ast.Div) + _text(right, names)
        case ast.Attribute(value=value, attr="parent"):
            return f"{_text(value, names)}/.."
        case ast.Attribute(attr="pardir"):
            return ".."
        case ast.Call(func=ast.Attribute(attr=called) | ast.Name(id=called) as function, args=arguments):
            owner = _text(function.value, names) if isinstance(function, ast.Attribute) else UNKNOWN
            parts_ = [owner] * (owner != UNKNOWN) + [_text(argument, names) for argument in arguments]
            if called in JOINING + SAME_PLACE:
                return "/".join(parts_) or "."
            if called == "dirname" and parts_:
                return f"{parts_[0]}/.."
            return {"cwd": ".", "getcwd": ".", "home": "~"}.get(called, UNKNOWN)
    return UNKNOWN
