"""Try a model that keeps no data on the notebook's own tables and arrays, to find what it was fitted to.

Least squares leaves residuals that are unrelated to every term. That holds for the columns that a model was fitted to,
and for no others, so they can be found without knowing which model was asked for.
"""

import contextlib
import io
import itertools
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg

from .numerics import Array
from .plain import MOST_NUMBERS
from .predictors import Predictor

SAME_FIT = 1e-6  # of the response's spread
MOST_TRIED = 200  # in each round of the search
MOST_COLUMNS = 40  # a wider array is a grid, and not data


@dataclass(frozen=True, eq=False)
class Trial:
    """A model's predictions from one choice of inputs."""

    fitted: Array
    row_labels: Array | None
    design: Array | None  # none of its columns repeats the others
    response: Array  # the column that the predictions come closest to being a fit of
    distance: float  # from the least-squares fit of that column

    @property
    def found(self) -> bool:
        return self.distance < SAME_FIT


def best_trials(model: Predictor, most: int) -> list[Trial]:
    """Those on the data that it was fitted to or, if those are not in the notebook, the likeliest."""
    variables = [value for name, value in vars(sys.modules["__main__"]).items() if not name.startswith("_")]
    tables = list(_tables(variables))
    columns = _distinct_columns(tables)
    responses = _responses(columns)
    trials: list[Trial] = []
    for inputs in _rounds(model, tables, columns, variables):
        tried = (_try(model, table, responses) for table in itertools.islice(inputs, MOST_TRIED))
        trials += filter(None, tried)
        if found := [trial for trial in trials if trial.found]:
            trials = found
            break
    distinct = {trial.fitted.tobytes(): trial for trial in reversed(trials)}
    ranked = sorted(distinct.values(), key=lambda trial: -len(trial.fitted) if trial.found else trial.distance)
    return ranked[:most]


def _tables(variables: Iterable[Any]) -> Iterator[pd.DataFrame]:
    """The newest first, since the model was made last."""
    for value in reversed(list(variables)):
        if isinstance(value, pd.DataFrame | pd.Series | np.ndarray) and value.size <= MOST_NUMBERS:
            with contextlib.suppress(ValueError, TypeError):  # it has no rows and columns
                table = pd.DataFrame(value)
                if len(table) > 1 and (isinstance(value, pd.DataFrame) or table.shape[1] <= MOST_COLUMNS):
                    yield table
                    if 1 < len(complete := table.dropna()) < len(table):
                        yield complete


def _numeric(table: pd.DataFrame) -> pd.DataFrame:
    return table.select_dtypes(["number", "bool"], exclude=["complex", "timedelta"]).astype(float)


def _distinct_columns(tables: list[pd.DataFrame]) -> list[pd.Series]:
    found: dict[bytes, pd.Series] = {}
    for _, column in (each for table in tables for each in _numeric(table).items()):
        values = column.to_numpy()
        if np.isfinite(values).all() and np.ptp(values):
            # Of two copies, the one that knows which rows it holds is worth more.
            kept = found.setdefault(values.tobytes(), column)
            found[values.tobytes()] = column if kept.index.equals(pd.RangeIndex(len(kept))) else kept
    return list(found.values())


def _responses(columns: list[pd.Series]) -> dict[int, Array]:
    """By their number of rows. A logarithm or a root is often taken in the very call that fits the model."""
    by_rows: dict[int, list[Array]] = {}
    for values in (column.to_numpy() for column in columns):
        versions = (values, np.log(values), np.log1p(values), np.sqrt(values))
        by_rows.setdefault(len(values), []).extend(each for each in versions if np.isfinite(each).all())
    return {rows: np.column_stack(each) for rows, each in by_rows.items()}


def _rounds(
    model: Predictor, tables: list[pd.DataFrame], columns: list[pd.Series], variables: list[Any]
) -> Iterator[Iterator[pd.DataFrame]]:
    """Inputs that the notebook holds, and then those that may have been made on the way into the model."""
    count, names = model.inputs, list(model.names)

    def named(table: pd.DataFrame) -> pd.DataFrame:
        return table.set_axis(names, axis=1) if names else table

    if names:
        yield (table[names] for table in tables if set(names) <= set(table.columns))
    if count is None:
        yield itertools.chain((column.to_frame() for column in columns), tables)
        return
    if count == 1:
        yield (named(column.to_frame()) for column in columns)
        yield (named(each.to_frame()) for column in columns for each in _rescaled(column))
        return
    numeric = [_numeric(table) for table in tables]
    yield (named(table) for table in numeric if table.shape[1] == count)
    yield (named(table) for table in _transformed(tables, columns, variables) if table.shape[1] == count)
    yield (named(pd.concat([x**power for power in range(1, count + 1)], axis=1)) for x in columns)
    in_order = (itertools.permutations(range(table.shape[1]), count) for table in numeric)
    yield (named(table.iloc[:, list(pick)]) for table, picks in zip(numeric, in_order, strict=True) for pick in picks)


def _rescaled(x: pd.Series) -> Iterator[pd.Series]:
    centred = x - x.mean()
    yield from (x.transform(np.log), centred, centred / x.std(), centred / x.std(ddof=0))
    yield from (x.transform(np.log10), x / 10, x / 100, x / 1000)


def _transformed(tables: list[pd.DataFrame], columns: list[pd.Series], variables: list[Any]) -> Iterator[pd.DataFrame]:
    """What each of the notebook's scikit-learn transformers makes of its inputs."""
    for step in variables:
        if hasattr(type(step), "fit_transform") and hasattr(step, "n_features_in_"):
            names = tuple(getattr(step, "feature_names_in_", ()))
            wants = Predictor(step.transform, inputs=step.n_features_in_, names=names)
            for table in next(_rounds(wants, tables, columns, [])):
                with contextlib.suppress(Exception):  # the step is the student's, and may raise anything
                    yield pd.DataFrame(np.asarray(step.transform(table), float), index=table.index)


def _try(model: Predictor, table: pd.DataFrame, responses: dict[int, Array]) -> Trial | None:
    rows = len(table)
    try:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            fitted = np.asarray(model.predict(table), float).reshape(rows)
            design = _independent(model.terms(table)) if model.terms else None
        # Where the terms cannot be known, the predictions are at least a weighted sum of them.
        span = _independent(np.column_stack([np.ones(rows), fitted])) if design is None else design
        basis, candidates = linalg.qr(span, mode="economic")[0], responses[rows]
    except Exception:  # the model is the student's, and these are seldom the inputs that it expects
        return None
    residuals = candidates - fitted[:, None]
    spread = np.linalg.norm(candidates - candidates.mean(axis=0), axis=0)
    missed, distance = (np.linalg.norm(each, axis=0) / spread for each in (residuals, basis.T @ residuals))
    if not np.isfinite(distance).any() or span.size > MOST_NUMBERS:
        return None
    # A stored copy of the predictions proves nothing, and a larger model's miss by less than the response does.
    distance[missed < 100 * SAME_FIT] = SAME_FIT
    best = np.argmax(np.where(distance < SAME_FIT, missed, -np.nan_to_num(distance, nan=np.inf)))
    labels = table.index.to_numpy(float) if pd.api.types.is_integer_dtype(table.index) else None
    return Trial(fitted, labels, design, candidates[:, best], float(distance[best]))


def _independent(terms: Array) -> Array:
    lengths = np.linalg.norm(terms, axis=0)
    triangle, order = linalg.qr(terms / np.where(lengths, lengths, 1), mode="r", pivoting=True)
    return terms[:, np.sort(order[: (np.abs(triangle.diagonal()) > 1e-10).sum()])]
