"""One factor of a formula, such as `I(x**2)`, reworded so that it cannot overflow and means the same on new rows."""

import ast
import re
from collections.abc import Mapping
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import patsy

SUMMARIES = {"mean", "nanmean", "average", "median", "std", "var", "min", "max", "sum", "quantile", "percentile"}
AS_LABELS = re.compile(r"\bC\(|Categorical\(|astype\((str|.category)")
# pandas' own Int64 and the like, on which patsy's C() fails.
NULLABLE = (pd.arrays.IntegerArray, pd.arrays.FloatingArray, pd.arrays.BooleanArray)


def variables(code: str) -> list[str]:
    """The names that a factor reads, without those that it calls: `x` and `knot` in `hinge(x, knot)`."""
    nodes = list(ast.walk(ast.parse(code)))
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    called = [call.func for call in calls]
    names = [node.id for node in nodes if isinstance(node, ast.Name) and node not in called]
    quoted = [arg for call in calls if ast.unparse(call.func) == "Q" for arg in call.args]
    return list(dict.fromkeys(names + [str(arg.value) for arg in quoted if isinstance(arg, ast.Constant)]))


def functions(code: str) -> list[str]:
    """The names that a factor calls, such as `hinge` or `np.log`."""
    return [ast.unparse(node.func) for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Call)]


class Factor(patsy.EvalFactor):
    """patsy evaluates the reworded code. The factor keeps the name under which it was written."""

    def __init__(self, written: str, meanings: Mapping[str, Any]) -> None:
        rewording = _Rewording(meanings)
        super().__init__(ast.unparse(rewording.visit(ast.parse(written))))
        self.written, self.meanings = written, rewording.meanings
        self.variables = variables(written)
        # Whole numbers stay whole where they are labels or positions, or where nothing is computed from them.
        positions = re.findall(r"\w+", " ".join(re.findall(r"[\w)\]]\[(.*)\]", written)))
        stay_whole = self.variables if AS_LABELS.search(written) or written.isidentifier() else positions
        self.as_floats = {*self.variables} - {*stay_whole}

    def name(self) -> str:
        return self.written

    def memorize_passes_needed(self, state: dict, eval_env: patsy.EvalEnvironment) -> int:
        return super().memorize_passes_needed(state, patsy.EvalEnvironment([self.meanings]))

    def memorize_chunk(self, state: dict, which_pass: int, data: Any) -> None:
        super().memorize_chunk(state, which_pass, self._columns(data))

    def eval(self, memorize_state: dict, data: Any) -> Any:
        return super().eval(memorize_state, self._columns(data))

    def _columns(self, data: Any) -> dict[str, Any]:
        columns = {name: data[name] for name in self.variables if name in data}
        for name, column in columns.items():
            if isinstance(getattr(column, "array", None), NULLABLE) and not column.hasnans:
                columns[name] = column = column.astype(column.dtype.numpy_dtype)
            if name in self.as_floats and np.asarray(column).dtype.kind in "iuf":
                columns[name] = column.astype(float) if isinstance(column, pd.Series) else np.asarray(column, float)
        return columns


class _Rewording(ast.NodeTransformer):
    """`x**2` becomes `(1.0 * x)**2`, `x.mean()` becomes `_kept(x.mean())`, and `cw.poly(x)` becomes `_cw_poly(x)`."""

    def __init__(self, meanings: Mapping[str, Any]) -> None:
        self.meanings = {**meanings, "_kept": patsy.stateful_transform(_Kept)}

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.Pow) and not isinstance(node.left, ast.Constant):
            node.left = ast.BinOp(ast.Constant(1.0), ast.Mult(), node.left)  # for integers that are not plain columns
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        path = ast.unparse(node.func).split(".")
        function = reduce(lambda owner, name: getattr(owner, name, None), path[1:], self.meanings.get(path[0]))
        if len(path) > 1 and hasattr(function, "__patsy_stateful_transform__"):
            node.func = ast.Name("_" + "_".join(path))  # patsy remembers a basis only if its name has no dot
            self.meanings[node.func.id] = function
        by_row = "axis=" in ast.unparse(node) or (len(node.args) > 1 and path[-1] not in ("quantile", "percentile"))
        return ast.Call(ast.Name("_kept"), [node], []) if path[-1] in SUMMARIES and not by_row else node


class _Kept:
    """Keeps the fitted data's `x.mean()`, which a prediction would otherwise take from the new rows."""

    def memorize_chunk(self, value: Any) -> None:
        self.value = value

    def memorize_finish(self) -> None:
        pass

    def transform(self, value: Any) -> Any:
        return self.value
