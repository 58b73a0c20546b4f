"""The fixed-size records of Seven and a Half, and the limits that they set.

A card is its rank: 0 for a half, else its value. Totals are in halves.
"""

import numpy as np

from sevens.engine.records import MAX_SEATS, record
from sevens.games import Statistic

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

OFFSETS = record(
    **dict.fromkeys(
        """phase role dealer player waiting chips pot bet stake low_card high_card total swap
        swapped player_cards table_totals passes cards_left duels_left shuffled seen odds
        odds_up_to draw_odds swap_odds dealer_odds""".split(),
        np.uint16,  # unsigned, so that indexing skips the test for a negative index
    )
)

RULES = record(
    seats=np.int32,
    move_count=np.int32,
    action_count=np.int32,
    observation_size=np.int32,
    reward_scale=np.int32,
    chips=np.int32,
    ante=np.int32,
    passes=np.int32,
    max_duels=np.int32,  # 0 for no limit
    restart_passes=np.bool_,
    hits_face_up=np.bool_,
    ladder=np.bool_,
    pack_size=np.int32,
    pack=(np.int16, RANKS),
    per_copy=(np.float32, RANKS),  # 1 / copies
    at=OFFSETS,
)

PUBLIC = record(
    actor=np.int16,
    phase=np.int16,
    dealer=np.int16,
    player=np.int16,  # in the duel, or next to be
    receiver=np.int16,  # the hand that the next card goes to
    draw_name=np.int32,  # that card's seat, purpose and count, for its random number
    swapped_count=np.int16,  # or NOT_SWAPPED_YET
    swapped=(np.int8, 2),  # low first
    pot=np.int32,
    bet=np.int32,  # 0 until it is down
    chips=(np.int32, MAX_SEATS),
    rounds=np.int32,
    duels=np.int32,
    passes_done=np.int32,
    pack_size=np.int16,
    waiting=(np.int8, MAX_SEATS),  # has paid the ante and not finished its duel
    follows=(np.int8, MAX_SEATS),  # the next seat that paid the ante, or else DEALER_HAND
    down_count=(np.int8, MAX_SEATS + 1),
    player_hits=np.int16,
    # Face-up cards: the player's hits, and all the dealer's once they are turned.
    up_count=(np.int16, 2),
    up_total=(np.int16, 2),
    up_cards=(np.int8, (2, MAX_CARDS)),
    up_copies=(np.int8, (2, RANKS)),
    shuffled=(np.int16, RANKS),  # the pack at the last shuffle
    discards=(np.int16, RANKS),  # since then
    unseen=(np.int16, RANKS),  # in the pack or face down
    # Face-down cards dealt before the last shuffle, as far as the table can tell.
    held_over=(np.int16, RANKS),
    held_over_count=(np.int8, MAX_SEATS + 1),
)
PLAYER_SIDE, DEALER_SIDE = range(2)

# A hand's face-down cards, lowest first.
PRIVATE = record(
    count=np.int16, total=np.int16, cards=(np.int8, MAX_CARDS), copies=(np.int8, RANKS)
)
SELDOM_USED = ()

TALLY = record(
    **dict.fromkeys(
        """duels duels_won busts chips_bet pot_at_bets pots_won dealer_duels dealer_wins
        dealer_busts last_pots""".split(),
        np.int64,
    )
)

GAME = record(
    public=PUBLIC,
    pack_up_to=(np.int16, RANKS),  # the pack's cards of each rank or less
    private=(PRIVATE, MAX_SEATS + 1),
    tally=(TALLY, MAX_SEATS),
)

RETURN_UNIT = "chips"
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
