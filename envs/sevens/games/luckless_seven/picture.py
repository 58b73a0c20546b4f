"""The Luckless Seven table as a picture.

Colour is never the only sign: side cards have cut corners, and a mark for their family.
"""

from collections.abc import Sequence

from PIL import Image

from sevens.canvas import (
    BAR,
    GOLD,
    HEADER,
    HEIGHT,
    INK,
    MARGIN,
    MUTED,
    RED,
    WHITE,
    WIDTH,
    Box,
    Canvas,
    card_grid,
)
from sevens.engine.records import OVER, Record
from sevens.games.luckless_seven.cards import family
from sevens.games.luckless_seven.drawing import last_round, listed_cards, spent_cards, stage
from sevens.games.luckless_seven.options import Options
from sevens.games.luckless_seven.records import CARD, ENDED, MAIN_CARD, PICK

_TABLE, _PANEL, _SLOT, _SPENT = "#222a35", "#2e3947", "#465465", "#5b6775"
_GREEN, _BLUE, _AMBER, _OVER = "#2a8a4a", "#2467c4", "#b9770e", "#ff8a80"
_UP, _DOWN, _DIAMOND = "▲", "▼", "◆"
# The colour and the mark of a side card's top and bottom halves.
_HALVES = {
    "plus": ((_BLUE, _UP), (_BLUE, _UP)),
    "minus": ((RED, _DOWN), (RED, _DOWN)),
    "flip": ((_BLUE, _UP), (RED, _DOWN)),
    "dual": ((_AMBER, _DIAMOND), (_AMBER, _DIAMOND)),
}
_FOOTER = 40
_MOST_PIPS = 7


def picture(
    options: Options, game: Record, seats: Sequence[int], names: Sequence[str], scale: int
) -> Image.Image:
    """The table, with the private cards of `seats`."""
    canvas, public = Canvas(_TABLE, scale), game.public
    canvas.header("Luckless Seven", stage(public, names), seats, names)
    width = (WIDTH - 3 * MARGIN) / 2
    for seat in range(2):
        left = MARGIN + seat * (width + MARGIN)
        panel = Box(left, HEADER + 16, width, HEIGHT - HEADER - 16 - _FOOTER)
        canvas.rectangle(panel, _PANEL, 12, GOLD if public.actor == seat else None, 2.5)
        _heading(canvas, panel, options, public, seat, names[seat])
        own = game.private[seat] if seat in seats else None
        table = Box(left + 16, panel.y + 80, width - 32, 290 if options.hand_size else 430)
        hand = Box(left + 16, panel.bottom - 126, width - 32, 112)
        if public.phase < CARD and options.has_picks:
            _side_deck(canvas, table, options, public, seat, own)
        else:
            _table(canvas, table, options, public, seat)
        if own is not None and own.offer_count:
            _label(canvas, hand, "on offer")
            offers = listed_cards(options, own.offers)
            _cards(canvas, card_grid(hand, options.offer_size, 80), offers)
        elif options.hand_size:
            _hand(canvas, hand, options, public, seat, own)
    footer = HEIGHT - _FOOTER / 2
    goal = f"target {options.target}, first to {options.rounds_to_win}"
    canvas.text((MARGIN, footer), goal, 15, MUTED, align="l")
    if public.rounds_played:
        result = last_round(public, names)
        canvas.text((WIDTH - MARGIN, footer), result, 15, MUTED, align="r", room=640)
    return canvas.finish()


def _heading(
    canvas: Canvas, panel: Box, options: Options, public: Record, seat: int, name: str
) -> None:
    left, points = panel.x + 20, int(public.points[seat])
    canvas.text((left, panel.y + 26), name, 21, align="l", bold=True, room=190)
    if options.rounds_to_win <= _MOST_PIPS:
        for point in range(options.rounds_to_win):
            fill = GOLD if point < points else None
            canvas.disc((left + 8 + 23 * point, panel.y + 55), 8, fill, fill or MUTED)
    else:
        score = f"{points} of {options.rounds_to_win} points"
        canvas.text((left, panel.y + 55), score, 16, GOLD, align="l")

    over = public.totals[seat] > options.target
    if public.phase >= CARD:
        total = Box(panel.right - 108, panel.y + 14, 90, 52)
        canvas.rectangle(total, BAR, 8)
        number = _signs(str(public.totals[seat]))
        canvas.text(total.at(0.5, 0.5), number, 34, _OVER if over else WHITE, bold=True, room=80)
    badge = Box(panel.right - 224, panel.y + 27, 104, 26)
    if public.actor == OVER and points > public.points[1 - seat]:
        canvas.badge(badge, "WINNER")
    elif public.phase == ENDED and over:
        canvas.badge(badge, "BUST", RED, WHITE)
    elif public.phase == ENDED and public.last_winner == seat:
        canvas.badge(badge, "WON")
    elif public.actor == seat:
        canvas.badge(badge, "TO PICK" if public.phase == PICK else "TO MOVE")
    elif public.stood[seat]:
        canvas.badge(badge, "STOOD", MUTED)


