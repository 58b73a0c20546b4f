"""The native vector env as a Stable-Baselines3 `VecEnv`."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from sevens.engine.records import Floats, Ints, Masks
from sevens.errors import SevensError
from sevens.vector_env import Outcome, SevensVectorEnv, table_of


class SevensVecEnv(VecEnv):
    """Masks come from `action_masks`, as sb3-contrib expects.

    The info of an ended game adds `terminal_observation` and, like `Monitor`, `episode`.
    """

    def __init__(self, envs: gymnasium.vector.VectorEnv[Any, Any, Any]) -> None:
        if not isinstance(envs, SevensVectorEnv):
            raise SevensError("this adapter needs the native vector env of a sevens/ id")
        self.envs = envs
        self._seed: int | None = None
        self._actions: Any = None
        self._masks = envs.action_masks()
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        self._seed = seed
        return [seed] * self.num_envs

    def reset(self) -> Floats:
        observations, info = self.envs.reset(seed=self._seed)
        self._seed, self._masks = None, info["action_mask"]
        return observations

    def resume(self) -> Floats:
        """The present observations, after the games underneath were restored."""
        table = table_of(self.envs)
        self.envs._running = table.dealt = True
        observations, self._masks = table.view(table.rows, self.envs.seats)
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        outcome = self._play()
        dones = outcome.terminated | outcome.truncated
        infos: list[dict[str, Any]] = [
            {"illegal_action": illegal, "TimeLimit.truncated": truncated}
            for illegal, truncated in zip(
                outcome.illegal.tolist(), outcome.truncated.tolist(), strict=True
            )
        ]
        ended = np.flatnonzero(dones)
        returns, lengths = self._episode_returns(ended), table_of(self.envs).slots["steps"][ended]
        _, last_observations, _ = self.envs._redeal_ended(outcome)
        for row, observation, episode_return, length in zip(
            ended.tolist(), last_observations, returns.tolist(), lengths.tolist(), strict=True
        ):
            infos[row]["terminal_observation"] = observation
            infos[row]["episode"] = {"r": episode_return, "l": length}
        self._masks = outcome.masks
        return outcome.observations, outcome.rewards.astype(np.float32), dones, infos

    def _play(self) -> Outcome:
        """The step itself, after which ended games are still in their slots."""
        return self.envs._play(self._actions)

    def _episode_returns(self, rows: Ints) -> NDArray[np.float64]:
        table = table_of(self.envs)
        paid = table.slots["paid"][rows, table.slots["seat"][rows]]
        returns: NDArray[np.float64] = paid / table.engine.record.reward_scale
        return returns

    def action_masks(self) -> Masks:
        return self._masks.copy()

    def close(self) -> None:
        self.envs.close()

    def get_images(self) -> Sequence[np.ndarray | None]:
        return self.envs.render() or [None] * self.num_envs

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.envs, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._require_all(attr_name, indices)
        setattr(self.envs, attr_name, value)

    def env_method(
        self, method_name: str, *arguments: Any, indices: VecEnvIndices = None, **keywords: Any
    ) -> list[Any]:
        if method_name == "action_masks":
            chosen = slice(None) if indices is None else list(self._get_indices(indices))
            return list(self._masks[chosen].copy())
        self._require_all(method_name, indices)
        result = getattr(self.envs, method_name)(*arguments, **keywords)
        return list(result) if method_name == "render" and result else [result] * self.num_envs

    def env_is_wrapped(
        self,
        wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]],
        indices: VecEnvIndices = None,
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def _require_all(self, name: str, indices: VecEnvIndices) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise SevensError(f"{name} applies to the whole batch: leave indices out")
