"""What the checks find, and what the checker hands back."""

from dataclasses import dataclass

from .reading import Statistic

Slip = tuple[list[Statistic], str]  # what a check finds: the statistics at fault, and a message

_NOTHING = "No slip found in the statistics that could be read and matched to your models."


@dataclass(frozen=True)
class Finding:
    """`quote` is the student's text, as typed and so not safe as markup. `message` is Markdown."""

    quote: str
    message: str


class Findings(list[Finding]):
    def __repr__(self) -> str:
        return "\n".join(f'"{finding.quote}": {finding.message}' for finding in self) or _NOTHING

    def _repr_markdown_(self) -> str:
        return "\n".join(f"- {as_code(finding.quote)}: {finding.message}" for finding in self) or _NOTHING


def as_code(text: str) -> str:
    """A Markdown code span that `text` cannot break out of."""
    return f"`{' '.join(text.replace('`', ' ').split())}`"
