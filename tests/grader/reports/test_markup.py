"""What a person types reaches its reader, and their mathematics and pictures are drawn."""

import re
from collections import Counter

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from curvework_grader.reports.markup import authored, markdown
from curvework_grader.submissions.notebook import Picture, pictures_in
from support import ROOT

RED, BLUE = Picture("image.png", "image/png", "cmVk"), Picture("image.png", "image/png", "Ymx1ZQ==")


def page(text, *pictures):
    return BeautifulSoup(markdown(text, pictures), "html.parser")


def words(text):
    return " ".join(text.split())


UNCHANGED = [
    "when x<a the slope is negative and when x>a it is positive",
    "if a<b and b>c, or p<i and i>0, or x<b>y",
    "Use I(educ**2) and I(educ**3)",
    "(a+b)**2 + (c+d)**2 = 2*x*y, and β*x + γ*(z)",
    "y ~ a*b + c*d, x * y * z and x ** 2 ** 3",
    "*p < .05, **p < .01, ***p < .001",
    "b = 0.31** and c = 0.2**, f(**kwargs) has p = .04*",
    "r2_change and f_change, __init__ and x_ + y_",
    "It rose from $3,240 and $4,000 to $5-$10, or 5$ and 6$, or US$5 and US$6",
    "wage ($) on income ($), in $/hour and $/year, in $ per hour or $ per day",
    "costs $ 5 and $ 6, then $ 7, $ 8 - $ 9",
    "df$wage ~ df$educ",
    "it gains $5 as x^2 grows, and then $6",
    r"C:\Users\_me\*.csv and a\\b and \n and \[1, 2\]",
    "R&D &amp; AT&T; &lt; &copy; &#65;",
    "> 0.05 is not significant\n>= 3 is",
    "y = 1\n+ 2x\n- 3z\n* 4",
    "- 0.5 is the slope",
    "3. third\n7. seventh\n\n1985) was the year",
    "# of people is 400",
    "sum\n===\nrest\n---\n***",
    "terms[1](x) and [a](b) and ![c](d.png)\n\n[1]: Berndt",
    "<!-- my answer --> <script>alert(1)</script> <style>p {}</style> <my answer>",
    "it`s fine, isn`t it",
    "y~~x and z~~w",
    "a | b\n--|--\n1 | 2 | 3",
    "\ue0000\ue000 and \ue000",
    "- " * 60 + "deep",
]


@pytest.mark.parametrize("text", UNCHANGED)
def test_signs_that_are_not_markup_are_shown_as_typed(text):
    assert words(page(text).get_text()) == words(text)


@pytest.mark.parametrize(
    ("text", "selector", "shown"),
    [
        ("*F*(1, 398) = 9, *p*-value, Δ*R*² and *t*=2", "em", ["F", "p", "R", "t"]),
        ("**Answer:** it is **not I(x**2)**, (_really_).", "strong, em", ["Answer:", "not I(x**2)", "really"]),
        ("***both*** and ~~wrong~~", "em strong, s", ["both", "wrong"]),
        ("- one\n- two\n\n1. three", "li", ["- one", "- two", "1. three"]),
        ("| x | $|y|$ |\n|--|--|\n| a*b | c*d |", "th, td", ["x", "|y|", "a*b", "c*d"]),
        ("## Results\n# Limits", "h1, h2", ["Results", "Limits"]),
        ("R<sup>2</sup> is <b>high</b> if x<a", "sup, b", ["2", "high"]),
        ("`$x$ <b>` and\n```python\n$y$ **2\n```", "code", ["$x$ <b>", "$y$ **2"]),
        ("```the answer\nis here\n```", "code", ["the answer is here"]),
        ("[notes](https://example.org/a_(b)) <ta@example.org>", "a[href]", ["notes", "ta@example.org"]),
        (r"\$5 and \$6", "p", ["$5 and $6"]),
    ],
)
def test_deliberate_markdown_is_formatted(text, selector, shown):
    assert [words(each.get_text()) for each in page(text).select(selector)] == shown


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("$ R^2 $ and $R^2$ and R$^2$", ["R2", "R2", "2"]),
        ("$ x $, $p$-value, $2x$, $ p < .05 $ and $a*b*c$", ["x", "p", "2x", "p<.05", "a*b*c"]),
        (r"\(a_1\) and \\(b_1\\) and \[c^2\]", ["a1", "b1", "c2"]),
        ("$5 buys $x_1$, and $6 buys $x_2$", ["x1", "x2"]),
        (r"$ \beta_1 educ $ and $\beta$1", ["β1educ", "β"]),
        (r"$95% CI = 3$ and $\text{a <b> & 5%}$", ["95%CI=3", "a\xa0<b>\xa0&\xa05%"]),
        ("so\n$$\ny = a\n+ b\n\n= c\n$$\nthen", ["y=a+b=c"]),
    ],
)
def test_mathematics_is_drawn(text, formulas):
    assert [each.get_text() for each in page(text).select("math")] == formulas


@pytest.mark.parametrize("name", ["align", "align*", "aligned", "eqnarray", "split", "gather", "cases"])
@pytest.mark.parametrize("around", ["{}", "$${}$$", "We have {} here.", "$$\n{}\n$$", "${}$"])
def test_an_environment_has_a_row_for_each_line(name, around):
    sign = "=" if name == "gather" else "&="
    drawn = page(around.format(f"\\begin{{{name}}}\na_1 {sign} b \\\\\nc_1 {sign} d\n\\end{{{name}}}"))
    assert [row.get_text() for row in drawn.select("mtr")] == ["a1=b", "c1=d"]
    assert not re.search(r"[$\\&]", drawn.get_text())


