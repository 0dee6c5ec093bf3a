"""An answer as plain data: numbers, arrays and text. Nothing here depends on a key."""

import base64
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator, SerializationInfo, model_validator

MOST_NUMBERS = 200_000  # in one array of an answer
PACKED = "packed"  # as a serialisation context: arrays go as bytes, which is several times faster than as digits


def _finite_array(dimensions: int) -> PlainValidator:
    def validate(values: Any) -> NDArray[np.float64]:
        try:
            array = _unpack(**values) if isinstance(values, dict) else np.asarray(values, dtype=float)
        except (TypeError, OverflowError) as error:
            raise ValueError("not an array of numbers") from error
        if array.ndim != dimensions or not np.isfinite(array).all():
            raise ValueError("a value is missing or infinite" if array.ndim == dimensions else f"not {dimensions}-D")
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


class Answer(Plain):
    """What leaves a student's process. It is read back as untrusted input, so each class checks its own shape."""

    kind: str

    def describe(self) -> str:
        """A phrase that completes "It is ..."."""
        raise NotImplementedError


class Absent(Answer):
    """The variable does not exist, or holds a placeholder."""

    kind: Literal["absent"] = "absent"


class Unusable(Answer):
    """Something that cannot be read as any kind of answer."""

    kind: Literal["unusable"] = "unusable"
    description: str = Field(max_length=300)

    def describe(self) -> str:
        return self.description


def is_container(value: object) -> bool:
    import pandas as pd  # those who only read answers back do without it

    return isinstance(value, list | tuple | np.ndarray | pd.Series | pd.DataFrame | pd.Index)


def quotable(text: object, most: int = 60) -> str:
    """A student's own text, made short and safe to put between backticks."""
    return " ".join(str(text).replace("`", "").split())[:most]


def type_in_words(value: object) -> str:
    return f"an object of type `{quotable(type(value).__name__)}`"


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


class PlotAnswer(Answer):
    kind: Literal["plot"] = "plot"
    panels: list[Panel] = Field(max_length=36)

    def describe(self) -> str:
        return "a plot"
