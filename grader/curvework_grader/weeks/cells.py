"""Read an author's notebook, in MyST or as a `# %%` script, remembering where each cell stands in its file."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import jupytext
from jupytext import myst

from ..errors import CourseError
from .slips import slips_in_myst, slips_in_script

# Text pasted from a word processor has these. jupytext counts them as line ends, and its parser does not.
_ODD_LINE_ENDS = dict.fromkeys(map(ord, "\v\f\x1c\x1d\x1e\x85\u2028\u2029"), " ")


@dataclass(frozen=True)
class SourceCell:
    cell_type: str
    source: str
    metadata: dict[str, Any]
    path: Path
    line: int

    @property
    def question(self) -> str | None:
        return self.metadata.get("question")

    @property
    def mistake(self) -> str | None:
        return None if (name := self.metadata.get("mistake")) is None else str(name)

    @property
    def where(self) -> str:
        return self.where_is("")

    def where_is(self, text: str) -> str:
        """The first line that has this text or, failing that, the cell's first."""
        lines_before = self.source.count("\n", 0, max(self.source.find(text.strip()), 0))
        return f"{self.path}, line {self.line + lines_before}"

    def tagged(self, tag: str) -> bool:
        return tag in self.metadata.get("tags", [])


def the_file_in(folder: Path, ending: str) -> Path:
    found = sorted(folder.glob(f"*-{ending}.md"))
    if len(found) != 1:
        raise CourseError(f"{folder} has {len(found)} files named *-{ending}.md. It needs exactly one.")
    return found[0]


def lesson_in(folder: Path) -> Path | None:
    """An exam has no lesson. A file that looks meant for one must be one."""
    return the_file_in(folder, "lesson") if any(folder.glob("*[Ll]esson*")) else None


def read_worded(path: Path, wording: Callable[[str], str]) -> list[SourceCell]:
    """With its prose as this course's students read it."""
    return [replace(c, source=wording(c.source)) if c.cell_type == "markdown" else c for c in read_source(path)]


def read_source(path: Path) -> list[SourceCell]:
    """Plain text is cut at its headings, so that each section has a cell of its own."""
    try:
        text = path.read_text(encoding="utf-8-sig").translate(_ODD_LINE_ENDS)
        lines, is_script = text.split("\n"), path.suffix == ".py"
        tokens = [] if is_script else myst.get_parser().parse(text + "\n")
        for line, slip in slips_in_script(lines) if is_script else slips_in_myst(tokens, lines):
            raise CourseError(f"{path}, line {line}: {slip}")
        notebook = jupytext.reads(text, "py:percent" if is_script else "md:myst")
    except CourseError:
        raise
    except FileNotFoundError as error:
        raise CourseError(f"{path} is missing. docs/authors.md lists the files of a week.") from error
    except Exception as error:
        raise CourseError(f"{path} cannot be read: {' '.join(str(error).split())}. Mend it.") from error
    headings = [t.map[0] for t in tokens if t.type == "heading_open" and t.level == 0 and t.markup.startswith("##")]
    cells, end = [], 0
    for cell in notebook.cells:
        if source := cell.source.strip():
            first = _line_of(source, lines, end)
            end = first + source.count("\n") + 1
            whole = cell.cell_type == "code" or cell.metadata.get("question") or cell.metadata.get("tags")
            for number, part in _cut(source, first, [] if whole else headings):
                cells.append(SourceCell(cell.cell_type, part, dict(cell.metadata), path, number + 1))
    return cells


def _line_of(source: str, lines: list[str], start: int) -> int:
    """Where a cell stands in its file. A script keeps Markdown and magics behind a `#`."""
    wanted = [line.strip("# \t") for line in source.split("\n")]
    for number in range(start, len(lines) - len(wanted) + 1):
        if all(lines[number + offset].strip("# \t") == line for offset, line in enumerate(wanted)):
            return number
    return start


def _cut(source: str, first: int, cuts: list[int]) -> Iterator[tuple[int, str]]:
    """The parts of a text that begins on line `first`, each with its own first line."""
    lines = source.split("\n")
    inside = [cut - first for cut in cuts if first < cut < first + len(lines)]
    for begin, end in itertools.pairwise([0, *inside, len(lines)]):
        yield first + begin, "\n".join(lines[begin:end]).strip()


def the_one_tagged(cells: list[SourceCell], tag: str, path: Path) -> SourceCell:
    found = [cell for cell in cells if cell.tagged(tag) and cell.cell_type == "code"]
    if not found:
        raise CourseError(f"{path} has no code cell tagged {tag}. Begin one with `:tags: [{tag}]`.")
    if len(found) > 1:
        raise CourseError(f"{found[1].where}: the cell on line {found[0].line} is tagged {tag} too. Join the two.")
    return found[0]
