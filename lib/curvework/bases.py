"""Ways to write one curve: orthogonal polynomials, contrast codes and raw powers."""

from typing import Any

import numpy as np
import patsy
from formulaic.transforms.poly import poly as orthogonal_polynomials
from numpy.typing import ArrayLike


@patsy.stateful_transform
class poly:
    """`poly(x, degree)`: R's orthogonal polynomials, one column a degree. `raw=True` gives x, x², … instead.

    In a formula it remembers the fitted data's basis, so predictions on new data are right.
    """

    def memorize_chunk(self, x: ArrayLike, degree: int = 1, raw: bool = False) -> None:
        values = np.asarray(x, dtype=float)
        if values.ndim != 1 or np.ndim(degree) or degree < 1 or degree != int(degree):
            raise ValueError("poly takes one column and a whole degree of 1 or more, as in poly(x, 2).")
        if np.isinf(values).any():
            raise ValueError("poly cannot use infinite values. Remove those rows first.")
        self.recurrence: dict[str, Any] = {}
        if not raw:
            distinct = len(np.unique(values[~np.isnan(values)]))
            if degree >= distinct:
                raise ValueError(f"With {distinct} distinct values the degree can be at most {distinct - 1}.")
            orthogonal_polynomials(values, int(degree), _state=self.recurrence)

    def memorize_finish(self) -> None:
        pass

    def transform(self, x: ArrayLike, degree: int = 1, raw: bool = False) -> np.ndarray:
        values = np.atleast_1d(np.asarray(x, dtype=float))
        return np.asarray(orthogonal_polynomials(values, int(degree), raw=raw, _state=self.recurrence))
