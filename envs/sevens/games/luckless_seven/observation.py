"""What a seat of Luckless Seven sees, with the arithmetic already done."""

import numpy as np

from sevens.engine.flags import flag
from sevens.engine.jit import kernel, kernel_inline
from sevens.engine.records import Floats, Record
from sevens.games.luckless_seven.cards import card_values
from sevens.games.luckless_seven.notation import Notation
from sevens.games.luckless_seven.options import Options
from sevens.games.luckless_seven.records import (
    DRAFT,
    FIRST_PLAY,
    MAIN_CARD,
    MAX_SIDE_VALUE,
    OFFER,
    PICK,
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
    values = write_hand(rules, public, own, seat, out) if rules.hand_size > 0 else 0
    write_odds(rules, public, seat, values, out)


@kernel_inline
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


@kernel_inline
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


@kernel_inline
def write_hand(rules: Record, public: Record, own: Record, seat: int, out: Floats) -> int:
    """Returns the values that the hand can play, as bit MAX_SIDE_VALUE + value."""
    at, rival = rules.at, 1 - seat
    may_play = (public.actor == seat) & public.may_play & (own.play_count > 0)
    out[at.may_play] = flag(may_play)
    out[at.hand_sizes] = public.hand_sizes[seat] / rules.hand_size
    out[at.hand_sizes + 1] = public.hand_sizes[rival] / rules.hand_size
    out[at.opponent_hand_empty] = flag(public.hand_sizes[rival] == 0)
    for place in range(public.played_count[rival]):
        out[at.opponent_played + public.played[rival, place]] += 0.25
    values = 0
    for place in range(own.play_count):
        kind, value = rules.action_kind[own.plays[place]], int(rules.action_value[own.plays[place]])
        out[at.hand + kind] = own.hand[kind]
        out[value_place(rules, value)] = 1.0
        values |= 1 << (MAX_SIDE_VALUE + value)

    now = values if may_play else 0
    gap = int(rules.target - public.totals[seat])
    to_tie = int(public.totals[rival] - public.totals[seat])
    near_target = window(now, gap)
    for under in range(GOALS):
        out[at.best_play + under] = (near_target >> (GOALS - 1 - under)) & 1
    against_stood = now if public.stood[rival] else 0
    out[at.best_play + GOALS] = flag(against_stood & span(to_tie, to_tie) != 0)
    out[at.best_play + GOALS + 1] = flag(against_stood & span(to_tie + 1, gap) != 0)
    return values


@kernel_inline
def window(values: int, highest: int) -> int:
    """Whether each of the GOALS values up to `highest` is in a set, as the lowest bits."""
    return (values << GOALS) >> min(max(highest + MAX_SIDE_VALUE + 1, 0), 62)


@kernel_inline
def span(lowest: int, highest: int) -> int:
    """The values lowest..highest, each as bit MAX_SIDE_VALUE + value, as far as 62 bits reach."""
    below_lowest = (1 << min(max(lowest + MAX_SIDE_VALUE, 0), 62)) - 1
    up_to_highest = (1 << min(max(highest + MAX_SIDE_VALUE + 1, 0), 62)) - 1
    return up_to_highest & ~below_lowest


@kernel
def copies_off_table(rules: Record, public: Record, card: int) -> int:
    copies = int(rules.copies)
    for seat in range(2):
        for place in range(public.table_cards[seat]):
            is_main = public.table_kinds[seat, place] == MAIN_CARD
            copies -= is_main and public.table_values[seat, place] == card
    return copies


@kernel_inline
def copies_to_draw(rules: Record, public: Record, card: int) -> int:
    """An empty deck is refilled before the next draw."""
    if public.deck_size == 0:
        return copies_off_table(rules, public, card)
    return int(public.deck[card - 1])


@kernel_inline
def write_odds(rules: Record, public: Record, seat: int, values: int, out: Floats) -> None:
    """What the next main card would do. Sets of values are bit sets, as in `span`."""
    at = rules.at
    gap = int(rules.target - public.totals[seat])
    rival_gap = int(rules.target - public.totals[1 - seat])
    last_card = public.table_cards[seat] + 1 >= rules.table_size
    changes = span(0, 0) | (0 if last_card else values)
    safe, winning = span(-MAX_SIDE_VALUE, gap), span(gap - rival_gap + 1, gap)
    exact, close = span(gap, gap), span(gap - 1, gap)
    per_copy = 1.0 / rules.copies

    cards = busts = rival_busts = wins = can_save = can_win = can_hit = can_close = 0
    for card in range(1, int(rules.top_card) + 1):
        copies = copies_to_draw(rules, public, card)
        cards += copies
        out[at.deck + card - 1] = copies * per_copy
        busts += copies * (card > gap)
        rival_busts += copies * (card > rival_gap)
        wins += copies * ((1 << (MAX_SIDE_VALUE + card)) & winning != 0)
        reachable = changes << card
        can_save += copies * (reachable & safe != 0)
        can_win += copies * (reachable & winning != 0)
        can_hit += copies * (reachable & exact != 0)
        can_close += copies * (reachable & close != 0)
    per_card = 1.0 / cards
    out[at.bust_odds] = busts * per_card
    out[at.bust_odds + 1] = (cards - can_save) * per_card
    out[at.bust_odds + 2] = rival_busts * per_card
    for under in range(GOALS):
        card = min(max(gap - under, 1), int(rules.top_card))
        out[at.draw_odds + under] = (
            copies_to_draw(rules, public, card) * per_card * flag(card == gap - under)
        )
    out[at.draw_odds + GOALS] = wins * per_card
    if rules.hand_size > 0:
        out[at.rescue_odds] = can_hit * per_card
        out[at.rescue_odds + 1] = can_close * per_card
        out[at.rescue_odds + 2] = can_win * per_card
