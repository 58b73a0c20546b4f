"""Users' code that gives moves: a function of observations, or an object given states."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sevens.core.decisions import DecisionBatch
from sevens.core.observations import observation_name
from sevens.core.players.actions import checked_actions, masked_message
from sevens.core.players.base import Player, blamed_on
from sevens.core.rules import engine_of
from sevens.core.state import move_number
from sevens.engine.records import Floats, Ints, Masks
from sevens.errors import SevensError

Policy = Callable[[Floats, Masks, np.random.Generator], Any]


class PolicyPlayer(Player):
    """A user's `(observations, masks, rng) -> actions`."""

    def __init__(self, policy: Policy, name: str) -> None:
        self.policy, self.name = policy, name
        with blamed_on(name):
            self.observation = observation_name(getattr(policy, "observation", "features"))

    def select_moves(self, turns: DecisionBatch, rng: np.random.Generator) -> Ints:
        with blamed_on(self.name):
            actions = self.policy(*turns.observe(self.observation), rng)
            if hasattr(actions, "cpu"):
                actions = actions.cpu()
            actions = checked_actions(actions, len(turns), engine_of(turns.rules).action_count)
            moves, masked = turns.moves_of(actions)
            if masked.any():
                row = int(masked.argmax())
                raise SevensError(masked_message(turns.rules, int(actions[row]), turns.masks[row]))
        return moves


class StatePlayer(Player):
    """A user's object with `choose(state, rng) -> move`."""

    needs_history = True

    def __init__(self, chooser: Any, name: str) -> None:
        self.chooser, self.name = chooser, name

    def select_moves(self, turns: DecisionBatch, rng: np.random.Generator) -> Ints:
        moves = np.empty(len(turns), np.int64)
        for index in range(len(turns)):
            state = turns.state(index, rng)
            with blamed_on(self.name):
                moves[index] = move_number(state, self.chooser.choose(state.copy(), rng))
        return moves
