"""The fitted curve along one predictor as a polynomial, whichever basis the formula used."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Polynomial, chebyshev

from ..fits.combinations import Fit
from ..fits.design import At, Design
from ..fits.probing import exact_weights, followers

HIGHEST_DEGREE = 30
# Chebyshev's points and polynomials tell high degrees apart, where equal steps and plain powers would lose every digit.
NODES = chebyshev.chebpts1(2 * HIGHEST_DEGREE)


def polynomial(fit: Fit, x: str, at: At = None) -> Polynomial:
    """The fitted curve in raw powers of x, lowest first, with other predictors at `at` or at typical values."""
    curve = polynomial_curve(fit, x, at)
    data_range = [curve.centre - curve.half_range, curve.centre + curve.half_range]
    return Polynomial(curve.weights @ np.asarray(fit.params), domain=data_range).convert()


@dataclass(frozen=True)
class PolynomialCurve:
    """A curve in z = (x − centre) / half_range. Row k of `weights`, times the coefficients, multiplies zᵏ.

    Over the data z runs from −1 to 1, where powers lose few digits.
    """

    weights: np.ndarray
    centre: float
    half_range: float


def polynomial_curve(fit: Fit, x: str, at: At = None) -> PolynomialCurve:
    """The fit as a polynomial in x, or in its logarithm if x is written "log(name)"."""
    design, at = Design(fit), dict(at or {})
    logged = re.fullmatch(r"(?:np\.)?log\((\w+)\)", str(x))
    name, to_x, from_x = (logged[1], np.log, np.exp) if logged else (x, np.asarray, np.asarray)
    observed = design.observed(name)
    values = to_x(observed)
    centre, half_range = (values.max() + values.min()) / 2, np.ptp(values) / 2

    if stored := followers(design, name, at):  # powers that were made beforehand are known only at the data's x
        points = np.unique(observed)
        rows = design.rows(at | {name: points} | stored)
        degrees = range(1, min(len(points) - 1, rows.shape[1]))
    else:
        points = np.append(from_x(centre + half_range * NODES), observed[:100])  # the data's own expose I(x == 12)
        rows = design.rows(at | {name: points})
        with np.errstate(all="ignore"):
            degrees = _degree(design, at | {name: from_x(3 * np.abs(values).max() * NODES)})

    z = (to_x(points) - centre) / half_range
    for degree in degrees:
        series = exact_weights(chebyshev.chebvander(z, degree), rows)
        if series is not None:
            to_powers = [np.pad(chebyshev.cheb2poly([0] * k + [1]), (0, degree - k)) for k in range(degree + 1)]
            return PolynomialCurve(np.transpose(to_powers) @ series, centre, half_range)
    raise ValueError(
        f"This model is not a polynomial in {x}. Write its powers in the formula, as poly({x}, 2) or I({x}**2); "
        f'for powers of a logarithm, ask for "log({name})".'
    )


def _degree(design: Design, far_away: dict) -> range:
    """The design's degree, if any, from rows far beyond the data: up close, a smooth curve passes for a polynomial."""
    try:
        rows = design.rows(far_away)
    except ValueError:  # a logarithm or a B-spline, which does not exist there
        return range(0)
    if not np.isfinite(rows).all():
        return range(0)
    scaled = rows / np.abs(rows).max(axis=0).clip(min=1e-300)
    sizes = np.abs(np.linalg.solve(chebyshev.chebvander(NODES, len(NODES) - 1), scaled)).max(axis=1)
    degree = int(np.flatnonzero(sizes > 1e-13).max(initial=0))
    return range(degree, degree + 1) if degree <= HIGHEST_DEGREE and sizes[degree] > 1e-10 else range(0)
