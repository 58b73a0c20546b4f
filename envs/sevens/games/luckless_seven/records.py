"""The fixed-size records of Luckless Seven, and the limits that they set."""

import numpy as np

from sevens.engine.records import LANES, record
from sevens.games import Statistic

MAX_TOP_CARD = 20
MAX_TABLE = 20
MAX_HAND = 20
MAX_OFFERS = 10
MAX_SIDE_VALUE = 10
MAX_KINDS = 75  # plus, minus and flip cards of each value, and 45 duals
MAX_ACTIONS = 2 + 130 + MAX_KINDS
KIND_LANES = 3 * LANES  # MAX_KINDS, rounded up to be read in whole lanes
# A set of plays has a bit for each action before the picks, in words of whole bytes.
PLAY_WORDS, PLAYS_PER_WORD = 3, 56

# Phases. A chance move is the index of a kind, or a main card's value less one.
OFFER, PICK, HAND, CARD, TURN, ENDED = range(6)

END, STAND, FIRST_PLAY = range(3)
MAIN_CARD = -1  # in place of a kind

DEALT, BUILD, DRAFT = range(3)
OPENERS = ("alternate", "winner", "loser", "first")
ALTERNATE, WINNER, LOSER, FIRST = range(4)
RESHUFFLES = ("round", "draw", "empty")
EACH_ROUND, EACH_DRAW, WHEN_EMPTY = range(3)

OFFSETS = record(
    **dict.fromkeys(
        """picking my_turn may_play opened totals gap opponent_gap lead stood table_cards
        table_nearly_full points opponent_points rounds_left hand_sizes opponent_hand_empty hand
        opponent_played playable best_play deck bust_odds draw_odds rescue_odds picks_left
        side_deck offers""".split(),
        np.uint16,  # unsigned, so that indexing skips the test for a negative index
    )
)

RULES = record(
    seats=np.int32,
    move_count=np.int32,
    action_count=np.int32,
    observation_size=np.int32,
    reward_scale=np.int32,
    target=np.int32,
    rounds_to_win=np.int32,
    max_rounds=np.int32,  # 0 for no limit
    top_card=np.int32,
    copies=np.int32,
    table_size=np.int32,
    hand_size=np.int32,
    side_deck_size=np.int32,
    offer_size=np.int32,
    deck_mode=np.int32,
    opener=np.int32,
    reshuffle=np.int32,
    kinds=np.int32,
    pool_copies=np.int32,
    top_side_value=np.int32,
    first_pick=np.int32,  # the action that picks kind 0
    at=OFFSETS,
    action_value=(np.int16, MAX_ACTIONS),
    action_kind=(np.int16, MAX_ACTIONS),
    first_play=(np.int16, MAX_KINDS + 1),  # a kind's plays run up to the next kind's first
    play_words=np.int32,  # how many words of a set of plays the pool needs
    kind_plays=(np.int64, (MAX_KINDS, PLAY_WORDS)),
    kind_values=(np.int32, MAX_KINDS),  # sets, as in value_sets.py
    value_plays=(np.int64, (2 * MAX_SIDE_VALUE + 1, PLAY_WORDS)),  # by the value's bit in a set
    playable_bits=(np.int32, LANES),  # the bit for each entry of that field of the observation
    pick_order=(np.int16, MAX_KINDS),  # the scripted baselines' order of preference
    deck_cards=(np.int32, 2),  # how many a hand is dealt from
    given_decks=(np.int16, (2, MAX_KINDS)),  # what a hand is dealt from, when nobody picks
)

PUBLIC = record(
    actor=np.int16,
    phase=np.int16,
    turn=np.int16,  # the seat being dealt to or deciding
    opener=np.int16,
    may_play=np.bool_,
    stood=(np.int8, 2),
    rounds_played=np.int32,
    setup_draws=(np.int16, 2),
    picks=(np.int16, 2),
    totals=(np.int16, 2),
    points=(np.int16, 2),
    hand_sizes=(np.int16, 2),
    table_cards=(np.int16, 2),
    main_cards=(np.int16, 2),
    deck_size=np.int16,
    deck=(np.int8, LANES),  # copies left, by value less one
    off_table=(np.int8, LANES),  # counted only while the deck is empty: what will refill it
    table_values=(np.int8, (2, MAX_TABLE)),
    table_kinds=(np.int8, (2, MAX_TABLE)),
    played_count=(np.int16, 2),
    played=(np.int8, (2, MAX_HAND)),  # the kinds of the side cards spent in this match
    last_totals=(np.int16, 2),  # of the round before
    last_winner=np.int16,
)

PRIVATE = record(
    values=np.int32,  # the set of those that the hand can play
    play_count=np.int16,
    offer_count=np.int16,
    plays=(np.int64, PLAY_WORDS),  # the set of those that the hand allows
    hand=(np.int8, KIND_LANES),
    offers=(np.int8, MAX_KINDS),
    pool=(np.int8, KIND_LANES),
    side_deck=(np.int8, KIND_LANES),
)
SELDOM_USED = ("offers", "pool", "side_deck")  # only before the first round

TALLY = record(
    rounds=np.int32,
    rounds_won=np.int32,
    rounds_tied=np.int32,
    busts=np.int32,
    full_tables=np.int32,
    side_cards=np.int32,
)

GAME = record(public=PUBLIC, tally=(TALLY, 2), private=(PRIVATE, 2))

RETURN_UNIT = "win +1, loss -1"
STATISTICS = (
    Statistic("round_win_rate", "rounds won", "rounds_won", "rounds"),
    Statistic("round_tie_rate", "rounds tied", "rounds_tied", "rounds"),
    Statistic("bust_rate", "rounds bust", "busts", "rounds"),
    Statistic("full_table_rate", "rounds won by a full table", "full_tables", "rounds"),
    Statistic("side_cards_used", "side cards used a match", "side_cards", percent=False),
)
