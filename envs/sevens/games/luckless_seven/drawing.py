"""The Luckless Seven table as text."""

from collections.abc import Sequence

from sevens.engine.records import NOBODY, OVER, Record
from sevens.games import seat_names
from sevens.games.luckless_seven.options import Options
from sevens.games.luckless_seven.records import CARD, ENDED, MAIN_CARD


def listed_cards(options: Options, counts: Sequence[int]) -> list[str]:
    """Counts by kind as a list of cards."""
    return [card for kind, card in enumerate(options.pool) for _ in range(counts[kind])]


def spent_cards(options: Options, public: Record, seat: int) -> list[str]:
    return [options.pool[kind] for kind in public.played[seat, : public.played_count[seat]]]


def describe(
    options: Options, game: Record, seats: Sequence[int], names: Sequence[str] = ()
) -> str:
    """The table, with the private cards of `seats`."""
    public, names = game.public, names or seat_names(2)
    preparing = public.phase < CARD
    lines = [f"Luckless Seven to {options.target}: {stage(public, names)}"]
    for seat in range(2):
        own = game.private[seat]
        marks = ", stood" * bool(public.stood[seat]) + ", to move" * bool(public.actor == seat)
        lines.append(f"{names[seat]}: {public.points[seat]}/{options.rounds_to_win} points{marks}")
        if not preparing:
            lines.append(f"  table: {_table(public, seat)} = {public.totals[seat]}")
        if seat in seats and preparing and options.has_picks:
            lines.append(f"  side deck: {' '.join(listed_cards(options, own.side_deck)) or '-'}")
            if own.offer_count:
                lines.append(f"  on offer: {' '.join(listed_cards(options, own.offers))}")
        if options.hand_size:
            hidden = ["?"] * int(public.hand_sizes[seat])
            hand = listed_cards(options, own.hand) if seat in seats else hidden
            spent = spent_cards(options, public, seat)
            note = f" (spent: {' '.join(spent)})" if spent else ""
            lines.append(f"  hand: {' '.join(hand) or '-'}{note}")
    if public.rounds_played:
        lines.append(last_round(public, names))
    return "\n".join(lines)


def stage(public: Record, names: Sequence[str]) -> str:
    if public.actor == OVER:
        return "match over"
    if public.phase == ENDED:  # only on the table that goes with a remark
        return f"round {public.rounds_played} over"
    if public.phase < CARD:
        return "making the hands"
    return f"round {public.rounds_played + 1}, opened by {names[public.opener]}"


def last_round(public: Record, names: Sequence[str]) -> str:
    result = "tied" if public.last_winner == NOBODY else f"won by {names[public.last_winner]}"
    return f"last round: {public.last_totals[0]} to {public.last_totals[1]}, {result}"


def _table(public: Record, seat: int) -> str:
    count = public.table_cards[seat]
    cards = zip(public.table_values[seat, :count], public.table_kinds[seat, :count], strict=True)
    shown = [f"{value}" if kind == MAIN_CARD else f"[{value:+d}]" for value, kind in cards]
    return " ".join(shown) or "-"
