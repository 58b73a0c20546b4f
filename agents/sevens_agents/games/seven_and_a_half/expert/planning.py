"""What the expert works out from the rules alone, before any card is dealt.

First a model of a sound but fallible player and dealer: each side in turn leans towards its
best reply to the other, in a duel with two bet sizes and an endless pack. Then what such duels
make of the pot and of the dealer's seat as the cards run out.
"""

import functools
import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from sevens.engine.records import Records, new_records
from sevens.games.seven_and_a_half.records import RANKS
from sevens_agents.games.seven_and_a_half.expert import expected_values
from sevens_agents.games.seven_and_a_half.expert.records import (
    HORIZON,
    OpponentModel,
    Outlook,
    Plan,
    Scratch,
)
from sevens_agents.games.seven_and_a_half.totals import (
    BUST,
    HALVES,
    HAS_HIT,
    LARGE,
    SMALL,
    TOTALS,
    UNHIT,
    totals_at_bet,
)

Values = NDArray[np.float64]

REPLIES = 60
SLOPPINESS = 0.03  # a choice that is worse by this much is e times rarer
WHIMS = 0.04  # the share of a player's choices that follow no reason at all
SMALL_STAKE = 0.05  # of the large one
CARDS_TO_BET = 3  # the dealer's two and a swap
CARDS_AFTER_BET = np.arange(4)


@functools.lru_cache(maxsize=64)
def make_plan(pack: tuple[int, ...], seats: int) -> Records[Plan]:
    """An array of one record. Shared: never write to it."""
    plans = new_records(Plan)
    won, lost = _model_opponents(plans[0].opponent_model, np.array(pack) / sum(pack))
    _look_ahead(plans[0].outlook, seats, won, lost)
    return plans


def _model_opponents(opponent_model: OpponentModel, odds: Values) -> tuple[float, float]:
    """Fill in the model. Returns how often a duel is a large bet won, and a large bet lost."""
    scratch = new_records(Scratch)[0]
    scratch.odds[:], scratch.pairs[:] = odds, np.outer(odds, odds)
    scratch.gain[:] = scratch.loss[:] = SMALL_STAKE, 1.0
    expected_values.total_dealt(scratch)
    for reply in range(REPLIES):
        step = 2 / (reply + 2)
        _lean_player(opponent_model, scratch, step)
        betting = opponent_model.bets * totals_at_bet(opponent_model.swaps, odds)
        closed = _closed_totals(opponent_model, betting, odds)
        for size, has_hit in np.ndindex(2, 2):
            scratch.totals[:] = closed[size, has_hit]
            expected_values.rate_dealer(scratch)
            hits = expit((scratch.dealer_hitting - scratch.dealer_closing) / SLOPPINESS)
            _lean(opponent_model.dealer_hits[size, has_hit], hits, step)
    for choices, options in (
        (opponent_model.swaps, 4),
        (opponent_model.bets, 2),
        (opponent_model.hits, 2),
    ):
        _lean(choices, 1 / options, WHIMS)
    won = float((closed[LARGE] * scratch.closing[LARGE]).sum())
    return won, float(betting[LARGE].sum()) - won


def _lean(odds: Values, reply: Any, step: float) -> None:
    odds += step * (reply - odds)


def _lean_player(opponent_model: OpponentModel, scratch: Scratch, step: float) -> None:
    expected_values.rate_bets(opponent_model, scratch)
    unhit = scratch.closing[:, UNHIT]
    _lean(opponent_model.hits, expit((scratch.hitting - unhit) / SLOPPINESS), step)
    edges = (2 * np.maximum(unhit, scratch.hitting) - 1) * scratch.gain[:, None]
    large = expit((edges[LARGE] - edges[SMALL]) / (2 * SLOPPINESS))
    _lean(opponent_model.bets, np.stack([1 - large, large]), step)
    worths = np.zeros_like(opponent_model.swaps)
    for low, high in itertools.combinations_with_replacement(range(RANKS), 2):
        expected_values.rate_swaps(scratch, low, high)
        worths[low, high] = scratch.swap_worth
    _lean(opponent_model.swaps, softmax(worths / SLOPPINESS, axis=2), step)


def _closed_totals(opponent_model: OpponentModel, betting: Values, odds: Values) -> Values:
    """The odds of closing on each total, by bet size and whether the player has hit."""
    reached = np.zeros((2, 2, 2 * TOTALS))
    reached[:, UNHIT, :TOTALS] = betting
    for total in range(2, BUST):
        drawing = reached[..., total].sum(axis=1) * opponent_model.hits[:, total]
        reached[:, HAS_HIT, np.add(total, HALVES)] += drawing[:, None] * odds
    closed: Values = reached[..., :TOTALS] * (1 - opponent_model.hits[:, None])
    closed[..., BUST] = 0
    return closed


def _look_ahead(outlook: Outlook, seats: int, won: float, lost: float) -> None:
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
