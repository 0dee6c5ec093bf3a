"""Ready-made mistakes, for the slips that come back week after week.

Each takes `name=`, `message=`, `section=`, `credit=` or `cause=` in place of its own.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from curvework.answers.kind import Mistake
from curvework.answers.kinds.plot import Drawing
from curvework.answers.numerics import Fit, Terms, f_test

# These answer an easier question than the one asked, so a second one shows none of the work and is charged too.
CHARGED_EACH_TIME = ("overall-f", "training")


def _mistake(name: str, value: Any, message: str, changes: dict[str, Any]) -> Mistake:
    return replace(Mistake(name, value, message, cause=None if name in CHARGED_EACH_TIME else name), **changes)


def no_intercept(model: Any, **changes: Any) -> Mistake:
    """`model` is the right one, from `ols` or `glm`."""
    message = "Your model has no intercept. A formula adds one by itself, but arrays need `sm.add_constant`."
    return _mistake("no-intercept", lambda: model.refit(_predictors(model), intercept=False), message, changes)


def _predictors(model: Terms) -> Any:
    return model.design[:, ~(model.design == 1).all(axis=0)]


def square_alone(model: Any, x: ArrayLike, *others: ArrayLike, **changes: Any) -> Mistake:
    """The response of `model`, fitted to the square of `x` and to `others`, but not to `x`."""
    message = "You have the square without the variable itself, which forces the turn to be at zero. Keep both terms."
    return _mistake("square-alone", model.refit(*others, np.square(x)), message, changes)


def square_vanished(model: Any, x: ArrayLike, *others: ArrayLike, **changes: Any) -> Mistake:
    message = "The square is missing, so your model is still straight. A formula ignores a power outside `I()`."
    return _mistake("square-vanished", model.refit(*others, x), message, changes)


def overall_f(model: Fit, **changes: Any) -> Mistake:
    message = "This is the overall F, which tests all of the model's terms at once. Test only those asked about."
    return _mistake("overall-f", f_test(model.refit(), model).f, message, changes)


def t_not_squared(f: float, **changes: Any) -> Mistake:
    message = "This is the size of the added term's t. For one added term, F is t²."
    return _mistake("t-not-squared", np.sqrt(abs(f)), message, changes)


def percentage(proportion: ArrayLike, **changes: Any) -> Mistake:
    message = "You gave a percentage where a proportion was asked for. Do not multiply by 100."
    return _mistake("percentage", 100 * np.asarray(proportion), message, changes)


def root(errors: ArrayLike, **changes: Any) -> Mistake:
    """This and `summed` take the right mean squared error, or several."""
    message = "You took a square root. Give the mean of the squared misses itself."
    return _mistake("root", np.sqrt(errors), message, changes)


def summed(errors: ArrayLike, rows: int, **changes: Any) -> Mistake:
    return _mistake("sum", rows * np.asarray(errors), "You summed the squared misses. Take their mean.", changes)


def training(*models: Fit, **changes: Any) -> Mistake:
    message = "This is training error: each row was predicted by a model that had already seen it."
    return _mistake("training", [model.rss / model.n for model in models], message, changes)


def residuals_reversed(model: Terms, x: ArrayLike, **changes: Any) -> Mistake:
    """In a plot of the residuals against `x`."""
    message = "Your residuals are upside down. A residual is observed minus fitted, as `.resid` gives it."
    return _mistake("sign-reversed", Drawing(points=(x, -model.residuals)), message, changes)


def against_observed(model: Terms, **changes: Any) -> Mistake:
    message = (
        "Your x axis shows the observed response, with which the residuals rise even when a model is right. Use "
        "`.fittedvalues`."
    )
    return _mistake("against-observed", Drawing(points=(model.y, model.residuals)), message, changes)
