"""One factor of a formula, such as `I(x**2)`, reworded so that it cannot overflow and means the same on new rows."""

import ast
import inspect
import re
from collections.abc import Mapping
from functools import lru_cache, reduce
from types import CodeType
from typing import Any

import numpy as np
import pandas as pd
import patsy
import patsy.builtins

SUMMARIES = {"mean", "nanmean", "average", "median", "std", "var", "min", "max", "sum", "quantile", "percentile"}
AS_LABELS = re.compile(r"\bC\(|Categorical\(|astype\((str|.category)")
# pandas' own Int64 and the like, on which patsy's C() fails.
NULLABLE = (pd.arrays.IntegerArray, pd.arrays.FloatingArray, pd.arrays.BooleanArray)
PATSYS_NAMES = {name: getattr(patsy.builtins, name) for name in patsy.builtins.__all__}
ARITHMETIC = (ast.BinOp, ast.Compare, ast.operator, ast.unaryop, ast.cmpop, ast.Call, ast.keyword)
VALUES = (ast.Expression, ast.Name, ast.Constant, ast.List, ast.Tuple, ast.Load)
TAKE_ARRAYS = ("patsy.builtins.I", "curvework.curves.bases.", "curvework.pieces.")


@lru_cache(maxsize=1024)
def variables(code: str) -> tuple[str, ...]:
    """The names that a factor reads, without those that it calls: `x` and `knot` in `hinge(x, knot)`."""
    nodes = _nodes(code)
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    called = [call.func for call in calls]
    names = [node.id for node in nodes if isinstance(node, ast.Name) and node not in called]
    quoted = [arg for call in calls if _dotted(call.func) == "Q" for arg in call.args]
    return tuple(dict.fromkeys(names + [str(arg.value) for arg in quoted if isinstance(arg, ast.Constant)]))


def functions(code: str) -> list[str]:
    """The names that a factor calls, such as `hinge` or `np.log`."""
    return [_dotted(node.func) for node in _nodes(code) if isinstance(node, ast.Call)]


@lru_cache(maxsize=1024)
def _nodes(code: str) -> tuple[ast.AST, ...]:
    return tuple(ast.walk(ast.parse(code, mode="eval")))


def _dotted(node: ast.expr) -> str:
    return node.id if isinstance(node, ast.Name) else ast.unparse(node)


def _meaning(dotted: str, names: Mapping[str, Any]) -> Any:
    first, *rest = dotted.split(".")
    return reduce(lambda owner, name: getattr(owner, name, None), rest, names.get(first))


class Factor:
    """Its methods are those that patsy asks of a factor. It keeps the name under which it was written."""

    origin = None

    def __init__(self, written: str, meanings: Mapping[str, Any]) -> None:
        self.written, self.names = written, {**PATSYS_NAMES, **meanings, "_kept": patsy.stateful_transform(_Kept)}
        self.variables = variables(written)
        learners = frozenset(name for name in functions(written) if _learns(_meaning(name, self.names)))
        self.code, self.expression, self.lessons = _reworded(written, learners)
        # Whole numbers stay whole where they are labels or positions, or where nothing is computed from them.
        positions = re.findall(r"\w+", " ".join(re.findall(r"[\w)\]]\[(.*)\]", written)))
        stay_whole = self.variables if AS_LABELS.search(written) or written.isidentifier() else positions
        self.as_floats = {*self.variables} - {*stay_whole}
        self.takes_arrays = _is_arithmetic(written, self.names)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Factor) and self.code == other.code

    def __hash__(self) -> int:
        return hash(self.code)

    def __repr__(self) -> str:
        return f"Factor({self.written!r})"

    def name(self) -> str:
        return self.written

    def memorize_passes_needed(self, state: dict, eval_env: patsy.EvalEnvironment) -> int:
        """One pass for each call that learns from the data, the innermost first."""
        state["_learnt"] = [_meaning(name, self.names).__patsy_stateful_transform__() for name, _ in self.lessons]
        return len(self.lessons)

    def memorize_chunk(self, state: dict, which_pass: int, data: Any) -> None:
        self._run(self.lessons[which_pass][1], state, data)

    def memorize_finish(self, state: dict, which_pass: int) -> None:
        state["_learnt"][which_pass].memorize_finish()

    def eval(self, state: dict, data: Any) -> Any:
        return self._run(self.expression, state, data)

    def _run(self, code: CodeType, state: dict, data: Any) -> Any:
        columns = {name: self._column(name, data) for name in self.variables if name in data}
        try:
            return eval(code, self.names | state | columns)
        except Exception as error:
            raise patsy.PatsyError(f"Error evaluating factor: {type(error).__name__}: {error}", self) from error

    def _column(self, name: str, data: Any) -> Any:
        column = data[name]
        if isinstance(column, pd.Series):
            if isinstance(column.values, NULLABLE) and not column.hasnans:
                column = column.astype(column.dtype.numpy_dtype)
            # Arithmetic is many times quicker on arrays, and patsy takes the rows' labels from the table itself.
            is_plain = isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf"
            if self.takes_arrays and is_plain and isinstance(data, pd.DataFrame):
                column = column.values
        if name in self.as_floats and np.asarray(column).dtype.kind in "iuf":
            return column.astype(float) if isinstance(column, pd.Series) else np.asarray(column, float)
        return column


