"""Read a formula as patsy does, without the readings that silently give another model."""

import ast
import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import patsy
from patsy.parse_formula import parse_formula

SUMMARIES = {"mean", "nanmean", "average", "median", "std", "var", "min", "max", "sum", "quantile", "percentile"}


@lru_cache(maxsize=1024)
def parse(formula: str) -> patsy.ModelDesc:
    """The formula's terms. Raises a ValueError, with the right spelling, for a power that patsy would misread."""
    unquoted = re.sub(r"""(["']).*?\1""", "", formula)
    if raised := re.search(r"([\w.]+?(?:\([^()]*\))?|\([^()]*\))([⁰¹²³⁴⁵⁶⁷⁸⁹]+)", unquoted):
        digits = unicodedata.normalize("NFKC", raised[2])
        raise ValueError(f"Python cannot read a raised digit. Write I({raised[1]}**{digits}) for {raised[0]}.")
    if "^" in unquoted:
        power = re.search(r"([\w.]+(?:\([^()]*\))?|\([^()]*\))\s*\^\s*([\w.]+)", formula)
        base, exponent = power.groups() if power else ("x", "2")
        raise ValueError(f"In Python ^ is not a power. Write I({base}**{exponent}) for {base}^{exponent}.")
    _refuse_vanishing_powers(parse_formula(formula), formula)
    model = patsy.ModelDesc.from_formula(formula)
    if not model.lhs_termlist or not model.rhs_termlist:
        raise ValueError(f'A formula needs a response, a ~ and predictors, as in "y ~ x"; got {formula!r}.')
    sides = (model.lhs_termlist, model.rhs_termlist)
    return patsy.ModelDesc(*([patsy.Term([Factor(f.code) for f in term.factors]) for term in side] for side in sides))


def _refuse_vanishing_powers(node: Any, formula: str) -> None:
    """Outside I(), ** and * cross terms, and a term crossed with itself is only that term again."""
    sides = [formula[side.origin.start : side.origin.end] for side in node.args]
    if node.type == "**" and _count_terms(sides[0]) < 2:
        power = "**".join(sides)
        raise ValueError(f"A formula drops the power in a bare {power}. Write I({power}).")
    if node.type in ("*", ":") and sides[0] == sides[1] and _count_terms(sides[0]) < 2:
        raise ValueError(f"A formula reads {node.type.join(sides)} as {sides[0]} alone. Write I({sides[0]}**2).")
    for side in node.args:
        _refuse_vanishing_powers(side, formula)


def _count_terms(text: str) -> int:
    try:
        return sum(bool(term.factors) for term in patsy.ModelDesc.from_formula(text).rhs_termlist)
    except patsy.PatsyError:  # arithmetic, such as (x - 12)
        return 0


@lru_cache(maxsize=1024)
def variables(code: str) -> tuple[str, ...]:
    """The names that one factor reads, without those that it calls: `x` and `knot` in `hinge(x, knot)`."""
    nodes = list(ast.walk(ast.parse(code)))
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    called = [call.func for call in calls]
    names = [node.id for node in nodes if isinstance(node, ast.Name) and node not in called]
    quoted = [arg for call in calls if ast.unparse(call.func) == "Q" for arg in call.args]
    return tuple(dict.fromkeys(names + [str(arg.value) for arg in quoted if isinstance(arg, ast.Constant)]))


class Factor(patsy.EvalFactor):
    """A factor that keeps its usual name, but cannot overflow and means the same on new data."""

    def __init__(self, code: str) -> None:
        tree = ast.parse(code)
        nodes = list(ast.walk(tree))
        self.written = code
        self.called = {node.id for node in nodes if isinstance(node, ast.Name)} - set(variables(code))
        # Whole numbers stay whole where they are labels or positions.
        labels = re.search(r"\bC\(|Categorical\(|astype\((str|.category)", code)
        slices = [ast.unparse(node.slice) for node in nodes if isinstance(node, ast.Subscript)]
        self.measured = () if labels or code.isidentifier() else tuple(set(variables(code)) - _names_in(slices))
        super().__init__(ast.unparse(_MakeSafe().visit(tree)))

    def name(self) -> str:
        return self.written

    def memorize_chunk(self, state: dict, which_pass: int, data: Any) -> None:
        super().memorize_chunk(state, which_pass, self._columns(data))

    def eval(self, memorize_state: dict, data: Any) -> Any:
        value = super().eval(memorize_state, self._columns(data))
        # patsy would wrap a Series in a DataFrame, slowly, only to check that its rows line up with the data's.
        lined_up = isinstance(value, pd.Series) and isinstance(data, pd.DataFrame) and value.index.equals(data.index)
        return value.to_numpy() if lined_up and value.dtype in (float, int) else value

    def _columns(self, data: Any) -> Mapping[str, Any]:
        columns = {name: data[name] for name in variables(self.written) if name in data}
        for name in columns.keys() & self.measured:
            values = columns[name]
            if getattr(values, "dtype", None) != "float64" and np.asarray(values).dtype.kind in "iuf":
                columns[name] = values.astype(float) if isinstance(values, pd.Series) else np.asarray(values, float)
        return columns


def _names_in(expressions: list[str]) -> set[str]:
    return {name for expression in expressions for name in re.findall(r"\w+", expression)}


class _MakeSafe(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.expr:
        function = ast.unparse(node.func).rpartition(".")[2]
        by_row = "axis=" in ast.unparse(node) or (len(node.args) > 1 and function not in ("quantile", "percentile"))
        if function in SUMMARIES and not by_row:
            return ast.Call(ast.Name("_remembered"), [node], [])
        if isinstance(node.func, ast.Attribute) and ast.unparse(node.func.value) in ("cw", "curvework"):
            node.func = ast.Name(f"_cw_{node.func.attr}")  # patsy lets only a bare name remember the fitted data
        self.generic_visit(node)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.Pow) and not isinstance(node.left, ast.Constant):
            node.left = ast.BinOp(ast.Constant(1.0), ast.Mult(), node.left)  # for integers that are not plain columns
        return node


@patsy.stateful_transform
class remembered:
    """Keeps the fitted data's `x.mean()`, which a prediction would otherwise take from the new rows."""

    def memorize_chunk(self, value: Any) -> None:
        self.value = value

    def memorize_finish(self) -> None:
        pass

    def transform(self, value: Any) -> Any:
        return self.value
