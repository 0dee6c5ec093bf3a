"""One of a question's options, in any spelling of its words."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal

import numpy as np
from pydantic import Field, model_validator

from ..kind import Expected, Form, Kind, Target
from ..plain import Answer, is_container, quotable


class TextAnswer(Answer):
    kind: Literal["text"] = "text"
    text: str = Field(max_length=300)

    def describe(self) -> str:
        return f'the text `"{quotable(self.text)}"`'


def plain_words(text: str) -> str:
    """A choice without its case, quotes, spacing, hyphens between words, or full stop."""
    return " ".join(re.sub(r"(?<=\w)[-_](?=\w)", " ", text.casefold()).strip("\"'`. \t\n").split())


class ChoiceForm(Form):
    kind: Literal["choice"] = "choice"
    options: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _offers_a_choice(self) -> "ChoiceForm":
        if not self.options:
            raise ValueError("a Choice needs its options: add options=[...]")
        return self

    @staticmethod
    def recognise(value: Any) -> Answer | None:
        if is_container(value) and np.size(value) == 1:
            value = np.ravel(value)[0]
        if isinstance(value, bool | np.bool_):
            return TextAnswer(text="yes" if value else "no")
        return TextAnswer(text=str(value)[:300]) if isinstance(value, str) else None

    def describe(self) -> str:
        return "one of " + ", ".join(f'`"{option}"`' for option in self.options)

    def accepts(self, answer: Answer) -> bool:
        return isinstance(answer, TextAnswer) and plain_words(answer.text) in map(plain_words, self.options)

    def remedy(self, answer: Answer) -> str:
        return "Copy one of those, with its quotes."


class ChoiceTarget(Target):
    kind: Literal["choice"] = "choice"
    option: str

    def matches(self, answer: TextAnswer, form: Form) -> bool:
        return plain_words(answer.text) == plain_words(self.option)


class Choice(Expected):
    kind = "choice"
    form: ChoiceForm

    def target(self, value: str) -> Target:
        if len(self.form.options) < 2:
            raise TypeError("a Choice needs two or more options")
        return ChoiceTarget(option=value)

    def as_answer(self, value: str) -> Answer:
        return TextAnswer(text=value)

    def to_build_on(self, answer: TextAnswer, right: bool, named: list[Any], tables: Sequence[Any]) -> Iterator[str]:
        chosen = next(each for each in self.form.options if plain_words(each) == plain_words(answer.text))
        if chosen != self.value:
            yield chosen


KIND = Kind(ChoiceForm, (TextAnswer,), (ChoiceTarget,), for_keys=(Choice,))
