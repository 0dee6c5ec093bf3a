"""Compare the statistics in a paragraph with the models that it describes."""

from .checker import check_writeup
from .findings import Finding, Findings

__all__ = ["Finding", "Findings", "check_writeup"]
