"""The three-way merge of one file. It is libgit2's, and needs no git."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pygit2
from pygit2.enums import FileMode, MergeFavor

from ..errors import CourseError
from ..files import digest, write_atomically

Side = Literal["mine", "new"]
DISPUTED = re.compile(rb"(?ms)^<{7}\s.*?^>{7}[^\n]*")  # an empty side has no label
MARKER = re.compile(rb"(?m)^(<{7} |={7}$|>{7} )")
ENDING = re.compile(rb"(?:\n[ \t]*)*\Z")  # editors add or drop these unasked, so they are no edit


@dataclass(frozen=True)
class Conflict:
    """A copy of the file with both sides marked, for the instructor to edit."""

    copy: Path
    marked: bytes

    @property
    def places(self) -> list[tuple[int, str]]:
        """Each passage in dispute, with its line in the copy."""
        found = DISPUTED.finditer(self.marked)
        return [(self.marked.count(b"\n", 0, each.start()) + 1, each[0].decode(errors="replace")) for each in found]

    @property
    def _stamp(self) -> Path:
        return self.copy.with_name(f".{self.copy.name}.made-from")

    @property
    def _is_written(self) -> bool:
        return self.copy.is_file() and self._stamp.is_file() and self._stamp.read_text() == digest(self.marked)

    def write(self) -> None:
        if self._is_written:
            return
        if self.copy.is_file():  # of a file that has changed since, and perhaps half settled
            write_atomically(self.copy.with_name(f"earlier-{self.copy.name}"), self.copy.read_bytes())
        write_atomically(self.copy, self.marked)
        write_atomically(self._stamp, digest(self.marked))

    def settlement(self) -> bytes | None:
        edited = self.copy.read_bytes() if self._is_written else self.marked
        if b"\0" in edited and b"\0" not in self.marked:  # its marks could not be found
            raise CourseError(f"{self.copy} is not saved as UTF-8. Save it so, and run `curvework update` again.")
        return None if edited == self.marked or MARKER.search(edited.replace(b"\r", b"")) else edited


@dataclass(frozen=True)
class Merged:
    content: bytes | None  # None if there is no such file. In a conflict, the instructor's side
    conflict: Conflict | None = None


def merge(base: bytes | None, mine: bytes | None, new: bytes | None, copy: Path, prefer: Side | None) -> Merged:
    """A file that the instructor deleted stays deleted, and one that they edited is never deleted."""
    if mine == base:
        return Merged(new)
    if new in (base, mine) or mine is None or new is None:
        return Merged(mine)
    if b"\0" in mine + new:
        marked, favoured = new, new if prefer == "new" else mine
    else:
        text, favoured = _by_lines(base or b"", _ending_as(base, mine), new, prefer or "mine")
        if text is None:
            return Merged(favoured)
        marked = text
    if prefer:
        return Merged(favoured)
    conflict = Conflict(copy, marked)
    settled = conflict.settlement()
    return Merged(favoured, conflict) if settled is None else Merged(settled)


def _ending_as(base: bytes | None, mine: bytes) -> bytes:
    ending = ENDING.search(base) if base and mine else None
    return ENDING.sub(b"", mine) + ending[0] if ending else mine


def _by_lines(base: bytes, mine: bytes, new: bytes, side: Side) -> tuple[bytes | None, bytes]:
    """The text with its conflicts marked, if it has any, and the text with each given to one side."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        store = pygit2.init_repository(scratch, bare=True)
        entries, trees = [], []
        for label, content in (("before", base), ("mine", mine), ("new", new)):
            blob = store.create_blob(content.decode("latin-1").encode())  # pygit2 takes only UTF-8
            entries.append(pygit2.IndexEntry(label, blob, FileMode.BLOB))
            tree = store.TreeBuilder()
            tree.insert("file", blob, FileMode.BLOB)
            trees.append(tree.write())
        result = store.merge_file_from_index(entries[0], entries[1], entries[2])
        assert not isinstance(result, str)
        favor = MergeFavor.OURS if side == "mine" else MergeFavor.THEIRS
        favoured = store[store.merge_trees(trees[0], trees[1], trees[2], favor)["file"].id].read_raw()
        store.free()
    return None if result.automergeable else result.contents.encode("latin-1"), favoured.decode().encode("latin-1")
