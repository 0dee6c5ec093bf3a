"""Find the statistics in a text, however they were typed.

Every pattern here starts at a fixed word or sign and never backtracks over a run, so reading takes linear time.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

Kind = Literal["R2", "share", "change", "F", "t", "z", "p", "b", "SE"]
OF_A_WHOLE_MODEL: tuple[Kind, ...] = ("R2", "share", "F")

# Half a unit in the last place, and a little more for rounding twice: 10.3246 prints as 10.325 and is typed as 10.33.
_ROUNDING = 0.5501

_SIGNS = {
    **dict.fromkeys([r"\lt", r"\le", r"\leq", "&lt;", "&le;", r"\<"], "<"),
    **dict.fromkeys([r"\gt", r"\ge", r"\geq", "&gt;", "&ge;", r"\>"], ">"),
    **dict.fromkeys([r"\delta", "&delta;"], "Δ"),
    **dict.fromkeys([r"\times", r"\cdot", "&times;"], "×"),
    **{r"\approx": "=", "<sup>": "^", "**2": "^2", "&sup2;": "²", "&minus;": "-"},
}
_MARKUP = re.compile(
    r"\\[a-zA-Z]{1,14}|\\[()\[\],;:! <>]|</?[a-z]{1,6}>|&[a-zA-Z0-9]{2,6};|(?<=[Rr])\*\*2"
    r"|(?<=[^\n])\*|\*(?! )|[$`{}~\\]|(?<![^\W_])_|_(?![a-zA-Z0-9])"
)
_LOOKALIKES = str.maketrans("−–‑≤≥≈∆\xa0\u2009\u202f\t\r", "---<>=Δ     ")

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_NUMBER = rf"""
    (?P<minus>-\ {{0,3}})?\+?(?P<digits>[0-9]{{1,12}}+(?:\.[0-9]{{1,20}}+)?+|\.[0-9]{{1,20}}+)
    (?:e(?P<e>[-+]?[0-9]{{1,3}}+)
      |\ *+[×x·]?\ *+10\ *+(?P<power>\^\ *+\(?-?[0-9]{{1,3}}+\)?+|⁻?[{_SUPERSCRIPTS}]{{1,3}}+))?+
    (?P<percent>\ *+(?:%|per\ ?cent\b))?+
    # Not part of a longer number, a sum or a list:
    (?!\w|[.,](?!9[059]\ *+%)[0-9]|\ *+(?:[-+/^×x·=±]|and|or|to|vs\.?)?\ *+[(<>-]?\ *+\.?[0-9])
"""
_R2 = r"r\ *+(?:(?:\^\ *+)?2|²|-?\ *+squared?|-?sq)"
_DF = r"[0-9]{1,7}(?:\.[0-9]{1,3})?"
_STATISTIC = re.compile(
    rf"""(?<![\w^/|'’])(?=[abcdfgiprstzΔ])(?:
        (?P<change>(?:Δ|delta|(?:change|increase|gain|difference|improvement)\ in)\ *+{_R2}|{_R2}[\ _-]*+change)
      | (?P<R2>(?:adj(?:usted|\.)?\ *+)?{_R2}(?:[\ _]*+adj(?:usted)?)?)
      | (?P<F>f(?:[\ _-]*+(?:change|statistic|value))?
            (?:\ *+=?\ *+[(\[]?\ *+(?:df\ ?=\ ?)?(?P<df1>{_DF})\ *+[,;]\s*+(?P<df2>{_DF})\ *+[)\]]?)?)
      | (?P<t>t(?:[\ -]*+(?:statistic|value))?
            (?:\ *+=?\ *+[(\[]\ *+(?:df\ ?=\ ?)?(?P<df>{_DF})\ *+[)\]]|[\ _]++(?P<subscript>[1-9][0-9]{{1,6}}))?)
      | (?P<p>p(?:[\ -]*+value)?) | (?P<z>z) | (?P<b>b(?:[\ _]*+[0-9₀-₉])?) | (?P<SE>se|s\.e\.)
    )\s*+(?P<relation><=?|>=?|[=:]|(?:was|is|of)\b)\s*+{_NUMBER}
    (?:,?\ *+\(?df\ *+=\ *+(?P<later_df>{_DF})(?![0-9]|,\ ?[0-9])
      |\ on\ (?P<later_df1>{_DF})\ and\ (?P<later_df2>{_DF}))?
    """,
    re.IGNORECASE | re.VERBOSE,
)
_SHARE = re.compile(
    r"(?<![\w.,-])(?P<digits>[0-9]{1,2}(?:\.[0-9]{1,6})?|\.[0-9]{1,6}) *+(?:%|per ?cent)"
    r"\s++of\s++(?:the\s++)?(?:total\s++)?varia(?:nce|tion|bility)",
    re.IGNORECASE,
)
_BOUND = re.compile(r"(?:than|over|under|above|below|least|most|nearly|almost|to|and|[<>])\s*$", re.IGNORECASE)


@dataclass(frozen=True)
class Statistic:
    kind: Kind
    start: int
    end: int
    value: float
    unit: float  # of the last digit typed
    figures: int  # how many significant digits were typed
    relation: str = "="
    df: tuple[float, ...] = ()

    @property
    def slack(self) -> float:
        return _ROUNDING * self.unit

    @property
    def sizes(self) -> tuple[float, float]:
        """The least and greatest absolute values that round to this one."""
        return max(abs(self.value) - self.slack, 0.0), abs(self.value) + self.slack

    def matches(self, exact: float) -> bool:
        """Signs are ignored: |t| is often reported, and a coefficient's sign depends on the coding."""
        return abs(abs(self.value) - abs(exact)) <= self.slack

    def is_near(self, exact: float) -> bool:
        """Whether `exact` gives this value when rounded or cut short."""
        return -self.slack <= abs(exact) - abs(self.value) < self.unit


def span(statistics: Collection[Statistic]) -> tuple[int, int]:
    """Where the first starts and the last ends."""
    return min(each.start for each in statistics), max(each.end for each in statistics)


def without_markup(text: str) -> str:
    """Blank out Markdown, HTML and LaTeX. The length is kept, so that positions still point into `text`."""
    return _MARKUP.sub(lambda m: _SIGNS.get(m[0].lower(), "").ljust(len(m[0])), text).translate(_LOOKALIKES)


def read_statistics(plain: str) -> list[Statistic]:
    """The statistics in `plain`, in order."""
    found: list[Statistic] = []
    for statistic in sorted([*_named(plain), *_shares(plain)], key=lambda statistic: statistic.start):
        if not found or statistic.start >= found[-1].end:
            found.append(statistic)
    return found


def _named(plain: str) -> Iterator[Statistic]:
    kinds: tuple[Kind, ...] = ("change", "R2", "F", "t", "p", "z", "b", "SE")
    for match in _STATISTIC.finditer(plain):
        kind = next(kind for kind in kinds if match[kind])
        relation = match["relation"][0] if match["relation"][0] in "<>" else "="
        power = unicodedata.normalize("NFKC", match["e"] or match["power"] or "0").replace("−", "-")
        value, unit, figures = _number(match["digits"], int(power.strip("^() ")) - 2 * bool(match["percent"]))
        groups = {"F": ("df1", "df2", "later_df1", "later_df2"), "t": ("df", "subscript", "later_df")}.get(kind, ())
        df = tuple(float(match[group]) for group in groups if match[group])[: 2 if kind == "F" else 1]
        if (relation == "=" or kind == "p") and value < 1e100 and 0 < unit < 1e100:
            yield Statistic(kind, *match.span(), -value if match["minus"] else value, unit, figures, relation, df)


def _shares(plain: str) -> Iterator[Statistic]:
    for match in _SHARE.finditer(plain):
        if not _BOUND.search(plain, max(match.start() - 16, 0), match.start()):
            value, unit, figures = _number(match["digits"], -2)
            loose = match["digits"].isdigit() and int(match["digits"]) % 5 == 0  # "about 20%" may well be 22%
            yield Statistic("share", *match.span(), value, 0.1 if loose else unit, figures)


def _number(digits: str, power: int) -> tuple[float, float, int]:
    whole, _, decimals = digits.partition(".")
    return float(f"{digits}e{power}"), float(f"1e{power - len(decimals)}"), len((whole + decimals).lstrip("0"))
