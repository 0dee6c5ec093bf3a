"""What a question asks for, and whether an answer has that form. Nothing here says whether it is right."""

import re
import sys
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any, Literal

from .capture import capture
from .plain import Absent, Answer, EquationAnswer, ModelAnswer, NumbersAnswer, Plain, PlotAnswer, TextAnswer, Unusable

NO_VALUE = "has no value yet"


class Form(Plain):
    kind: Literal["number", "model", "choice", "plot"]
    size: int = 1
    digits: int = 3
    decimals: int | None = None
    options: tuple[str, ...] = ()
    x_words: tuple[str, ...] = ()
    y_words: tuple[str, ...] = ()

    def describe(self) -> str:
        """A phrase that completes "It should be ..."."""
        if self.kind == "model":
            return "a fitted model"
        if self.kind == "plot":
            return "the axes of a plot, with both axes labelled"
        if self.kind == "choice":
            return "one of " + ", ".join(f'`"{option}"`' for option in self.options)
        if self.decimals == 0:
            return "a whole number" if self.size == 1 else f"a list of {self.size} whole numbers"
        places = f"{self.decimals} decimal place{'s' * (self.decimals != 1)}"
        precision = f"{self.digits} significant figures" if self.decimals is None else places
        return f"{'a number' if self.size == 1 else f'a list of {self.size} numbers'}, to {precision} or more"

    def problem(self, name: str, answer: Answer) -> str | None:
        """Why `answer` does not have this form, or None if it does."""
        if isinstance(answer, Absent):
            return f"`{name}` {NO_VALUE}. It should be {self.describe()}."
        if isinstance(answer, PlotAnswer) and self.kind == "plot":
            return self._plot_problem(name, answer)
        if self._accepts(answer):
            return None
        return f"`{name}` is {_describe_answer(answer)}. It should be {self.describe()}.{self._remedy(answer)}"

    def _remedy(self, answer: Answer) -> str:
        if self.kind == "choice":
            return " Copy one of those, with its quotes."
        if self.kind != "number":
            return ""
        if isinstance(answer, TextAnswer):
            return " Write numbers with no quotes, units or % sign." if re.search(r"\d", answer.text) else ""
        if isinstance(answer, NumbersAnswer) and len(answer.values) < self.size:
            return " Put them all in square brackets, with commas between them."
        if isinstance(answer, Unusable) and ": " in answer.description:
            return ""  # the description ends with its own remedy
        return (
            " Print it, and store only the part asked for: `[0]` takes the first of a list, `.loc[row, column]` a "
            "cell of a table, and `.name` a named part."
        )

    def _accepts(self, answer: Answer) -> bool:
        if self.kind == "number":
            return isinstance(answer, NumbersAnswer) and len(answer.values) == self.size
        if self.kind == "choice":
            return isinstance(answer, TextAnswer) and plain_words(answer.text) in map(plain_words, self.options)
        return self.kind == "model" and isinstance(answer, ModelAnswer | EquationAnswer)

    def _plot_problem(self, name: str, answer: PlotAnswer) -> str | None:
        drawn = [panel for panel in answer.panels if panel.points or panel.lines or panel.contours]
        if not drawn:
            return (
                f"`{name}` has no points, lines or contours. Make it with `fig, {name} = plt.subplots()` and draw on "
                "it: after `plt.show()`, `plt.gca()` gives new, empty axes."
            )
        for side, words in (("x", self.x_words), ("y", self.y_words)):
            labels = [label for panel in drawn if (label := getattr(panel, f"{side}_label").casefold())]
            if not labels:
                return (
                    f"The {side} axis of `{name}` has no label. Start with `fig, {name} = plt.subplots()`, and label "
                    f'both axes with `{name}.set(xlabel="...", ylabel="...")`.'
                )
            if words and not any(word.casefold() in label for word in words for label in labels):
                return f'The {side} label of `{name}` should say what that axis shows: use the word "{words[0]}".'
        return None


def plain_words(text: str) -> str:
    """A choice without its case, quotes, spacing, hyphens between words, or full stop."""
    return " ".join(re.sub(r"(?<=\w)[-_](?=\w)", " ", text.casefold()).strip("\"'`. \t\n").split())


def _describe_answer(answer: Answer) -> str:
    if isinstance(answer, Unusable):
        return answer.description
    if isinstance(answer, TextAnswer):
        shown = " ".join(answer.text.replace("`", "").split())[:60]
        return f'the text `"{shown}"`'
    if isinstance(answer, NumbersAnswer):
        return "a single number" if len(answer.values) == 1 else f"{len(answer.values):,} numbers"
    return "a plot" if isinstance(answer, PlotAnswer) else "a fitted model"


class NotReady(Exception):
    """Something that the student must mend before handing in."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]  # IPython shows this in place of a traceback


def how_to_answer(name: str, variables: Iterable[str]) -> str:
    """The next step when `name` has no value, which may only be a slip in its spelling."""
    # A name that is much longer or shorter, such as `additive` for `additive_f`, is another question's.
    others = {other.casefold(): other for other in variables if other != name and abs(len(other) - len(name)) <= 1}
    if close := get_close_matches(name.casefold(), others, n=1, cutoff=0.75):
        return f"If you stored it as `{others[close[0]]}`, correct that name and run its cell again."
    return f"Write `{name} = ` and your answer in its cell, and run that cell."


def check_form(name: str, kind: str, **details: Any) -> None:
    """Check that the notebook's variable `name` has the form that its question asks for."""
    form = Form.model_validate({"kind": kind, **details})
    variables = sys._getframe(1).f_globals
    answer = capture(variables.get(name))
    if problem := form.problem(name, answer):
        raise NotReady(f"{problem} {how_to_answer(name, variables)}" if isinstance(answer, Absent) else problem)
    print(f"`{name}` has the right form. Whether it is right is decided when you hand in.")
