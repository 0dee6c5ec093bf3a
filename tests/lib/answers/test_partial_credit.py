import pytest

from curvework_grader.keys import Choice, Mistake, Number, question
from judging import diagnosis, in_turn


@pytest.mark.parametrize(
    ("value", "credit"),
    [([1.5, 2.5, 9], 2 / 3), ([9, 9, 9], 0), ([1.5, 2.5], 0), ([1.5, 5, 7], 0.5), ([1.5, 2.5, 7], 2 / 3)],
)
def test_right_parts_and_named_mistakes_give_the_larger_share(value, credit):
    mistakes = Mistake("a", [1.5, 5, 7], "", credit=0.5), Mistake("b", [1.5, 2.5, 7], "", credit=0.25)
    assert diagnosis(value, Number([1.5, 2.5, 3.5], *mistakes, parts=True), size=3).credit == pytest.approx(credit)


def test_there_is_none_unless_the_key_gives_it():
    assert diagnosis([1.5, 9], Number([1.5, 2.5]), size=2).credit == 0
    assert diagnosis("b", Choice("a", Mistake("near", "b", "", credit=0.25)), options=["a", "b"]).credit == 0.25
    with pytest.raises(ValueError, match="share of the points"):
        Mistake("near", "b", "", credit=2)


@question(points=1)
def first() -> Number:
    return Number(1.1)


@question(points=3, size=3)
def multiples(first) -> Number:
    return Number([first, 2 * first, 3 * first], parts=True)


def test_parts_follow_an_earlier_slip_but_not_two_versions_of_it():
    found = in_turn({}, (first, 1.3), (multiples, [1.3, 2.6, 99]))
    assert found.credit == pytest.approx(2 / 3) and "Check number 3" in found.message
    assert in_turn({}, (first, 1.3), (multiples, [1.1, 2.6, 99])).credit == pytest.approx(1 / 3)
