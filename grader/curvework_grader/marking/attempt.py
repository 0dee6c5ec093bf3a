"""Decide whether a wrong answer was a real attempt, and so may be built on, and recover its value."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from curvework.answers.plain import ModelAnswer, NumbersAnswer

from ..keys.numerics import Fit, ols

MOST_TERMS = 60


def number_value(answer: NumbersAnswer) -> Any:
    return float(answer.values[0]) if len(answer.values) == 1 else answer.values


def looks_computed(answer: NumbersAnswer, true_value: Any, whole: bool) -> bool:
    """A round number such as 0.5 is a placeholder, unless it is near the truth. A count may be any modest one."""
    values = answer.values
    if whole:
        most = 10 * np.abs(true_value).max() + 20
        return bool(((values == values.round()) & (values > 0) & (values <= most)).all())
    rounded = np.array([float(f"{value:.1g}") == value for value in values])
    near = (np.abs(values - true_value) < np.abs(true_value) / 3) & (np.abs(values) != 1)
    return bool((near | ~rounded).all())


def own_fit(answer: ModelAnswer, true_fit: Fit, frames: Sequence[pd.DataFrame]) -> Fit | None:
    """The student's model in the data's row order, if it is a least-squares fit to their data, and no trick."""
    rows_used, terms = answer.design.shape
    if not 1 <= terms <= min(MOST_TERMS, rows_used - 1) or 2 * rows_used < true_fit.n:
        return None
    located = next(_locate_rows(answer, true_fit, frames), None)
    if located is None:
        return None
    rows, available = located
    order = np.argsort(rows)
    fit = next((each for each in _solutions(answer, order) if _reproduces(each, answer.fitted[order])), None)
    if fit is None or min(fit.fitted.std(), fit.residuals.std()) <= 1e-6 * fit.y.std():
        return None
    covariance = None if answer.cov_type == "nonrobust" else answer.covariance
    return replace(fit, given_covariance=covariance, rows=None if rows_used == available else rows[order])


def _solutions(answer: ModelAnswer, order: NDArray[np.intp]) -> Iterator[Fit]:
    """The exact one, and then statsmodels' own for columns that repeat each other or are lost to rounding."""
    y, design = answer.response[order], answer.design[order]
    with contextlib.suppress(ValueError, np.linalg.LinAlgError):
        yield ols(y, design, intercept=False)
    rows, terms = design.shape
    redundant = answer.df_resid - (rows - terms)
    if redundant in range(1, terms):
        with contextlib.suppress(np.linalg.LinAlgError):
            inverse = np.linalg.pinv(answer.design, rcond=1e-15)  # in their row order, for the same rounding
            yield Fit(y, design, inverse @ answer.response, inverse @ inverse.T, redundant=int(redundant))


def _reproduces(fit: Fit, fitted: NDArray[np.float64]) -> bool:
    return np.allclose(fit.fitted, fitted, rtol=0, atol=1e-5 * fit.y.std())


def _locate_rows(
    answer: ModelAnswer, true_fit: Fit, frames: Sequence[pd.DataFrame]
) -> Iterator[tuple[NDArray[np.intp], int]]:
    """Ways of matching the model's rows with the data's, such that its response is a column or a transform of one."""
    tables = [frame.select_dtypes("number").to_numpy(float) for frame in frames]
    for table in [*tables, true_fit.y[:, None]]:
        guesses = [np.arange(len(table))] if len(table) == len(answer.response) else []
        labels = answer.row_labels
        if labels is not None and len(set(labels)) == len(labels) and 0 <= labels.min() <= labels.max() < len(table):
            guesses.insert(0, labels.astype(np.intp))
        for rows in guesses:
            if any(_in_step(answer.response, column) for column in table[rows].T):
                yield rows, len(table)


def _in_step(response: NDArray[np.float64], column: NDArray[np.float64]) -> bool:
    order = np.argsort(column)
    along, steps = np.diff(column[order]), np.diff(response[order])
    signs = np.sign(np.where(np.abs(steps) <= 1e-12 * np.ptp(response), 0, steps))
    return bool(along.any()) and any(np.array_equal(signs, way * np.sign(along)) for way in (1, -1))
