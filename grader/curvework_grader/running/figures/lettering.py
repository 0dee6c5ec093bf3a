"""A renderer that sets plain text from glyphs drawn once. matplotlib hints each letter three times at every use."""

import cmath
import functools
import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import RendererAgg, get_hinting_flag
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.ft2font import FT2Font, Kerning
from numpy.typing import NDArray

SIMPLE = re.compile("[ -~¡-¬®-ÿ−–]+")  # Latin-1 needs no shaping
MOST_SLANTED = 8  # letters, as on a contour line; a longer text would drift from where matplotlib sets it
SUBPIXELS = 64  # FreeType's unit


@dataclass(frozen=True)
class Ink:
    """Coverage, and where its top left corner is from the start of the baseline."""

    pixels: NDArray[np.uint8]
    left: int
    top: int
    advance: float


class Face:
    """One font at one size. Unlike matplotlib's own fonts, it is still loaded after a fork."""

    def __init__(self, path: str, points: float, dpi: float) -> None:
        self._font: Any = FT2Font(path)
        self._font.set_size(points, dpi)
        self.glyph = functools.cache(self._glyph)
        self.line = functools.lru_cache(256)(self._line)
        metrics: Any = self._font.get_sfnt_table("OS/2")
        scale = points * dpi / 72 / self._font.units_per_EM
        names = {"sTypoAscender": scale, "sTypoDescender": -scale, "sTypoLineGap": scale}
        self.heights = metrics and tuple(metrics[name] * factor for name, factor in names.items())

    def _glyph(self, letter: str) -> Ink | None:
        if not self._font.get_char_index(ord(letter)):
            return None
        self._font.clear()
        glyph = self._font.load_char(ord(letter), get_hinting_flag())
        left, top = glyph.horiBearingX // SUBPIXELS, -(-glyph.horiBearingY // SUBPIXELS)
        right, bottom = -(-glyph.bbox[2] // SUBPIXELS), glyph.bbox[1] // SUBPIXELS
        pixels = np.zeros((top - bottom, right - left), np.uint8)
        if pixels.size:
            self._font.draw_glyph_to_bitmap(pixels, -left, 0, glyph, antialiased=True)
        return Ink(pixels, left, top, glyph.horiAdvance / SUBPIXELS)

    def _line(self, text: str) -> Ink | None:
        """None if the font lacks a letter."""
        placed, pen, before = [], 0.0, 0
        for letter in text:
            if (glyph := self.glyph(letter)) is None:
                return None
            index = self._font.get_char_index(ord(letter))
            pen += self._font.get_kerning(before, index, Kerning.UNFITTED) / SUBPIXELS
            placed.append((round(pen) + glyph.left, glyph))
            pen, before = pen + glyph.advance, index
        left, right = min(x for x, _ in placed), max(x + glyph.pixels.shape[1] for x, glyph in placed)
        top, bottom = max(g.top for _, g in placed), min(g.top - len(g.pixels) for _, g in placed)
        pixels = np.zeros((top - bottom, right - left), np.uint8)
        for x, glyph in placed:
            height, width = glyph.pixels.shape
            window = pixels[top - glyph.top :, x - left :][:height, :width]
            np.maximum(window, glyph.pixels, out=window)
        return Ink(pixels, left, top, pen)


_face = functools.lru_cache(64)(Face)


class Renderer(RendererAgg):
    """Anything unusual, such as mathematics or another script, is left to matplotlib."""

    _renderer: Any

    def __init__(self, width: int, height: int, dpi: float) -> None:
        super().__init__(width, height, dpi)
        self._faces: dict[int, Face | None] = {}

    def face(self, font: FontProperties) -> Face | None:
        if (key := hash(font)) not in self._faces:
            path = findfont(font)
            face = _face(str(path), font.get_size_in_points(), self.dpi) if path.endswith(".ttf") else None
            self._faces[key] = face if face and face.heights else None
        return self._faces[key]

    def _ink(self, text: str, font: FontProperties, ismath: object) -> Ink | None:
        face = self.face(font) if not ismath and SIMPLE.fullmatch(text) else None
        return face.line(text) if face else None

    def _get_font_height_metrics(self, prop: FontProperties) -> tuple[float | None, ...]:
        """matplotlib asks a renderer for these before it opens the font itself."""
        return face.heights if (face := self.face(prop)) else (None, None, None)

    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> tuple[float, float, float]:
        if ink := self._ink(s, prop, ismath):
            height, width = ink.pixels.shape
            return width, height, height - ink.top
        return super().get_text_width_height_descent(s, prop, ismath)

    def draw_text(
        self, gc: GraphicsContextBase, x: float, y: float, s: str, prop: FontProperties, angle: float,
        ismath: Any = False, mtext: Any = None,
    ) -> None:  # fmt: skip
        long_slant = angle not in (0, 90) and len(s) > MOST_SLANTED
        if long_slant or not (ink := self._ink(s, prop, ismath)):
            return super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)
        if angle == 90:  # turned by Agg, it would be blurred
            pixels, left, bottom, angle = np.rot90(ink.pixels), round(x) - ink.top, round(y) - ink.left, 0
        else:
            corner = complex(ink.left, len(ink.pixels) - ink.top) * cmath.rect(1, -math.radians(angle))
            pixels, left, bottom = ink.pixels, round(x + corner.real), round(y + corner.imag)
        if pixels.size and max(abs(x), abs(y)) < 2**23:  # Agg takes 32-bit positions
            self._renderer.draw_text_image(np.ascontiguousarray(pixels), left, bottom, angle, gc)
