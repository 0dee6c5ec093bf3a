"""A lesson as slides to lecture from: its headings, formulas, prompts, figures, results, and code that it quotes."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from markdown_it import MarkdownIt

from ..assignments import WeekAssignment
from ..files import write_atomically
from ..reports.markup import page_environment
from ..running.job import Output
from ..weeks.cells import SourceCell
from .quoted_code import speaks_of

PREDICT = "**Predict"
PROMPTS = (PREDICT, "**Practice")
MOST_LINES_BESIDE = 6  # longer code would crowd out its result, and gets a slide of its own
_PARSER = MarkdownIt("commonmark").enable("table")

Shown = Mapping[int, Sequence[Output]]  # what the lesson's code cells displayed, by their line in its file


@dataclass(frozen=True)
class _Block:
    """A heading, paragraph, list, table or quotation of the lesson, or one of its code cells."""

    kind: str
    text: str = ""
    outputs: Sequence[Output] = ()

    @property
    def figures(self) -> list[str]:
        return [each.data["image/png"] for each in self.outputs if "image/png" in each.data]

    @property
    def explains(self) -> bool:
        return self.kind in ("paragraph", "list", "table", "blockquote") and not self.text.startswith(PROMPTS)

    def is_quoted_in(self, prose: str) -> bool:
        return speaks_of(prose, self.text, "".join(each.data.get("text/plain", "") for each in self.outputs))


@dataclass(frozen=True)
class Slide:
    kind: Literal["title", "text", "predict", "figure", "output", "code"]
    heading: str
    text: str = ""  # Markdown; beside a figure, it is the description
    figure: str = ""  # a PNG file, in base 64
    outputs: Sequence[Output] = ()
    lead_in: str = ""
    code: str = ""


def write_slides(assignment: WeekAssignment, shown: Shown) -> Path | None:
    """They give away the predictions and are large, so they go among the records, which are private and unversioned."""
    if not assignment.week.lesson_path:
        return None
    path = assignment.course.records / "slides" / f"{assignment.name}.html"
    template = page_environment("curvework_grader.authoring").get_template("slides.html")
    label = assignment.course.numbering.label(assignment.name)
    write_atomically(path, template.render(week=label, slides=slides_of(assignment.week.lesson, shown)))
    return path


def slides_of(lesson: Sequence[SourceCell], shown: Shown) -> list[Slide]:
    blocks = [block for cell in lesson if not cell.tagged("explanation") for block in _blocks(cell, shown)]
    starts = sorted({0, *(at for at, block in enumerate(blocks) if block.kind in ("title", "heading"))})
    slides: list[Slide] = []
    for start, end in itertools.pairwise([*starts, len(blocks)]):
        predicted = bool(slides) and slides[-1].kind == "predict"  # the answer may be under the next heading
        for slide in _section(blocks[start:end], predicted):
            repeats = slides and slide.kind in ("output", "code") and slide.lead_in in slides[-1].text
            if slide.code and slides[-1:] == [Slide("code", slide.heading, code=slide.code)]:
                slides.pop()  # the code has no words of its own, and is beside its result
            slides.append(replace(slide, lead_in="") if repeats else slide)
    return slides


def _blocks(cell: SourceCell, shown: Shown) -> Iterator[_Block]:
    if cell.cell_type == "code":
        yield _Block("practice") if cell.question else _Block("code", cell.source, shown.get(cell.line, ()))
        return
    lines = cell.source.split("\n")
    for token in _PARSER.parse(cell.source):
        if token.level == 0 and token.map:
            text = "\n".join(lines[slice(*token.map)]).strip()
            kind = token.type.removesuffix("_open").removeprefix("bullet_").removeprefix("ordered_")
            if kind == "heading":
                yield _Block("title" if token.tag == "h1" else kind, text.lstrip("# ").partition("\n")[0])
            else:
                yield _Block("formula" if text.startswith("$$") else kind, text)


def _section(blocks: list[_Block], predicted: bool) -> list[Slide]:
    heading = blocks[0].text if blocks and blocks[0].kind in ("title", "heading") else ""
    slides = list(_highlights(heading, blocks, predicted))
    if heading and blocks[0].kind == "title":
        aims = [at for at, block in enumerate(blocks) if block.kind == "list"][:1]
        opening = [Slide("text", heading, blocks[at].text, lead_in=_lead_in(blocks, at)) for at in aims]
        return [Slide("title", heading, _explanation(blocks, 0)), *opening, *slides]
    if slides or not heading:
        return slides
    lists = [block.text for block in blocks if block.kind in ("list", "table", "blockquote")]
    return [Slide("text", heading, lists[0] if lists else _explanation(blocks, 0))]


def _highlights(heading: str, blocks: list[_Block], predicted: bool) -> Iterator[Slide]:
    chosen = _chosen(blocks, predicted)
    _add_what_is_spoken_of(blocks, chosen)
    for at, with_lead_in in sorted(chosen.items()):
        block, after = blocks[at], _explanation(blocks, at)
        lead_in = _lead_in(blocks, at) * with_lead_in
        if block.kind == "formula":
            yield Slide("text", heading, f"{block.text}\n\n{after}", lead_in=lead_in)
        elif block.kind == "code":
            before = lead_in or (_lead_in(blocks, at) if _is_shown(blocks, at - 1, chosen) else "")
            yield from _of_a_cell(heading, block, before, after)
        else:
            yield Slide("text", heading, after) if block.kind == "practice" else Slide("predict", heading, block.text)


def _chosen(blocks: list[_Block], predicted: bool) -> dict[int, bool]:
    """The places of the blocks that get a slide, each with whether the prose before it goes with it.

    They are every formula, prompt and figure, the result after a prompt, and the first and last explained results.
    A section often ends with the check that qualifies its finding, and slides without it would claim too much.
    """
    results = [at for at, block in enumerate(blocks) if block.outputs and _explanation(blocks, at)]
    chosen = {}
    for at, block in enumerate(blocks):
        answers = predicted and (block.outputs or (block.kind == "practice" and _explanation(blocks, at)))
        if block.text.startswith(PREDICT) and block.kind != "code":
            chosen[at], predicted = False, True
        elif block.figures or answers:
            chosen[at] = predicted = False
        elif block.kind == "formula" or at in results[:1] + results[-1:]:
            chosen[at] = True
    return chosen


def _add_what_is_spoken_of(blocks: list[_Block], chosen: dict[int, bool]) -> None:
    """Prose between two cells often reads one and introduces the other, so a slide cannot have it with only one."""
    while more := [
        at
        for at, block in enumerate(blocks)
        if block.kind == "code" and at not in chosen
        for near in (at - 1, at + 1)
        if _is_shown(blocks, near, chosen) and (block.outputs or block.is_quoted_in(blocks[near].text))
    ]:
        chosen |= dict.fromkeys(more, True)


def _is_shown(blocks: list[_Block], at: int, chosen: Mapping[int, bool]) -> bool:
    """Whether this is prose that goes with a chosen block."""
    if not (0 <= at < len(blocks) and blocks[at].explains):
        return False
    return chosen.get(at + 1, False) or (at - 1 in chosen and not blocks[at - 1].text.startswith(PREDICT))


def _of_a_cell(heading: str, cell: _Block, before: str, after: str) -> Iterator[Slide]:
    """Its code is shown only if the prose on either side speaks of it."""
    is_short = cell.text.count("\n") < MOST_LINES_BESIDE and not cell.figures
    beside = cell.text if is_short and cell.is_quoted_in(after) else ""
    if cell.is_quoted_in(before) or cell.is_quoted_in(after):
        yield Slide("code", heading, code=cell.text, lead_in=before)
        before = ""
    if cell.figures:
        yield from (Slide("figure", heading, after, figure) for figure in cell.figures)
    elif cell.outputs or after:
        yield Slide("output", heading, after, outputs=cell.outputs, lead_in=before, code=beside)


def _explanation(blocks: list[_Block], at: int) -> str:
    """The prose straight after a block, with any list or table that it introduces."""
    first, second = [*blocks[at + 1 : at + 3], _Block("end"), _Block("end")][:2]
    introduced = second.kind == "list" or (first.text.endswith(":") and second.kind == "table")
    return "\n\n".join([first.text, second.text][: 1 + introduced]) if first.explains else ""


def _lead_in(blocks: list[_Block], at: int) -> str:
    return blocks[at - 1].text if at and blocks[at - 1].explains else ""
