"""A figure as a PNG, drawn once. This, `lettering` and `ticks` rely on matplotlib's private names."""

import struct
from typing import Any
from unittest.mock import patch

import numpy as np
from isal import isal_zlib
from matplotlib.figure import Figure
from numpy.typing import NDArray

from .lettering import Renderer
from .ticks import in_rows

STRIP_ROWS = 24  # a copy of the whole picture would cost more in fresh pages than it saved in calls


def drawn_once(figure: Figure) -> bytes | None:
    """None for a figure that needs savefig's tight box, which draws twice."""
    renderer = Renderer(*figure.canvas.get_width_height(), figure.dpi)
    with in_rows(figure, renderer), patch.object(figure, "_get_renderer", lambda: renderer):
        figure.draw(renderer)
    pixels = np.asarray(renderer.buffer_rgba())
    return None if _may_overflow(figure, pixels) else _encode(pixels)


def _may_overflow(figure: Figure, pixels: NDArray[np.uint8]) -> bool:
    """Ink at the edge, or lettering beyond it, means that something was cut off."""
    height, width, _ = pixels.shape
    if any((edge != edge[0]).any() for edge in (pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1])):
        return True
    labels = [axis.label for axes in figure.axes for axis in (axes.xaxis, axes.yaxis) if axis.label.get_text()]
    legends = [*figure.legends, *filter(None, (axes.get_legend() for axes in figure.axes))]
    boxes = [artist.get_window_extent() for artist in (*labels, *(legend.get_frame() for legend in legends))]
    texts = [*figure.texts, *(text for axes in figure.axes for text in (axes.title, *axes.texts))]
    unclipped = (text for text in texts if text.get_text() and not (text.get_clip_on() and text.get_clip_box()))
    near = figure.bbox.expanded(2, 2)  # text further off is misplaced, and would make the picture huge
    boxes += filter(near.overlaps, (text.get_window_extent() for text in unclipped))
    return any(box.x1 < 0 or box.y1 < 0 or box.x0 > width or box.y0 > height for box in boxes)


def _encode(pixels: Any) -> bytes:
    """Pillow tries five filters on every row, which takes twenty times as long and makes a plot no smaller."""
    height, width, _ = pixels.shape
    packer = isal_zlib.compressobj(1)
    strip = np.zeros((STRIP_ROWS, 1 + 4 * width), np.uint8)  # each row starts with its filter, and 0 is none
    rows = []
    for top in range(0, height, STRIP_ROWS):
        some = pixels[top : top + STRIP_ROWS].reshape(-1, 4 * width)
        strip[: len(some), 1:] = some
        rows.append(packer.compress(strip[: len(some)]))
    header = struct.pack("!2I5B", width, height, 8, 6, 0, 0, 0)  # 8-bit RGBA
    chunks = (b"IHDR" + header, b"".join([b"IDAT", *rows, packer.flush()]), b"IEND")
    framed = (struct.pack("!I", len(each) - 4) + each + struct.pack("!I", isal_zlib.crc32(each)) for each in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)
