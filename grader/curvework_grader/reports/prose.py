"""A Markdown cell as HTML. Its formulas and pasted pictures are set aside first, so that no rule can break them."""

import re
from collections.abc import Callable, Sequence
from urllib.parse import unquote

from markupsafe import escape

from ..submissions.notebook import Picture
from .mathematics import OPENING, formula_at

ASIDE = "\ue000"  # of Unicode's private use area, and so a letter to the parser
_PLACE = re.compile(f"{ASIDE}(\\d+){ASIDE}")
_ADDRESS = r"attachment:(?:[^()\n]|\([^()\n]*\)){1,300}|data:image/[\w+]+;base64,[\w+/=]+"
_PICTURE = re.compile(
    rf"!\[(?P<alt>[^\]\n]{{0,300}})\]\(<?(?P<address>{_ADDRESS})\)"
    r"""|<img\s[^<>]{0,300}?src=(?P<quote>["'])(?P<source>(?:attachment:|data:image/)[^"'<>]+)(?P=quote)[^<>]*>"""
)
_LEFT_ALONE = (
    r"(?m:^ {0,3}(?P<fence>```+|~~~+)[^`\n]*\n(?s:.*?)(?:^ {0,3}(?P=fence)|\Z))"
    r"|(?<![\w`])(?P<ticks>`+)(?!`)(?:[^\n]|\n(?!\n)){1,2000}?(?<!`)(?P=ticks)(?!`)"
    r"|https?://[^\s<>)]+"
)
_NEXT_SIGN = re.compile(rf"{_LEFT_ALONE}|(?P<opening>{OPENING})|\\.")


class Prose:
    """`text` is what is left for a parser once the pictures are out, and may be far shorter than what was given."""

    def __init__(self, text: str, pictures: Sequence[Picture]) -> None:
        self._aside: list[str] = []
        self._unplaced = list(pictures)
        text = re.sub(ASIDE, lambda found: self._set_aside(found[0]), text)
        self.text = _PICTURE.sub(self._picture, text) if "attachment:" in text or "data:image/" in text else text

    def formatted(self, parse: Callable[[str], str]) -> str:
        """Not yet made inert."""
        parts, done, at = [], 0, 0
        while found := _NEXT_SIGN.search(self.text, at):
            at = found.end()
            if found["opening"] and (formula := formula_at(self.text, found.start())):
                if ASIDE in self.text[found.start() : formula[1]]:
                    continue
                parts += [self.text[done : found.start()], self._set_aside(formula[0])]
                done = at = formula[1]
        return self._put_back(parse("".join([*parts, self.text[done:]])))

    def plain(self) -> str:
        """Inert as it stands."""
        return self._put_back(f"<pre>{escape(self.text)}</pre>")

    def _set_aside(self, html: str) -> str:
        self._aside.append(html)
        return f"{ASIDE}{len(self._aside) - 1}{ASIDE}"

    def _put_back(self, html: str) -> str:
        def put(place: re.Match[str]) -> str:
            return unused.pop(place[1], "")  # once, or a character reference could multiply a picture

        unused = {str(number): each for number, each in enumerate(self._aside)}
        pasted = "".join(f"<p>{_image(each.name, each.address)}</p>" for each in self._unplaced)
        return _PLACE.sub(put, html) + pasted

    def _picture(self, found: re.Match[str]) -> str:
        address = found["address"] or found["source"]
        if address.startswith("attachment:"):
            name = re.sub(r'>?(?: +"[^"]*")?$', "", address.removeprefix("attachment:"))
            # In turn, since Jupyter calls the first picture of every cell image.png.
            picture = next((each for each in self._unplaced if each.name in (name, unquote(name))), None)
            if picture is None:
                return found[0]
            self._unplaced.remove(picture)
            address = picture.address
        return self._set_aside(_image(found["alt"] or "A pasted picture", address))


def _image(description: str, address: str) -> str:
    return f'<img alt="{escape(description.replace(ASIDE, ""))}" src="{escape(address)}">'
