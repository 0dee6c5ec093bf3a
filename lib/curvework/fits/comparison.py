"""Tables and tests for coefficients, blocks of terms and nested models."""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import stats

from ..formulas.internals import row_labels_of
from .combinations import Fit, error_df, estimates, is_robust, require_fit, wald_test
from .design import Design


def coefficients(fit: Fit, level: float = 0.95) -> pd.DataFrame:
    """Each coefficient's estimate, se, t, df, p, lower and upper, with the fit's own standard errors."""
    require_fit(fit)
    terms = pd.Index(fit.model.exog_names, name="term")
    return estimates(fit, np.eye(len(terms)), level, terms)


def compare(*fits: Fit) -> pd.DataFrame:
    """Test each nested model against the next smaller one, as R's `anova` does.

    Classical tests all use the largest model's error. Robust fits get Wald tests, each with its own covariance.
    """
    if len(fits) < 2:
        raise ValueError("compare needs two or more fits, as in cw.compare(line, quadratic).")
    for fit in fits:
        require_fit(fit)
    models = sorted(fits, key=lambda fit: -fit.df_resid)
    largest = models[-1]
    nestings = [_nesting(small, large) for small, large in pairwise(models)]
    if any(fit.cov_type != largest.cov_type for fit in models[1:]) or (is_robust(models[0]) and not is_robust(largest)):
        raise ValueError("These fits have different kinds of standard error. Give them all the same cov_type.")
    rss, df = np.array([fit.ssr for fit in models]), np.array([int(fit.df_resid) for fit in models])
    ss_change, df_change = -np.diff(rss, prepend=np.nan), -np.diff(df, prepend=np.nan)
    if is_robust(largest):
        tests = [wald_test(fit, _restrictions(fit, nesting)) for fit, nesting in zip(models[1:], nestings, strict=True)]
        f, p = (np.array([np.nan, *(test[name] for test in tests)]) for name in ("f", "p"))
    else:
        f = ss_change.clip(min=0) / df_change / (largest.ssr / error_df(largest))
        p = stats.f.sf(f, df_change, df[-1])
    total = largest.centered_tss
    sizes = {"df": df, "rss": rss, "r2": 1 - rss / total, "r2_change": ss_change / total}
    changes = {"df_change": df_change, "ss_change": ss_change, "f": f, "p": p}
    names = [str(getattr(fit.model, "formula", f"model {number}")) for number, fit in enumerate(models, 1)]
    errors = {"errors": largest.cov_type} if is_robust(largest) else {}
    return pd.DataFrame(sizes | changes | errors, index=pd.Index(names, name="model"))


def _nesting(small: Fit, large: Fit) -> np.ndarray:
    """The matrix that turns the large design's columns into the small one's. Refuses models that have none."""
    if small.nobs != large.nobs:
        raise ValueError(
            f"These models were fitted to different rows ({small.nobs:.0f} and {large.nobs:.0f}). "
            "Drop the incomplete rows first, with data.dropna(subset=[...]), and refit both."
        )
    y, design = small.model.endog, small.model.exog
    if not np.array_equal(y, large.model.endog):
        labels, others = row_labels_of(small), row_labels_of(large)
        if labels is not None and others is not None and labels.is_unique:
            order = labels.get_indexer(others)  # the same rows, sorted another way
            y, design = y[order], design[order]
        if not np.allclose(y, large.model.endog, rtol=1e-10, atol=0):
            raise ValueError("These models have different responses or different rows. Fit both to the same values.")
    nesting = large.model.pinv_wexog @ design
    nesting += large.model.pinv_wexog @ (design - large.model.exog @ nesting)  # mends a badly scaled fit's rounding
    left = design - large.model.exog @ nesting
    if (np.linalg.norm(left, axis=0) > 1e-9 * np.linalg.norm(design, axis=0)).any():
        raise ValueError("These models are not nested: neither contains the other. Compare their cw.loo_error instead.")
    if small.df_resid == large.df_resid:
        raise ValueError("Two of these are the same model, written in two ways, so there is nothing to test.")
    return nesting


def _restrictions(large: Fit, nesting: np.ndarray) -> np.ndarray:
    """The combinations of the large model's coefficients that are zero in the small one."""
    lengths = np.linalg.norm(large.model.exog, axis=0)
    directions = np.linalg.qr(nesting * lengths[:, None], mode="complete").Q
    return directions[:, nesting.shape[1] :].T * lengths


def joint_test(fit: Fit, *terms: str) -> pd.Series:
    """The F test that all these terms are zero, with the fit's own covariance. No terms: all but the intercept."""
    info = Design(fit).info
    columns = np.arange(len(info.column_names))
    known = {_spelling(name): [column] for name, column in info.column_name_indexes.items()}
    known |= {_spelling(name): list(columns[span]) for name, span in info.term_name_slices.items()}
    chosen = set()
    for term in terms or [name for name in info.term_names if name != "Intercept"]:
        if _spelling(term) not in known:
            raise ValueError(f"{term!r} is not a term of this model. Choose from: {', '.join(info.term_names)}.")
        chosen.update(known[_spelling(term)])
    if not chosen:
        raise ValueError("This model has only an intercept, so there is nothing to test.")
    return pd.Series(wald_test(fit, np.eye(len(columns))[sorted(chosen)]), name="joint test")


def _spelling(term: str) -> frozenset[str]:
    return frozenset(str(term).replace(" ", "").replace("'", '"').split(":"))


def lack_of_fit(fit: Fit) -> pd.Series:
    """Test the model against one mean for each combination of its predictors, which needs repeated rows."""
    design = Design(fit)
    rows, names = design.data, list(design.predictors)
    if is_robust(fit):
        raise ValueError("The lack-of-fit test assumes equal variances. Refit without cov_type to use it.")
    if not names:
        raise ValueError("The lack-of-fit test groups rows by the model's predictors, and this model has none.")
    groups = rows.groupby(names, sort=False, observed=True, dropna=False).ngroup().to_numpy()
    sizes = np.bincount(groups)
    y, fitted = fit.model.endog, np.asarray(fit.fittedvalues)
    df_den = len(y) - len(sizes)
    df_num = int(fit.df_resid) - df_den
    if df_den < 1:
        raise ValueError("The lack-of-fit test needs rows that share their predictor values, and none do here.")
    if df_num < 1:
        raise ValueError("This model already fits every group's mean, so it has no lack of fit to test.")
    means = (np.bincount(groups, y) / sizes)[groups]
    pure, lack = np.sum((y - means) ** 2), np.sum((means - fitted) ** 2)
    if not np.isclose(pure + lack, fit.ssr, rtol=1e-6):
        raise ValueError("The lack-of-fit test needs every predictor to be a column of the data. Add them and refit.")
    f = lack / df_num / (pure / df_den)
    test = {"f": f, "df_num": df_num, "df_den": df_den, "p": stats.f.sf(f, df_num, df_den)}
    return pd.Series(test | {"ss_lack_of_fit": lack, "ss_pure_error": pure}, name="lack of fit")
