"""A fit's statistics in APA style, ready to paste into a write-up."""

import html
import re

import numpy as np

from ..fits.combinations import Fit, error_df, is_robust, require_fit, wald_test
from ..fits.comparison import coefficients, compare
from .apa_numbers import degrees, estimate, p_value, proportion, statistic


class ApaText(str):
    """Plain text, which a notebook shows with its symbols in italics."""

    def _repr_html_(self) -> str:
        return re.sub(r"(?:\b|(?<=Δ))(R(?=²)|(?:SE|[Fbtp])\b)", r"<i>\1</i>", html.escape(self))


def apa(fit: Fit, other: Fit | str | None = None) -> ApaText:
    """Report a model, `apa(fit)`; a coefficient, `apa(fit, "term")`; or a change in R², `apa(smaller, larger)`.

    A robust fit is reported with its own standard errors and Wald tests, and the text says so.
    """
    require_fit(fit)
    if other is None:
        return ApaText(_model(fit))
    return ApaText(_coefficient(fit, other) if isinstance(other, str) else _change(fit, other))


def _model(fit: Fit) -> str:
    if fit.df_model < 1:
        raise ValueError('This model has only an intercept, so it has no F. Use cw.apa(fit, "Intercept").')
    if is_robust(fit):
        test = wald_test(fit, _all_but_constant(fit))
    else:  # from sums of squares, which keep their digits when the columns are nearly collinear
        test = {"df_num": fit.df_model, "df_den": error_df(fit), "f": fit.fvalue, "p": fit.f_pvalue}
    return f"R² = {proportion(fit.rsquared)}, {_f_test(fit, **test)}"


def _all_but_constant(fit: Fit) -> np.ndarray:
    """The combinations that leave out the constant, whether or not it has a column of its own."""
    design = fit.model.exog
    if not fit.model.k_constant:
        return np.eye(design.shape[1])
    lengths = np.linalg.norm(design, axis=0)
    constant = fit.model.pinv_wexog.sum(axis=1) * lengths
    return np.linalg.qr(constant[:, None], mode="complete").Q[:, 1:].T * lengths


def _change(*fits: Fit) -> str:
    step, larger = compare(*fits).iloc[-1], min(fits, key=lambda fit: fit.df_resid)
    test = _f_test(larger, step["f"], step["df_change"], error_df(larger), step["p"])
    return f"ΔR² = {proportion(step['r2_change'])}, {test}"


def _f_test(fit: Fit, f: float, df_num: float, df_den: float, p: float) -> str:
    return f"F({degrees(df_num, df_den)}) = {statistic(f)}, p {p_value(p)}{_note(fit, 'Wald test')}"


def _coefficient(fit: Fit, term: str) -> str:
    table = coefficients(fit)
    names = {name.replace(" ", ""): name for name in table.index}
    if (name := names.get(term.replace(" ", ""))) is None:
        raise ValueError(f"{term!r} is not a coefficient of this model. Choose from: {', '.join(table.index)}.")
    row = table.loc[name]
    return (
        f"b = {estimate(row['estimate'])}, SE = {estimate(row['se'])}, "
        f"t({degrees(row['df'])}) = {statistic(row['t'])}, p {p_value(row['p'])}, "
        f"95% CI [{estimate(row['lower'])}, {estimate(row['upper'])}]{_note(fit, 'standard errors')}"
    )


def _note(fit: Fit, what: str) -> str:
    return f" ({fit.cov_type} {what})" if is_robust(fit) else ""
