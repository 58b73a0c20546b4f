"""The Seven and a Half table as text."""

from collections.abc import Iterable, Sequence

from sevens.engine.records import OVER, Record
from sevens.games.seven_and_a_half.options import RANK_NAMES, Options
from sevens.games.seven_and_a_half.records import (
    DEALER_HAND,
    DEALER_SIDE,
    PLAYER_SIDE,
    WARNING_CARDS,
)


def describe(options: Options, game: Record, seats: Sequence[int]) -> str:
    """The table, with the face-down cards of `seats`; with all seats, the dealer's too."""
    public = game.public
    lines = [f"Seven and a Half: pot {public.pot}, {_stage(options, public)}"]
    for seat in range(options.seats):
        dealing = seat == public.dealer
        duelling = seat == public.player and public.waiting[seat] and public.actor != OVER
        own = game.private[DEALER_HAND if dealing else seat]
        visible = len(set(seats)) == options.seats if dealing else seat in seats
        cards = [f"[{RANK_NAMES[rank] if visible else '?'}]" for rank in own.cards[: own.count]]
        total = int(own.total)
        if dealing or duelling:
            side = DEALER_SIDE if dealing else PLAYER_SIDE
            cards += _names(public.up_cards[side, : public.up_count[side]])
            total += int(public.up_total[side])
        if cards and (visible or not own.count):
            cards.append(f"= {total / 2:g}")
        notes = ["dealer"] * bool(dealing) + (_duel_notes(public) if duelling else [])
        notes += ["to move"] * bool(public.actor == seat)
        line = f"seat {seat}: {public.chips[seat]:>4} chips  {' '.join(cards) or '-'}"
        lines.append(line + (f"  ({', '.join(notes)})" if notes else ""))
    counted = zip(RANK_NAMES, public.discards, strict=True)
    lines.append("discards: " + (", ".join(f"{n} x {name}" for name, n in counted if n) or "-"))
    return "\n".join(lines)


def _names(cards: Iterable[int]) -> list[str]:
    return [RANK_NAMES[rank] for rank in cards]


def _stage(options: Options, public: Record) -> str:
    if public.actor == OVER:
        return "game over"
    if public.passes_done >= options.passes:
        return "the last duel"
    stage = f"pass {public.passes_done + 1} of {options.passes}, {public.pack_size} cards left"
    warned = public.passes_done == options.passes - 1 and public.pack_size <= WARNING_CARDS
    return stage + " (the last ten!)" * bool(warned)


def _duel_notes(public: Record) -> list[str]:
    notes = ["kept"] if public.swapped_count == 0 else []
    if public.swapped_count > 0:
        notes.append("swapped " + " and ".join(_names(public.swapped[: public.swapped_count])))
    return notes + [f"bet {public.bet}"] * bool(public.bet)
