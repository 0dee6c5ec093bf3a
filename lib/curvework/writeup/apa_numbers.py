"""Numbers as APA style writes them."""

import math


def _places(value: float, figures: int, at_least: int) -> int:
    if value == 0 or not math.isfinite(value):
        return at_least
    return max(at_least, figures - 1 - math.floor(math.log10(abs(value))))


def _fixed(value: float, places: int) -> str:
    return f"{value:z.{places}f}".replace("-", "−")


def statistic(value: float) -> str:
    """A t, z or F."""
    return _fixed(value, 2)


def estimate(value: float) -> str:
    """Two decimals, or as many as three significant digits need: a squared term's coefficient is often tiny."""
    places = _places(value, figures=3, at_least=2)
    return _fixed(value, places) if places <= 8 else f"{value:.2e}".replace("-", "−")


def proportion(value: float) -> str:
    """Three decimals and no leading zero. A small value gets up to six, so that it does not read as nothing."""
    return _fixed(value, min(_places(round(value, 6), figures=1, at_least=3), 6)).replace("0.", ".", 1)


def p_value(p: float) -> str:
    """With its sign: "= .087" or "< .001"."""
    if p < 0.001 or p > 0.999:
        return "< .001" if p < 0.001 else "> .999"
    # .0496 as ".050" would hide on which side of the usual threshold it lies.
    return "= " + _fixed(p, 4 if 0.0495 <= p < 0.05 else 3).removeprefix("0")


def degrees(*df: float) -> str:
    return ", ".join(f"{value:.10g}" for value in df)
