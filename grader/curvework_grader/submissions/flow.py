"""Which variables a cell reads and changes, and so which later cells rest on it."""

import ast
import functools
import re
from dataclasses import dataclass

from .code import parse, words_in

# In code that this Python cannot parse, such as a later version's.
ASSIGNED = re.compile(
    r"(?m)^[ \t(]*(\w[\w, ]{0,200})(?:\)|\[[^\n=]{0,200}\])?[ \t]*[-+*/]?=(?!=)|\b(?:def|class) (\w+)"
)


@dataclass(frozen=True)
class Flow:
    reads: frozenset[str]  # before it has set them itself
    changes: frozenset[str]  # by assigning to them or to a part of them
    imports: frozenset[str] = frozenset()
    calls_on: frozenset[str] = frozenset()  # as `ax.set(...)` does on `ax`, which may or may not change it


@functools.lru_cache(maxsize=4096)
def flow_of(source: str) -> Flow:
    tree = parse(source)
    if tree is None:
        assigned = words_in(" ".join(map(" ".join, ASSIGNED.findall(source))))
        return Flow(frozenset(words_in(source) - assigned), frozenset(assigned))
    reads, changes, imports, calls_on = set[str](), set[str](), set[str](), set[str]()
    for statement in tree.body:
        nodes = list(ast.walk(statement))
        local = {node.arg for node in nodes if isinstance(node, ast.arg)}
        loops = [node.target for node in nodes if isinstance(node, ast.For | ast.comprehension)]
        local |= {_root(each) for target in loops for each in ast.walk(target)}
        loaded = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
        loaded |= {_root(node.target) for node in nodes if isinstance(node, ast.AugAssign)}
        reads |= loaded - local - changes - imports
        if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            changes.add(statement.name)
            continue
        inner = {_root(e) for node in nodes if isinstance(node, ast.comprehension) for e in ast.walk(node.target)}
        for node in nodes:
            if isinstance(node, ast.alias):
                imports.add((node.asname or node.name).partition(".")[0])
            elif isinstance(getattr(node, "ctx", None), ast.Store) and _root(node) not in inner:
                changes.add(_root(node))
            elif isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
                in_place = any(keyword.arg == "inplace" for keyword in call.keywords)
                (changes if in_place else calls_on).add(_root(call))
    return Flow(*(frozenset(names - {""}) for names in (reads, changes, imports, calls_on)))


def _root(node: ast.AST) -> str:
    """`a`, of `a.b[c].d()`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""
