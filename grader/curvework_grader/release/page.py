"""A notebook and its outputs, as the blocks of a web page."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from markupsafe import Markup
from nbformat import NotebookNode

from ..reports import markup
from ..running.job import Outcome, Output

# A widget reaches us only as the text of its repr.
WIDGET = re.compile(r"\w+\((children=|.*\bdescription=)|\w*(Slider|Output|Dropdown)\(")
# What a cell's last line happens to return.
LEFTOVER = re.compile(r"[\[(]?(<(function|Axes|matplotlib|mpl_toolkits)|Text\()")


@dataclass(frozen=True)
class Page:
    file: str
    notebook: NotebookNode
    outcomes: Mapping[str, Outcome]

    @property
    def title(self) -> str:
        text = "\n".join(cell.source for cell in self.notebook.cells if cell.cell_type == "markdown")
        heading = re.search(r"(?m)^# +(.+)$", text)
        return markup.authored(heading[0]).striptags() if heading else self.file.removesuffix(".html")


def page_blocks(page: Page) -> Iterator[Markup]:
    for cell in page.notebook.cells:
        if cell.cell_type == "markdown":
            yield markup.authored(cell.source)
        elif question := cell.metadata.get("curvework", {}).get("question"):
            yield _aside(
                Markup("<b>Your turn.</b> Answer <code>%s</code> in the notebook, which checks it.") % question
            )
        elif cell.cell_type == "code" and "practice-check" not in cell.metadata.get("tags", []):
            yield Markup('<pre class="code">%s</pre>') % markup.code(cell.source)
            yield from _outputs(page.outcomes[cell.id])


def _outputs(outcome: Outcome) -> Iterator[Markup]:
    has_widget = False
    for shown in outcome.outputs:
        bare = shown.data["text/plain"] if shown.stream is None and shown.data.keys() == {"text/plain"} else ""
        if WIDGET.match(bare):
            has_widget = True
        elif not LEFTOVER.match(bare):
            yield _output(shown)
    if has_widget:
        yield _aside(Markup("<b>Interactive.</b> Run this cell in the notebook to move its controls."))
    if outcome.failure:
        yield Markup('<pre class="stderr">%s: %s</pre>') % (outcome.failure.name, outcome.failure.message)


def _output(shown: Output) -> Markup:
    if picture := shown.data.get("image/png"):
        description = shown.data.get("text/plain", "A figure")
        return Markup('<img alt="%s" src="data:image/png;base64,%s">') % (description, picture)
    return markup.output(shown)


def _aside(text: Markup) -> Markup:
    return Markup('<p class="aside">%s</p>') % text
