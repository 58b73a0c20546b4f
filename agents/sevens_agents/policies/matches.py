"""The match loop: one agent against copies of another, on paired deals."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sevens.core import Ints, Reals
from sevens.core.rules import Rules, engine_of
from sevens.core.simulator import Simulator
from sevens_agents.policies.agent import Agent

GAMES_AT_ONCE = 16_384
LOGGED_MOVES_AT_ONCE = 2**26  # if every game ran to the move limit
NUMBERS_AT_ONCE = 2**25  # of `history`, which is long
SLOW_GAMES_AT_ONCE = 64  # for agents that are asked one state at a time


class Played(NamedTuple):
    """Finished games. Each run of `seats` rows is one deal, with the agent in each seat in turn."""

    simulator: Simulator
    seats: Ints  # the agent's
    returns: Reals  # the agent's

    def deal_means(self) -> NDArray[np.float64]:
        means: NDArray[np.float64] = self.returns.reshape(-1, self.simulator.rules.seats).mean(
            axis=1
        )
        return means

    def tallies(self) -> dict[str, Ints]:
        """Each game's count of all that the game's statistics need."""
        games, rows = self.simulator.game_states["game"], self.simulator.rows
        statistics = self.simulator.engine.game.statistics
        names = {name for each in statistics for name in (each.tally, each.per) if name}
        return {name: games["tally"][name][rows, self.seats] for name in names}


def deals_for(rules: Rules, games: int) -> int:
    """Whole deals, and at least the two that an interval needs."""
    return max(2, -(-games // rules.seats))


def _games_at_once(agent: Agent, opponent: Agent, rules: Rules, log_moves: bool) -> int:
    if agent.needs_history or opponent.needs_history:
        return SLOW_GAMES_AT_ONCE
    if "history" in (agent.observation, opponent.observation):
        numbers = engine_of(rules, "history").layout.size
        return min(NUMBERS_AT_ONCE // numbers, LOGGED_MOVES_AT_ONCE // engine_of(rules).max_moves)
    if min(agent.baseline, opponent.baseline) >= 0 and not log_moves:
        return GAMES_AT_ONCE
    # With or without a log, as a user's policy gets a new `rng` for each chunk.
    return LOGGED_MOVES_AT_ONCE // engine_of(rules).max_moves


def play_deals(
    agent: Agent,
    opponent: Agent,
    rules: Rules,
    deals: int,
    seed: int,
    *,
    max_moves: int | None = None,
    log_moves: bool = False,
) -> Iterator[Played]:
    """Play in chunks, so memory stays constant. A deal's cards depend on seed and number alone."""
    at_once = max(_games_at_once(agent, opponent, rules, log_moves) // rules.seats, 2)
    simulator = None
    for first in range(0, deals, at_once):
        size = min(at_once, deals - first) * rules.seats
        if simulator is None or simulator.size != size:
            simulator = Simulator(rules, size, max_moves=max_moves, log_moves=log_moves)
            simulator.set_players([opponent, agent], weights=[1, 0])
        simulator.seed(seed, first + simulator.rows // rules.seats)
        simulator.clear(simulator.rows)
        seats = simulator.rows % rules.seats
        simulator.game_states["players"] = 0
        simulator.game_states["players"][simulator.rows, seats] = 1
        simulator.advance(simulator.rows)
        yield Played(simulator, seats, simulator.returns()[simulator.rows, seats])
