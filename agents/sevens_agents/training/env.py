"""The learner's games, as SB3 sees them."""

import numpy as np
from numpy.typing import NDArray

from sevens.adapters.sb3 import SevensVecEnv
from sevens.engine.jit import specialise
from sevens.engine.records import CALLER, HEURISTIC, Records, copy_records
from sevens.errors import SevensError
from sevens.vector_env import Outcome, SevensVectorEnv, table_of
from sevens_agents.evaluation.luck import rehearse
from sevens_agents.solvers.luck_values import luck_values
from sevens_agents.training.league import League


class TrainingEnv(SevensVecEnv):
    """Keeps the returns of ended games, tells the league who was in them, and can take out luck."""

    def __init__(self, envs: SevensVectorEnv, remove_luck: bool) -> None:
        super().__init__(envs)
        self.table = table_of(envs)
        self.league: League | None = None
        self.returns: list[float] = []
        if remove_luck and luck_values(envs.rules).KEEPS_NOTES:
            raise SevensError(
                f"remove_luck is not offered for {envs.rules.name}, whose luck is measured over "
                "whole games and not steps: set it to false"
            )
        self._luck_model = rehearse(envs.rules, HEURISTIC, HEURISTIC)[1] if remove_luck else None

    def _play(self) -> Outcome:
        slots = self.table.slots
        before = None if self._luck_model is None else copy_records(slots)
        outcome = super()._play()
        if before is not None:
            outcome.rewards[:] -= self._luck_since(before)
        ended = np.flatnonzero(outcome.terminated | outcome.truncated)
        returns = self._episode_returns(ended)
        self.returns += returns.tolist()
        if self.league:
            self.league.record(slots["players"][ended, : self.envs.rules.seats], returns)
        return outcome

    def _luck_since(self, before: Records) -> NDArray[np.float64]:
        """How much better the cards were than their odds promised. It averages 0 for any policy."""
        table, values = self.table, luck_values(self.envs.rules)
        sides = (table.slots["players"] == CALLER).astype(np.int16)
        luck, notes = np.zeros((table.size, len(values.WEIGHTS))), np.zeros(1, values.NOTES)
        specialise("sevens_agents.evaluation.luck_replay", values).step_luck(
            table.setups, before, table.slots, table.logs, sides, self._luck_model, notes, luck
        )
        weighted: NDArray[np.float64] = luck @ values.WEIGHTS / table.engine.record.reward_scale
        return weighted
