"""The words that say which model a statistic belongs to, and the words that put that in doubt."""

import re
from typing import NamedTuple

DEGREES = {1: "linear", 2: "quadratic", 3: "cubic", 4: "quartic", 5: "quintic"}
SHAPES = {
    **{shape: shape for shape in DEGREES.values()},
    **dict.fromkeys(["line", "straight"], "linear"),
    **dict.fromkeys(["quad", "parabola", "squared"], "quadratic"),
    **dict.fromkeys(["piecewise", "segmented", "broken", "joined", "hinge", "spline"], "piecewise"),
}
_ORDINALS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}
_NOUN = r"(?:model|fit|regression|curve|polynomial|equation|specification)"


def _any_of(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})")


_MENTION = _any_of(
    r"(?P<line>(?:only|just) (?:the |a )?linear term|straight[ -]line\b|the line\b|(?<![-\w])linear (?:model|fit)\b"
    r"|(?:the|simple|my|our) linear regression)"
    rf"|(?P<piecewise>(?:piecewise|segmented)(?:[ -]linear)?(?: {_NOUN})?|(?:broken|joined) lines?)"
    rf"|(?P<ordinal>{'|'.join(_ORDINALS)})[ -](?:degree|order) (?:orthogonal |raw )?{_NOUN}"
    r"|(?P<term>linear|quadratic|squared|cubic|quartic|quintic) (?:term|coefficient|component|effect|trend|contrast)"
    r"|(?P<curve>quadratic|cubic|quartic|quintic|parabola)\b"
    r"|(?P<name>[a-z]++[0-9_]\w*+)"
)

# The clause weighs one model against another, or names something more than the model that it mentions.
COMPARING = _any_of(
    r"add(?:ed|ing|s|ition\w*)?\b|compar|than\b|over\b|beyond|improv|r[io]se|rais|extend|expand|versus|vs\b|against"
    r"|unlike|replac|from\b|next\b|final|full\b|larger|smaller|better|best|worse|other|previous|former|latter|plus\b"
    r"|includ|introduc|allow|drop|remov|without|except|relative|outperform|beat|reject|instead|rather|after|before"
    r"|square[sd]? (?:of|term)|its square|power|curv(?:at|il|ed)|bend|knot|spline|hinge|interact|general|multiple"
    r"|non-?linear|above|below|each\b|both|two\b|partial|increment|extra\b|further|more\b|unexplained|residual|lack"
)
# The text may speak of a model, a sample or an outcome that the checker was not given.
ELSEWHERE = _any_of(
    r"control|covariat|adjust(?:ing|ed for)|separate|subgroup|subsample|subset|among|women|men\b|males?\b|females?\b"
    r"|hold-?out|held-out|fresh|cross-?valid|out-of-sample|leave-one|(?:test|new|validation) (?:set|data|sample|r)"
    r"|workbook|textbook|lesson|lecture|published|doubl|duplicat|repeat|re-?fit|re-?ran|instead"
    r"|another|also (?:fit|ran)"
    r"|exclud|outlier|untransformed|pure error|group means|three models|weighted|suppose|would|not shown|classmate"
)
ANOTHER_P = _any_of(
    r"one[ -](?:sided|tailed)|directional|bonferroni|holm|tukey|scheff|[sš]id[aá]k|dunnett|davies|fdr|false discovery"
    r"|bootstrap|permut|simulat|(?:adjusted|corrected) p|multiple (?:comparisons|test)|greenhouse"
)
_ROBUST = r"(?:hc[0-3]|robust|sandwich|heteros[ck]edastic(?:ity)?[ -](?:consistent|robust|corrected))"
ROBUST = _any_of(_ROBUST)
CALLED_ROBUST = _any_of(
    rf"(?:with|using|under|based on) (?:the )?{_ROBUST}(?: \(?{_ROBUST}\)?)?(?: (?:standard errors?|errors|ses?)\b|,)"
    rf"|(?<!-){_ROBUST} (?:se|t)\s*+[=(]|(?<=\()hc[0-3] standard errors\)"
)
NOT_ALL_ROBUST = _any_of(
    r"classical|ordinary|usual|conventional|ols\b|default|naive|non-?robust|uncorrected|original|without|before|not us"
    r"|not (?:with|based)|also|held|hold|remain|surviv|still|confirm|similar|same|unchanged|although|than|compar|from"
    r"|too\b|as well|either|even|would|could|should|later|next|instead|except"
)
# A clause made of these words alone can be about nothing but the model that it names.
_PLAIN_WORDS = re.compile(
    r"(?:[\W\d]++|(?:the|my|our|a|an|model|fit|fits|fitted|regression|overall|explain(?:s|ed)?|account(?:s|ed)?|for"
    r"|has|had|gave|gives|was|is|with|about|only|well|data|significant|statistically|not|adding|did|it)\b)*+"
)


class Mentions(NamedTuple):
    models: set[str]  # their shapes
    terms: set[str]  # the shapes of single terms
    names: set[str]  # words that may be variables


def mentions(words: str) -> Mentions:
    models, terms, names = set(), set(), set()
    for match in _MENTION.finditer(words):
        if match["name"]:
            names.add(match["name"])
        elif match["term"]:
            terms.add(SHAPES[match["term"]])
        elif match["ordinal"]:
            models.add(DEGREES[_ORDINALS[match["ordinal"]]])
        else:
            models.add("linear" if match["line"] else SHAPES[match["curve"] or "piecewise"])
    return Mentions(models, terms, names)


def is_plain(words: str) -> bool:
    return _PLAIN_WORDS.fullmatch(_MENTION.sub(" ", words)) is not None


def shapes_in_name(name: str) -> set[str]:
    return {SHAPES[word] for word in re.findall("[a-z]+", name.lower()) if word in SHAPES}
