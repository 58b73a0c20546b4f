"""What the expert works out from the rules alone, before any card is dealt.

First the habits of a sound but fallible player and dealer: each side in turn leans towards its
best reply to the other, in a duel with two bet sizes and an endless pack. Then what such duels
make of the pot and of the dealer's seat as the cards run out.
"""

import functools
import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from sevens.engine.records import Record, Records
from sevens.games.seven_and_a_half.records import KEEP, RANKS, SWAP_BOTH, SWAP_HIGH, SWAP_LOW
from sevens_agents.solvers.seven_and_a_half import reckoning
from sevens_agents.solvers.seven_and_a_half.records import (
    BUST,
    HALVES,
    HAS_HIT,
    HORIZON,
    LARGE,
    PLAN,
    SKETCH,
    SMALL,
    TOTALS,
    UNHIT,
)

Values = NDArray[np.float64]

REPLIES = 60
SLOPPINESS = 0.03  # a choice that is worse by this much is e times rarer
WHIMS = 0.04  # the share of a player's choices that follow no reason at all
SMALL_STAKE = 0.05  # of the large one
CARDS_TO_BET = 3  # the dealer's two and a swap
CARDS_AFTER_BET = np.arange(4)

PAIR_TOTALS = np.minimum(np.add.outer(HALVES, HALVES), BUST)


@functools.lru_cache(maxsize=64)
def make_plan(pack: tuple[int, ...], seats: int) -> Records:
    """An array of one PLAN record. Shared: never write to it."""
    plans = np.zeros(1, PLAN)
    won, lost = _settle_habits(plans[0].habits, np.array(pack) / sum(pack))
    _look_ahead(plans[0].outlook, seats, won, lost)
    return plans


def _settle_habits(habits: Record, odds: Values) -> tuple[float, float]:
    """Fill in the habits. Returns how often a duel is a large bet won, and a large bet lost."""
    sketch = np.zeros(1, SKETCH)[0]
    sketch.odds[:], sketch.pairs[:] = odds, np.outer(odds, odds)
    sketch.gain[:] = sketch.loss[:] = SMALL_STAKE, 1.0
    reckoning.total_dealt(sketch)
    for reply in range(REPLIES):
        step = 2 / (reply + 2)
        _lean_player(habits, sketch, step)
        betting = habits.bets * _totals_at_bet(habits, odds)
        closed = _closed_totals(habits, betting, odds)
        for size, has_hit in np.ndindex(2, 2):
            sketch.totals[:] = closed[size, has_hit]
            reckoning.rate_dealer(sketch)
            hits = expit((sketch.dealer_hitting - sketch.dealer_closing) / SLOPPINESS)
            _lean(habits.dealer_hits[size, has_hit], hits, step)
    for choices, options in ((habits.swaps, 4), (habits.bets, 2), (habits.hits, 2)):
        _lean(choices, 1 / options, WHIMS)
    won = float((closed[LARGE] * sketch.closing[LARGE]).sum())
    return won, float(betting[LARGE].sum()) - won


def _lean(habit: Values, reply: Any, step: float) -> None:
    habit += step * (reply - habit)


def _lean_player(habits: Record, sketch: Record, step: float) -> None:
    reckoning.rate_bets(habits, sketch)
    unhit = sketch.closing[:, UNHIT]
    _lean(habits.hits, expit((sketch.hitting - unhit) / SLOPPINESS), step)
    edges = (2 * np.maximum(unhit, sketch.hitting) - 1) * sketch.gain[:, None]
    large = expit((edges[LARGE] - edges[SMALL]) / (2 * SLOPPINESS))
    _lean(habits.bets, np.stack([1 - large, large]), step)
    worths = np.zeros_like(habits.swaps)
    for low, high in itertools.combinations_with_replacement(range(RANKS), 2):
        reckoning.rate_swaps(sketch, low, high)
        worths[low, high] = sketch.swap_worth
    _lean(habits.swaps, softmax(worths / SLOPPINESS, axis=2), step)


def _totals_at_bet(habits: Record, odds: Values) -> Values:
    hands = np.triu(np.outer(odds, odds) * (2 - np.eye(RANKS)))[..., None] * habits.swaps
    kept_one = hands[..., SWAP_LOW].sum(axis=0) + hands[..., SWAP_HIGH].sum(axis=1)
    pairs = hands[..., KEEP] + np.outer(kept_one + hands[..., SWAP_BOTH].sum() * odds, odds)
    return np.bincount(PAIR_TOTALS.ravel(), pairs.ravel(), TOTALS).astype(np.float64)


def _closed_totals(habits: Record, betting: Values, odds: Values) -> Values:
    """The odds of closing on each total, by bet size and whether the player has hit."""
    reached = np.zeros((2, 2, 2 * TOTALS))
    reached[:, UNHIT, :TOTALS] = betting
    for total in range(2, BUST):
        drawing = reached[..., total].sum(axis=1) * habits.hits[:, total]
        reached[:, HAS_HIT, np.add(total, HALVES)] += drawing[:, None] * odds
    closed: Values = reached[..., :TOTALS] * (1 - habits.hits[:, None])
    closed[..., BUST] = 0
    return closed


def _look_ahead(outlook: Record, seats: int, won: float, lost: float) -> None:
    """A seat's prospects are its share of the pot as it stands, plus antes from later rounds.

    Both are indexed by the cards left, the place of the next player (`seats` for a new round) and
    the seat's own place. Places count from the dealer. Large bets are taken to be the whole pot.
    """
    share, antes = np.zeros((2, HORIZON + 1, seats + 1, seats))
    share[..., 0] = 1.0
    own_place, players = np.eye(seats), seats - 1
    for cards in range(1, HORIZON + 1):
        left = np.maximum(cards - CARDS_TO_BET - CARDS_AFTER_BET, 0)
        later_share, later_antes = share[left].mean(axis=0), antes[left].mean(axis=0)
        for place in range(1, seats if cards > CARDS_TO_BET else 1):
            taken = won - lost
            share[cards, place] = taken * own_place[place] + (1 - taken) * later_share[place + 1]
            as_new_dealer = np.roll(later_antes[seats], place)
            antes[cards, place] = won * as_new_dealer + (1 - won) * later_antes[place + 1]
        dealt = max(cards - 2 * players, 0)
        share[cards, seats] = share[dealt, 1]
        antes[cards, seats] = antes[dealt, 1] + players * share[dealt, 1] - (1 - own_place[0])

    left = np.maximum(np.arange(HORIZON + 1)[:, None] - CARDS_AFTER_BET, 0)
    outlook.as_dealer[:] = antes[left, seats, 0].mean(axis=1)
    for place in range(1, seats):
        outlook.pot_share[:, place] = share[left, place + 1, place].mean(axis=1)
        outlook.as_player[:, place] = antes[left, place + 1, place].mean(axis=1)
