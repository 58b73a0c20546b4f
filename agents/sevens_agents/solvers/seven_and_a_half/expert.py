"""The Seven and a Half expert: the best reply to sound habits, with the cards that are left."""

import numpy as np

from sevens.engine.jit import kernel
from sevens.engine.records import Ints, Record, Records
from sevens.games.seven_and_a_half.actions import bet_move, largest_bet
from sevens.games.seven_and_a_half.records import (
    BET,
    CLOSE,
    DEALER_HAND,
    DEALER_SIDE,
    DEALER_TURN,
    HIT,
    KEEP,
    SWAP_BOTH,
    SWAP_HIGH,
    SWAP_LOW,
)
from sevens.games.seven_and_a_half.rules import hand_total
from sevens.rules import Rules, engine_of
from sevens.turns import Turns
from sevens_agents.agent import Agent, DeterministicAgent, require_game
from sevens_agents.solvers.seven_and_a_half.planning import make_plan
from sevens_agents.solvers.seven_and_a_half.reading import (
    count_cards,
    guess_pair,
    largeness,
    read_player,
)
from sevens_agents.solvers.seven_and_a_half.reckoning import (
    bet_worth,
    rate_bets,
    rate_dealer,
    rate_player,
    rate_swaps,
    total_dealt,
)
from sevens_agents.solvers.seven_and_a_half.records import (
    BUST,
    CARDS_PER_DUEL,
    HAS_HIT,
    HORIZON,
    LARGE,
    SKETCH,
    SMALL,
    UNHIT,
)


class Expert(DeterministicAgent):
    """Plans for whichever rules it is asked about, so it holds nothing but its name."""

    name = "expert"

    def check_rules(self, rules: Rules) -> None:
        require_game(self.name, "seven-and-a-half", rules)

    def best_moves(self, turns: Turns) -> Ints:
        engine, moves = engine_of(turns.rules), np.empty(len(turns), np.int64)
        plans = make_plan(tuple(engine.record.pack.tolist()), engine.seats)
        choose_moves(engine.setups, plans, np.zeros(1, SKETCH), *turns.records, moves)
        return moves


def make_expert(rules: Rules) -> Agent:
    expert = Expert()
    expert.check_rules(rules)
    return expert


@kernel
def choose_moves(
    setups: Records, plans: Records, sketches: Records, public: Records, own: Records, moves: Ints
) -> None:
    rules, plan, sketch = setups[0].rules, plans[0], sketches[0]
    for row in range(len(moves)):
        count_cards(rules, public[row], own[row], sketch)
        if public[row].phase == DEALER_TURN:
            moves[row] = dealer_move(rules, plan.habits, public[row], sketch)
        else:
            moves[row] = player_move(rules, plan, public[row], own[row], sketch)


@kernel
def dealer_move(rules: Record, habits: Record, public: Record, sketch: Record) -> int:
    read_player(rules, habits, public, sketch)
    rate_dealer(sketch)
    total = public.up_total[DEALER_SIDE]
    return HIT if sketch.dealer_hitting[total] > sketch.dealer_closing[total] else CLOSE


@kernel
def player_move(rules: Record, plan: Record, public: Record, own: Record, sketch: Record) -> int:
    guess_pair(public, DEALER_HAND, sketch)
    total_dealt(sketch)
    total = min(hand_total(public, own), BUST)
    if public.bet > 0:
        size = LARGE if largeness(public) > 0.5 else SMALL
        rate_player(plan.habits, sketch, size)
        closing = sketch.closing[size, HAS_HIT if public.player_hits > 0 else UNHIT, total]
        return HIT if sketch.hitting[size, total] > closing else CLOSE

    large_bet = price_bets(rules, plan.outlook, public, sketch)
    rate_bets(plan.habits, sketch)
    if public.phase == BET:
        bold = bet_worth(sketch, LARGE, total) > bet_worth(sketch, SMALL, total)
        return bet_move(large_bet if bold else 1)
    return best_swap(rules, public, own, sketch)


@kernel
def best_swap(rules: Record, public: Record, own: Record, sketch: Record) -> int:
    rate_swaps(sketch, int(own.cards[0]), int(own.cards[1]))
    best = KEEP
    for swap in (SWAP_LOW, SWAP_HIGH, SWAP_BOTH):
        if cards_left(rules, public) <= 1 + (swap == SWAP_BOTH):
            sketch.swap_worth[swap] = 0.0  # the last card ends the game before the bet
        # With two equal cards the two single swaps tie, and the legal one comes first.
        if sketch.swap_worth[swap] > sketch.swap_worth[best]:
            best = swap
    return best


@kernel
def cards_left(rules: Record, public: Record) -> int:
    """Roughly, in the game. A later pack lacks the cards that are on the table at its shuffle."""
    later_passes = int(rules.passes - public.passes_done) - 1
    return later_passes * int(rules.pack_size - rules.seats - 2) + int(public.pack_size)


@kernel
def price_bets(rules: Record, outlook: Record, public: Record, sketch: Record) -> int:
    """What winning and losing each size of bet is worth over the rest of the game.

    Returns the large bet: the most allowed, less a chip if the dealer's seat is worth avoiding.
    """
    horizon = HORIZON
    if rules.max_duels > 0:
        horizon = min(horizon, int(rules.max_duels - public.duels - 1) * CARDS_PER_DUEL)
    cards = min(cards_left(rules, public), horizon)
    place = int(public.player - public.dealer + rules.seats) % int(rules.seats)
    as_dealer = outlook.as_dealer[horizon if rules.restart_passes else cards]
    dealers_seat = rules.ante * (as_dealer - outlook.as_player[cards, place])
    # A chip left in the pot is partly this seat's anyway.
    per_chip = 1 - outlook.pot_share[cards, place]

    large_bet = largest_bet(public)
    if large_bet == public.pot and large_bet > 1 and dealers_seat < -per_chip:
        large_bet -= 1
    for size, bet in ((SMALL, 1), (LARGE, large_bet)):
        sketch.loss[size] = per_chip * bet
        sketch.gain[size] = per_chip * bet + dealers_seat * (bet == public.pot)
    return large_bet
