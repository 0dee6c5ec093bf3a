"""Libraries that only some students use. The warm process loads each when the first notebook imports it."""

import re
from collections.abc import Iterable

# The list is ours, since the warm process is not confined: a notebook cannot name what it imports.
EXTRAS = {
    "seaborn": ("seaborn",),
    "sklearn": tuple(
        f"sklearn.{part}"
        for part in ("compose", "linear_model", "metrics", "model_selection", "pipeline", "preprocessing")
    ),
}
IMPORT = re.compile(r"^[ \t]*(?:from|import)[ \t][^#\n]*", re.MULTILINE)


def extras_for(code: Iterable[str]) -> tuple[str, ...]:
    imports = " ".join(IMPORT.findall("\n".join(code)))
    return tuple(module for name, modules in EXTRAS.items() if name in imports for module in modules)
