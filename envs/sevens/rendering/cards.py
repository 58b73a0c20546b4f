"""A card as a picture. Colour is never the only sign: one with marks has cut corners too."""

import re

from sevens.rendering.canvas import GOLD, INK, MUTED, RED, WHITE, Box, Canvas
from sevens.rendering.view import Card

_BACK, _BACK_PATTERN, _PRIVATE, _COIN = "#4a5470", "#8791ad", "#dde2f0", "#d9961a"
_CORNERS = ((0.29, 0.41), (0.71, 0.41), (0.29, 0.83), (0.71, 0.83))
_SIDES, _CENTRE = ((0.29, 0.62), (0.71, 0.62)), (0.5, 0.62)
_PIPS = (
    (),
    (_CENTRE,),
    ((0.5, 0.45), (0.5, 0.79)),
    ((0.5, 0.41), _CENTRE, (0.5, 0.83)),
    _CORNERS,
    (*_CORNERS, _CENTRE),
    (*_CORNERS, *_SIDES),
    (*_CORNERS, *_SIDES, (0.5, 0.515)),
)
_NARROWEST_WITH_PIPS = 44


def typeset(text: str) -> str:
    """Signs and halves as print has them."""
    text = re.sub(r"(\b0)?\.5\b", "\N{VULGAR FRACTION ONE HALF}", text)
    return re.sub(r"-(?=\d)", "\N{MINUS SIGN}", text.replace("+-", "\N{PLUS-MINUS SIGN}"))


def draw_card(canvas: Canvas, box: Box, card: Card) -> None:
    if card.text is None:
        _back(canvas, box)
    elif card.faded or card.count == 0:
        canvas.rectangle(box, None, 0.09 * box.width, MUTED, 1)
        _name(canvas, box, card.text, MUTED)
    elif card.colours:
        _banded(canvas, box, card.colours, card.marks)
        _name(canvas, box, card.text, INK)
    else:
        _plain(canvas, box, card, card.text)
    if card.count:
        canvas.text(
            (box.at(0.5, 1)[0], box.bottom + 10), f"\N{MULTIPLICATION SIGN}{card.count}", 13
        )


def _name(canvas: Canvas, box: Box, text: str, ink: str) -> None:
    size = max(0.37 * box.width, min(0.6 * box.width, 17))
    canvas.text(box.at(0.5, 0.5), typeset(text), size, ink, bold=True, room=0.86 * box.width)


def _back(canvas: Canvas, box: Box) -> None:
    canvas.rectangle(box, WHITE, 0.09 * box.width)
    back = box.inset(0.06 * box.width)
    canvas.rectangle(back, _BACK, 0.05 * box.width)
    for reach, fill in ((0.40, _BACK_PATTERN), (0.33, _BACK), (0.14, _BACK_PATTERN)):
        steps = ((0, -reach), (reach, 0), (0, reach), (-reach, 0))
        canvas.polygon([back.at(0.5 + across, 0.5 + down) for across, down in steps], fill)


def _plain(canvas: Canvas, box: Box, card: Card, text: str) -> None:
    """One that lies face down, but that the viewer may see, has a frame like a card's back."""
    paper, frame = (_PRIVATE, _BACK) if card.face_down else (WHITE, None)
    canvas.rectangle(box, paper, 0.09 * box.width, frame, 0.06 * box.width)
    if not (card.symbol or card.pips) or box.width < _NARROWEST_WITH_PIPS:
        _name(canvas, box, text, INK)
        return
    size, room = 0.28 * box.width, 0.76 * box.width
    canvas.text(box.at(0.12, 0.17), typeset(text), size, INK, align="l", bold=True, room=room)
    canvas.text(box.at(*_CENTRE), card.symbol, 0.66 * box.width, RED)
    for pip in _PIPS[card.pips]:
        canvas.disc(box.at(*pip), (0.2 if card.pips == 1 else 0.095) * box.width, GOLD, _COIN)


def _banded(
    canvas: Canvas, box: Box, colours: tuple[str, str], marks: tuple[str, str] | None
) -> None:
    cut, face = 0.18 if marks else 0.04, box.inset(0.05 * box.width)
    canvas.polygon(_octagon(box, cut), WHITE)
    corners = _octagon(face, cut)
    for side, fill, mark in zip((-1, 1), colours, marks or ("", ""), strict=True):
        edge = [face.at(1, 0.5 + side * 0.19), face.at(0, 0.5 + side * 0.19)]
        canvas.polygon([*(corners[:4] if side < 0 else corners[:3:-1]), *edge], fill)
        middle, room = face.at(0.5, 0.5 + side * 0.34), 0.86 * box.width
        canvas.text(middle, typeset(mark), 0.23 * box.width, bold=True, room=room)


def _octagon(box: Box, share_cut: float) -> list[tuple[float, float]]:
    """Clockwise from the top of its left side."""
    cut, left, top, right = share_cut * box.width, box.x, box.y, box.right
    upper = [(left, top + cut), (left + cut, top), (right - cut, top), (right, top + cut)]
    return upper + [(x, top + box.bottom - y) for x, y in reversed(upper)]
