"""The kinds of answer, found in `kinds/`, and the types that read any of their plain data back."""

import importlib
import operator
import pkgutil
from collections.abc import Iterable
from functools import reduce
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field, TypeAdapter

from . import kinds
from .kind import Form, Kind, Target
from .plain import Absent, Answer, Unusable

_found = (
    importlib.import_module(f"{kinds.__name__}.{each.name}").KIND for each in pkgutil.iter_modules(kinds.__path__)
)
# A kind that refines another, as a generalised linear model does a model, gets the first look at a value.
KINDS: list[Kind] = sorted(_found, key=lambda kind: -len(kind.form.__mro__))


def _one_of(classes: Iterable[type]) -> Any:
    return Annotated[reduce(operator.or_, classes), Field(discriminator="kind")]


if TYPE_CHECKING:
    AnyAnswer = Answer
    AnyForm = Form
    AnyTarget = Target
else:
    AnyAnswer = _one_of([Absent, Unusable, *(answer for kind in KINDS for answer in kind.answers)])
    AnyForm = _one_of(kind.form for kind in KINDS)
    AnyTarget = _one_of(target for kind in KINDS for target in kind.targets)

FORMS: TypeAdapter[Form] = TypeAdapter(AnyForm)


def form_class(kind: str) -> type[Form]:
    for each in KINDS:
        if each.form.model_fields["kind"].default == kind:
            return each.form
    raise ValueError(f"This version of curvework has no kind of answer called {kind!r}. Install the newest kit.")
