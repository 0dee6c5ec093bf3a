"""The words in a code cell that could be meant for a reader, and not for Python."""

import ast
import contextlib
import io
import re
import tokenize
from collections.abc import Collection, Iterator

from .code import parse

FEWEST_WORDS = 4  # beside code, fewer make a label: "# fit the line", "residual of wage"
FEWEST_IN_A_LABEL = 16  # in a formula, or a figure's title or label
LABELLING = re.compile(r"label|title|legend|^set$")
WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|\w+")  # some scripts put no space between words


def count_words(text: str) -> int:
    return len(WORD.findall(text))


def remarks_in(source: str, expected: Collection[str], defined: Collection[str], added: bool) -> list[str]:
    """Other than the comments and strings that are `expected`. `defined` has the notebook's variables.

    In a cell that was `added` to hold words, a single one counts.
    """
    tree = parse(source)
    if tree is None:
        return [source]
    words_alone = not tree.body or (added and all(_is_only_a_string(statement) for statement in tree.body))
    remarks = [each for each in _comments(source, expected) if words_alone or _is_a_sentence(each)]
    remarks += [each for each in _strings(tree, words_alone) if each not in expected]
    lines = source.split("\n")
    remarks += [lines[each.lineno - 1] for each in tree.body if _only_parses(each, defined)]
    return [remark for remark in remarks if count_words(remark)]


def comments_and_strings(source: str) -> set[str]:
    nodes = ast.walk(tree) if (tree := parse(source)) else ()
    return {*map(_text_of, nodes), *(line for comment in _comments(source, ()) for line in comment.split("\n"))}


def _comments(source: str, expected: Collection[str]) -> list[str]:
    """Those on neighbouring lines are one."""
    comments: list[str] = []
    last_line = -1
    with contextlib.suppress(tokenize.TokenError, SyntaxError):  # a magic need not be Python
        for token in tokenize.generate_tokens(io.StringIO(source).readline) if "#" in source else ():
            if token.type == tokenize.COMMENT and (text := token.string.rstrip()) not in expected:
                joined = token.start[0] == last_line + 1 and token.line.lstrip().startswith("#")
                comments.append(f"{comments.pop()}\n{text}" if joined else text)
                last_line = token.start[0]
        return comments
    return [text for text in re.findall(r"#.*\S", source) if text not in expected]


def _is_a_sentence(comment: str) -> bool:
    return count_words(comment) >= FEWEST_WORDS or bool(re.search(r"\w[.!?:](\s|$)", comment))


def _strings(tree: ast.Module, however_short: bool) -> Iterator[str]:
    pending: list[tuple[ast.AST, bool]] = [(tree, False)]
    while pending:
        node, labels = pending.pop()
        if isinstance(node, ast.Expr) and (text := _text_of(node.value)):
            yield text
        elif text := _text_of(node):
            is_label = labels or (not however_short and _is_for_a_program(text))
            if count_words(text) >= (FEWEST_IN_A_LABEL if is_label else 1 if however_short else FEWEST_WORDS):
                yield text
        else:
            called = node.func if isinstance(node, ast.Call) else node
            name = getattr(called, "attr", None) or getattr(called, "arg", None) or ""
            labels = labels or bool(LABELLING.search(name))
            pending += [(child, labels) for child in reversed(list(ast.iter_child_nodes(node)))]


def _is_for_a_program(text: str) -> bool:
    """A formula or a path has no two words side by side."""
    return text.replace("…", "").isascii() and not re.search(
        r"\w[.:;]?\s+\w", text if "~" in text else text.replace(",", "")
    )


def _text_of(node: ast.AST) -> str:
    if isinstance(node, ast.JoinedStr):
        return "…".join(filter(None, map(_text_of, node.values)))
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def _is_only_a_string(statement: ast.stmt) -> bool:
    """As `answer = "No"` and `print("No")` are."""
    value = statement.value if isinstance(statement, ast.Expr | ast.Assign) else None
    if isinstance(value, ast.Call) and isinstance(value.func, ast.Name) and len(value.args) == 1:
        value = value.args[0]
    return value is not None and bool(_text_of(value))


def _only_parses(statement: ast.stmt, defined: Collection[str]) -> bool:
    """`It is not significant` and `Answer: 42` are valid Python."""
    if isinstance(statement, ast.AnnAssign):
        return statement.value is None
    if not isinstance(statement, ast.Expr) or _text_of(statement.value):
        return False
    nodes = list(ast.walk(statement))
    names = [node.id for node in nodes if isinstance(node, ast.Name)]
    does_something = any(isinstance(node, ast.Call | ast.Attribute | ast.Subscript) for node in nodes)
    return not does_something and not (names and all(name in defined for name in names))
