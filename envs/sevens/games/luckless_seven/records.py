"""The fixed-size records of Luckless Seven, and the limits that they set."""

from typing import Annotated

from sevens.authoring import (
    GameRecord,
    Int8s,
    Int16,
    Int16s,
    Int32,
    Int32s,
    Ints,
    Offset,
    ParamsRecord,
    PublicRecord,
    Record,
    Records,
    Statistic,
)

MAX_TOP_CARD = 20
MAX_TABLE = 20
MAX_HAND = 20
MAX_OFFERS = 10
MAX_SIDE_VALUE = 10
MAX_KINDS = 75  # plus, minus and flip cards of each value, and 45 duals
MAX_ACTIONS = 2 + 130 + MAX_KINDS
PILE_WIDTH = 32  # the kinds of a pile that one SIMD vector holds
PADDED_KINDS = 3 * PILE_WIDTH
# A set of plays has a bit for each action before the picks, in words of whole bytes.
PLAY_WORDS, PLAYS_PER_WORD = 3, 56

# Phases. A chance move is the index of a kind, or a main card's value less one.
OFFER, PICK, HAND, CARD, TURN, ENDED = range(6)

END, STAND, FIRST_PLAY = range(3)
MAIN_CARD = -1  # in place of a kind

DEALT, BUILD, DRAFT = range(3)
# In the order of the options `opener` and `reshuffle`.
ALTERNATE, WINNER, LOSER, FIRST = range(4)
EACH_ROUND, EACH_DRAW, WHEN_EMPTY = range(3)


class Offsets(Record):
    """Where each field of the observation starts."""

    picking: Offset
    my_turn: Offset
    may_play: Offset
    opened: Offset
    totals: Offset
    gap: Offset
    opponent_gap: Offset
    lead: Offset
    stood: Offset
    table_cards: Offset
    table_nearly_full: Offset
    points: Offset
    opponent_points: Offset
    rounds_left: Offset
    hand_sizes: Offset
    opponent_hand_empty: Offset
    hand: Offset
    opponent_played: Offset
    playable: Offset
    best_play: Offset
    deck: Offset
    bust_odds: Offset
    draw_odds: Offset
    rescue_odds: Offset
    picks_left: Offset
    side_deck: Offset
    offers: Offset
    table: Offset


class Params(ParamsRecord):
    target: Int32
    rounds_to_win: Int32
    max_rounds: Int32  # 0 for no limit
    top_card: Int32
    copies: Int32
    table_size: Int32
    hand_size: Int32
    side_deck_size: Int32
    offer_size: Int32
    deck_mode: Int32
    opener: Int32
    reshuffle: Int32
    kinds: Int32
    pool_copies: Int32
    top_side_value: Int32
    first_pick: Int32  # the action that picks kind 0
    at: Offsets
    action_value: Annotated[Int16s, MAX_ACTIONS]
    action_kind: Annotated[Int16s, MAX_ACTIONS]
    first_play: Annotated[Int16s, MAX_KINDS + 1]  # a kind's plays run up to the next kind's first
    play_words: Int32  # how many words of a set of plays the pool needs
    kind_plays: Annotated[Ints, MAX_KINDS, PLAY_WORDS]
    kind_values: Annotated[Int32s, MAX_KINDS]  # sets, as in value_sets.py
    value_plays: Annotated[Ints, 2 * MAX_SIDE_VALUE + 1, PLAY_WORDS]  # by the value's bit in a set
    playable_bits: Annotated[Int32s, PILE_WIDTH]  # the bit for each entry of that observed field
    pick_order: Annotated[Int16s, MAX_KINDS]  # the scripted baselines' order of preference
    deck_cards: Annotated[Int32s, 2]  # how many a hand is dealt from
    given_decks: Annotated[Int16s, 2, MAX_KINDS]  # what a hand is dealt from, when nobody picks


class Public(PublicRecord):
    turn: Int16  # the seat being dealt to or deciding
    opener: Int16
    may_play: bool
    stood: Annotated[Int8s, 2]
    rounds_played: Int32
    setup_draws: Annotated[Int16s, 2]
    picks: Annotated[Int16s, 2]
    totals: Annotated[Int16s, 2]
    points: Annotated[Int16s, 2]
    hand_sizes: Annotated[Int16s, 2]
    table_cards: Annotated[Int16s, 2]
    main_cards: Annotated[Int16s, 2]
    deck_size: Int16
    deck: Annotated[Int8s, PILE_WIDTH]  # copies left, by value less one
    off_table: Annotated[Int8s, PILE_WIDTH]  # only while the deck is empty: what will refill it
    table_values: Annotated[Int8s, 2, MAX_TABLE]
    table_kinds: Annotated[Int8s, 2, MAX_TABLE]
    played_count: Annotated[Int16s, 2]
    played: Annotated[Int8s, 2, MAX_HAND]  # the kinds of the side cards spent in this match
    last_totals: Annotated[Int16s, 2]  # of the round before
    last_winner: Int16


class Private(Record):
    values: Int32  # the set of those that the hand can play
    play_count: Int16
    offer_count: Int16
    plays: Annotated[Ints, PLAY_WORDS]  # the set of those that the hand allows
    hand: Annotated[Int8s, PADDED_KINDS]
    offers: Annotated[Int8s, MAX_KINDS]
    pool: Annotated[Int8s, PADDED_KINDS]
    side_deck: Annotated[Int8s, PADDED_KINDS]


class Tally(Record):
    rounds: Int32
    rounds_won: Int32
    rounds_tied: Int32
    busts: Int32
    full_tables: Int32
    side_cards: Int32


class Position(GameRecord):
    public: Public
    private: Annotated[Records[Private], 2]
    tally: Annotated[Records[Tally], 2]


STATISTICS = (
    Statistic("round_win_rate", "rounds won", "rounds_won", "rounds"),
    Statistic("round_tie_rate", "rounds tied", "rounds_tied", "rounds"),
    Statistic("bust_rate", "rounds bust", "busts", "rounds"),
    Statistic("full_table_rate", "rounds won by a full table", "full_tables", "rounds"),
    Statistic("side_cards_used", "side cards used a match", "side_cards", percent=False),
)
