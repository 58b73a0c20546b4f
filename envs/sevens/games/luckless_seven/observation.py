"""What a seat of Luckless Seven sees, with the arithmetic already done."""

import numpy as np

from sevens.engine.instructions import flag, sum_where
from sevens.engine.jit import kernel
from sevens.engine.records import LANES, Floats, Record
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
    """Fill in an observation that is all zero."""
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
        out[at.table_nearly_full + 2 * side] = flag(room == 1)
        out[at.table_nearly_full + 2 * side + 1] = flag(room == 2)
    gap, rival_gap = rules.target - public.totals[seat], rules.target - public.totals[rival]
    out[at.gap + (min(max(gap, LOWEST_GAP), HIGHEST_GAP) - LOWEST_GAP)] = 1.0
    out[at.opponent_gap + min(max(rival_gap, 0), HIGHEST_GAP)] = 1.0
    out[at.lead + min(max(rival_gap - gap + 1, 0), 2)] = public.stood[rival]
    for point in range(rules.rounds_to_win):
        out[at.points + point] = flag(public.points[seat] > point)
        out[at.opponent_points + point] = flag(public.points[rival] > point)
    if rules.max_rounds > 0:
        out[at.rounds_left] = 1.0 - public.rounds_played / rules.max_rounds


@kernel
def write_hand(rules: Record, public: Record, own: Record, seat: int, out: Floats) -> None:
    at, rival = rules.at, 1 - seat
    may_play = (public.actor == seat) & public.may_play & (own.play_count > 0)
    out[at.may_play] = flag(may_play)
    out[at.hand_sizes] = public.hand_sizes[seat] / rules.hand_size
    out[at.hand_sizes + 1] = public.hand_sizes[rival] / rules.hand_size
    out[at.opponent_hand_empty] = flag(public.hand_sizes[rival] == 0)
    for place in range(public.played_count[rival]):
        out[at.opponent_played + public.played[rival, place]] += 0.25
    for place in range(own.play_count):
        kind, value = rules.action_kind[own.plays[place]], int(rules.action_value[own.plays[place]])
        out[at.hand + kind] = own.hand[kind]
        out[value_place(rules, value)] = 1.0

    now = int(own.values) * may_play
    gap = int(rules.target - public.totals[seat])
    to_tie = int(public.totals[rival] - public.totals[seat])
    gaps_left = cards_making(now, gap + 1)
    for under in range(GOALS):
        out[at.best_play + under] = gaps_left >> under & 1
    if public.stood[rival]:
        out[at.best_play + GOALS] = flag(holds_between(now, to_tie, to_tie))
        out[at.best_play + GOALS + 1] = flag(holds_between(now, to_tie + 1, gap))


@kernel
def write_odds(rules: Record, public: Record, own: Record, seat: int, out: Floats) -> None:
    """What the next main card would do."""
    at, deck, cards = rules.at, public.deck, int(public.deck_size)
    if cards == 0:
        deck, cards = public.off_table, sum_where(public.off_table, -1)
    per_copy, per_card = 1.0 / rules.copies, 1.0 / cards
    for card in range(rules.top_card):
        out[at.deck + card] = deck[card] * per_copy

    gap = int(rules.target - public.totals[seat])
    rival_gap = int(rules.target - public.totals[1 - seat])
    to_tie, safe = gap - rival_gap, cards_up_to(gap)
    has_room = public.table_cards[seat] + 1 < rules.table_size
    changes = only(0) | int(own.values) * has_room
    out[at.bust_odds] = sum_where(deck, ~safe) * per_card
    out[at.bust_odds + 1] = sum_where(deck, ~cards_making_at_most(changes, gap)) * per_card
    out[at.bust_odds + 2] = sum_where(deck, ~cards_up_to(rival_gap)) * per_card
    for under in range(GOALS):
        card = gap - under if 0 < gap - under < LANES else LANES  # the last lane is always empty
        out[at.draw_odds + under] = deck[card - 1] * per_card
    out[at.draw_odds + GOALS] = sum_where(deck, safe & ~cards_up_to(to_tie)) * per_card
    if rules.hand_size > 0:
        exact, one_under = cards_making(changes, gap), cards_making(changes, gap - 1)
        winning = cards_making_between(changes, to_tie + 1, gap)
        out[at.rescue_odds] = sum_where(deck, exact) * per_card
        out[at.rescue_odds + 1] = sum_where(deck, exact | one_under) * per_card
        out[at.rescue_odds + 2] = sum_where(deck, winning) * per_card