def _learns(function: object) -> bool:
    return hasattr(function, "__patsy_stateful_transform__")


def _is_arithmetic(written: str, names: Mapping[str, Any]) -> bool:
    """Whether it gives the same numbers from arrays as from pandas' columns. `x.std()` and `-(x > 2)` do not."""
    nodes = _nodes(written)
    called = [node.func for node in nodes if isinstance(node, ast.Call)]
    signed = [node for node in nodes if isinstance(node, ast.UnaryOp) and isinstance(node.operand, ast.Constant)]
    return (
        all(isinstance(node, ARITHMETIC + VALUES) or node in called or node in signed for node in nodes)
        and all(_takes_arrays(_meaning(name, names)) for name in functions(written))
        and not any(isinstance(names.get(name), pd.Series | pd.DataFrame) for name in variables(written))
    )


def _takes_arrays(function: Any) -> bool:
    home = f"{function.__module__}.{function.__name__}" if inspect.isfunction(function) else ""
    return isinstance(function, np.ufunc) or home.startswith(TAKE_ARRAYS)


@lru_cache(maxsize=1024)
def _reworded(written: str, learners: frozenset[str]) -> tuple[str, CodeType, list[tuple[str, CodeType]]]:
    """Its text in one spelling, the code that gives its columns, and the lessons that must come first."""
    if any(isinstance(node, ast.Lambda | ast.comprehension) for node in _nodes(written)):
        raise ValueError(f"A formula cannot hold a lambda or a loop, as {written} does. Make that column beforehand.")
    rewording = _Rewording(learners)
    expression = rewording.visit(ast.parse(written, mode="eval").body)
    return ast.unparse(_nodes(written)[0]), _compiled(expression), rewording.lessons


def _compiled(node: ast.expr) -> CodeType:
    return compile(ast.fix_missing_locations(ast.Expression(node)), "<formula>", "eval")


class _Rewording(ast.NodeTransformer):
    """`x**2` becomes `(1.0 * x)**2`, and `poly(x, 2)` or `x.mean()` a call to what has learnt it from the data."""

    def __init__(self, learners: frozenset[str]) -> None:
        self.learners = learners
        self.lessons: list[tuple[str, CodeType]] = []  # a function's name, and the code by which it learns

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.Pow) and not isinstance(node.left, ast.Constant):
            node.left = ast.BinOp(ast.Constant(1.0), ast.Mult(), node.left)  # for integers that are not plain columns
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        name = _dotted(node.func)
        self.generic_visit(node)
        if name in self.learners:
            return self._learnt(name, node.args, node.keywords)
        if (last := name.rpartition(".")[2]) not in SUMMARIES:
            return node
        by_row = "axis=" in ast.unparse(node) or (len(node.args) > 1 and last not in ("quantile", "percentile"))
        return node if by_row else self._learnt("_kept", [node], [])

    def _learnt(self, name: str, args: list[ast.expr], keywords: list[ast.keyword]) -> ast.expr:
        learn, use = (
            ast.Call(ast.parse(f"_learnt[{len(self.lessons)}].{method}", mode="eval").body, args, keywords)
            for method in ("memorize_chunk", "transform")
        )
        self.lessons.append((name, _compiled(learn)))
        return use


class _Kept:
    """Keeps the fitted data's `x.mean()`, which a prediction would otherwise take from the new rows."""

    def memorize_chunk(self, value: Any) -> None:
        self.value = value

    def memorize_finish(self) -> None:
        pass

    def transform(self, value: Any) -> Any:
        return self.value
