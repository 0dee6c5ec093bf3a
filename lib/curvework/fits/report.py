"""How a result with several parts prints in a notebook."""

from dataclasses import dataclass, fields
from typing import Any


@dataclass(frozen=True, repr=False, eq=False)
class Report:
    """Prints one line a field, under the name by which it is read. Fields with `repr=False` are left out."""

    def __repr__(self) -> str:
        shown = [field.name for field in fields(self) if field.repr]
        width = max(map(len, shown))
        return "\n".join(f"{name:{width}}  {_text(getattr(self, name))}" for name in shown)


def _text(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(_text, value)) or "none"
    if isinstance(value, dict):
        return _text(tuple(f"{name} = {_text(item)}" for name, item in value.items()))
    return f"{value:.6g}" if isinstance(value, float) else str(value)
