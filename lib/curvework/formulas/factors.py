"""One factor of a formula, such as `I(x**2)`, evaluated so that it cannot overflow and means the same on new data.

This follows patsy's protocol for factors. patsy's own would split the text into tokens several times for each fit, and
compile it for each evaluation.
"""

import ast
import re
from collections.abc import Mapping
from functools import lru_cache, reduce
from types import CodeType
from typing import Any

import numpy as np
import pandas as pd
import patsy
import patsy.builtins
from patsy.eval import ast_names

from .transforms import Learner

SUMMARIES = {"mean", "nanmean", "average", "median", "std", "var", "min", "max", "sum", "quantile", "percentile"}
# pandas' own Int64 and the like, on which patsy's C() fails.
NULLABLE = (pd.arrays.IntegerArray, pd.arrays.FloatingArray, pd.arrays.BooleanArray)
FROM_PATSY = {name: getattr(patsy.builtins, name) for name in patsy.builtins.__all__}


@lru_cache(maxsize=1024)
def variables(code: str) -> tuple[str, ...]:
    """The names that one factor reads, without those that it calls: `x` and `knot` in `hinge(x, knot)`."""
    nodes = list(ast.walk(ast.parse(code)))
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    called = [call.func for call in calls]
    names = [node.id for node in nodes if isinstance(node, ast.Name) and node not in called]
    quoted = [arg for call in calls if _dotted_name(call.func) == "Q" for arg in call.args]
    return tuple(dict.fromkeys(names + [str(arg.value) for arg in quoted if isinstance(arg, ast.Constant)]))


def _dotted_name(node: ast.expr) -> str:
    """Such as "np.log". Anything that is not a name reads as a question mark."""
    if isinstance(node, ast.Attribute):
        return f"{_dotted_name(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else "?"


class Factor(patsy.EvalFactor):
    """`code` is spaced as patsy spaces it, since it names the columns."""

    def __init__(self, code: str) -> None:
        self.code, self.origin = code, None
        nodes = list(ast.walk(ast.parse(code)))
        self.names = set(ast_names(code))
        functions = [node.func for node in nodes if isinstance(node, ast.Call)]
        self.called = set(map(_dotted_name, functions))
        slices = [ast.unparse(node.slice) for node in nodes if isinstance(node, ast.Subscript)]
        looks_inside = bool(slices) or any(isinstance(n, ast.Attribute) and n not in functions for n in nodes)
        negates = any(isinstance(n, ast.UnaryOp) and not isinstance(n.operand, ast.Constant) for n in nodes)
        self.needs_series = looks_inside or negates  # an array of truth values refuses a minus sign
        # Whole numbers stay whole where they are labels or positions.
        labels = re.search(r"\bC\(|Categorical\(|astype\((str|.category)", code)
        positions = re.findall(r"\w+", " ".join(slices))
        self.measured = set() if labels or code.isidentifier() else set(variables(code)).difference(positions)

    def memorize_passes_needed(self, state: dict, eval_env: patsy.EvalEnvironment) -> int:
        """None, because all the rows come at once: a transform learns from them at the first evaluation."""
        outer = eval_env.with_outer_namespace(FROM_PATSY).namespace
        scope = {name: outer[name] for name in self.names if name in outer}
        functions = {name: _look_up(name, scope) for name in self.called}
        transforms = {
            name: function.__patsy_stateful_transform__
            for name, function in functions.items()
            if hasattr(function, "__patsy_stateful_transform__")
        }
        state["code"], learners = _compile(self.code, frozenset(transforms))
        state["scope"] = scope | {alias: Learner(transforms.get(name, _Summary)()) for alias, name in learners.items()}
        state["takes_arrays"] = (
            not self.needs_series
            and all(map(_takes_arrays, functions.values()))
            and not any(isinstance(value, pd.Series | pd.DataFrame) for value in scope.values())
        )
        return 0

    def eval(self, memorize_state: dict, data: Any) -> Any:
        # patsy evaluates the fitted rows twice running: for the factor's type, and then for its values.
        last = memorize_state.get("fitted")
        value = last[1] if last and last[0] is data else self._evaluate(memorize_state, data)
        memorize_state["fitted"] = (data, value) if last is None else ()
        return value

    def _evaluate(self, state: dict, data: Any) -> Any:
        is_table = isinstance(data, pd.DataFrame)
        columns = self._columns(data, as_arrays=is_table and state["takes_arrays"])
        try:
            value = eval(state["code"], state["scope"] | columns)
        except Exception as error:
            raise patsy.PatsyError(f"Error evaluating factor: {type(error).__name__}: {error}", self) from error
        # patsy would wrap a Series in a DataFrame, slowly, only to check that its rows line up with the data's.
        lined_up = is_table and isinstance(value, pd.Series) and value.index.equals(data.index)
        return (
            value.to_numpy() if lined_up and (_is_numeric(value) or isinstance(value.dtype, pd.StringDtype)) else value
        )

    def _columns(self, data: Any, as_arrays: bool) -> dict[str, Any]:
        columns = {name: data[name] for name in variables(self.code) if name in data}
        for name, values in columns.items():
            if isinstance(getattr(values, "values", None), NULLABLE) and not values.hasnans:
                columns[name] = values = values.astype(values.dtype.numpy_dtype)
            if as_arrays and _is_numeric(values):
                columns[name] = values = values.to_numpy()
            dtype = getattr(values, "dtype", None)
            if name in self.measured and dtype != np.float64 and np.asarray(values).dtype.kind in "iuf":
                columns[name] = values.astype(float) if isinstance(values, pd.Series) else np.asarray(values, float)
        return columns


