"""The plain matplotlib way to each plot."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from statsmodels.graphics.gofplots import qqplot
from statsmodels.nonparametric.smoothers_lowess import lowess

from .plain_numbers import johnson_neyman


def scatter(ax: Any, *columns: Any, **labels: str) -> Any:
    ax.scatter(*columns, color="0.35", s=14, alpha=0.45, linewidths=0)
    ax.set(**labels)
    return ax


def plot_fit(fit: Any, data: pd.DataFrame, ax: Axes) -> Axes:
    x = np.linspace(data["x"].min(), data["x"].max(), 300)
    curve = fit.get_prediction(pd.DataFrame({"x": x, "w": data["w"].mean()}))
    ax.plot(x, curve.predicted_mean)
    ax.fill_between(x, *curve.conf_int().T, alpha=0.2)
    return scatter(ax, data["x"], data["y"], xlabel="x", ylabel="y")


def smoothed(ax: Axes, x: Any, y: Any, ylabel: str) -> Axes:
    ax.plot(*lowess(y, x, frac=0.5, it=0, delta=np.ptp(x) / 100).T)
    return scatter(ax, x, y, xlabel="Fitted value", ylabel=ylabel)


def plot_residuals(fit: Any, ax: Axes) -> Axes:
    ax.axhline(0)
    return smoothed(ax, fit.fittedvalues, fit.resid, "Residual")


def plot_qq(fit: Any, ax: Axes) -> Axes:
    qqplot(fit.get_influence().resid_studentized_internal, a=0.5, line="q", ax=ax)
    return ax


def plot_diagnostics(fit: Any, axes: np.ndarray) -> np.ndarray:
    influence = fit.get_influence()
    residuals = influence.resid_studentized_internal
    plot_residuals(fit, axes[0])
    qqplot(residuals, a=0.5, line="q", ax=axes[1])
    smoothed(axes[2], fit.fittedvalues, np.sqrt(np.abs(residuals)), "√|standardised residual|")
    scatter(axes[3], influence.hat_matrix_diag, residuals, xlabel="Leverage", ylabel="Residual").axhline(0)
    for ax, title in zip(axes, ("Shape", "Normality", "Spread", "Pull"), strict=True):
        ax.set_title(title)
    return axes


def plot_johnson_neyman(fit: Any, data: pd.DataFrame, ax: Axes) -> Axes:
    regions = johnson_neyman(fit, data)["regions"]
    ax.axhline(0)
    for region in regions.itertuples():
        z = np.linspace(region.lower, region.upper, 100)
        slopes = fit.t_test(np.eye(5)[1] + np.outer(z, np.eye(5)[3]))
        ax.plot(z, slopes.effect, "--" if region.slope == "not significant" else "-", label=region.slope)
        ax.fill_between(z, *slopes.conf_int().T, alpha=0.2)
    for bound in regions["lower"][1:]:
        ax.axvline(bound, label=f"Bound at {bound:.4g}")
    ax.legend()
    ax.set(xlabel="z", ylabel="Slope of y on x")
    return ax


def mesh(fit: Any, data: pd.DataFrame) -> tuple[np.ndarray, ...]:
    x, z = np.meshgrid(*(np.linspace(data[name].min(), data[name].max(), 50) for name in "xz"))
    return x, z, fit.predict(pd.DataFrame({"x": x.ravel(), "z": z.ravel()})).to_numpy().reshape(x.shape)


def plot_surface(fit: Any, data: pd.DataFrame, ax: Any) -> Axes:
    ax.plot_surface(*mesh(fit, data), rcount=25, ccount=25, cmap="viridis", alpha=0.75, edgecolor="white")
    return scatter(ax, data["x"], data["z"], data["y"], xlabel="x", ylabel="z", zlabel="y")


def plot_contour(fit: Any, data: pd.DataFrame, ax: Axes) -> Axes:
    heights = mesh(fit, data)
    bands = ax.contourf(*heights, levels=10, alpha=0.35)
    ax.clabel(ax.contour(*heights, levels=bands.levels, colors="0.15"), fmt="%g", fontsize="small")
    return scatter(ax, data["x"], data["z"], xlabel="x", ylabel="z", title="Fitted y")


def plot_conditional(fit: Any, data: pd.DataFrame, ax: Axes) -> Axes:
    x = np.linspace(data["x"].min(), data["x"].max(), 300)
    for z in data["z"].mean() + data["z"].std() * np.array([-1, 0, 1]):
        ax.plot(x, fit.predict(pd.DataFrame({"x": x, "z": z})), label=f"z = {z:.3g}")
    ax.legend()
    return scatter(ax, data["x"], data["y"], xlabel="x", ylabel="y")
