"""Mark one student's answers in order, charging each slip once."""

import contextlib
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from curvework.answers.diagnosis import Diagnosis
from curvework.answers.plain import Answer

from ..keys.declare import CodeQuestion
from ..keys.load import KeyFault, Truth, blaming
from .causes import printed
from .causes.data import Changes, changes_shown_by
from .causes.habits import Habit, Reworking, common_habits, habits_shown_by
from .routes import Route, Routes

RIGHT = Diagnosis("right")


@dataclass(frozen=True)
class Judgement:
    diagnosis: Diagnosis
    follows: frozenset[str]  # the earlier wrong answers that the matching value rests on
    repeats: str | None = None  # the one among them whose slip was made again here
    cause: str | None = None  # of the mistake that was named, if others may share it


@dataclass(frozen=True, eq=False)
class Marked:
    question: CodeQuestion
    answer: Answer
    diagnosis: Diagnosis
    charged: bool
    cause: str | None


def _again(first: Marked, follows: frozenset[str], message: str = "") -> Judgement:
    return Judgement(replace(RIGHT, message=message), follows | {first.question.name}, first.question.name)


def _may_share_a_habit(first: Marked, question: CodeQuestion, found: Diagnosis) -> bool:
    """Two mistakes that the key names differently are two slips, unless a plot was named for just a part of it."""
    kinds, one, other = {first.question.form.kind, question.form.kind}, first.diagnosis.slip, found.slip
    if "choice" in kinds:
        return False
    return not (one and other) or one.name == other.name or "plot" in kinds


