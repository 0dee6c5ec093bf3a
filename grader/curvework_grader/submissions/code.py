"""What can be told about a cell's code without running it."""

import ast
import contextlib
import functools
import re
import warnings

MOST_CHARACTERS = 100_000  # a longer cell is run, but not analysed
MAGIC = re.compile(r"(?m)^([ \t]*)(?:[%!][A-Za-z%].*)$")


def lines_of(source: str) -> list[str]:
    """The lines that matter when two cells are compared."""
    return [line.rstrip() for line in source.split("\n") if line.strip()]


@functools.lru_cache(maxsize=512)
def parse(source: str) -> ast.Module | None:
    """None unless the text compiles as a cell on its own."""
    if len(source) > MOST_CHARACTERS:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(MAGIC.sub(r"\1pass", source))
            compile(tree, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return tree


def same_code(one: str, other: str) -> bool:
    """Whatever their line breaks and comments. Magics are not parsed, so cells that have them never count."""
    first, second = parse(one), parse(other)
    if not (first and second) or MAGIC.search(f"{one}\n{other}"):
        return False
    with contextlib.suppress(RecursionError):
        return ast.dump(first) == ast.dump(second)
    return False


@functools.lru_cache(maxsize=4096)
def names_bound(source: str) -> set[str]:
    """The notebook variables that the code assigns."""
    bound = set()
    pending: list[ast.AST] = [tree] if (tree := parse(source)) else []
    while pending:
        node = pending.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            bound.add(node.name)
        elif isinstance(node, ast.alias):
            bound.add((node.asname or node.name).partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            bound.add(node.id)
        elif not isinstance(node, ast.comprehension):
            pending.extend(ast.iter_child_nodes(node))
    return bound


def names_bound_anew(source: str, released: tuple[str, ...]) -> set[str]:
    """Those that it assigns by a statement which is in none of the `released` cells."""
    return set().union(*map(names_bound, _statements(source) - set().union(*map(_statements, released))))


@functools.lru_cache(maxsize=512)
def _statements(source: str) -> set[str]:
    with contextlib.suppress(RecursionError):
        return set(map(ast.unparse, tree.body)) if (tree := parse(source)) else set()
    return {source}


def names_used(source: str) -> set[str]:
    nodes = ast.walk(tree) if (tree := parse(source)) else ()
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}


def names_needed(source: str) -> set[str]:
    """The names used that the code does not supply itself, as it does a loop's variable or a parameter."""
    nodes = list(ast.walk(tree)) if (tree := parse(source)) else []
    local = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    return names_used(source) - local - {node.arg for node in nodes if isinstance(node, ast.arg)}


def words_in(source: str) -> set[str]:
    return set(re.findall(r"\w+", source))


def modules_imported(source: str) -> set[str]:
    modules: set[str] = set()
    for node in ast.walk(tree) if (tree := parse(source)) else ():
        if isinstance(node, ast.Import):
            modules.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            modules.add(node.module)
    return modules
