"""The solvers' constants, and the records that the expert plans with. Totals are in halves."""

import numpy as np

from sevens.engine.records import MAX_SEATS, record
from sevens.games.seven_and_a_half.records import BEST_TOTAL, RANKS, SWAP_BOTH

HALVES = (1, *range(2, 2 * RANKS, 2))  # by rank
NONE = -1
BUST = BEST_TOTAL + 1  # stands for every total over the best
TOTALS = BUST + 1
SWAPS = SWAP_BOTH + 1
SMALL, LARGE = range(2)  # bets
UNHIT, HAS_HIT = range(2)  # the player

HORIZON = 120  # cards before the end, beyond which the end no longer changes a plan
CARDS_PER_DUEL = 7

# What the expert expects of others, as probabilities.
HABITS = record(
    swaps=(np.float64, (RANKS, RANKS, SWAPS)),  # by low and high card
    bets=(np.float64, (2, TOTALS)),  # by size and total
    hits=(np.float64, (2, TOTALS)),  # likewise
    dealer_hits=(np.float64, (2, 2, TOTALS)),  # by size, whether the player has hit, and total
)

# What follows a player's duel, by the cards then left and the player's places after the dealer.
OUTLOOK = record(
    pot_share=(np.float64, (HORIZON + 1, MAX_SEATS)),  # of what stays in the pot
    as_player=(np.float64, (HORIZON + 1, MAX_SEATS)),  # antes to gain from later rounds
    as_dealer=(np.float64, HORIZON + 1),  # likewise, after taking the whole pot
)

PLAN = record(habits=HABITS, outlook=OUTLOOK)

# Working space for one decision.
SKETCH = record(
    drawable=(np.float64, RANKS),  # copies
    held_over=(np.float64, RANKS),  # copies that others have held since before the shuffle
    odds=(np.float64, RANKS),  # of the next card
    pairs=(np.float64, (RANKS, RANKS)),  # odds of the other side's first and second card
    dealt=(np.float64, TOTALS),  # odds of the dealer's total on two cards
    totals=(np.float64, TOTALS),  # odds of the other side's total, as its play is followed
    # The player's chance to win, by bet size and total.
    closing=(np.float64, (2, 2, TOTALS)),  # also by whether it has hit
    hitting=(np.float64, (2, TOTALS)),
    # The dealer's, by total.
    dealer_closing=(np.float64, TOTALS),
    dealer_hitting=(np.float64, TOTALS),
    # What each bet size gains if won and costs if lost, and a hand's worth with the better one.
    gain=(np.float64, 2),
    loss=(np.float64, 2),
    worth=(np.float64, TOTALS),
    swap_worth=(np.float64, SWAPS),
)
