"""Each library function beside the plain statsmodels, NumPy or matplotlib way to the same result, on simulated data.

A plain way knows its one model, so it writes contrasts by hand and checks nothing. The two results must agree before
they are timed. Times are CPU seconds on one thread, the best of several. Fits are made beforehand and start each run
with nothing cached, and plots draw on axes made beforehand and are not rendered.
"""

from .measure import rows

__all__ = ["rows"]
