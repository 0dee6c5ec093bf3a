"""nbgrader's own commands read timestamp.txt, so that copy of a time must follow a change of the course's zone."""

from ..files import write_atomically
from ..submissions.files import TIMESTAMP
from .arrival import in_zone, stamp_in, stamp_text
from .book import Book
from .journal import Change, record
from .receipts import in_use


def restamp(book: Book) -> None:
    course, changed, texts = book.course, [], {}
    for receipt in filter(None, map(in_use, book.deadlines.histories.values())):
        folder, timing = course.path("submitted", book.assignment, receipt.student_id), receipt.timing
        if timing.written is None or not folder.is_dir():
            continue
        present, text = stamp_in(folder).decode(errors="replace"), stamp_text(in_zone(timing.written, course.zone))
        if present != text and present in ("", *timing.copies):
            texts[folder / TIMESTAMP] = text
            changed.append(receipt.with_timing(copies=tuple(sorted({*timing.copies, text}))))
    record(course, book.engine, Change(receipts=changed))
    for path, text in texts.items():
        write_atomically(path, text)
