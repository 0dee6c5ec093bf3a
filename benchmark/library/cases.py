"""The data, the models, and each library call paired with its plain way."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import patsy
import statsmodels.formula.api as smf
from formulaic.transforms.poly import poly as formulaic_poly

import curvework as cw

from . import plain_numbers as plain
from . import plain_plots

KNOTS = [3, 5, 7]
FORMULAS = {
    "line": "y ~ x + w",
    "quadratic": "y ~ x + I(x**2) + w",
    "cubic": "y ~ poly(x, 3) + w",
    "doses": "y ~ dose + I(dose**2)",
    "broken": "y ~ x + I(1.0 * (x > 4)) + np.maximum(x - 4, 0) + w",
    "product": "y ~ x + z + x:z + w",
    "surface": "y ~ x + z + I(x**2) + I(z**2) + x:z",
}


def simulated(size: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    x, z, w = random.uniform(0, 10, (3, size))
    y = 2 * x - 0.3 * x**2 + z - 0.2 * z**2 + 0.2 * x * z + 0.1 * w + random.normal(size=size)
    bent = x - 3 * np.maximum(x - 3, 0) + 3 * np.maximum(x - 7, 0) + random.normal(size=size)
    return pd.DataFrame({"x": x, "z": z, "w": w, "dose": x.round(), "y": y, "bent": bent})


def cases(data: pd.DataFrame, a: dict[str, Any], b: dict[str, Any]) -> dict[str, tuple[Callable, Callable]]:
    """Ours, on the fits `a`, and the plain way, on the fits `b`. Those named plot_ take axes."""
    x, p = data["x"], partial
    return {
        "fit": (p(cw.fit, FORMULAS["quadratic"], data), lambda: smf.ols(FORMULAS["quadratic"], data).fit()),
        "coefficients": (p(cw.coefficients, a["quadratic"]), p(plain.coefficients, b["quadratic"])),
        "compare": (p(cw.compare, a["line"], a["quadratic"]), p(plain.compare, b["line"], b["quadratic"])),
        "joint_test": (
            p(cw.joint_test, a["product"], "z", "x:z"),
            p(plain.f_series, b["product"], np.eye(5)[2:4]),
        ),
        "lack_of_fit": (p(cw.lack_of_fit, a["doses"]), p(plain.lack_of_fit, b["doses"], data)),
        "apa": (p(cw.apa, a["quadratic"]), p(plain.apa, b["quadratic"])),
        "poly": (p(cw.poly, x, 3), lambda: np.asarray(formulaic_poly(x.to_numpy(), 3, _state={}))),
        "polynomial": (p(cw.polynomial, a["cubic"], "x"), p(plain.polynomial, b["cubic"], data)),
        "vif": (p(cw.vif, a["quadratic"]), p(plain.vif, b["quadratic"])),
        "contrast_codes": (
            p(cw.contrast_codes, data["dose"].clip(1, 5)),
            p(plain.contrast_codes, data["dose"].clip(1, 5)),
        ),
        "turning_points": (
            p(cw.turning_points, a["quadratic"], "x"),
            p(plain.turning_points, b["quadratic"], data),
        ),
        "loo_error": (p(cw.loo_error, a["quadratic"]), p(plain.loo_error, b["quadratic"])),
        "holdout_error": (
            p(cw.holdout_error, a["quadratic"], data),
            lambda: np.mean((data["y"] - b["quadratic"].predict(data)) ** 2),
        ),
        "errors_by_degree": (p(cw.errors_by_degree, data, "x", "y", 6), p(plain.errors_by_degree, data)),
        "hinge": (p(cw.hinge, x, 4), lambda: np.maximum(x - 4, 0)),
        "truncated_powers": (
            p(cw.truncated_powers, x, KNOTS),
            lambda: pd.DataFrame({knot: np.maximum(x - knot, 0) ** 3 for knot in KNOTS}),
        ),
        "bspline": (p(cw.bspline, x, KNOTS), p(patsy.bs, x, knots=KNOTS)),
        "percent_change": (p(cw.percent_change, x), lambda: 100 * (np.exp(x) - 1)),
        "simple_trends": (
            p(cw.simple_trends, a["broken"], "x", 4),
            p(plain.t_table, b["broken"], [[0, 1, 0, 0, 0], [0, 1, 0, 1, 0]], ["below 4", "above 4"]),
        ),
        "jump": (
            p(cw.jump, a["broken"], "x", 4),
            lambda: plain.t_table(b["broken"], [[0, 0, 1, 0, 0]]).iloc[0],
        ),
        "best_knot": (p(cw.best_knot, data, "x", "y"), p(plain.best_knot, data)),
        "best_knots": (p(cw.best_knots, data, "x", "bent", 2), p(plain.best_knots, data)),
        "block_test": (p(cw.block_test, a["product"], "z"), p(plain.f_series, b["product"], "x:z = 0")),
        "simple_slopes": (
            p(cw.simple_slopes, a["product"], "x", "z"),
            p(plain.simple_slopes, b["product"], data),
        ),
        "johnson_neyman": (
            p(cw.johnson_neyman, a["product"], "x", "z"),
            p(plain.johnson_neyman, b["product"], data),
        ),
        "stationary_point": (
            p(cw.stationary_point, a["surface"], "x", "z"),
            p(plain.stationary_point, b["surface"], data),
        ),
        "plot_fit": (p(cw.plot_fit, a["quadratic"], "x"), p(plain_plots.plot_fit, b["quadratic"], data)),
        "plot_residuals": (p(cw.plot_residuals, a["quadratic"], None), p(plain_plots.plot_residuals, b["quadratic"])),
        "plot_qq": (p(cw.plot_qq, a["quadratic"]), p(plain_plots.plot_qq, b["quadratic"])),
        "plot_diagnostics": (p(cw.plot_diagnostics, a["quadratic"]), p(plain_plots.plot_diagnostics, b["quadratic"])),
        "plot_johnson_neyman": (
            p(cw.plot_johnson_neyman, a["product"], "x", "z"),
            p(plain_plots.plot_johnson_neyman, b["product"], data),
        ),
        "plot_surface": (p(cw.plot_surface, a["surface"], "x", "z"), p(plain_plots.plot_surface, b["surface"], data)),
        "plot_contour": (p(cw.plot_contour, a["surface"], "x", "z"), p(plain_plots.plot_contour, b["surface"], data)),
        "plot_conditional": (
            p(cw.plot_conditional, a["surface"], "x", "z", None),
            p(plain_plots.plot_conditional, b["surface"], data),
        ),
    }
