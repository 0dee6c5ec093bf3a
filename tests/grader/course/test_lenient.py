"""Quoting bare values changes nothing that TOML could already read."""

import json
import random
import tomllib

import pytest

from curvework_grader.course.lenient import quote_bare_values
from curvework_grader.course.settings import load_settings

SCALARS = [
    "1_000_000", "0xdead_beef_1", "-1_0.2_5e+1_0", "inf", "true", "2027-02-08", "2027-02-08 17:00:00", "17:00:00",
    "2027-02-08T17:00:00.5-05:00", "7",
]  # fmt: skip
BARE = ["8 Feb 2027", "Feb 8, 2027, 5 p.m.", "2027-02-08 5pm", "America/Chicago", "8 Feb '27", "007", "x", r"C:\é 😀"]
BITS = ["a = 8 Feb 2027", "=", "#", "{", "}", "[", "]", ",", " ", "x", '"', '""', "'", "''", "\\", '\\"', "\n", "\\\n"]


def is_toml(text):
    try:
        return list(tomllib.loads(text)) == ["a"]
    except tomllib.TOMLDecodeError:
        return False


def string(chance, quotes=('"', "'", '"""', "'''")):
    while True:
        quote = chance.choice(quotes)
        text = quote + "".join(chance.choices(BITS, k=chance.randint(0, 6))) + quote
        if is_toml(f"a = [{text}, {text}]") and len(tomllib.loads(f"a = [{text}, {text}]")["a"]) == 2:
            return text


def entry(chance, number, bare_share, depth=0):
    """A name and its value: as typed, and as it should be once quoted."""
    name = chance.choice([f"k{number}", f"k{number}.b", f'k{number}."a, b = #"', f"'{number} = }}'"])
    name += chance.choice(["=", " = ", "\t=  "])
    if chance.random() < bare_share:
        bare = chance.choice(BARE)
        return name + bare, name + json.dumps(bare, ensure_ascii=False)
    if depth < 2 and chance.random() < 0.3:
        inner = [entry(chance, each, bare_share, depth + 1) for each in range(chance.randint(1, 3))]
        form = chance.choice(["{%s}", "{ %s }", "[\n  1_0_0, # it's = so\n  {%s},\n]"])
        return tuple(name + form % ", ".join(side) for side in zip(*inner, strict=True))
    return (name + chance.choice([string(chance), chance.choice(SCALARS)]),) * 2


@pytest.mark.parametrize("bare_share", [0, 0.3])
def test_only_bare_values_change(bare_share):
    chance = random.Random(0)
    for _ in range(400):
        typed = meant = ""
        for number in range(4):
            end = chance.choice(["\n", "\r\n", ' # don\'t = """ {\n', "#\n", f'\n["t = {number}"]\n'])
            one, other = entry(chance, number, bare_share)
            typed, meant = typed + one + end, meant + other + end
        assert tomllib.loads(meant)
        assert quote_bare_values(typed) == meant


def test_curled_quotes_are_quotes():
    assert tomllib.loads(quote_bare_values("zone = “Europe/Oslo”")) == {"zone": "Europe/Oslo"}


@pytest.mark.parametrize("text", ['a = "open', 'a = shut"', "a = 1 b = 2", "a = { b = 3 Jul 2027 c = 4 Jul 2027 }"])
def test_broken_toml_is_still_refused(text):
    with pytest.raises(tomllib.TOMLDecodeError):
        tomllib.loads(quote_bare_values(text))


@pytest.mark.parametrize("seed", ["2027", "2027-01-18", "2027_01_18", "spring-2027"])
def test_settings_with_a_bare_seed_and_a_title_on_several_lines(tmp_path, seed):
    (tmp_path / "course").mkdir()
    text = f'term_seed = {seed}\ntitle = """Curves:\ny = a + bx\n"""\n[limits]\nmemory_mb = 1_000_000\n'
    (tmp_path / "course/course.toml").write_text(text)
    settings = load_settings(tmp_path)
    assert (settings.term_seed, settings.title, settings.limits.memory_mb) == (seed, "Curves:\ny = a + bx\n", 10**6)
