"""The kit's web pages. They need no network and no server, and run no script."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import resources

from markupsafe import Markup
from nbformat import NotebookNode

from .. import report
from ..course.settings import Settings
from ..report import markup
from ..run.job import Outcome, Output
from .schedule import in_words

PAGES = markup.page_environment(__package__)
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
        return markup.markdown(heading[0]).striptags() if heading else self.file.removesuffix(".html")


@dataclass(frozen=True)
class WeekPages:
    lesson: Page
    solution: Page | None


def site_files(settings: Settings, weeks: Mapping[str, WeekPages], syllabus: str) -> dict[str, bytes]:
    def render(template: str, root: str, **values: object) -> bytes:
        page = PAGES.get_template(template)
        return page.render(course=settings, root=root, has_syllabus=bool(syllabus.strip()), **values).encode()

    styles = [resources.files(report) / "templates/page.css", resources.files(__package__) / "templates/site.css"]
    listed = [(name, week, weeks.get(name)) for name, week in settings.weeks.items() if week.release or name in weeks]
    words = {"when": lambda moment: in_words(moment, settings), "name_in_words": _name_in_words}
    files = {
        "index.html": render("index.html", "", weeks=listed, **words),
        "site/style.css": b"".join(style.read_bytes() for style in styles),
    }
    if syllabus.strip():
        files["site/syllabus.html"] = render("page.html", "../", title="Syllabus", **_body([markup.markdown(syllabus)]))
    for pages in weeks.values():
        for page, note in ((pages.lesson, "lesson"), (pages.solution, "solution")):
            if page:
                body = _body(list(_blocks(page)))
                files[f"site/{page.file}"] = render("page.html", "../", title=page.title, note=note, **body)
    return files


def _name_in_words(name: str) -> str:
    """A week that is still to come is known only by its folder's name: 04-orthogonal is "Week 4: Orthogonal"."""
    numbered = re.fullmatch(r"(\d+)-(.+)", name)
    return f"Week {int(numbered[1])}: {numbered[2].replace('-', ' ').capitalize()}" if numbered else name


def _body(blocks: Sequence[Markup]) -> dict[str, object]:
    """The page's HTML with an anchor on each section, and the sections' titles."""
    sections: list[Markup] = []

    def anchor(heading: re.Match[str]) -> str:
        sections.append(Markup(heading[1]))
        return f'<h2 id="section-{len(sections)}">{heading[1]}</h2>'

    html = re.sub(r"<h2>(.*?)</h2>", anchor, "\n".join(blocks))
    opening, mark, rest = html.partition('<h2 id="section-1">')
    return {"opening": Markup(opening), "rest": Markup(mark + rest), "sections": sections}


def _blocks(page: Page) -> Iterator[Markup]:
    for cell in page.notebook.cells:
        if cell.cell_type == "markdown":
            yield markup.markdown(cell.source)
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
