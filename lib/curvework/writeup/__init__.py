"""Compare the statistics in a paragraph with the models that it describes.

The text goes through `reading` (statistics), `clauses` (their groups) and `context` (the model meant). `inference` and
`variance` then check each clause against the facts in `models`, and `checker` runs it all.
"""

from .checker import check_writeup
from .findings import Finding, Findings

__all__ = ["Finding", "Findings", "check_writeup"]
