"""All that the library knows of statsmodels' and patsy's insides, which their makers are free to change.

Each use is held to the versions that it was tested with. Another statsmodels is left to do the work in its own way,
and a fit that it would get wrong is refused. Another patsy is refused, with the command that installs this one.
"""

from collections.abc import Iterator
from types import FrameType
from typing import Any

import numpy as np
import pandas as pd
import patsy
import statsmodels
from statsmodels.regression.linear_model import OLS, RegressionResultsWrapper

# The tested versions of statsmodels, and the name under which each keeps patsy's description of a model's terms.
TERMS_NAME = {"0.14": "design_info", "0.15": "model_spec"}
TESTED_PATSY = "1.0"
NEEDS_PATSY = (
    "This model's formula was read by formulaic, and curvework needs patsy. "
    'Set statsmodels.formula.options.formula_engine = "patsy", and refit.'
)


def _release(library: Any) -> str:
    return ".".join(library.__version__.split(".")[:2])


def statsmodels_is_tested() -> bool:
    return _release(statsmodels) in TERMS_NAME


def formula_model(formula: str, rows: pd.DataFrame, y: patsy.DesignMatrix, design: patsy.DesignMatrix) -> OLS:
    """What `smf.ols(formula, rows)` makes, from columns that have already been computed and checked."""
    if not statsmodels_is_tested():
        return OLS.from_formula(formula, rows)
    response, columns = (pd.DataFrame(each, rows.index, each.design_info.column_names) for each in (y, design))
    response.design_info = y.design_info
    terms = {TERMS_NAME[_release(statsmodels)]: design.design_info}
    model = OLS(response, columns, formula=formula, missing_idx=None, **terms)
    model.formula, model.data.frame = str(formula), rows
    return model


def record_solution(model: OLS, pseudoinverse: np.ndarray, unscaled: np.ndarray, singular_values: np.ndarray) -> None:
    """Leave on the model what its own `fit` would: (X′X)⁻¹X′, (X′X)⁻¹ and the singular values of X."""
    model.pinv_wexog, model.normalized_cov_params = pseudoinverse, unscaled
    model.rank, model.wexog_singular_values = len(singular_values), singular_values


def terms_of(fit: RegressionResultsWrapper) -> Any:
    """The description of the terms, or None for a model that was made from arrays."""
    data = fit.model.data
    return next((getattr(data, name) for name in TERMS_NAME.values() if hasattr(data, name)), None)


def formula_of(fit: RegressionResultsWrapper) -> str:
    """The formula as the model was given it. That of `cw.fit` carries the variables that it reads."""
    return fit.model.data.formula


def response_of(fit: RegressionResultsWrapper) -> patsy.DesignInfo | None:
    """How the left of the formula was computed. statsmodels forgets this if it drops a row or copies the fit."""
    return getattr(fit.model.data.orig_endog, "design_info", None)


def rows_of(fit: RegressionResultsWrapper) -> pd.DataFrame:
    """The rows of the data that a formula's model kept, in its order."""
    rows = pd.DataFrame(fit.model.data.frame)
    if len(rows) == fit.nobs:
        return rows
    return rows.iloc[np.delete(np.arange(len(rows)), fit.model.data.missing_row_idx)]


def row_labels_of(fit: RegressionResultsWrapper) -> pd.Index | None:
    return fit.model.data.row_labels


def inference_df_of(fit: RegressionResultsWrapper) -> float:
    """The degrees of freedom of its t and F tests. Clustered errors have their own."""
    if statsmodels_is_tested():
        return getattr(fit, "df_resid_inference", fit.df_resid)
    return fit.t_test(np.eye(len(fit.params))[0], use_t=True).df_denom


def require_tested_patsy() -> None:
    if _release(patsy) != TESTED_PATSY:
        raise ValueError(
            f"curvework was tested with patsy {TESTED_PATSY}, and this is {patsy.__version__}. "
            f'Run pip install "patsy=={TESTED_PATSY}.*", and restart Python.'
        )


def operations(formula: str) -> Iterator[tuple[str, str, str]]:
    """Each of the formula's own operators, with the text to its left and right. Those inside I() are Python's."""
    require_tested_patsy()
    from patsy.parse_formula import parse_formula

    nodes = [parse_formula(formula)]
    while nodes:
        node = nodes.pop()
        nodes += reversed(node.args)
        if len(node.args) == 2:
            left, right = (formula[side.origin.start : side.origin.end] for side in node.args)
            yield node.type, left, right


def memory_of_term(caller: FrameType) -> dict[Any, Any]:
    """If the caller is a term of a formula, a dictionary that lasts as long as its model. Otherwise, a new one."""
    names: Any = caller.f_locals
    engine = type(names).__module__.partition(".")[0]
    if engine == "formulaic":
        raise ValueError(NEEDS_PATSY)
    if engine != "patsy":
        return {}
    require_tested_patsy()
    data_and_transforms = names._dicts[1]
    return data_and_transforms._dicts[-1] if type(data_and_transforms) is type(names) else {}