class Marker:
    def __init__(self, truth: Truth, on_given_data: bool = True) -> None:
        self.truth = truth
        self._on_given_data = on_given_data
        self._routes = Routes(truth)
        self._reworking = Reworking(self._routes)
        self._marked: dict[str, Marked] = {}
        self._habits_shown: dict[tuple[Marked, Habit], bool] = {}
        self._on_their_data: dict[Marked, list[tuple[Changes, Marker]]] = {}

    def judge(self, question: CodeQuestion, answer: Answer, may_be_charged: bool = True) -> Judgement:
        """Raises KeyFault only if the key fails on the true values.

        On changed data, an answer that lost nothing on the given data may not be charged, and so excuses nothing.
        """
        found, route = self._routes.diagnose(question, answer)
        judgement = Judgement(found, route.slips)
        if found.outcome == "wrong" and may_be_charged:
            judgement = self._by_its_cause(question, answer, found, route)
        final = judgement.diagnosis
        if final.outcome == "right" or (final.outcome == "wrong" and may_be_charged):
            slips = judgement.follows if final.outcome == "right" else judgement.follows | {question.name}
            self._routes.build_on(question.name, answer, found, route, slips)
        charged = may_be_charged and final.outcome == "wrong"
        self._marked[question.name] = Marked(question, answer, final, charged, judgement.cause)
        return judgement

    def _by_its_cause(self, question: CodeQuestion, answer: Answer, found: Diagnosis, route: Route) -> Judgement:
        """A wrong answer is forgiven only if it is just what comes of a slip that an earlier answer was charged for."""
        assert route.computed.answers
        cause = route.computed.answers.cause_of(found.slip.name) if found.slip else None
        judgement = Judgement(found, route.slips, cause=cause)
        charged = [each for each in self._before(question) if each.charged]
        searches = [partial(way, first) for way in (self._on_changed_data, self._by_its_terms) for first in charged]
        if alike := [each for each in charged if _may_share_a_habit(each, question, found)]:
            searches.append(partial(self._by_a_common_habit, alike))
        for search in searches:
            other = self._attempt(partial(search, question, answer))
            if other and other.diagnosis.outcome == "right":
                return other
            if other and not judgement.diagnosis.slip and other.diagnosis.credit >= found.credit:
                judgement = other  # a second slip, on top of the first
        # A part of a plot can match a named mistake, where the rest is off only by rounding.
        has_typed = any(each.cause == printed.TYPED for each in charged)
        worth_a_look = not judgement.diagnosis.slip or (question.form.kind == "plot" and has_typed)
        if worth_a_look and (typed := self._attempt(partial(self._as_typed, question, answer, found))):
            return self._once(typed, charged)
        return self._once(judgement, charged)

    def _before(self, question: CodeQuestion) -> Iterator[Marked]:
        return itertools.takewhile(lambda each: each.question is not question, self._marked.values())

    def _attempt(self, search: Callable[[], Judgement | None]) -> Judgement | None:
        """No value from a student can make a key fail."""
        with contextlib.suppress(KeyFault), blaming(self.truth.key.path):
            return search()
        return None

    def _once(self, judgement: Judgement, charged: list[Marked]) -> Judgement:
        first = next((each for each in charged if judgement.cause and self._has(each, judgement.cause)), None)
        return _again(first, judgement.follows, judgement.diagnosis.message) if first else judgement

    def _has(self, marked: Marked, cause: str) -> bool:
        if cause == printed.TYPED and marked.diagnosis.slip and marked.question.form.kind == "plot":
            return bool(self._attempt(partial(self._as_typed, marked.question, marked.answer, RIGHT)))
        return marked.cause == cause

    def _as_typed(self, question: CodeQuestion, answer: Answer, found: Diagnosis) -> Judgement | None:
        route = printed.route_from_rounded_numbers(self._reworking, question, answer)
        if route is None:
            return None
        named = Diagnosis("wrong", printed.MESSAGE, printed.slip(route), credit=found.credit)
        return Judgement(named, route.slips, cause=printed.TYPED)

    def _by_its_terms(self, first: Marked, question: CodeQuestion, answer: Answer) -> Judgement | None:
        for habit in habits_shown_by(self._routes, first.question, question):
            if route := self._reworking.matching(habit, question, answer):
                return _again(first, route.slips) if habit.is_a_slip else Judgement(RIGHT, route.slips)
        return None

    def _by_a_common_habit(self, charged: list[Marked], question: CodeQuestion, answer: Answer) -> Judgement | None:
        for habit in common_habits(self._routes, (each.answer for each in self._before(question)), question):
            first = next((each for each in charged if self._shows(each, habit)), None)
            if first and (route := self._reworking.matching(habit, question, answer)):
                return _again(first, route.slips)
        return None

    def _shows(self, marked: Marked, habit: Habit) -> bool:
        if (marked, habit) not in self._habits_shown:
            self._habits_shown[marked, habit] = bool(self._reworking.matching(habit, marked.question, marked.answer))
        return self._habits_shown[marked, habit]

    def _on_changed_data(self, first: Marked, question: CodeQuestion, answer: Answer) -> Judgement | None:
        needed, second_slip = self.truth.key.needed_by(question.name), None
        for changes, marker in self._markers_for(first):
            found = self._attempt(partial(marker._after, self, question, answer)) if needed & changes.keys() else None
            # A choice gets no second guess from data that the answers behind it did not use.
            if found and not (question.form.kind == "choice" and needed & marker._made_on_other_data()):
                follows = frozenset(name for name in found.follows if self._marked[name].charged)
                if found.diagnosis.outcome == "right":
                    return _again(first, follows)
                if found.diagnosis.slip:
                    second_slip = replace(found, follows=follows | {first.question.name})
        return second_slip

    def _made_on_other_data(self) -> set[str]:
        return {name for name, each in self._marked.items() if each.diagnosis.outcome == "wrong" and not each.charged}

    def _markers_for(self, first: Marked) -> list[tuple[Changes, "Marker"]]:
        """A marker for each change to the data that would make a charged answer right."""
        by_chance = first.question.form.kind == "choice"  # any change might turn one option into another
        if self._on_given_data and not by_chance and first not in self._on_their_data:
            found = self._on_their_data[first] = []
            shown = [(each.question, each.answer) for each in (*self._before(first.question), first)]
            for changes in changes_shown_by(self.truth, shown, named=bool(first.diagnosis.slip)):
                changed = Truth(self.truth.key, {**self.truth.data, **changes})
                there = self._attempt(partial(self._at_face_value, changed, first))
                if there and (
                    there.diagnosis.outcome == "right" or (there.diagnosis.slip and not first.diagnosis.slip)
                ):
                    found.append((changes, Marker(changed, on_given_data=False)))
        return self._on_their_data.get(first, [])

    def _at_face_value(self, changed: Truth, marked: Marked) -> Judgement:
        """Most changes explain nothing, so this looks only at the answers behind this one, and seeks no cause."""
        routes, needed = Routes(changed), changed.key.needed_by(marked.question.name)
        for each in (each for each in self._before(marked.question) if each.question.name in needed):
            with contextlib.suppress(KeyFault), blaming(changed.key.path):
                found, route = routes.diagnose(each.question, each.answer)
                if found.outcome == "right" or (found.outcome == "wrong" and each.charged):
                    routes.build_on(each.question.name, each.answer, found, route, route.slips)
        found, route = routes.diagnose(marked.question, marked.answer)
        return Judgement(found, route.slips)

    def _after(self, original: "Marker", question: CodeQuestion, answer: Answer) -> Judgement:
        self._catch_up(original, question)
        return self.judge(question, answer)

    def _catch_up(self, original: "Marker", question: CodeQuestion) -> None:
        """Judges here the answers that `original` judged before this question."""
        for each in original._before(question):
            if each.question.name in self._marked:
                mine = self._marked[each.question.name]
                self._marked[each.question.name] = replace(mine, charged=mine.charged and each.charged)
            else:
                self._attempt(partial(self.judge, each.question, each.answer, each.charged))
