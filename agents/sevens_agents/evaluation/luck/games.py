"""Finished games, kept so that they can be replayed."""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

from sevens.core.rules import Rules, engine_of
from sevens.core.simulator import Simulator
from sevens.engine.jit import specialise
from sevens.engine.records import BASELINES, GameState, Ints, Records, Setup, copy_records
from sevens_agents.games.luck_model import LuckModel
from sevens_agents.games.registry import toolkit_of
from sevens_agents.policies.agent import BaselineAgent
from sevens_agents.policies.matches import play_deals

# No evaluation can have this seed, so what is learnt from these games biases none.
CALIBRATION_SEED, CALIBRATION_MOVES = 2**64, 500


class Games(NamedTuple):
    """Whole deals, with all that it takes to replay them."""

    setups: Records[Setup]
    states: Records[GameState]
    logs: Ints

    @classmethod
    def of(cls, simulator: Simulator) -> "Games":
        return cls(simulator.setups, simulator.game_states, simulator.logs)

    def part(self, start: int, stop: int) -> "Games":
        return Games(self.setups, self.states[start:stop], self.logs[start:stop])

    def copy(self) -> "Games":
        return Games(self.setups, copy_records(self.states), self.logs.copy())


def calibration_games(rules: Rules, opponent: int, agent: int, games: int) -> Iterator[Games]:
    """Games of two baselines."""
    players = BaselineAgent(BASELINES[agent]), BaselineAgent(BASELINES[opponent])
    limits: dict[str, Any] = {"max_moves": CALIBRATION_MOVES, "log_moves": True}
    for played in play_deals(*players, rules, games // rules.seats, CALIBRATION_SEED, **limits):
        yield Games.of(played.simulator)


def replay_kernels(rules: Rules) -> Any:
    engine = engine_of(rules)
    return _specialised(engine.kernels, engine.loops, engine.queries, toolkit_of(rules.name).luck)


@functools.cache
def _specialised(kernels: Any, loops: Any, queries: Any, model: LuckModel | None) -> Any:
    names = {"kernels": kernels, "loops": loops, "queries": queries}
    return specialise(
        "sevens_agents.evaluation.luck.replay", **names, **vars(model) if model else {}
    )
