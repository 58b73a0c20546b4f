"""The shapes that pictures are made of, drawn with Pillow."""

import functools
import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

WIDTH, HEIGHT = 960, 640
CARD_ASPECT = 1.38  # height over width

WHITE, INK, GOLD, RED = "#fbfaf5", "#1b2028", "#f2c14e", "#c8372d"
MUTED, BAR = "#b4c0c8", "#151a21"

_OVERSAMPLING = 2  # Pillow does not smooth the edges of shapes


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    def at(self, across: float, down: float) -> tuple[float, float]:
        """The point that lies these shares of the way across and down."""
        return self.x + across * self.width, self.y + down * self.height

    def inset(self, by: float) -> "Box":
        return Box(self.x + by, self.y + by, self.width - 2 * by, self.height - 2 * by)


def card_grid(area: Box, count: int, widest: float) -> list[Box]:
    """Places for `count` cards, as large as will fit, from the area's top left corner."""
    gap = 0.12  # of a card's width

    def card_width(rows: int) -> float:
        across = math.ceil(count / rows) * (1 + gap) - gap
        return min(widest, area.width / across, area.height / (rows * (CARD_ASPECT + gap) - gap))

    if not count:
        return []
    rows = max(range(1, count + 1), key=card_width)
    width, columns = card_width(rows), math.ceil(count / rows)
    across, down = width * (1 + gap), width * (CARD_ASPECT + gap)
    left, top = area.x, area.y
    cells = (divmod(place, columns) for place in range(count))
    return [Box(left + c * across, top + r * down, width, width * CARD_ASPECT) for r, c in cells]


@functools.cache
def _font(pixels: int, bold: bool) -> ImageFont.FreeTypeFont:
    import matplotlib  # only for the fonts that it ships, so that every machine has the same

    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    path = Path(matplotlib.get_data_path(), "fonts", "ttf", name)
    return ImageFont.truetype(path, max(pixels, 1), layout_engine=ImageFont.Layout.BASIC)


class Canvas:
    """Lengths are in points, each of which becomes `scale` pixels."""

    def __init__(self, background: str, scale: int = 1, height: int = HEIGHT) -> None:
        self._unit = scale * _OVERSAMPLING
        self._image = Image.new("RGB", (WIDTH * self._unit, height * self._unit), background)
        self._draw = ImageDraw.Draw(self._image)

    def finish(self) -> Image.Image:
        return self._image.reduce(_OVERSAMPLING)

    def _pixels(self, *lengths: float) -> list[int]:
        return [round(length * self._unit) for length in lengths]

    def rectangle(
        self,
        box: Box,
        fill: str | None,
        radius: float = 0,
        outline: str | None = None,
        line: float = 1.5,
    ) -> None:
        *corners, rounding, width = self._pixels(box.x, box.y, box.right, box.bottom, radius, line)
        self._draw.rounded_rectangle(corners, rounding, fill, outline, width)

    def polygon(self, points: Sequence[tuple[float, float]], fill: str) -> None:
        self._draw.polygon(self._pixels(*(length for point in points for length in point)), fill)

    def disc(
        self, at: tuple[float, float], radius: float, fill: str | None, outline: str | None = None
    ) -> None:
        x, y = at
        *corners, width = self._pixels(x - radius, y - radius, x + radius, y + radius, 1.5)
        self._draw.ellipse(corners, fill, outline, width)

    def text(
        self,
        at: tuple[float, float],
        text: str,
        size: float,
        fill: str = WHITE,
        *,
        align: str = "m",
        bold: bool = False,
        room: float = WIDTH,
    ) -> None:
        """One line, aligned `l`, `m` or `r`. To fit its room it shrinks, and then is cut short."""
        text = "".join(letter if letter.isprintable() else " " for letter in text[:300])
        pixels, space = self._pixels(size, room)
        needed = max(_font(pixels, bold).getlength(text), 1)
        font = _font(int(pixels * min(1, max(0.97 * space / needed, 0.6))), bold)
        while len(text) > 1 and font.getlength(text) > space:
            text = text[:-2] + "\N{HORIZONTAL ELLIPSIS}"
        x, y = self._pixels(*at)
        self._draw.text((x, y), text, fill, font, anchor=f"{align}m")
