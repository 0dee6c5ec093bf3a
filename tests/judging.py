"""Judge values as the grader does, without running a notebook."""

from pathlib import Path

from curvework.answers.capture import capture
from curvework.answers.diagnosis import Expectation, diagnose
from curvework.answers.plain import PACKED
from curvework.answers.registry import FORMS, form_class
from curvework_grader.keys.declare import KeyStep
from curvework_grader.keys.load import Answers, Key, Truth
from curvework_grader.marking.follow import Marker
from curvework_grader.running.job import Outcome


def sent(value, form):
    """The answer as it arrives from a student's process."""
    return Outcome.model_validate_json(Outcome(answer=capture(value, form)).model_dump_json(context=PACKED)).answer


def diagnosis(value, expected, **settings):
    """The form and the targets pass through JSON, as they do in a lesson's practice file."""
    form = FORMS.validate_json(form_class(expected.kind)(**settings).model_dump_json())
    answers = Answers(expected, form, Path(__file__), 1, from_student=False)
    shipped = Expectation(right=answers.right, slips=answers.slips).model_dump_json()
    return diagnose("x", sent(value, form), form, [Expectation.model_validate_json(shipped)])


def outcome(value, expected, **settings):
    found = diagnosis(value, expected, **settings)
    return found.slip.name if found.slip else found.outcome


def in_turn(data, *pairs: tuple[KeyStep, object]):
    """The diagnosis of the last of a student's answers, each given with its question."""
    marker = Marker(Truth(Key(Path(__file__), {step.name: step for step, _ in pairs}), data))
    return [marker.judge(step, sent(value, step.form)).diagnosis for step, value in pairs][-1]
