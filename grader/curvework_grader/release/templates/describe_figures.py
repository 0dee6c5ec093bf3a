"""Runs before a page's first cell. A figure's plain-text form becomes a description, for use as its alt text."""

from typing import Any

from IPython import get_ipython
from matplotlib.figure import Figure


def describe_panel(axes: Any) -> str:
    x, y = axes.get_xlabel(), axes.get_ylabel()
    title = axes.get_title() or axes.get_title("left")
    if hasattr(axes, "get_zlabel"):
        shown = f"{axes.get_zlabel() or 'A surface'} over {x} and {y}"
    else:
        shown = f"{y} against {x}" if x and y else x or y
    legend = [text.get_text() for text in axes.get_legend().get_texts()] if axes.get_legend() else []
    showing = f", showing {'; '.join(legend)}" if legend else ""
    return " ".join(filter(None, (f"“{title}”" if title else "", shown))) + showing


def describe(figure: Figure, printer: Any, cycle: bool) -> None:
    panels = [describe_panel(axes) for axes in figure.axes if axes.get_label() != "<colorbar>"]
    kind = f"A figure of {len(panels)} panels" if len(panels) > 1 else "A plot"
    printer.text(". ".join(filter(None, (kind, figure.get_suptitle(), *panels))).replace("$", "") + ".")


shell: Any = get_ipython()
shell.display_formatter.formatters["text/plain"].for_type(Figure, describe)