def _table(canvas: Canvas, area: Box, options: Options, public: Record, seat: int) -> None:
    for place, box in enumerate(card_grid(area, options.table_size, 96)):
        value, kind = int(public.table_values[seat, place]), public.table_kinds[seat, place]
        if place >= public.table_cards[seat]:
            _slot(canvas, box)
        elif kind == MAIN_CARD:
            canvas.rectangle(box, WHITE, 0.12 * box.width)
            canvas.rectangle(box.inset(0.05 * box.width), _GREEN, 0.08 * box.width)
            canvas.disc(box.at(0.5, 0.5), 0.35 * box.width, WHITE)
            canvas.text(box.at(0.5, 0.5), str(value), 0.38 * box.width, INK, bold=True)
        else:
            _side_card(canvas, box, options.pool[kind], played_as=value)


def _side_deck(
    canvas: Canvas, area: Box, options: Options, public: Record, seat: int, own: Record | None
) -> None:
    area = Box(area.x, area.y + 20, area.width, area.height - 20)
    _label(canvas, area, f"side deck: {public.picks[seat]} of {options.side_deck_size} picked")
    hidden = [None] * int(public.picks[seat] - public.hand_sizes[seat])
    cards = hidden if own is None else listed_cards(options, own.side_deck)
    _cards(canvas, card_grid(area, options.side_deck_size, 96), cards)


def _hand(
    canvas: Canvas, area: Box, options: Options, public: Record, seat: int, own: Record | None
) -> None:
    spent = spent_cards(options, public, seat)
    _label(canvas, area, "hand, then the cards spent" if spent else "hand")
    hidden = [None] * int(public.hand_sizes[seat])
    boxes = card_grid(area, options.hand_size, 80)
    held = len(boxes) - len(spent)
    _cards(canvas, boxes[:held], hidden if own is None else listed_cards(options, own.hand))
    for box, card in zip(boxes[held:], spent, strict=True):
        canvas.polygon(_cut_corners(box), _SPENT)
        canvas.polygon(_cut_corners(box.inset(1.5)), _PANEL)
        size, room = 0.3 * box.width, 0.85 * box.width
        canvas.text(box.at(0.5, 0.5), _signs(card), size, MUTED, room=room)


def _label(canvas: Canvas, area: Box, text: str) -> None:
    canvas.text((area.x + 4, area.y - 14), text, 14, MUTED, align="l")


def _cards(canvas: Canvas, boxes: Sequence[Box], cards: Sequence[str | None]) -> None:
    """Side cards, with None for a hidden one, and then empty places."""
    for box, card in zip(boxes, cards, strict=False):
        if card is None:
            canvas.card_back(box)
        else:
            _side_card(canvas, box, card)
    for box in boxes[len(cards) :]:
        _slot(canvas, box)


def _slot(canvas: Canvas, box: Box) -> None:
    canvas.rectangle(box, None, 0.12 * box.width, _SLOT)


def _side_card(canvas: Canvas, box: Box, card: str, played_as: int | None = None) -> None:
    canvas.polygon(_cut_corners(box), WHITE)
    face = box.inset(0.05 * box.width)
    corners, band, room = _cut_corners(face), 0.19, 0.86 * box.width
    fills, marks = zip(*_HALVES[family(card)], strict=True)
    if played_as is not None and family(card) in ("flip", "dual"):
        marks = (_signs(card), "".join(marks))  # its middle now gives only the value chosen
    for side, fill, mark in zip((-1, 1), fills, marks, strict=True):
        edge = [face.at(1, 0.5 + side * band), face.at(0, 0.5 + side * band)]
        canvas.polygon([*(corners[:4] if side < 0 else corners[:3:-1]), *edge], fill)
        canvas.text(face.at(0.5, 0.5 + side * 0.34), mark, 0.23 * box.width, bold=True, room=room)
    label = card if played_as is None else f"{played_as:+d}"
    canvas.text(box.at(0.5, 0.5), _signs(label), 0.37 * box.width, INK, bold=True, room=room)


def _cut_corners(box: Box) -> list[tuple[float, float]]:
    """An octagon, clockwise from the top of its left side."""
    cut = 0.18 * box.width
    left, top, right, bottom = box.x, box.y, box.right, box.bottom
    upper = [(left, top + cut), (left + cut, top), (right - cut, top), (right, top + cut)]
    return upper + [(x, top + bottom - y) for x, y in reversed(upper)]


def _signs(text: str) -> str:
    return text.replace("+-", "\N{PLUS-MINUS SIGN}").replace("-", "\N{MINUS SIGN}")
