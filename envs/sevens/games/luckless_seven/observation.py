"""What a seat of Luckless Seven sees, with the arithmetic already done."""

import numpy as np

from sevens.engine.instructions import flag
from sevens.engine.jit import kernel
from sevens.engine.lanes import Lanes, counting, lanes, lanes_from, lanes_of, put, shares, sum_of
from sevens.engine.records import Floats, Ints, Record
from sevens.games.luckless_seven.cards import card_values
from sevens.games.luckless_seven.notation import Notation
from sevens.games.luckless_seven.options import Options
from sevens.games.luckless_seven.records import (
    DRAFT,
    FIRST_PLAY,
    OFFER,
    PICK,
)
from sevens.games.luckless_seven.value_sets import (
    cards_making,
    cards_making_at_most,
    cards_making_between,
    cards_up_to,
    gaps_left,
    holds_between,
    only,
)
from sevens.layout import Field, Outcomes

# A gap is the target less a total. Its one-hot code is clipped to these.
LOWEST_GAP, HIGHEST_GAP = -7, 15
# The totals worth aiming at: the target and those just under it.
GOALS = 4


def observation_fields(options: Options) -> list[Field]:
    side = options.hand_size > 0
    picks = side and options.has_picks
    kinds, top_value = len(options.pool), options.top_side_value
    most = max(options.hand_size, options.side_deck_size, options.offer_size)
    lowest_total = -options.table_size * top_value / options.target
    highest_total = 1 + (options.top_card + top_value) / options.target
    near = f"the target, or 1 to {GOALS - 1} under it"
    return [
        Field("picking", picks, "this seat is choosing its side deck"),
        Field("my_turn", 1, "this seat is to move"),
        Field("may_play", side, "it is to move, holds a side card and has played none this turn"),
        Field("opened", 1, "it opened this round"),
        Field("totals", 2, "own and opponent's total / `target`", lowest_total, highest_total),
        Field(
            "gap",
            HIGHEST_GAP - LOWEST_GAP + 1,
            f"one-hot `target` less own total, clipped to {LOWEST_GAP}..{HIGHEST_GAP}",
        ),
        Field("opponent_gap", HIGHEST_GAP + 1, f"the opponent's, clipped to 0..{HIGHEST_GAP}"),
        Field("lead", 3, "once the opponent has stood, one-hot: behind, level, ahead"),
        Field("stood", 2, "this seat, the opponent has stood"),
        Field("table_cards", 2, "cards on each side / `table_size`"),
        Field("table_nearly_full", 4, "each side is one card, two cards short of full"),
        Field("points", options.rounds_to_win, "own points, as that many ones"),
        Field("opponent_points", options.rounds_to_win, "the opponent's"),
        Field("rounds_left", options.max_rounds is not None, "rounds left / `max_rounds`"),
        Field("hand_sizes", 2 * side, "cards in each hand / `hand_size`"),
        Field("opponent_hand_empty", side, "the opponent has no side card left"),
        Field("hand", kinds * side, "copies held of each kind, in pool order", high=most),
        Field("opponent_played", kinds * side, "copies that it has spent / 4", high=most / 4),
        Field(
            "playable",
            2 * top_value * side,
            "for each value, lowest first and without 0: the hand can play it "
            "(while picking: the share of the side deck that can, times 4)",
            high=4,
        ),
        Field(
            "best_play",
            (GOALS + 2) * side,
            f"a legal play makes {near}; ties, beats a total that the opponent has stood on",
        ),
        Field("deck", options.top_card, "copies of each main card that can come next / `copies`"),
        Field(
            "bust_odds",
            3,
            "the next main card busts this seat; does so beyond the hand's rescue; "
            "takes the opponent over `target`",
        ),
        Field(
            "draw_odds", GOALS + 1, f"the next main card makes {near}; beats the opponent's total"
        ),
        Field(
            "rescue_odds",
            3 * side,
            "the next main card and at most one side card can make the target; "
            "that or one under; beat the opponent's total",
        ),
        Field("picks_left", picks, "picks to come / `side_deck_size`"),
        Field(
            "side_deck", kinds * picks, "while picking, copies picked of each kind / 2", high=most
        ),
        Field(
            "offers",
            kinds * picks * (options.deck == "draft"),
            "copies on offer of each kind",
            high=most,
        ),
    ]


def action_outcomes(options: Options) -> Outcomes:
    """A play's outcome is the gap that it leaves: bust, 0 to 5, or more."""
    gaps = np.arange(LOWEST_GAP, HIGHEST_GAP + 1)[:, None]
    values = [value for card in options.pool for value in card_values(card)]
    table = np.zeros((len(gaps), len(Notation(options).actions)), np.int64)
    table[:, FIRST_PLAY : FIRST_PLAY + len(values)] = np.clip(gaps - values, -1, 6) + 2
    return Outcomes("gap", table)


@kernel
def write_observation(rules: Record, public: Record, own: Record, seat: int, out: Floats) -> None:
    """Fill in an observation that is all zero.

    Fields are written in order, as the last lanes of one may put zeros on the start of the next.
    """
    at = rules.at
    out[at.my_turn] = flag(public.actor == seat)
    if public.phase in (OFFER, PICK) and public.turn == seat:
        write_picking(rules, public, own, seat, out)
        return
    write_table(rules, public, seat, out)
    if rules.hand_size > 0:
        write_hand(rules, public, own, seat, out)
    write_odds(rules, public, own, seat, out)


@kernel
def value_place(rules: Record, value: int) -> int:
    return int(rules.at.playable + rules.top_side_value + value - (value > 0))