def test_a_formula_with_a_slip_is_shown_as_typed():
    assert page("$a^b^c$").code.get_text() == "$a^b^c$"


@pytest.mark.parametrize("source", sorted(ROOT.glob("solutions/*/*-lesson.md")), ids=lambda path: path.stem)
def test_every_formula_in_a_lesson_is_drawn(source):
    prose = re.sub(r"(?ms)^```.*?^```", "", source.read_text(encoding="utf-8"))
    for paragraph in prose.split("\n\n"):
        assert not re.search(r"\\[a-z]{2}", BeautifulSoup(authored(paragraph), "html.parser").get_text())


@pytest.mark.parametrize(
    "text",
    [
        "![image.png](attachment:image.png)",
        '<img src="attachment:image.png" width="300">',
        '![a](attachment:image.png "title")',
        "The reference was deleted.",
        "long " * 5000 + "![](attachment:image.png)",
    ],
    ids=lambda text: text[:30],
)
def test_a_pasted_picture_is_shown_once(text):
    assert [each["src"] for each in page(text, RED).select("img")] == [RED.address]


def test_pictures_are_found_whatever_their_names_and_forms():
    both = page("![](attachment:image.png)\n\n![](attachment:image.png)", RED, BLUE)
    assert [each["src"] for each in both.select("img")] == [RED.address, BLUE.address]
    (split,) = pictures_in({"shot (1).gif": {"image/gif": ["cm\n", "Vk\n"]}})
    for name in ("shot (1).gif", "shot%20(1).gif"):
        drawn = page(f"![x](attachment:{name})", split)
        assert drawn.img["src"] == "data:image/gif;base64,cmVk" and not drawn.get_text().strip()
    from_colab = page(f"**See** ![a](data:image/png;base64,{'A' * 400_000})")
    assert from_colab.strong and len(from_colab.img["src"]) > 400_000


OPERATORS = [*"*_<>&\\^~=+-/|#!", "**", "<=", "->", "&&", "\\\\"]
terms = st.sampled_from(["x", "a", "b", "i", "p", "educ", "2", "0.5", "(a)", "I(x)", "amp;", "β"])
expressions = st.builds(
    lambda first, rest: first + "".join(f"{gap}{sign}{gap}{term}" for sign, term, gap in rest),
    terms,
    st.lists(st.tuples(st.sampled_from(OPERATORS), terms, st.sampled_from(["", " "])), max_size=4),
)
prices = st.sampled_from(["$3,240", "$4", "$0.50,", "($12)", "7$"])


@settings(max_examples=400)
@given(st.lists(st.tuples(expressions | prices, st.sampled_from([" and ", " so\n", " or\n\n"])), max_size=8))
def test_no_character_of_a_sentence_with_operators_and_prices_is_lost(parts):
    text = "".join(part + gap for part, gap in parts)
    if not re.search(r"\\[()]", text):  # which opens a formula
        assert words(page(text).get_text()) == words(text)


FORMULAS = [
    "$R^2$", "$ R^2 $", r"\(R^2\)", "$$R^2$$", "$$\nR^2\n$$", r"\begin{align}R^2\end{align}",
    r"$$\begin{aligned}R^2\end{aligned}$$",
]  # fmt: skip


@settings(max_examples=500)
@given(
    st.lists(st.tuples(st.sampled_from(FORMULAS) | prices, st.sampled_from([" and ", ". ", ", ", "\n"])), max_size=6)
)
def test_prices_and_formulas_are_told_apart_in_any_order(parts):
    drawn = page("".join(part + gap for part, gap in parts))
    assert words(drawn.get_text()) == words("".join(("R2" if part in FORMULAS else part) + gap for part, gap in parts))


FRAGMENTS = [
    *"*_<>&$`~|#-+=![]()\n\t \"'{}^%", "\\ ", "\n\n", "**", "$$", "```", "<!--", "-->", "--|--", "1. ", "    ",
    "]: ", "](", "\\begin{align}", "\\end{align}",
    "Q", "Z", "7", "<Q ", "</Z>", "<b>", "</b>", "<td>", "</td>", "<script>", "<img src=Q onerror=Z>", "&Q;", "\ue000",
    '<a href="javascript:Q">', "![Q](https://example.org/Z)", "![](attachment:image.png)",
]  # fmt: skip
soup = st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join)


@settings(max_examples=1000)
@given(soup)
def test_whatever_is_typed_its_letters_and_digits_are_kept(text):
    drawn = page(text, RED)
    kept = drawn.get_text() + "".join(each.get("href", "") + each.get("alt", "") for each in drawn.select("a, img"))
    assert not Counter(re.findall("[QZ7]", text)) - Counter(kept)


@settings(max_examples=300)
@given(soup, st.sampled_from([markdown, authored]))
def test_whatever_is_typed_nothing_runs_or_loads(text, render):
    for tag in BeautifulSoup(render(text, [RED]), "html.parser").find_all():
        assert tag.name != "script" and not any(name.startswith("on") for name in tag.attrs)
        assert tag.get("src", "data:").startswith("data:") and tag.get("href", "https:").startswith("https:")
