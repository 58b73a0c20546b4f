"""One game as a Gymnasium environment, from the learner's seat."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from sevens.engine.records import ILLEGAL, NO_MOVE, TERMINATED, TRUNCATED, UNSETTLED, Floats, Masks
from sevens.env_base import LearnerEnv, warn_of_unknown_options
from sevens.players import checked_action
from sevens.rendering import METADATA, Renderer
from sevens.rules import Rules, as_rules
from sevens.state import State
from sevens.table import Table
from sevens.validation import whole_number

_NEW_EPISODE = 0  # the kernel ignores the action of a game whose end it has reported


class SevensEnv(LearnerEnv, gymnasium.Env[Any, Any]):
    """Make it with `gymnasium.make`; docs/environments.md describes the arguments."""

    metadata = METADATA

    def __init__(
        self,
        game: str | Rules,
        *,
        opponent: Any = "heuristic",
        seat: int | None = None,
        illegal: str = "replace",
        max_moves: int | None = None,
        render_mode: str | None = None,
        reveal: bool = False,
        **options: Any,
    ) -> None:
        self.rules = as_rules(game, options, SevensEnv)
        self._table = Table(
            self.rules, 1, seat=seat, illegal=illegal, max_moves=max_moves, log_moves=True
        )
        self.set_opponent(opponent)
        self._note_seed(self._table.first_seed)
        self._renderer = Renderer(render_mode, reveal)
        self.observation_space = self.rules.observation_space()
        self.action_space = self.rules.action_space()
        self._mask: Masks = np.ones(len(self.rules.actions), np.int8)
        self._running = False
        self._fix_settings()

    @property
    def seat(self) -> int:
        """The learner's seat in this episode."""
        return int(self._table.slots["seat"][0])

    def game_state(self) -> State:
        """The game so far, hidden cards included, as a `State` of its own."""
        return self._table.state(0)

    def set_wrapper_attr(self, name: str, value: Any, *, force: bool = True) -> bool:
        # Unforced, a setting would land on a wrapper, where nothing warns that it is fixed.
        return super().set_wrapper_attr(name, value, force=force or name in self._fixed)

    def action_masks(self) -> Masks:
        return self._mask.copy()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        table = self._table
        warn_of_unknown_options(options)
        if seed is not None:
            seed = whole_number("seed", seed, 0, 2**256)
            table.seed(seed)
            self._note_seed(seed)
        if self._running or not table.dealt:
            table.slots["reported"] = True
        table.dealt = True
        observation, _, _, _, info = self._advance(_NEW_EPISODE)
        return observation, info

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        table = self._table
        if type(action) is not int or not 0 <= action < len(self._mask):
            action = checked_action(action, len(self._mask))
        if not self._running:
            raise ResetNeeded("no episode is running: call reset() before step()")
        if table.refuses_masked and not self._mask[action]:
            table.refuse_masked(np.array([action]), self._mask[None], np.zeros(1, bool))
        return self._advance(action)

    def _advance(self, action: int) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        table, mask = self._table, self._mask
        step_one = table.engine.loops.step_one
        observation = np.empty(table.engine.layout.size, np.float32)
        reward, status = step_one(table.setups, table.slots, table.logs, action, observation, mask)
        if status & UNSETTLED:
            self._running = False  # until the opponents have moved without an error
            table.slots["reported"] = True
            table.settle(table.rows)
            table.slots["reported"] = False
            reward, end = step_one(
                table.setups, table.slots, table.logs, NO_MOVE, observation, mask
            )
            status |= end
        if status & ILLEGAL:
            table.warn_of_masked()
        if self._running != (running := not status & (TERMINATED | TRUNCATED)):
            self._running = running  # only on a change, as `__setattr__` would slow every step
        if self._renderer.mode == "human":
            self.render()
        info = {"action_mask": mask.copy(), "illegal_action": status & ILLEGAL != 0}
        return observation, reward, status & TERMINATED != 0, status & TRUNCATED != 0, info

    def render(self) -> Any:
        if not self._table.dealt:
            raise ResetNeeded("there is nothing to show yet: call reset() before render()")
        return self._renderer.render(self._table, 0)

    def close(self) -> None:
        self._renderer.close()
