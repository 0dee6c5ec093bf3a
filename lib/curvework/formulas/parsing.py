"""Read a formula as patsy does, without the readings that silently give another model."""

import re
import unicodedata
from functools import lru_cache
from typing import Any

import patsy
from patsy.parse_formula import parse_formula

from .factors import Factor

_factor = lru_cache(maxsize=1024)(Factor)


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
    tree = parse_formula(formula)
    _refuse_vanishing_powers(tree, formula)
    model = patsy.ModelDesc.from_formula(tree)
    if not model.lhs_termlist or not model.rhs_termlist:
        raise ValueError(f'A formula needs a response, a ~ and predictors, as in "y ~ x"; got {formula!r}.')
    sides = (model.lhs_termlist, model.rhs_termlist)
    return patsy.ModelDesc(*([patsy.Term([_factor(f.code) for f in term.factors]) for term in side] for side in sides))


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
