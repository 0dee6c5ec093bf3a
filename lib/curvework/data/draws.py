"""Each student's own data: random draws that depend on the term, the week and the id, and on nothing else."""

import hashlib
import json
import unicodedata

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri

from ..answers.reply import NotReady


def canonical_id(student_id: object) -> str:
    """An id without its letter case and outer spaces. Anything but text or a whole number is blank."""
    if isinstance(student_id, bool) or not isinstance(student_id, str | int):
        return ""
    return unicodedata.normalize("NFKC", str(student_id)).strip().casefold()


class Draw:
    """Random draws by name: the same name always gives the same draw, so running a line again changes nothing.

    They come from SHAKE-256, since NumPy's generators may change between versions.
    """

    def __init__(self, student_id: str | int, week: str = "", term: str = "") -> None:
        identity = canonical_id(student_id)
        if not identity:
            raise NotReady(
                'Type your student id in quotes, as in `student_id = "ab123"`. Run that cell, then this one.'
            )
        self._seed = [term, week, identity]

    def _fractions(self, name: str, size: int) -> NDArray[np.float64]:
        stream = hashlib.shake_256(json.dumps([*self._seed, name]).encode())
        bits = np.frombuffer(stream.digest(8 * size), dtype="<u8") >> np.uint64(12)
        return (bits + 0.5) / 2.0**52  # exact, and never 0 or 1

    def rows(self, name: str, data: pd.DataFrame, size: int, keep: ArrayLike = False) -> pd.DataFrame:
        """`size` different rows in their original order, numbered from 0, with all those where `keep` is true."""
        if not 0 <= size <= len(data):
            raise ValueError(f"Cannot draw {size} different rows from {len(data)}.")
        priority = self._fractions(name, len(data)) - np.asarray(keep, dtype=bool)
        drawn = data.take(np.sort(np.argsort(priority, kind="stable")[:size]))
        drawn.index = pd.RangeIndex(size)
        return drawn

    def uniform(self, name: str, low: float, high: float, size: int) -> NDArray[np.float64]:
        """`size` numbers spread evenly between `low` and `high`."""
        return low + (high - low) * self._fractions(name, size)

    def normal(self, name: str, mean: float, sd: float, size: int) -> NDArray[np.float64]:
        """`size` numbers from a normal distribution."""
        # Rounding hides the last-bit differences between platforms' logarithms.
        return mean + sd * ndtri(self._fractions(name, size)).round(8)
