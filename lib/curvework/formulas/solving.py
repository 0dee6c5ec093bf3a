"""Least squares that keeps its digits, whatever the units of x, and refuses a design that has none to keep."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from statsmodels.regression.linear_model import OLS, OLSResults, RegressionResultsWrapper

from .internals import record_solution, statsmodels_is_tested

# R's lm gives up at about the same point. Past it, the variance of a prediction has no digits left.
WORST_CONDITION = 1e7
# Past this condition number, in the columns' own units, statsmodels' arithmetic begins to lose terms.
BADLY_SCALED = 1e6


def solve(
    model: OLS, cov_type: str = "nonrobust", cov_kwds: Mapping[str, Any] | None = None, use_t: bool | None = None
) -> RegressionResultsWrapper:
    """As `model.fit()`, but by X = QR on columns of equal length, so that the units of x cost no digits."""
    design, y = model.exog, model.endog
    lengths = np.linalg.norm(design, axis=0)
    q, r = np.linalg.qr(design / np.where(lengths > 0, lengths, 1))
    _require_full_rank(r, model.exog_names)
    if str(cov_type).upper() in ("HC2", "HC3") and (q**2).sum(axis=1).max() > 1 - 1e-10:
        raise ValueError("HC2 and HC3 errors do not exist when one row alone decides a coefficient. Use fewer terms.")

    r_inverse = np.linalg.inv(r) / lengths[:, None]
    params = r_inverse @ (q.T @ y)
    # One correction, in extended precision, recovers the digits that collinear powers cost.
    precise = design.astype(np.longdouble)
    params += r_inverse @ (r_inverse.T @ ((y - precise @ params) @ precise).astype(float))

    singular_values = np.linalg.svdvals(r * lengths)
    badly_scaled = singular_values[0] > BADLY_SCALED * singular_values[-1]
    keywords = dict(cov_kwds or {})  # statsmodels takes use_t from these too, and removes it
    use_t = keywords.get("use_t", True) if use_t is None else use_t
    errors = {"cov_type": cov_type, "cov_kwds": keywords, "use_t": use_t}
    if not statsmodels_is_tested():
        if badly_scaled:
            raise ValueError(
                "These columns differ too much in size for a version of statsmodels that curvework was not tested "
                "with. Centre and rescale x, or use poly(x, degree)."
            )
        return model.fit(**errors)
    record_solution(model, r_inverse @ q.T, r_inverse @ r_inverse.T, singular_values)
    results = BadlyScaledResults if badly_scaled and cov_type != "nonrobust" else OLSResults
    return RegressionResultsWrapper(results(model, params, model.normalized_cov_params, **errors))


def _require_full_rank(r: np.ndarray, names: list[str]) -> None:
    rows, size = r.shape
    if rows < size:
        raise ValueError(f"{rows} rows cannot determine {size} coefficients. Use fewer terms or more rows.")
    if not np.linalg.cond(r) < WORST_CONDITION:
        first = next(k for k in range(size) if not np.linalg.cond(r[: k + 1, : k + 1]) < WORST_CONDITION)
        raise ValueError(
            f"{names[first]} is the same, or too nearly the same, as a combination of the terms before it "
            "(the design is rank deficient or ill-conditioned). Drop a redundant term; for powers, centre x or use "
            "poly(x, degree)."
        )


class BadlyScaledResults(OLSResults):
    """statsmodels' robust overall F would lose the terms whose coefficients are tiny. In standard units none is."""

    @property
    def fvalue(self) -> float:
        return self._overall_test()[0]

    @property
    def f_pvalue(self) -> float:
        return self._overall_test()[1]

    def _overall_test(self) -> tuple[float, float]:
        varies = np.ptp(self.model.exog, axis=0) > 0
        if self.k_constant and varies.all():  # the constant has no column to leave out, and statsmodels gives no F
            return np.nan, np.nan
        test = self.f_test(np.diag(1 / self.bse)[varies])
        return float(test.fvalue), float(test.pvalue)
