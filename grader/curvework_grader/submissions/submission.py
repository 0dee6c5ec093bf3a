"""One student's folder: which file is which notebook, what came with it, and when it was handed in."""

import fnmatch
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from ..errors import Hold
from .code import lines_of
from .files import LATE_MARKER, SECRET, TIMESTAMP
from .identify import match_slots
from .notebook import SavedCell, read_cells
from .rebuild import Rebuilt, rebuild
from .template import Template

Rivals = Callable[[], Mapping[str, Iterable[Template]]]


@dataclass(frozen=True)
class Submission:
    notebooks: tuple[Rebuilt, ...]
    files: dict[str, bytes]
    notes: tuple[str, ...]
    originals: dict[str, bytes] = field(default_factory=dict)  # the notebooks as handed in, under their released names
    marked: dict[Template, tuple[str, list[SavedCell]]] = field(default_factory=dict)  # each one's file, unrepaired
    others: dict[str, bytes] = field(default_factory=dict)  # all else that the student handed in, from any folder


def read_submission(
    files: Mapping[str, bytes], templates: tuple[Template, ...], rivals: Rivals, chosen: str | None = None
) -> Submission:
    """`rivals` gives the course's other assignments. `chosen` is the TA's choice between two candidates."""
    notes: list[str] = []
    candidates: dict[Template, dict[str, list[SavedCell]]] = {template: {} for template in templates}
    unplaced: dict[str, str] = {}
    unreadable = set()
    for name in (name for name in files if is_notebook(name, files[name])):
        try:
            cells = read_cells(name, files[name])
            candidates[_belongs_to(name, cells, templates, rivals)][name] = cells
        except Hold as hold:
            unplaced[name] = str(hold)
            unreadable.update([name] if hold.__cause__ else [])
    notebooks = []
    marked = {}
    for template, found in candidates.items():
        namesakes = sorted(name for name in unreadable if template.name.casefold() in name.casefold())
        if chosen in found:
            found = {chosen: found[chosen]}
        elif namesakes or (not found and unplaced):
            raise Hold(unplaced[namesakes[0] if namesakes else max(unplaced, key=lambda name: template.name in name)])
        taken, notebook = _choose(template, found, notes)
        notebooks.append(notebook)
        if taken:
            marked[template] = taken, found[taken]
    if not any(candidates.values()):
        raise Hold(
            f"It holds no notebook, only: {', '.join(list(files)[:5]) or 'an empty folder'}. Ask for the .ipynb."
        )
    notes += [unplaced[name] for name in sorted(unreadable)]
    placed = {name for found in candidates.values() for name in found}
    beside = PurePosixPath(min(placed, key=len)).parent
    extra = {
        str(PurePosixPath(name).relative_to(beside)): content
        for name, content in files.items()
        if name not in (*placed, TIMESTAMP, LATE_MARKER, SECRET) and PurePosixPath(name).is_relative_to(beside)
    }
    originals = {f"{template.name}.ipynb": files[name] for template, (name, _) in marked.items()}
    accounted_for = (*(name for name, _ in marked.values()), TIMESTAMP, LATE_MARKER, SECRET)
    others = {name: content for name, content in files.items() if name not in accounted_for}
    return Submission(tuple(notebooks), extra, tuple(notes), originals, marked, others)


def is_notebook(name: str, content: bytes) -> bool:
    """Its printed copy, "ps1.ipynb - Colab.pdf", is not a damaged notebook."""
    if ".ipynb" in name.casefold():
        return name.casefold().endswith(".ipynb") or b"{" in content[:8]
    return PurePosixPath(name).suffix.casefold() in ("", ".json", ".txt") and b'"cell_type"' in content[:2000]


def _likeness(cells: list[SavedCell], template: Template) -> tuple[float, float]:
    """The share of the released cells that are recognisably here, and the share of its fixed text that is."""
    present = {line for cell in cells for line in lines_of(cell.source)}
    fixed = [line for slot in template.slots if slot.role != "answer" for line in slot.lines]
    recognised = len(set(match_slots(cells, template)) - {None}) / max(len(template.slots), 1)
    return recognised, sum(line in present for line in fixed) / len(fixed) if fixed else recognised


def _belongs_to(name: str, cells: list[SavedCell], templates: tuple[Template, ...], rivals: Rivals) -> Template:
    scores = {template: _likeness(cells, template) for template in templates}
    best = max(templates, key=lambda each: (sum(scores[each]), PurePosixPath(name).stem == each.name))
    recognised, text = scores[best]
    if recognised < 1 or text < 1:
        for assignment, others in rivals().items():
            if any(sum(_likeness(cells, other)) > recognised + text for other in others):
                raise Hold(f"{name} is the notebook of {assignment}. Ask the student for this assignment's.")
    # Ids such as q1 recur in many assignments, so they count only beside some of the text, or when nearly all agree.
    if text < 0.5 and not (recognised >= 0.4 and text >= 0.15) and recognised < 0.9:
        raise Hold(f"{name} is not a copy of {best.name}.ipynb. Ask the student for the assignment's own notebook.")
    return best


def _choose(template: Template, found: dict[str, list[SavedCell]], notes: list[str]) -> tuple[str | None, Rebuilt]:
    if not found:
        notes.append(f"{template.name}.ipynb was not handed in.")
        return None, Rebuilt(template, rebuild([], template).pieces)
    rebuilt = {name: rebuild(cells, template) for name, cells in found.items()}
    work = {name: _own_work(notebook) for name, notebook in rebuilt.items()}
    # An untouched copy, or a second copy of the same work, is no rival.
    if len({each for each in work.values() if each}) > 1:
        raise Hold(f"There are {len(found)} different copies: {', '.join(found)}. Choose one in `curvework mark`.")
    name = max(found, key=lambda each: bool(work[each]))
    if len(found) > 1 or template.name.casefold() not in name.casefold():
        notes.append(f"{name} was marked as {template.name}.ipynb.")
    notes += rebuilt[name].repairs
    return name, rebuilt[name]


def _own_work(notebook: Rebuilt) -> tuple[str, ...]:
    return tuple(piece.source.strip() for piece in notebook.pieces if piece.is_students and not piece.untouched)


def without_ignored(files: Mapping[str, bytes], patterns: Iterable[str]) -> dict[str, bytes]:
    """nbgrader's `ignore` patterns apply to every part of a path."""
    patterns = list(patterns)
    return {
        name: content
        for name, content in files.items()
        if not any(fnmatch.filter(PurePosixPath(name).parts, pattern) for pattern in patterns)
    }
