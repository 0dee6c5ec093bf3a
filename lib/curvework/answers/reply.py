"""What a check says to a student."""

import re
from typing import Self


class NotReady(Exception):
    """Something that the student must mend before handing in."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]  # IPython shows this in place of a traceback


class Reply:
    """A notebook shows it at once, wherever in its cell the check stands."""

    def _repr_markdown_(self) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        return re.sub(r"(?m)^(?:> |(- ))?\*\*(.+?)\*\*", r"\1\2", self._repr_markdown_()).strip()

    def show(self) -> Self:
        from IPython import get_ipython
        from IPython.display import display

        if get_ipython():
            display({"text/plain": repr(self), "text/markdown": self._repr_markdown_()}, raw=True)
        return self

    def _ipython_display_(self) -> None:
        """As a cell's last value it has been shown already."""
