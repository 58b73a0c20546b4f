"""The Seven and a Half table as text."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sevens.engine.records import OVER, Record
from sevens.games import seat_names
from sevens.games.seven_and_a_half.options import RANK_NAMES, Options
from sevens.games.seven_and_a_half.records import (
    DEALER_HAND,
    DEALER_SIDE,
    PLAYER_SIDE,
    WARNING_CARDS,
)


class Hand(NamedTuple):
    """The cards before a seat, with None for whatever the viewer cannot see."""

    down: Sequence[int | None]
    up: Sequence[int]
    total: int | None


def is_duelling(public: Record, seat: int) -> bool:
    return bool(seat == public.player and public.waiting[seat] and public.actor != OVER)


def hand_of(options: Options, game: Record, seat: int, seats: Sequence[int]) -> Hand:
    """A seat's cards as `seats` see them. Only all seats together see the dealer's."""
    public, dealing = game.public, seat == game.public.dealer
    own = game.private[DEALER_HAND if dealing else seat]
    up, total = [], int(own.total)
    if dealing or is_duelling(public, seat):
        side = DEALER_SIDE if dealing else PLAYER_SIDE
        up = public.up_cards[side, : public.up_count[side]].tolist()
        total += int(public.up_total[side])
    visible = len(set(seats)) == options.seats if dealing else seat in seats
    if own.count and not visible:
        return Hand([None] * int(own.count), up, None)
    return Hand(own.cards[: own.count].tolist(), up, total or None)


def describe(
    options: Options, game: Record, seats: Sequence[int], names: Sequence[str] = ()
) -> str:
    """The table, with the face-down cards of `seats`; with all seats, the dealer's too."""
    public, names = game.public, names or seat_names(options.seats)
    lines = [f"Seven and a Half: pot {public.pot}, {stage(options, public)}"]
    for seat, name in enumerate(names):
        hand = hand_of(options, game, seat, seats)
        cards = [f"[{'?' if rank is None else RANK_NAMES[rank]}]" for rank in hand.down]
        cards += card_names(hand.up) + ([f"= {hand.total / 2:g}"] if hand.total else [])
        notes = ["dealer"] * bool(seat == public.dealer)
        if is_duelling(public, seat):
            notes += swap_notes(public) + [f"bet {public.bet}"] * bool(public.bet)
        notes += ["to move"] * bool(public.actor == seat)
        label = f"{name}:".ljust(max(map(len, names)) + 1)
        line = f"{label} {public.chips[seat]:>4} chips  {' '.join(cards) or '-'}"
        lines.append(line + (f"  ({', '.join(notes)})" if notes else ""))
    counted = zip(RANK_NAMES, public.discards, strict=True)
    lines.append("discards: " + (", ".join(f"{n} x {name}" for name, n in counted if n) or "-"))
    return "\n".join(lines)


def card_names(cards: Iterable[int]) -> list[str]:
    return [RANK_NAMES[rank] for rank in cards]


def is_warned(options: Options, public: Record) -> bool:
    """Whether the dealer has warned of the last ten cards."""
    return bool(public.passes_done == options.passes - 1 and public.pack_size <= WARNING_CARDS)


def stage(options: Options, public: Record) -> str:
    if public.actor == OVER:
        return "game over"
    if public.passes_done >= options.passes:
        return "the last duel"
    text = f"pass {public.passes_done + 1} of {options.passes}, {public.pack_size} cards left"
    return text + " (the last ten!)" * is_warned(options, public)


def swap_notes(public: Record) -> list[str]:
    if public.swapped_count > 0:
        return ["swapped " + " and ".join(card_names(public.swapped[: public.swapped_count]))]
    return ["kept"] if public.swapped_count == 0 else []
