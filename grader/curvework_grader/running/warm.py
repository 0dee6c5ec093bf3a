"""Pay for imports and first uses once, before any fork."""

import contextlib
import importlib
import sys
import warnings

from .recorder import Recorder
from .shell import NotebookShell, make_shell

# One small analysis of the usual kind: it loads the fonts, the formula parser and the table formatters.
REHEARSAL = """
import matplotlib.pyplot as plt, numpy as np, pandas as pd, scipy.stats, scipy.optimize, scipy.interpolate, string
import statsmodels.api as sm, statsmodels.formula.api as smf, curvework as cw
from curvework.answers.capture import capture
from curvework.answers import trials
from curvework.answers.plain import PACKED
from pydantic_core import to_json
from curvework.data.datasets import NAMES
for name in cw.__all__:
    getattr(cw, name)
for name in NAMES:
    cw.load(name)
data = cw.Draw("warm").rows("rows", cw.load("wages"), 60)
data["y"] = np.log(data["wage"])
data.loc[:, "educ":"y"], data[["educ", "y"]], data[data["educ"].between(9, 16)].drop(columns="y")
line = smf.ols("y ~ educ", data).fit()
curve = cw.fit("y ~ poly(educ, 2) + gender + I(exper**2)", data, cov_type="HC3")
curve.get_prediction(data).summary_frame(), curve.predict(data), line.f_test("educ = 0"), line.conf_int()
display(line.summary(), line.params, data.groupby("educ")["y"].mean(), data.describe(), sm.stats.anova_lm(line))
print(data.head(), line.summary(), line.get_influence().hat_matrix_diag)
figure, axes = plt.subplots()
cw.plot_fit(line, "educ", ax=axes)
axes.set(title="Warm", xlabel="Years", ylabel="log(wage)")
for size in (8, 10, 12):
    axes.text(10, 2, string.ascii_letters + string.digits + " ().,%/=-−²", size=size, clip_on=True)
axes.text(10, 2, r"$\\mathdefault{10^{2}}$")
axes.contour([10, 12], [1, 2], [[0, 1], [1, 2]])
axes.legend()
pd.plotting.table(axes, data.head(1)).remove()  # it loads all of pandas' plotting
for answer in (axes, curve, line, line.params, line.rsquared, 1.5, 2, [1, 2], "yes"):
    to_json(capture(answer), context=PACKED)
"""
# Libraries that are known to start no thread and to change no other library when imported.
SAFE_TO_PRELOAD = ("seaborn", "sklearn", "scipy", "statsmodels", "sympy", "networkx", "PIL", "unittest", "pytest")


def warm_shell(rehearse: bool) -> NotebookShell:
    shell = make_shell()
    import matplotlib
    from matplotlib.figure import Figure

    from .figures import backend as figures

    matplotlib.use(figures.BACKEND)
    shell.display_formatter.formatters["image/png"].for_type(Figure, figures.render)
    if rehearse:
        with warnings.catch_warnings(record=True):
            exec(REHEARSAL, {"display": importlib.import_module("IPython.display").display})
        figures.show_open_figures()
        shell.run_cell("%store")
        shell.run_cell("0")
        shell.reset(new_session=True)
    _restore(shell)
    return shell


def _restore(shell: NotebookShell) -> None:
    fresh = Recorder()
    vars(shell.recorder).update(vars(fresh))
    sys.path.insert(0, "")  # a kernel imports modules from the notebook's folder


def preload(modules: tuple[str, ...]) -> None:
    for name in modules:
        if name.partition(".")[0] in SAFE_TO_PRELOAD:
            with contextlib.suppress(Exception):  # the notebook's own import will say what is wrong
                importlib.import_module(name)
