"""Tell a formula from a price, and write it as MathML."""

import functools
import html
import re
import unicodedata
from collections import Counter
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markupsafe import escape

OPENING = r"\$|\\\\?[(\[]|\\begin\{"
# Each may be wrapped over lines. Only a displayed one goes on past a blank line or into the next item of a list.
_IN_LINE = r"(?:\\.|(?!\n[ \t]*(?:\n|[-+*] |\d+[.)] ))[^\\$])"
_DOLLARS = re.compile(rf"\$({_IN_LINE}{{1,2000}})\$")
_PARENTHESES = re.compile(rf"(\\\\?)\(({_IN_LINE}{{1,2000}}?)\1\)")
_BRACKETS = re.compile(r"(\\\\?)\[(.{1,4000}?)\1\]", re.S)
_DOUBLE_DOLLARS = re.compile(r"\$\$(?!\$)((?:\\.|[^\\$]|\$(?!\$)){1,4000})\$\$", re.S)
_ENVIRONMENT = re.compile(r"\\begin\{([A-Za-z]+\*?)\}.{0,4000}?\\end\{\1\}", re.S)

_PRICE_AND_MORE = re.compile(r"\d[\d,.;)]*\s+(\(?[\d,.]+$|.*\\begin)", re.S)
_TEX = re.compile(r"\\[A-Za-z]|\^|_[{\w]\b|_\{")
_NOT_PROSE = re.compile(r"\\(?:text|math|operator|mbox)\w*\{[^{}]*\}|\\[A-Za-z]+")
_WORD = r"(?<![\w^])[^\W\d_]{2,}\b(?![(_^])"
_PROSE = re.compile(rf"[\w,.;)%]\s+{_WORD}|{_WORD}[,.;]?\s+\w")

# latex2mathml lays out few of the environments, and numbers the rows of `align`, as Jupyter does not.
_ALIGNED = re.compile(r"\\(begin|end)\{(?:align|aligned|flalign|eqnarray|align(?:ed)?at)\*?\}(?:(?<=at\})\{\d\})?")
_STACKED = re.compile(r"\\(begin|end)\{(?:gather|gathered|multline)\*?\}")
_NEVER_SHOWN = re.compile(
    r"\\begin\{array\}\{[^{}]*\}|\\(?:begin|end|color|textcolor|hspace)\{[^{}]*\}|\\\\\[\w+\]|\\\\|\\[A-Za-z]+"
)


def formula_at(text: str, start: int) -> tuple[str, int] | None:
    """The MathML of the formula that opens here, and where it ends. None if this is only a sign in a sentence."""
    if found := _ENVIRONMENT.match(text, start):
        latex, display = found[0], True
    elif (found := _DOUBLE_DOLLARS.match(text, start)) and _could_be_formula(found[1]):
        latex, display = found[1], True
    elif (found := _BRACKETS.match(text, start)) and (_TEX.search(found[2]) or "=" in found[2]):
        latex, display = found[2], True
    elif (found := _PARENTHESES.match(text, start)) and _could_be_formula(found[2]):
        latex, display = found[2], False
    elif (found := _DOLLARS.match(text, start)) and _is_formula(text[start - 1 : start], found[1], text[found.end() :]):
        latex, display = found[1], False
    else:
        return None
    return _mathml(latex, display) or f"<code>{escape(found[0])}</code>", found.end()


def _reads_as_prose(latex: str) -> bool:
    return bool(_PROSE.search(_NOT_PROSE.sub("@", latex)))


def _could_be_formula(latex: str) -> bool:
    return bool(latex.strip()) and bool(_TEX.search(latex) or "=" in latex or not _reads_as_prose(latex))


def _is_formula(before: str, inside: str, after: str) -> bool:
    """Two dollar signs may as well be two prices, as in "$3,240 and $4,000", or two columns, as in "df$x, df$y"."""
    latex, tex = inside.strip(), bool(_TEX.search(inside))
    if not latex or before == "$" or re.match(r"[)\]/,;:?]|\.(?!\d)", latex):
        return False
    if re.search(r"(?<!\\)\\[(\[]|\\\\\)", inside):  # a formula in other delimiters lies between them
        return False
    if before.isalnum() or after[:1].isdigit():  # R$^2$ and $\beta$1, but not US$5
        return latex == inside and (latex[0] in "\\^_" or (latex[0].isalpha() and tex and not _reads_as_prose(latex)))
    if latex == inside:
        is_price = latex[0].isdigit() and _reads_as_prose(latex) and not re.search(r"[\\=]", latex)
        is_price |= bool(_PRICE_AND_MORE.match(latex))
        return not is_price and (tex or latex[-1] not in "(/-,")
    if inside[0].isdigit():
        opens_another = bool(re.match(r"[\w\\$]| \S+ \$", after)) or "\\begin" in latex or "\n" in inside
        return tex and not opens_another and not _reads_as_prose(latex) and latex[-1] not in ",;.("
    if _reads_as_prose(latex):
        return tex and inside[0] == inside[-1] == " " and not latex[0].isdigit() and ("\\" in latex or "=" in latex)
    return tex or (latex[-1] not in "+-–*/=<>,;.(" and not re.fullmatch(r"[^\W\d]{3,}|or|to|in", latex))


@functools.lru_cache(maxsize=1024)
def _mathml(latex: str, display: bool) -> str | None:
    """None for a formula that cannot be shown whole."""
    latex = re.sub(r"(\\.)|%", lambda found: found[1] or r"\%", latex)  # "95% CI" starts no comment
    latex = re.sub(r"\\text\w*\{[^{}]*\}", lambda found: found[0].replace(r"\%", "%"), latex)
    latex = re.sub(r"\\(?:nonumber|notag)\b|\\label\{[^{}]*\}", "", latex)
    latex = re.sub(r"(\\(?:log|ln|exp))\s+(?=[\w\\])", r"\1\\,", latex)  # MathML leaves no space after a function
    latex = re.sub(r"\\(?:begin|end)\{equation\*?\}", "", latex)
    latex = _ALIGNED.sub(r"\\\1{align*}", latex)
    latex = _STACKED.sub(lambda found: rf"\{found[1]}{{array}}" + "{c}" * (found[1] == "begin"), latex)
    if "\\\\" in latex and "\\begin" not in latex and "\\substack" not in latex:
        latex = rf"\begin{{align*}}{latex}\end{{align*}}" if "&" in latex else rf"\begin{{matrix}}{latex}\end{{matrix}}"
    try:
        tree = convert_to_element(latex, display="block" if display else "inline")
        for element in tree.iter():  # it leaves character references in its text, beside raw < and &
            element.text = element.text and re.sub(r"&#x\w+;", lambda found: html.unescape(found[0]), element.text)
        mathml = tostring(tree, encoding="unicode")
    except Exception:  # latex2mathml has an exception for each kind of slip
        return None
    lost = _letters_and_digits(_NEVER_SHOWN.sub("", latex)) - _letters_and_digits("".join(tree.itertext()))
    return None if lost else mathml


def _letters_and_digits(text: str) -> Counter[str]:
    return Counter(filter(str.isalnum, unicodedata.normalize("NFKC", text)))
