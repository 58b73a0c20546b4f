"""The fixed-size records of Seven and a Half, and the limits that they set.

A card is its rank: 0 for a half, else its value. Totals are in halves.
"""

from typing import Annotated

from sevens.authoring import (
    MAX_SEATS,
    Floats,
    GameRecord,
    Int8s,
    Int16,
    Int16s,
    Int32,
    Int32s,
    Offset,
    ParamsRecord,
    PublicRecord,
    Record,
    Records,
    Statistic,
)

RANKS = 8
BEST_TOTAL = 15
MAX_CARDS = BEST_TOTAL + 1  # in one hand: all halves, and bust
WARNING_CARDS = 10
DEALER_HAND = MAX_SEATS  # the dealer's face-down cards lie apart from every seat's

# Phases. Chance moves in those up to DEALER_CARD, and its move is a rank.
DEAL, SWAP_CARD, PLAYER_CARD, DEALER_CARD, SWAP, BET, PLAYER_TURN, DEALER_TURN, ENDED = range(9)

# Moves. `bet N` is FIRST_BET + N - 1; the ladder's rungs are the actions from FIRST_BET on.
KEEP, SWAP_LOW, SWAP_HIGH, SWAP_BOTH, HIT, CLOSE, FIRST_BET = range(7)
RUNG_EIGHTHS = (1, 2, 4, 6)
RUNGS = len(RUNG_EIGHTHS) + 2

NOT_SWAPPED_YET = -1

PLAYER_SIDE, DEALER_SIDE = range(2)
LADDER, EXACT = range(2)  # in the order of the option `bets`


class Offsets(Record):
    """Where each field of the observation starts."""

    phase: Offset
    role: Offset
    dealer: Offset
    player: Offset
    waiting: Offset
    chips: Offset
    pot: Offset
    bet: Offset
    stake: Offset
    low_card: Offset
    high_card: Offset
    total: Offset
    swap: Offset
    swapped: Offset
    player_cards: Offset
    table_totals: Offset
    passes: Offset
    cards_left: Offset
    duels_left: Offset
    shuffled: Offset
    seen: Offset
    odds: Offset
    odds_up_to: Offset
    draw_odds: Offset
    swap_odds: Offset
    dealer_odds: Offset
    own_cards: Offset
    dealer_cards: Offset
    pack_size: Offset


class Params(ParamsRecord):
    chips: Int32
    ante: Int32
    passes: Int32
    max_duels: Int32  # 0 for no limit
    restart_passes: bool
    hits_face_up: bool
    bets: Int16
    pack_size: Int32
    pack: Annotated[Int16s, RANKS]
    per_copy: Annotated[Floats, RANKS]  # 1 / copies
    at: Offsets


class Public(PublicRecord):
    dealer: Int16
    player: Int16  # in the duel, or next to be
    receiver: Int16  # the hand that the next card goes to
    stream: Int32  # that card's seat, purpose and count, for its random number
    swapped_count: Int16  # or NOT_SWAPPED_YET
    swapped: Annotated[Int8s, 2]  # low first
    pot: Int32
    bet: Int32  # 0 until it is down
    chips: Annotated[Int32s, MAX_SEATS]
    rounds: Int32
    duels: Int32
    passes_done: Int32
    pack_size: Int16
    waiting: Annotated[Int8s, MAX_SEATS]  # has paid the ante and not finished its duel
    follows: Annotated[Int8s, MAX_SEATS]  # the next seat that paid the ante, or else DEALER_HAND
    down_count: Annotated[Int8s, MAX_SEATS + 1]
    player_hits: Int16
    # Face-up cards: the player's hits, and all the dealer's once they are turned.
    up_count: Annotated[Int16s, 2]
    up_total: Annotated[Int16s, 2]
    up_cards: Annotated[Int8s, 2, MAX_CARDS]
    up_copies: Annotated[Int8s, 2, RANKS]
    shuffled: Annotated[Int16s, RANKS]  # the pack at the last shuffle
    discards: Annotated[Int16s, RANKS]  # since then
    unseen: Annotated[Int16s, RANKS]  # in the pack or face down
    # Face-down cards dealt before the last shuffle, as far as the table can tell.
    held_over: Annotated[Int16s, RANKS]
    held_over_count: Annotated[Int8s, MAX_SEATS + 1]
    shown_count: Int16
    shown: Annotated[Int8s, 2 * MAX_CARDS]  # by the last move, each as hand * RANKS + rank


class Private(Record):
    """A hand's face-down cards, lowest first."""

    count: Int16
    total: Int16
    cards: Annotated[Int8s, MAX_CARDS]
    copies: Annotated[Int8s, RANKS]


class Tally(Record):
    duels: Int32
    duels_won: Int32
    busts: Int32
    pots_won: Int32
    dealer_duels: Int32
    dealer_wins: Int32
    dealer_busts: Int32
    last_pots: Int32
    chips_bet: int
    pot_at_bets: int


class Position(GameRecord):
    public: Public
    private: Annotated[Records[Private], MAX_SEATS + 1]
    pack_up_to: Annotated[Int16s, RANKS]  # the pack's cards of each rank or less
    tally: Annotated[Records[Tally], MAX_SEATS]


STATISTICS = (
    Statistic("duel_win_rate", "duels won as player", "duels_won", "duels"),
    Statistic("bust_rate", "duels bust as player", "busts", "duels"),
    Statistic("mean_bet", "mean bet, chips", "chips_bet", "duels", percent=False),
    Statistic("bet_share", "bets as a share of the pot", "chips_bet", "pot_at_bets"),
    Statistic("pots_won", "whole pots won a game", "pots_won", percent=False),
    Statistic("dealer_win_rate", "duels won as dealer", "dealer_wins", "dealer_duels"),
    Statistic("dealer_bust_rate", "duels bust as dealer", "dealer_busts", "dealer_duels"),
    Statistic("last_pot_rate", "games ended as dealer", "last_pots"),
)
