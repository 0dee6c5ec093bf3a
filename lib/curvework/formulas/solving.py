"""Least squares that keeps its digits, whatever the units of x, and refuses a design that has none to keep."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import linalg
from statsmodels.regression.linear_model import OLS, OLSResults, RegressionResultsWrapper

from ..fits.combinations import Fit, is_robust, wald_test

# R's lm gives up at about the same point. Past it, the variance of a prediction has no digits left.
WORST_CONDITION = 1e7


def solve(model: OLS, use_t: bool | None = None, cov_kwds: Mapping[str, Any] | None = None, **options: Any) -> Fit:
    """As `model.fit()`, but by QR on columns of equal length, so that the units of x cost no digits."""
    design, y = model.exog, model.endog
    rows, size = design.shape
    if rows < size:
        raise ValueError(f"{rows} rows cannot determine {size} coefficients. Use fewer terms or more rows.")
    lengths = np.sqrt(np.einsum("ij,ij->j", design, design))
    lengths[lengths == 0] = 1
    q, r = linalg.qr(design / lengths, mode="economic", check_finite=False)
    condition = np.linalg.cond(r)
    if not condition < WORST_CONDITION:
        first = next(k for k in range(size) if not np.linalg.cond(r[: k + 1, : k + 1]) < WORST_CONDITION)
        raise ValueError(
            f"{model.exog_names[first]} is the same, or too nearly the same, as a combination of the terms before it "
            "(the design is rank deficient or ill-conditioned). Drop a redundant term; for powers, centre x or use "
            "poly(x, degree)."
        )
    root = np.linalg.inv(r) / lengths[:, None]
    model.pinv_wexog, model.normalized_cov_params = root @ q.T, root @ root.T
    model.rank, model.wexog_singular_values = size, linalg.svdvals(r * lengths)
    params = root @ (q.T @ y)
    if condition > 100:  # one correction in extended precision recovers the digits that collinear powers cost
        exact = design.astype(np.longdouble)
        params += root @ (root.T @ np.dot(y - np.dot(exact, params), exact).astype(float))
    if str(options.get("cov_type")).upper() in ("HC2", "HC3") and np.einsum("ij,ij->i", q, q).max() > 1 - 1e-10:
        raise ValueError("HC2 and HC3 errors do not exist when one row alone decides a coefficient. Use fewer terms.")
    condition_in_units = model.wexog_singular_values[0] / model.wexog_singular_values[-1]
    keywords = dict(cov_kwds or {})  # statsmodels takes use_t from these too, and removes it
    use_t = keywords.get("use_t", True) if use_t is None else use_t
    results = OLSResults(model, params, model.normalized_cov_params, use_t=use_t, cov_kwds=keywords, **options)
    if is_robust(results) and condition_in_units > 1e6 and model.data.const_idx is not None:
        # statsmodels' robust overall F would silently lose the terms whose coefficients are tiny.
        overall = wald_test(results, np.delete(np.eye(size), model.data.const_idx, axis=0))
        results._cache.update(fvalue=overall["f"], f_pvalue=overall["p"])
    return RegressionResultsWrapper(results)
