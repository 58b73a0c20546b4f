"""The Seven and a Half table as a picture: the duel in the middle, and every seat below it."""

from collections.abc import Sequence

from PIL import Image

from sevens.canvas import (
    BAR,
    CARD_ASPECT,
    GOLD,
    HEADER,
    INK,
    MARGIN,
    MUTED,
    RED,
    WHITE,
    WIDTH,
    Box,
    Canvas,
)
from sevens.engine.records import OVER, Record
from sevens.games.seven_and_a_half.drawing import (
    Hand,
    hand_of,
    is_duelling,
    is_warned,
    stage,
    swap_notes,
)
from sevens.games.seven_and_a_half.options import Options
from sevens.games.seven_and_a_half.records import BEST_TOTAL, RANKS

_FELT, _PANEL, _LINE, _OVER = "#1c5c43", "#154734", "#3f7f66", "#ff8a80"
_COIN, _PRIVATE, _PRIVATE_EDGE = "#d9961a", "#dde2f0", "#4a5470"
_TOP, _DUEL_HEIGHT, _GAP = HEADER + 16, 190, 12
_SEATS = Box(MARGIN, _TOP + 2 * (_DUEL_HEIGHT + _GAP), WIDTH - 2 * MARGIN, 148)
_ROOM_FOR_A_LABEL = 80
_CORNERS = ((0.29, 0.41), (0.71, 0.41), (0.29, 0.83), (0.71, 0.83))
_SIDES, _CENTRE = ((0.29, 0.62), (0.71, 0.62)), (0.5, 0.62)
_PIPS = {
    1: (_CENTRE,),
    2: ((0.5, 0.45), (0.5, 0.79)),
    3: ((0.5, 0.41), _CENTRE, (0.5, 0.83)),
    4: _CORNERS,
    5: (*_CORNERS, _CENTRE),
    6: (*_CORNERS, *_SIDES),
    7: (*_CORNERS, *_SIDES, (0.5, 0.515)),
}


def picture(
    options: Options, game: Record, seats: Sequence[int], names: Sequence[str], scale: int
) -> Image.Image:
    """The table, with the face-down cards of `seats`; with all seats, the dealer's too."""
    canvas, public = Canvas(_FELT, scale), game.public
    canvas.header("Seven and a Half", stage(options, public), seats, names)
    hands = [hand_of(options, game, seat, seats) for seat in range(options.seats)]
    dealer, player = int(public.dealer), int(public.player)

    upper = Box(216, _TOP, 560, _DUEL_HEIGHT)
    lower = upper._replace(y=upper.bottom + _GAP)
    _side(canvas, upper, f"dealer: {names[dealer]}", "", hands[dealer], public.actor == dealer)
    if is_duelling(public, player):
        note = "".join(swap_notes(public)).replace("0.5", _number(1))
        _side(
            canvas, lower, f"player: {names[player]}", note, hands[player], public.actor == player
        )
    else:
        canvas.rectangle(lower, _PANEL, 12)
    _pack(canvas, Box(MARGIN, upper.y, 184, _DUEL_HEIGHT), options, public)
    _discards(canvas, Box(MARGIN, lower.y, 184, _DUEL_HEIGHT), public)
    for row, label, chips in ((upper, "pot", public.pot), (lower, "bet", public.bet)):
        box = Box(row.right + _GAP, row.y, WIDTH - MARGIN - row.right - _GAP, row.height)
        _stake(canvas, box, label, int(chips))

    width = min((_SEATS.width + 8) / options.seats, 310)
    left = (WIDTH - width * options.seats + 8) / 2
    for seat, hand in enumerate(hands):
        box = Box(left + seat * width, _SEATS.y, width - 8, _SEATS.height)
        _seat(canvas, box, options, public, seat, names[seat], hand)
    return canvas.finish()


def _number(halves: int) -> str:
    return f"{halves // 2 or ''}" + "\N{VULGAR FRACTION ONE HALF}" * (halves % 2)


def _side(canvas: Canvas, box: Box, title: str, note: str, hand: Hand, to_move: bool) -> None:
    canvas.rectangle(box, _PANEL, 12, GOLD if to_move else None, 2.5)
    canvas.text((box.x + 16, box.y + 24), title, 18, align="l", bold=True, room=250)
    canvas.text((box.right - 122, box.y + 24), note, 15, MUTED, align="r", room=160)
    _fan(canvas, Box(box.x + 16, box.y + 48, box.width - 136, 128), hand, 0)
    badge = Box(box.right - 108, box.y + 12, 94, 24)
    bust = (hand.total or 0) > BEST_TOTAL
    if to_move:
        canvas.badge(badge, "TO MOVE")
    elif bust and not hand.down:
        canvas.badge(badge, "BUST", RED, WHITE)
    if hand.down or hand.up:
        total = Box(badge.x, box.y + 84, badge.width, 56)
        canvas.rectangle(total, BAR, 8)
        text = _number(hand.total) if hand.total else "?"
        canvas.text(total.at(0.5, 0.5), text, 32, _OVER if bust else WHITE, bold=True, room=82)