@kernel
def write_picking(rules: Record, public: Record, own: Record, seat: int, out: Floats) -> None:
    at = rules.at
    out[at.picking] = 1.0
    out[at.opened] = flag(seat == 0)
    out[at.picks_left] = 1.0 - public.picks[seat] / rules.side_deck_size
    for kind in range(rules.kinds):
        out[at.side_deck + kind] = own.side_deck[kind] / 2
        if rules.deck_mode == DRAFT:
            out[at.offers + kind] = own.offers[kind]
        for action in range(rules.first_play[kind], rules.first_play[kind + 1]):
            out[value_place(rules, int(rules.action_value[action]))] += own.side_deck[kind]
    for place in range(at.playable, at.playable + 2 * rules.top_side_value):
        out[place] = 4 * out[place] / rules.side_deck_size


@kernel
def write_table(rules: Record, public: Record, seat: int, out: Floats) -> None:
    at, rival = rules.at, 1 - seat
    out[at.opened] = flag(public.opener == seat)
    for side in range(2):
        whose = seat ^ side
        out[at.totals + side] = public.totals[whose] / rules.target
        out[at.stood + side] = public.stood[whose]
        out[at.table_cards + side] = public.table_cards[whose] / rules.table_size
        room = rules.table_size - public.table_cards[whose]
        put(out, at.table_nearly_full + 2 * side, counting(1, 2) == room)
    gap, rival_gap = rules.target - public.totals[seat], rules.target - public.totals[rival]
    out[at.gap + (min(max(gap, LOWEST_GAP), HIGHEST_GAP) - LOWEST_GAP)] = 1.0
    out[at.opponent_gap + min(max(rival_gap, 0), HIGHEST_GAP)] = 1.0
    out[at.lead + min(max(rival_gap - gap + 1, 0), 2)] = public.stood[rival]
    write_points(rules, int(at.points), int(public.points[seat]), out)
    write_points(rules, int(at.opponent_points), int(public.points[rival]), out)
    if rules.max_rounds > 0:
        out[at.rounds_left] = 1.0 - public.rounds_played / rules.max_rounds


@kernel
def write_points(rules: Record, start: int, points: int, out: Floats) -> None:
    for first in range(0, rules.rounds_to_win, 4):
        put(out, start + first, counting(first, 4) < points)


@kernel
def write_hand(rules: Record, public: Record, own: Record, seat: int, out: Floats) -> None:
    at, rival = rules.at, 1 - seat
    may_play = (public.actor == seat) & public.may_play & (own.play_count > 0)
    out[at.may_play] = flag(may_play)
    out[at.hand_sizes] = public.hand_sizes[seat] / rules.hand_size
    out[at.hand_sizes + 1] = public.hand_sizes[rival] / rules.hand_size
    out[at.opponent_hand_empty] = flag(public.hand_sizes[rival] == 0)
    for first in range(0, rules.kinds, 8):
        put(out, at.hand + first, lanes_from(own.hand, first, 8))
    for place in range(public.played_count[rival]):
        out[at.opponent_played + public.played[rival, place]] += 0.25
    for first in range(0, 2 * rules.top_side_value, 8):
        put(out, at.playable + first, own.values >> lanes_from(rules.playable_bits, first, 8) & 1)

    now = int(own.values) * may_play
    gap = int(rules.target - public.totals[seat])
    to_tie = int(public.totals[rival] - public.totals[seat])
    put(out, at.best_play, gaps_left(now, gap, GOALS) >> counting(0, GOALS) & 1)
    if public.stood[rival]:
        out[at.best_play + GOALS] = flag(holds_between(now, to_tie, to_tie))
        out[at.best_play + GOALS + 1] = flag(holds_between(now, to_tie + 1, gap))


@kernel
def write_odds(rules: Record, public: Record, own: Record, seat: int, out: Floats) -> None:
    """What the next main card would do. The odds are three fields in a row."""
    at, deck, cards = rules.at, public.deck, int(public.deck_size)
    if cards == 0:
        deck, cards = public.off_table, sum_of(lanes(public.off_table))
    for first in range(0, rules.top_card, 8):
        put(out, at.deck + first, shares(lanes_from(deck, first, 8), rules.copies))

    gap = int(rules.target - public.totals[seat])
    rival_gap = int(rules.target - public.totals[1 - seat])
    to_tie, safe = gap - rival_gap, cards_up_to(gap)
    has_room = public.table_cards[seat] + 1 < rules.table_size
    changes = only(0) | int(own.values) * has_room
    on_target = cards_making(only(0), gap)
    busts = ~safe, ~cards_making_at_most(changes, gap), ~cards_up_to(rival_gap)
    draws = on_target, on_target >> 1, on_target >> 2, on_target >> 3, safe & ~cards_up_to(to_tie)
    if rules.hand_size > 0:
        exact, one_under = cards_making(changes, gap), cards_making(changes, gap - 1)
        rescues = exact, exact | one_under, cards_making_between(changes, to_tie + 1, gap)
        put(out, at.bust_odds, shares(count_cards(rules, deck, busts + draws + rescues), cards))
    else:
        put(out, at.bust_odds, shares(count_cards(rules, deck, busts + draws), cards))


@kernel
def count_cards(rules: Record, deck: Ints, sets: tuple[int, ...]) -> Lanes:
    """How many of the deck's cards are in each set."""
    counts = lanes_of(sets, 0) * 0
    for first in range(0, rules.top_card, 16):
        members = lanes_of(sets, first)
        for card in range(first, min(first + 16, int(rules.top_card))):
            counts, members = counts + (members & 1) * int(deck[card]), members >> 1
    return counts
