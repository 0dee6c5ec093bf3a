"""Guess from a student's models what they did to their data. A guess counts only if it leads to their answer."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from curvework.answers.kinds.model import EquationAnswer, ModelAnswer, Rows
from curvework.answers.numerics import Array, Fit, Terms
from curvework.answers.plain import Answer

from ...keys.declare import CodeQuestion
from ...keys.load import KeyFault, Truth
from .habits import beyond

Changes = dict[str, Any]  # by name, what stands in for the things that the data cell made
Scale = Callable[[Array], Array]

LONGEST_LIST = 12
MOST_VALUES_TRIED = 200  # in place of a list's own


def changes_shown_by(truth: Truth, shown: Sequence[tuple[CodeQuestion, Answer]], named: bool) -> Iterator[Changes]:
    """What might explain the last of these answers. A rescaled column shows in a model that was right, too.

    Right work often centres a column, so that is not put forward for an answer that the key has `named`.
    """
    charged, last = shown[-1]
    models = [model for _, answer in shown for model in _fits_of(answer)]
    true = truth[charged.name].value
    for name in sorted(truth.key.needed_by(charged.name) - truth.key.steps.keys()):
        given = truth.data[name]
        for model in _fits_of(last) if isinstance(true, Terms) else ():
            if isinstance(given, pd.DataFrame) and true.n <= 2 * len(model.response) < 2 * len(given):
                yield from ({name: each} for each in (*_some_rows(given, model, true), *_averaged(given, model)))
            if _is_a_short_list(given):
                yield from ({name: each} for each in _retyped(truth, name, charged, model))
        if isinstance(given, pd.DataFrame) and not named:
            yield from _rescaled(truth.data, name, models)


def _fits_of(answer: Answer) -> list[ModelAnswer]:
    if isinstance(answer, EquationAnswer):
        return answer.fits
    return [answer] if isinstance(answer, ModelAnswer) else []


def _numeric(table: pd.DataFrame) -> dict[Any, Array]:
    return {name: column.to_numpy(float, na_value=np.nan) for name, column in table.select_dtypes("number").items()}


def _labelled_rows(table: pd.DataFrame, model: ModelAnswer) -> Rows | None:
    if model.row_labels is None or not table.index.is_unique:
        return None
    rows = table.index.get_indexer(pd.Index(model.row_labels.astype(np.int64)))
    return rows if rows.min() >= 0 and len(set(rows)) == len(rows) else None


def _some_rows(table: pd.DataFrame, model: ModelAnswer, true: Terms) -> Iterator[pd.DataFrame]:
    incomplete = np.flatnonzero(table.isna().any(axis=1))
    guesses = [rows for rows in (_labelled_rows(table, model), _rows_by_value(table, model, true)) if rows is not None]
    # A model leaves incomplete rows out by itself, so they may still be in the student's table.
    for rows in dict.fromkeys(tuple(np.union1d(each, more)) for each in guesses for more in (each, incomplete)):
        yield table.iloc[list(rows)]


def _rows_by_value(table: pd.DataFrame, model: ModelAnswer, true: Terms) -> Rows | None:
    """For a table that was renumbered, or turned into arrays."""
    ours = [*_numeric(table).values(), *([true.y] if true.n == len(table) else [])]
    pairs = []
    for column in np.column_stack([model.response, model.design]).round(9).T:
        holders = (each for each in ours if np.isin(column, each.round(9)).all())
        if np.ptp(column) and (holder := min(holders, key=lambda each: len(np.unique(each)), default=None)) is not None:
            pairs.append((column, holder.round(9)))
    places: defaultdict[tuple[float, ...], list[int]] = defaultdict(list)
    for position, row in enumerate(zip(*(holder for _, holder in pairs), strict=True)):
        places[row].append(position)
    rows = [-1]
    for row in zip(*(column for column, _ in pairs), strict=True):
        if not (free := places[row]):
            return None
        # Rows that the model cannot tell apart are most likely still in their order.
        rows.append(next((each for each in free if each > rows[-1]), free[0]))
        free.remove(rows[-1])
    return np.array(rows[1:]) if pairs else None


def _averaged(table: pd.DataFrame, model: ModelAnswer) -> Iterator[pd.DataFrame]:
    names = list(_numeric(table))
    groupings = [*((name,) for name in names), *(tuple(each for each in names if each != name) for name in names)]
    for by in filter(None, dict.fromkeys(groupings)):
        if (groups := table.groupby(list(by), as_index=False)).ngroups == len(model.response):
            yield groups.agg({name: "mean" if name in names else "first" for name in table if name not in by})[[*table]]


def _rescaled(data: Mapping[str, Any], name: str, models: list[ModelAnswer]) -> Iterator[Changes]:
    """Tables with columns as a model has them: in another unit, from another origin or, for a response, logged."""
    table, seen = data[name], set()
    columns = _numeric(table)
    alike = [each for each, other in data.items() if isinstance(other, pd.DataFrame) and set(other) == set(table)]
    for model in models:
        rows = _labelled_rows(table, model)
        if rows is None and len(model.response) != len(table):
            continue
        used = {each: column if rows is None else column[rows] for each, column in columns.items()}
        found = {each: scale for each, column in used.items() if (scale := _scale_in(model, column))}
        for scales in filter(None, [found, *({each: scale} for each, scale in found.items())]):
            sample = tuple((each, *scale(used[each][:9]).astype(np.float32)) for each, scale in scales.items())
            if sample not in seen:
                seen.add(sample)
                yield {each: _on_scales(data[each], scales) for each in alike}


def _on_scales(table: pd.DataFrame, scales: dict[Any, Scale]) -> pd.DataFrame:
    changed = table.copy()
    for name, scale in scales.items():
        values = scale(table[name].to_numpy(float, na_value=np.nan))
        whole = np.allclose(values, values.round(), rtol=0, atol=1e-9)  # a key may need whole numbers to stay so
        changed[name] = values.round().astype(np.int64) if whole else values
    return changed


def _scale_in(model: ModelAnswer, column: Array) -> Scale | None:
    """How the model has changed the column, unless it has it as it is."""
    theirs = np.column_stack([model.response, model.design])
    if not np.ptp(column) > 0 or np.isclose(theirs, column[:, None]).all(axis=0).any():
        return None
    tried: list[tuple[Scale, Array]] = [(np.positive, each) for each in theirs.T]
    tried += [(np.log, model.response), (np.log1p, model.response)]
    for scale, values in tried:
        if found := _straight_in(scale, column, values):
            return found
    shifts = model.design - np.log(column)[:, None]  # a change of unit shifts a logarithm
    steady = shifts[0, (np.ptp(shifts, axis=0) < 1e-9) & (np.abs(shifts[0]) > 1e-9)]
    return (lambda values: values * np.exp(steady[0])) if steady.size else None


def _straight_in(scale: Scale, column: Array, y: Array) -> Scale | None:
    x = scale(column)
    slope = (x - x.mean()) @ y / (len(x) * x.var())
    intercept = y.mean() - slope * x.mean()
    straight = np.abs(intercept + slope * x - y).max() < 1e-9 * np.ptp(y)
    return (lambda values: intercept + slope * scale(values)) if straight else None


def _is_a_short_list(value: object) -> bool:
    is_a_list = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim == 1)
    items: Any = value
    return is_a_list and 1 < len(items) <= LONGEST_LIST and all(isinstance(each, Real) for each in items)


def _retyped(truth: Truth, name: str, question: CodeQuestion, model: ModelAnswer) -> Iterator[Any]:
    """A list such as of knots: every value that, alone in the list, gives terms that the student's model has."""
    given = truth.data[name]
    low, high = min(given), max(given)
    step = next((each for each in (1, 0.5, 0.1) if np.allclose(np.divide(given, each) % 1, 0)), 0.01)
    nearby = np.arange(2 * low - high, 2 * high - low + step, step).round(2)
    tried: NDArray[Any] = np.union1d(given, nearby[np.argsort(np.abs(nearby - np.median(given)))[:MOST_VALUES_TRIED]])
    order = np.arange(len(model.response)) if model.row_labels is None else np.argsort(model.row_labels)

    def like_given(values: list[float]) -> Any:
        return np.array(values) if isinstance(given, np.ndarray) else type(given)(values)

    def is_used(value: float) -> bool:
        with contextlib.suppress(KeyFault):
            fit = Truth(truth.key, {**truth.data, name: like_given([value])})[question.name].value
            return isinstance(fit, Fit) and fit.n == len(order) and not beyond(fit.design, model.design[order]).size
        return False

    used = list(filter(is_used, tried.tolist()))
    if used != sorted(given) and len(given) <= 2 * len(used) <= 2 * LONGEST_LIST:
        yield like_given(used)
