"""An answer as plain data: numbers, arrays and text. Nothing here depends on a key."""

import base64
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator, SerializationInfo, model_validator

PACKED = "packed"  # as a serialisation context: arrays go as bytes, which is several times faster than as digits


def _finite_array(dimensions: int) -> PlainValidator:
    def validate(values: Any) -> NDArray[np.float64]:
        try:
            array = _unpack(**values) if isinstance(values, dict) else np.asarray(values, dtype=float)
        except (TypeError, OverflowError) as error:
            raise ValueError("not an array of numbers") from error
        if array.ndim != dimensions or not np.isfinite(array).all():
            raise ValueError(f"not a finite array of {dimensions} dimensions")
        return array

    return PlainValidator(validate)


def _unpack(shape: list[int], data: str) -> NDArray[np.float64]:
    return np.frombuffer(bytearray(base64.b64decode(data)), "<f8").reshape(shape)


def _serialise(array: NDArray[np.float64], info: SerializationInfo) -> Any:
    if info.context != PACKED:
        return array.tolist()
    return {"shape": array.shape, "data": base64.b64encode(array.astype("<f8", copy=False).tobytes()).decode()}


Vector = Annotated[NDArray[np.float64], _finite_array(1), PlainSerializer(_serialise)]
Matrix = Annotated[NDArray[np.float64], _finite_array(2), PlainSerializer(_serialise)]


class Plain(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Absent(Plain):
    """The variable does not exist, or holds a placeholder."""

    kind: Literal["absent"] = "absent"


class Unusable(Plain):
    """Something that no question asks for. `description` completes "It is ..."."""

    kind: Literal["unusable"] = "unusable"
    description: str = Field(max_length=300)


class TextAnswer(Plain):
    kind: Literal["text"] = "text"
    text: str = Field(max_length=300)


class NumbersAnswer(Plain):
    """One number or several."""

    kind: Literal["numbers"] = "numbers"
    values: Vector


class ModelAnswer(Plain):
    """A fitted linear model, in whatever basis and row order it was fitted."""

    kind: Literal["model"] = "model"
    response: Vector
    fitted: Vector
    design: Matrix
    terms: list[str]
    coefficients: Vector
    covariance: Matrix
    df_resid: float
    cov_type: str = Field(default="nonrobust", max_length=40)
    use_t: bool = True
    row_labels: Vector | None = None

    @model_validator(mode="after")
    def _shapes_agree(self) -> "ModelAnswer":
        rows, columns = self.design.shape
        per_row = [self.response, self.fitted] + ([] if self.row_labels is None else [self.row_labels])
        if rows == 0 or columns == 0 or any(len(values) != rows for values in per_row):
            raise ValueError("the rows do not agree")
        if {len(self.terms), len(self.coefficients), *self.covariance.shape} != {columns}:
            raise ValueError("the terms do not agree")
        return self


class EquationAnswer(Plain):
    """A model that keeps its coefficients but not its data: a NumPy polynomial, or scikit-learn's regression."""

    kind: Literal["equation"] = "equation"
    coefficients: Vector  # the intercept comes first


Coordinates = Annotated[Matrix, Field(description="One row a point: x, then y")]


class Contour(Plain):
    """Points where a surface has one of `levels`: one level for a line, any of them for the edge of a filled band."""

    levels: Vector
    vertices: Coordinates


class Panel(Plain):
    x_label: str
    y_label: str
    points: list[Coordinates]
    lines: list[Coordinates]
    contours: list[Contour]
    x_scale: str = Field(default="linear", max_length=40)  # by matplotlib's name, such as "log"
    y_scale: str = Field(default="linear", max_length=40)

    @model_validator(mode="after")
    def _two_columns(self) -> "Panel":
        drawn = [*self.points, *self.lines, *(contour.vertices for contour in self.contours)]
        if any(xy.shape[1] != 2 for xy in drawn) or any(len(contour.levels) == 0 for contour in self.contours):
            raise ValueError("a point needs an x and a y, and a contour needs a level")
        return self


class PlotAnswer(Plain):
    kind: Literal["plot"] = "plot"
    panels: list[Panel] = Field(max_length=36)


Answer = Annotated[
    Absent | Unusable | TextAnswer | NumbersAnswer | ModelAnswer | EquationAnswer | PlotAnswer,
    Field(discriminator="kind"),
]
