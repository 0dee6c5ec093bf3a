"""Read a formula as patsy does, without the readings that silently give another model."""

import inspect
import re
import unicodedata
from collections import ChainMap
from collections.abc import Collection, Mapping
from functools import lru_cache
from importlib import import_module
from typing import Any, Self

import numpy as np
import patsy

import curvework

from .factors import Factor, functions, variables
from .internals import operations, require_tested_patsy

FROM_NUMPY = {"np": np, "log": np.log, "exp": np.exp, "sqrt": np.sqrt}
FROM_LIBRARY = ("poly", "hinge", "truncated_powers", "bspline", "rcs")


class Formula(str):
    """A formula's text, with the values that its names had when it was written.

    statsmodels reads the formula again whenever a fit is copied or loaded, and must then find the same values.
    """

    terms: patsy.ModelDesc
    variables: list[str]
    meanings: dict[str, Any]

    def __new__(cls, text: str, scope: Mapping[str, Any], columns: Collection[str] = ()) -> Self:
        """`scope` holds the caller's variables. A column of the data comes before one of those."""
        require_tested_patsy()
        formula = super().__new__(cls, text)
        formula.terms = terms = _terms(text)
        codes = [factor.name() for term in terms.lhs_termlist + terms.rhs_termlist for factor in term.factors]
        formula.variables = list(dict.fromkeys(name for code in codes for name in variables(code)))
        known = ChainMap(scope, FROM_NUMPY)  # type: ignore[arg-type]
        formula.meanings = {name: known[name] for name in formula.variables if name in known and name not in columns}
        for code in codes:
            for name in functions(code):
                formula.meanings |= _meaning_of_call(name, scope)
        return formula

    def __patsy_get_model_desc__(self, _: patsy.EvalEnvironment) -> patsy.ModelDesc:
        """patsy asks for this in place of reading the text itself."""
        left, right = (
            [patsy.Term([Factor(factor.name(), self.meanings) for factor in term.factors]) for term in side]
            for side in (self.terms.lhs_termlist, self.terms.rhs_termlist)
        )
        return patsy.ModelDesc(left, right)

    def __reduce__(self) -> tuple[Any, ...]:
        """A module, such as `np`, cannot be copied or saved, so its name goes instead."""
        modules = {name: value.__name__ for name, value in self.meanings.items() if inspect.ismodule(value)}
        values = {name: value for name, value in self.meanings.items() if name not in modules}
        return _restored, (str(self), values, modules)


def _restored(text: str, values: dict[str, Any], modules: dict[str, str]) -> Formula:
    return Formula(text, values | {name: import_module(module) for name, module in modules.items()})


def _meaning_of_call(name: str, scope: Mapping[str, Any]) -> dict[str, Any]:
    """A notebook's own `def hinge` counts; its `poly = Polynomial(...)` does not."""
    owner, _, rest = name.partition(".")
    if owner in ("cw", "curvework") and rest in FROM_LIBRARY:
        return {owner: curvework}
    if name in (*FROM_NUMPY, *FROM_LIBRARY) and (name == "poly" or not inspect.isfunction(scope.get(name))):
        return {name: FROM_NUMPY.get(name) or getattr(curvework, name)}
    return {name: scope[name]} if name in scope else {}


@lru_cache(maxsize=256)
def _terms(text: str) -> patsy.ModelDesc:
    _refuse_other_powers(text)
    _refuse_vanishing_powers(text)
    terms = patsy.ModelDesc.from_formula(text)
    if not terms.lhs_termlist or not terms.rhs_termlist:
        raise ValueError(f'A formula needs a response, a ~ and predictors, as in "y ~ x"; got {text!r}.')
    return terms


def _refuse_other_powers(text: str) -> None:
    """x² and x^2, with the right spelling."""
    unquoted = re.sub(r"""(["']).*?\1""", "", text)
    if raised := re.search(r"([\w.]+?(?:\([^()]*\))?|\([^()]*\))([⁰¹²³⁴⁵⁶⁷⁸⁹]+)", unquoted):
        digits = unicodedata.normalize("NFKC", raised[2])
        raise ValueError(f"Python cannot read a raised digit. Write I({raised[1]}**{digits}) for {raised[0]}.")
    if "^" in unquoted:
        power = re.search(r"([\w.]+(?:\([^()]*\))?|\([^()]*\))\s*\^\s*([\w.]+)", text)
        base, exponent = power.groups() if power else ("x", "2")
        raise ValueError(f"In Python ^ is not a power. Write I({base}**{exponent}) for {base}^{exponent}.")


def _refuse_vanishing_powers(text: str) -> None:
    """Outside I(), ** and * cross terms, and a term crossed with itself is only that term again."""
    outside_calls = re.sub(r"\w\([^()]*\)", "", text)
    for operator, left, right in operations(text) if re.search("[*:]", outside_calls) else ():
        if operator == "**" and _count_terms(left) < 2:
            raise ValueError(f"A formula drops the power in a bare {left}**{right}. Write I({left}**{right}).")
        if operator in ("*", ":") and left == right and _count_terms(left) < 2:
            raise ValueError(f"A formula reads {left}{operator}{right} as {left} alone. Write I({left}**2).")


def _count_terms(text: str) -> int:
    try:
        return sum(bool(term.factors) for term in patsy.ModelDesc.from_formula(text).rhs_termlist)
    except patsy.PatsyError:  # arithmetic, such as (x - 12)
        return 0
