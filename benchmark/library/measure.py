"""Check that the two ways agree, and time them."""

import multiprocessing
import os
import time
import timeit
from collections.abc import Callable, Collection
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from matplotlib.figure import Figure

import curvework as cw
from curvework import poly  # noqa: F401 (a formula reads it)

from .cases import FORMULAS, cases, simulated

SIZES = (500, 100_000)


def arguments(name: str) -> list[Any]:
    if name == "plot_diagnostics":
        return [Figure().subplots(4)]
    return [Figure().add_subplot(projection="3d" if name == "plot_surface" else None)] if "plot" in name else []


def numbers(name: str, result: Any) -> np.ndarray:
    """What the two ways must agree on. For a plot, that is the extent of what it draws."""
    if "plot" in name:
        return np.ravel([ax.dataLim.extents for ax in np.ravel(result)])
    if name == "apa":
        return np.array([float(result.split(" = ")[2].split(", p")[0].replace(",", ""))])
    if name == "compare":  # statsmodels fills the first row's gaps in another way
        result = result[1:]
    if name == "contrast_codes":
        result = result / np.linalg.norm(result, axis=0)
    if isinstance(result, pd.DataFrame):
        result = result.select_dtypes(["number", "bool"])
    return np.asarray(result.coef if name == "polynomial" else getattr(result, "params", result), dtype=float)


def require_agreement(name: str, ours: Any, plain: Any) -> None:
    fields = plain if isinstance(plain, dict) else {}
    for one, other in [(getattr(ours, field), value) for field, value in fields.items()] or [(ours, plain)]:
        # A local search for knots stops near the best, and a line drawn by statsmodels runs a little further.
        tolerance = 0.1 if name in ("plot_qq", "plot_diagnostics") else 1e-3 if "knot" in name else 1e-6
        np.testing.assert_allclose(numbers(name, one), numbers(name, other), tolerance, 1e-9, err_msg=name)


def measure(size: int, only: Collection[str] = ()) -> list[tuple[str, int, float, float]]:
    data, found = simulated(size), []
    ours = {name: cw.fit(formula, data) for name, formula in FORMULAS.items()}
    plain = {name: smf.ols(formula, data).fit() for name, formula in FORMULAS.items()}

    def run(name: str, way: Callable) -> tuple[float, Any]:
        for fit in (*ours.values(), *plain.values()):
            fit._cache.clear()
        given, started = arguments(name), time.process_time()
        result = way(*given)
        return time.process_time() - started, result

    for name, ways in cases(data, ours, plain).items():
        if only and name not in only:
            continue
        require_agreement(name, *(run(name, way)[1] for way in ways))
        times: list[list[float]] = []
        until = time.process_time() + 0.25
        while len(times) < 3 or time.process_time() < until:
            times.append([run(name, way)[0] for way in ways])
        our_time, plain_time = np.min(times, axis=0).tolist()
        found.append((name, size, our_time, plain_time))
    return found


def on_one_thread(work: Callable, *given: Any) -> Any:
    """In a new process, because BLAS reads its number of threads once, and idle threads would count as CPU time."""
    with patch.dict(os.environ, OPENBLAS_NUM_THREADS="1"), multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(work, given)


def rows(only: Collection[str] = ()) -> list[tuple[str, int, float, float]]:
    """Function, rows of data, our seconds and the plain way's seconds."""
    return [row for size in SIZES for row in on_one_thread(measure, size, only)]


def growth() -> dict[str, float]:
    """How many times longer a million rows take than 100,000. Linear work gives about 10, and quadratic work 100."""
    seconds = []
    for data in map(simulated, (100_000, 1_000_000)):
        fit = cw.fit(FORMULAS["quadratic"], data)
        ways: dict[str, Callable] = {
            "best_knot": partial(cw.best_knot, data, "x", "y"),
            "best_knots": partial(cw.best_knots, data, "x", "bent", 2),
            "loo_error": lambda fit=fit: (fit._cache.clear(), cw.loo_error(fit)),
            "errors_by_degree": partial(cw.errors_by_degree, data, "x", "y", 6),
        }
        seconds.append(
            {name: min(timeit.Timer(way, timer=time.process_time).repeat(2, 1)) for name, way in ways.items()}
        )
    return {name: seconds[1][name] / small for name, small in seconds[0].items()}
