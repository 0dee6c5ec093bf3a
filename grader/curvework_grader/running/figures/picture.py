"""A figure as a PNG: the quick way where that is known to work, and otherwise as Jupyter draws it."""

import contextlib
import io

import matplotlib
from matplotlib.figure import Figure

from ..internals import TESTED_MATPLOTLIB

QUICK = matplotlib.__version__ == TESTED_MATPLOTLIB
if QUICK:  # on another version, it might not even load
    from . import quick

MOST_PIXELS_ACROSS = 1600


def as_png(figure: Figure) -> bytes:
    dpi = min(figure.dpi, MOST_PIXELS_ACROSS / max(figure.get_size_inches()))
    if QUICK and dpi == figure.dpi:
        with contextlib.suppress(Exception):  # a fault in the figure itself is raised again below
            if png := quick.drawn_once(figure):
                return png
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=dpi, bbox_inches="tight")
    return picture.getvalue()
