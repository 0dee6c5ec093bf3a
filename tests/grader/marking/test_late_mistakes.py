"""A mistake's value may be a lambda, which is called only when the answer is wrong."""

import pytest

from curvework.answers.capture import capture
from curvework_grader.keys.load import KeyFault, Truth, load_key
from curvework_grader.marking.follow import Marker

KEY = """from curvework_grader.keys import Mistake, Number, question

@question(points=1, section="s")
def first(x) -> Number:
    return Number(x, Mistake("one-more", lambda: x + 1, "m"))

@question(points=1, section="s")
def second(first) -> Number:
    return Number(
        10 * first,
        Mistake("fails-at-four", lambda: 1 / (first - 4), "m"),
        Mistake("negative", lambda: -10 * first, "m"),
    )
"""


@pytest.fixture
def judge(tmp_path):
    (tmp_path / "key.py").write_text(KEY)
    key = load_key(tmp_path / "key.py")

    def last_diagnosis(x, *answers):
        marker = Marker(Truth(key, {"x": x}))
        found = [marker.judge(step, capture(answer)) for step, answer in zip(key.questions, answers, strict=True)]
        return found[-1].diagnosis

    return last_diagnosis


def test_a_mistake_that_fails_on_a_students_value_costs_them_nothing(judge):
    assert judge(3, 4, 40).outcome == "right"
    assert judge(3, 4, -40).slip.name == "negative"


def test_a_mistake_that_fails_on_the_true_value_is_the_keys_fault(judge):
    assert judge(4, 4, 40).outcome == "right"
    with pytest.raises(KeyFault, match="line 11: ZeroDivisionError"):
        judge(4, 4, -40)
