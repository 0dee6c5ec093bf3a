"""A table of numbers, judged by its labels and values: in any row order, with the labels as an index or as columns."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_validator, model_validator

from ..kind import Expected, Kind, Mistake, RoundedForm, Target
from ..plain import Answer, Plain, Unusable, quotable
from .choice import plain_words
from .number import NumbersAnswer, looks_computed

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_ROWS = 2_000
MOST_COLUMNS = 20
LONGEST_LABEL = 100

Label = tuple[Annotated[str, Field(max_length=LONGEST_LABEL)], ...]


class Cells(Plain):
    """A label and a list of values for each row. None is an empty cell."""

    labels: list[Label] = Field(min_length=1, max_length=MOST_ROWS)
    values: list[Annotated[list[float | None], Field(max_length=MOST_COLUMNS)]]

    @model_validator(mode="after")
    def _is_a_table(self) -> "Cells":
        if len(self.values) != len(self.labels) or len(set(map(len, self.values))) != 1:
            raise ValueError("the rows do not agree")
        return self

    def rows(self, labels: Sequence[Label]) -> NDArray[np.float64]:
        """The values under these labels, with `nan` for an empty cell or a row that is not there."""
        by_label, absent = dict(zip(self.labels, self.values, strict=True)), [None] * len(self.values[0])
        return np.array([by_label.get(label, absent) for label in labels], float)


class TableAnswer(Cells, Answer):
    kind: Literal["table"] = "table"

    def describe(self) -> str:
        return "a table"


class Misshapen(ValueError):
    """The message completes "It is ..."."""


class TableForm(RoundedForm):
    kind: Literal["table"] = "table"
    by: tuple[str, ...] = Field(min_length=1, max_length=MOST_COLUMNS)  # the variables whose values label the rows
    columns: tuple[str, ...] = Field(min_length=1, max_length=MOST_COLUMNS)

    steers_capture: ClassVar[bool] = True

    @field_validator("by", "columns", mode="before")
    @classmethod
    def _one_name_needs_no_list(cls, names: Any) -> Any:
        return [names] if isinstance(names, str) else names

    def capture(self, value: Any) -> Answer | None:
        try:
            table = self.read(value)
        except Misshapen as problem:
            return Unusable(description=str(problem)[:300])
        return None if table is None else TableAnswer(**_cells(table))

    def describe(self) -> str:
        by, columns = (_listed(names) for names in (self.by, self.columns))
        plural = "s" * (len(self.columns) > 1)
        return f"a table with a row for each {by}, and the column{plural} {columns}, {self.precision()}"

    def accepts(self, answer: Answer) -> bool:
        if not isinstance(answer, TableAnswer) or len(answer.values[0]) != len(self.columns):
            return False
        return set(map(len, answer.labels)) == {len(self.by)} and len(set(answer.labels)) == len(answer.labels)

    def remedy(self, answer: Answer) -> str:
        return "" if isinstance(answer, Unusable) else "Make it a pandas `DataFrame`, as `groupby` does."

    def read(self, value: Any) -> "DataFrame | None":
        """The columns asked for, as numbers, indexed by `by`. None if `value` is no table at all."""
        import pandas as pd

        if isinstance(value, dict):
            value = pd.Series(value) if all(map(np.isscalar, value.values())) else pd.DataFrame(value)
        if isinstance(value, pd.Series):
            value = value.to_frame()
        if not isinstance(value, pd.DataFrame):
            return None
        if not 1 <= len(value) <= MOST_ROWS:
            raise Misshapen(f"a table of {len(value):,} rows")
        try:
            return self._upright(value)
        except Misshapen:
            with contextlib.suppress(Misshapen):
                if all(_position(name, value.index) is not None for name in self.columns):
                    return self._upright(value.T)
            raise

    def _upright(self, given: "DataFrame") -> "DataFrame":
        import pandas as pd

        found = [_position(name, given.columns) for name in self.columns]
        labels, spare = self._labels(given, [at for at in range(given.shape[1]) if at not in found])
        if found == [None] and len(spare) == 1:
            found = [spare[0]]  # a lone column of values needs no name
        columns = {}
        for name, at in zip(self.columns, found, strict=True):
            if at is None:
                raise Misshapen(f"a table without exactly one column named `{name}`")
            try:
                columns[name] = given.iloc[:, at].astype("Float64").to_numpy(float, na_value=np.nan)
            except (TypeError, ValueError):
                raise Misshapen(f"a table with something other than numbers in its column `{name}`") from None
            if np.isinf(columns[name]).any():
                raise Misshapen(f"a table with an infinite value in its column `{name}`")
        index = pd.MultiIndex.from_arrays(labels, names=self.by)
        table = pd.DataFrame(columns, index=index if len(labels) > 1 else index.get_level_values(0))
        if len(set(_labels_of(table))) < len(table):
            raise Misshapen(f"a table with more than one row for the same {_listed(self.by)}")
        return table

    def _labels(self, given: "DataFrame", spare: list[int]) -> tuple[list[Any], list[int]]:
        """The labels for each of `by`, and which of the `spare` columns are still unused."""
        import pandas as pd

        index = given.index
        levels = [index.get_level_values(level) for level in range(index.nlevels)]
        sources = [*levels, *(given.iloc[:, at] for at in spare)]
        found = [_position(name, [*index.names, *given.columns[spare]]) for name in self.by]
        if None in found:
            # Labels under other names are those of the index, unless that only numbers the rows.
            numbered = index.names == [None] and pd.api.types.is_integer_dtype(index)
            others = [at for at in range(len(levels), len(sources)) if at not in found]
            words = [at for at in others if not pd.api.types.is_numeric_dtype(sources[at])]
            unnamed = (words if numbered else []) or [at for at in range(len(levels)) if at not in found]
            if len(unnamed) != found.count(None) or (
                numbered and not words and index.equals(pd.RangeIndex(len(index)))
            ):
                lacking = _listed([name for name, at in zip(self.by, found, strict=True) if at is None])
                raise Misshapen(f"a table whose rows have no label for {lacking}: put it in a column or the index")
            found = [unnamed.pop(0) if at is None else at for at in found]
        unused = [column for at, column in enumerate(spare, len(levels)) if at not in found]
        return [sources[at] for at in found if at is not None], unused


def _listed(names: Sequence[str]) -> str:
    *first, last = (f"`{name}`" for name in names)
    return f"{', '.join(first)} and {last}" if first else last


def _position(name: str, headings: Any) -> int | None:
    """Of the one heading that is `name`. A heading of several levels, as `agg` makes, may have it at any level."""
    parts = (heading if isinstance(heading, tuple) else (heading,) for heading in headings)
    found = [at for at, each in enumerate(parts) if plain_words(name) in (plain_words(str(part)) for part in each)]
    return found[0] if len(found) == 1 else None


def _labels_of(table: "DataFrame") -> list[Label]:
    return [tuple(map(_spelt_plainly, label if table.index.nlevels > 1 else [label])) for label in table.index]


def _spelt_plainly(label: Any) -> str:
    """So that 2, 2.0 and "2" are one label, as are True and 1, and "North" and "north"."""
    try:
        return f"{float(label) + 0:.12g}"
    except (TypeError, ValueError):
        return " ".join(str(label).casefold().split())[:LONGEST_LABEL]


def _cells(table: "DataFrame") -> dict[str, Any]:
    values = [[None if np.isnan(cell) else cell for cell in row] for row in table.to_numpy().tolist()]
    return {"labels": _labels_of(table), "values": values}


class TableTarget(Cells, Target):
    kind: Literal["table"] = "table"
    parts: bool = False

    def matches(self, answer: TableAnswer, form: TableForm) -> bool:
        return set(answer.labels) == set(self.labels) and bool(self._right_cells(answer, form).all())

    def share_right(self, answer: TableAnswer, form: TableForm) -> float:
        """Each row that is missing, or was not asked for, counts as wrong."""
        if not self.parts:
            return 0
        asked = ~np.isnan(self.rows(self.labels))
        extra = len(set(answer.labels) - set(self.labels)) * len(form.columns)
        return float((self._right_cells(answer, form) & asked).sum() / max(asked.sum() + extra, 1))

    def clue(self, answer: TableAnswer, form: TableForm) -> str | None:
        for label in self.labels:
            if label not in answer.labels:
                return f"Your table has no row labelled {_shown(label)}."
        for label in answer.labels:
            if label not in self.labels:
                return f"Your table has a row labelled {_shown(label)}, which was not asked for."
        right = self._right_cells(answer, form)
        row, column = np.argwhere(~right)[0]
        first = f"`{form.columns[column]}` for {_shown(self.labels[row])}"
        return f"Your table has {right.sum()} of its {right.size} values right. Start by checking {first}."

    def _right_cells(self, answer: TableAnswer, form: TableForm) -> NDArray[np.bool_]:
        """A cell that the key leaves empty may hold anything."""
        wanted = self.rows(self.labels)
        return np.isnan(wanted) | form.agree(answer.rows(self.labels), wanted)


def _shown(label: Label) -> str:
    return f"`{quotable(', '.join(label))}`"


class Table(Expected):
    """A DataFrame, Series or dict. With `parts`, each right cell earns its share of the points."""

    kind = "table"
    form: TableForm

    def __init__(self, value: Any, *mistakes: Mistake, parts: bool = False, **rest: Any) -> None:
        super().__init__(value, *mistakes, **rest)
        self.parts = parts

    def handed_on(self, value: Any) -> "DataFrame":
        try:
            table = self.form.read(value)
        except Misshapen as problem:
            raise ValueError(f"this is {problem}. It should be {self.form.describe()}") from None
        if table is None:
            raise TypeError(f"a Table takes a DataFrame, a Series or a dict, not a {type(value).__name__}")
        return table

    def arises(self, value: Any) -> bool:
        return value is not None and bool(self.handed_on(value).notna().any(axis=None))

    def target(self, value: Any) -> Target:
        if not self.arises(value):
            raise ValueError("every value of this table is missing")
        return TableTarget(**_cells(self.handed_on(value)), parts=self.parts)

    def as_answer(self, value: Any) -> Answer:
        table = self.handed_on(value)
        table[:] = self.form.rounded(table.to_numpy())
        return TableAnswer(**_cells(table))

    def to_build_on(self, answer: TableAnswer, right: bool, named: list[Any], tables: Sequence[Any]) -> Iterator[Any]:
        """A real attempt has half or more of the right rows, and half or more of its values are no placeholders."""
        yield from named
        true = self.handed_on(self.value)
        labels = _labels_of(true)
        kept = [label in answer.labels for label in labels]
        own = true[kept].copy()
        if 2 * len(own) < len(true):
            return
        wanted, given = own.to_numpy(copy=True), answer.rows(labels)[kept]
        filled = ~np.isnan(given) & ~np.isnan(wanted)
        whole = self.form.decimals == 0
        pairs = zip(given[filled], wanted[filled], strict=True)
        computed = sum(looks_computed(NumbersAnswer(values=np.array([each])), truth, whole) for each, truth in pairs)
        if right or named or 2 * computed >= max(filled.sum(), 1):
            own[:] = given
            yield own


KIND = Kind(TableForm, (TableAnswer,), (TableTarget,), for_keys=(Table,))
