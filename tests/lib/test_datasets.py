import pytest

import curvework as cw


@pytest.mark.parametrize(
    ("name", "rows"),
    [("wages", 534), ("penguins", 344), ("concrete", 1030), ("nile", 100), ("mcycle", 133), ("coaster", 20)],
)
def test_each_load_is_whole_and_fresh(name, rows):
    changed = cw.load(name)
    changed.iloc[0] = changed.iloc[-1]
    assert len(cw.load(name)) == rows
    assert not cw.load(name).equals(changed)


def test_an_unknown_name_lists_the_names():
    with pytest.raises(ValueError, match="coaster, concrete, mcycle, nile, penguins, wages"):
        cw.load("Wages.csv")
