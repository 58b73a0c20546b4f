"""The expert's arithmetic for one duel: what each choice is worth, given the odds of the cards."""

from sevens.engine.jit import kernel
from sevens.engine.records import Record
from sevens.games.seven_and_a_half.cards import halves
from sevens.games.seven_and_a_half.records import KEEP, RANKS, SWAP_BOTH, SWAP_HIGH, SWAP_LOW
from sevens_agents.solvers.seven_and_a_half.records import (
    BUST,
    HAS_HIT,
    LARGE,
    SMALL,
    TOTALS,
    UNHIT,
)


@kernel
def with_card(total: int, rank: int) -> int:
    return min(total + halves(rank), BUST)


@kernel
def total_dealt(sketch: Record) -> None:
    for total in range(TOTALS):
        sketch.dealt[total] = 0.0
    for first in range(RANKS):
        for second in range(RANKS):
            sketch.dealt[with_card(halves(first), second)] += sketch.pairs[first, second]


@kernel
def rate_closing(habits: Record, sketch: Record, size: int, has_hit: int) -> None:
    """The player's chance to win by closing on each total, against the dealer's habits."""
    for total in range(TOTALS):
        sketch.totals[total] = sketch.dealt[total]
    for total in range(2, BUST):
        drawing = sketch.totals[total] * habits.dealer_hits[size, has_hit, total]
        sketch.totals[total] -= drawing
        for rank in range(RANKS):
            sketch.totals[with_card(total, rank)] += drawing * sketch.odds[rank]
    beaten = sketch.totals[BUST]
    for total in range(BUST):
        sketch.closing[size, has_hit, total] = beaten
        beaten += sketch.totals[total]


@kernel
def rate_player(habits: Record, sketch: Record, size: int) -> None:
    """The player's chance to win by closing and by hitting, after a bet of this size."""
    rate_closing(habits, sketch, size, UNHIT)
    rate_closing(habits, sketch, size, HAS_HIT)
    for total in range(BUST - 1, 1, -1):
        chance = 0.0
        for rank in range(RANKS):
            later = with_card(total, rank)
            best = max(sketch.closing[size, HAS_HIT, later], sketch.hitting[size, later])
            chance += sketch.odds[rank] * best
        sketch.hitting[size, total] = chance


@kernel
def bet_worth(sketch: Record, size: int, total: int) -> float:
    chance = max(sketch.closing[size, UNHIT, total], sketch.hitting[size, total])
    return float(chance * sketch.gain[size] - (1 - chance) * sketch.loss[size])


@kernel
def rate_bets(habits: Record, sketch: Record) -> None:
    """The worth of each total before the bet."""
    rate_player(habits, sketch, SMALL)
    rate_player(habits, sketch, LARGE)
    for total in range(2, TOTALS):
        sketch.worth[total] = max(bet_worth(sketch, SMALL, total), bet_worth(sketch, LARGE, total))


@kernel
def worth_with_new_card(sketch: Record, kept: int) -> float:
    worth = 0.0
    for rank in range(RANKS):
        worth += sketch.odds[rank] * sketch.worth[with_card(halves(kept), rank)]
    return worth


@kernel
def rate_swaps(sketch: Record, low: int, high: int) -> None:
    sketch.swap_worth[KEEP] = sketch.worth[with_card(halves(low), high)]
    sketch.swap_worth[SWAP_LOW] = worth_with_new_card(sketch, high)
    sketch.swap_worth[SWAP_HIGH] = worth_with_new_card(sketch, low)
    sketch.swap_worth[SWAP_BOTH] = 0.0
    for rank in range(RANKS):
        sketch.swap_worth[SWAP_BOTH] += sketch.odds[rank] * worth_with_new_card(sketch, rank)


@kernel
def rate_dealer(sketch: Record) -> None:
    """The dealer's chance to win by closing and by hitting, against the player's `totals`."""
    weight = 1e-300
    for total in range(BUST):
        weight += sketch.totals[total]
        sketch.dealer_closing[total] = weight
    for total in range(BUST - 1, 1, -1):
        sketch.dealer_closing[total] /= weight
        chance = 0.0
        for rank in range(RANKS):
            later = with_card(total, rank)
            best = max(sketch.dealer_closing[later], sketch.dealer_hitting[later])
            chance += sketch.odds[rank] * best
        sketch.dealer_hitting[total] = chance
