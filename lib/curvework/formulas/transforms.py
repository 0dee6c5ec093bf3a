"""Columns that depend on all the fitted rows, such as orthogonal polynomials, and must be the same in a prediction."""

from abc import ABC, abstractmethod
from types import FrameType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .internals import memory_of_term


class Basis(ABC):
    """It learns from the fitted values of x, and then gives columns for any values.

    `memorize_chunk`, `memorize_finish` and `transform` are what patsy asks of a "stateful transform".
    """

    @abstractmethod
    def learn(self, x: NDArray, *settings: Any, **named_settings: Any) -> None: ...

    @abstractmethod
    def columns(self, x: ArrayLike) -> Any: ...

    def __init__(self) -> None:
        self.seen = np.empty(0)

    def memorize_chunk(self, x: ArrayLike, *settings: Any, **named_settings: Any) -> None:
        self.seen = np.append(self.seen, numbers(x))
        self.learn(self.seen, *settings, **named_settings)

    def memorize_finish(self) -> None:
        self.seen = np.empty(0)

    def transform(self, x: ArrayLike, *_: Any, **__: Any) -> Any:
        return self.columns(x)


def remembered_columns(basis: Basis, caller: FrameType, x: ArrayLike, *settings: Any) -> Any:
    """The basis's columns for x. It learns from x, unless the caller is a formula that has made this call before.

    patsy remembers `poly(x, 2)` by itself, but takes `cw.poly(x, 2)` for an ordinary function.
    """
    memory, call = memory_of_term(caller), (caller.f_code, caller.f_lasti)
    if call not in memory:
        basis.learn(numbers(x), *settings)
        memory[call] = basis
    return memory[call].columns(x)


def numbers(x: ArrayLike) -> NDArray:
    """One column as floats, because powers of integers overflow silently."""
    values = np.atleast_1d(np.asarray(x, dtype=float))
    if values.ndim != 1:
        raise ValueError(f"x must be one column of numbers, not an array of shape {values.shape}.")
    return values