def _is_numeric(column: Any) -> bool:
    """Whether it holds NumPy's own numbers or truth values, and so loses nothing as an array."""
    dtype = getattr(column, "dtype", None)
    return isinstance(dtype, np.dtype) and dtype.kind in "iufb"


def _look_up(dotted_name: str, scope: Mapping[str, Any]) -> Any:
    first, *rest = dotted_name.split(".")
    return reduce(lambda owner, name: getattr(owner, name, None), rest, scope.get(first))


def _takes_arrays(function: Any) -> bool:
    """Whether it is known to give the same for an array as for a Series, which is many times slower."""
    if function is patsy.builtins.C:  # it would name a level np.int64(2), where a Series gives 2
        return False
    home = str(getattr(function, "__module__", ""))
    return isinstance(function, np.ufunc) or home.startswith(("patsy.", "curvework."))


@lru_cache(maxsize=1024)
def _compile(code: str, transforms: frozenset[str]) -> tuple[CodeType, dict[str, str]]:
    """The safe form of the code, and the name under which it calls each transform or summary."""
    rewriter = _MakeSafe(transforms)
    tree = ast.fix_missing_locations(rewriter.visit(ast.parse(code, mode="eval")))
    return compile(tree, "<string>", "eval"), rewriter.learners


class _MakeSafe(ast.NodeTransformer):
    def __init__(self, transforms: frozenset[str]) -> None:
        self.transforms = transforms
        self.learners: dict[str, str] = {}

    def _learner(self, name: str) -> ast.Name:
        alias = f"_learner_{len(self.learners)}"
        self.learners[alias] = name
        return ast.Name(alias, ast.Load())

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        name = _dotted_name(node.func)
        function = name.rpartition(".")[2]
        if name in self.transforms:
            node.func = self._learner(name)
        elif function in SUMMARIES:
            by_row = len(node.args) > 1 and function not in ("quantile", "percentile")
            if not by_row and "axis=" not in ast.unparse(node):
                return ast.Call(self._learner(name), [node], [])
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.Pow) and not isinstance(node.left, ast.Constant):
            node.left = ast.BinOp(ast.Constant(1.0), ast.Mult(), node.left)  # for integers that are not plain columns
        return node


class _Summary:
    """Keeps the fitted data's `x.mean()`, which a prediction would otherwise take from the new rows."""

    def memorize_chunk(self, value: Any) -> None:
        self.value = value

    def memorize_finish(self) -> None:
        pass

    def transform(self, value: Any) -> Any:
        return self.value