def _fan(canvas: Canvas, area: Box, hand: Hand, across: float) -> None:
    """Cards in a row. They overlap if they must, which leaves their corners in view."""
    cards = [(rank, True) for rank in hand.down] + [(rank, False) for rank in hand.up]
    width = area.height / CARD_ASPECT
    step = min(1.08 * width, (area.width - width) / max(len(cards) - 1, 1))
    left = area.x + across * (area.width - width - step * (len(cards) - 1))
    for place, (rank, face_down) in enumerate(cards):
        box = Box(left + place * step, area.y, width, area.height)
        if rank is None:
            canvas.card_back(box)
        else:
            _card(canvas, box, rank, face_down, min(step, width))


def _card(canvas: Canvas, box: Box, rank: int, face_down: bool, in_view: float) -> None:
    """A card that lies face down, but that the viewer may see, has a frame like a card's back."""
    edge = 0.05 * box.width if face_down else 0.5
    paper = _PRIVATE if face_down else WHITE
    canvas.rectangle(box, paper, 0.09 * box.width, _PRIVATE_EDGE if face_down else INK, edge)
    room = min(0.42 * box.width, in_view)
    corner = (box.x + room / 2 + edge / 2, box.y + 0.22 * box.width)
    canvas.text(corner, _number(2 * rank or 1), 0.28 * box.width, INK, bold=True, room=room - edge)
    if face_down and in_view > _ROOM_FOR_A_LABEL:
        for down, word in ((0.115, "face"), (0.205, "down")):
            canvas.text(box.at(0.88, down), word, 0.125 * box.width, _PRIVATE_EDGE, align="r")
    if not rank:
        canvas.text(box.at(*_CENTRE), "\N{BLACK CHESS QUEEN}", 0.66 * box.width, RED)
    for pip in _PIPS.get(rank, ()):
        canvas.disc(box.at(*pip), (0.2 if rank == 1 else 0.095) * box.width, GOLD, _COIN)


def _pack(canvas: Canvas, box: Box, options: Options, public: Record) -> None:
    canvas.rectangle(box, _PANEL, 12)
    canvas.text((box.x + 16, box.y + 24), "pack", 15, MUTED, align="l")
    for depth in range(min(int(public.pack_size), 3)):
        canvas.card_back(Box(box.x + 16 + 3 * depth, box.y + 52 - 3 * depth, 68, 68 * CARD_ASPECT))
    canvas.text((box.x + 137, box.y + 88), str(public.pack_size), 30, bold=True, room=76)
    canvas.text((box.x + 137, box.y + 116), "left", 14, MUTED)
    if public.actor != OVER and is_warned(options, public):
        canvas.badge(Box(box.x + 16, box.bottom - 34, box.width - 32, 24), "LAST TEN", RED, WHITE)


def _discards(canvas: Canvas, box: Box, public: Record) -> None:
    canvas.rectangle(box, _PANEL, 12)
    canvas.text((box.x + 16, box.y + 24), "discards", 15, MUTED, align="l")
    for rank in range(RANKS):
        row, column = divmod(rank, 4)
        count = int(public.discards[rank])
        card = Box(box.x + 16 + 40 * column, box.y + 44 + 70 * row, 32, 42)
        canvas.rectangle(card, WHITE if count else None, 4, None if count else _LINE)
        value = _number(2 * rank or 1)
        canvas.text(card.at(0.5, 0.5), value, 18, INK if count else _LINE, bold=True)
        if count:
            canvas.text(card.at(0.5, 1.28), f"\N{MULTIPLICATION SIGN}{count}", 14, room=39)


def _stake(canvas: Canvas, box: Box, label: str, chips: int) -> None:
    canvas.rectangle(box, _PANEL, 12)
    canvas.text((box.x + 16, box.y + 24), label, 15, MUTED, align="l")
    x, _ = box.at(0.5, 0)
    for level in range(min(chips.bit_length(), 10)):  # a chip for each doubling
        chip = Box(x - 32 + 2 * (level % 3), box.y + 118 - 8.5 * level, 60, 10)
        canvas.rectangle(chip, GOLD, 4, _COIN, 1)
    amount = f"{chips:,}" if chips else "\N{EN DASH}"
    canvas.text((x, box.y + 156), amount, 30, WHITE if chips else _LINE, bold=True, room=128)


def _seat(
    canvas: Canvas, box: Box, options: Options, public: Record, seat: int, name: str, hand: Hand
) -> None:
    canvas.rectangle(box, _PANEL, 12, GOLD if public.actor == seat else None, 2.5)
    x, room = box.at(0.5, 0)[0], box.width - 12
    canvas.text((x, box.y + 20), name, 16, bold=True, room=room)
    canvas.text((x, box.y + 43), f"{public.chips[seat]:,} chips", 15, GOLD, room=room)
    badge = Box(x - 44, box.y + 86, 88, 24)
    if public.actor == OVER:
        gain = int(public.chips[seat]) - options.chips
        text = f"{gain:+,}".replace("-", "\N{MINUS SIGN}")
        canvas.text(
            badge.at(0.5, 0.5), text, 24, _OVER if gain < 0 else WHITE, bold=True, room=room
        )
    elif seat == public.dealer:
        canvas.badge(badge, "DEALER", WHITE)
    elif is_duelling(public, seat):
        canvas.badge(badge, "PLAYER", MUTED)
    else:
        _fan(canvas, Box(box.x + 6, box.y + 62, room, 76), hand, 0.5)
